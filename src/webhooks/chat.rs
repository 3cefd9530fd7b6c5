//! Events and digests as messages for Slack's and Discord's incoming webhooks.

use serde_json::{Value, json};

use domain::mail::content::DigestLine;
use domain::webhooks::chat::Chat;
use domain::webhooks::event::EventKind;

/// Short enough that, escaped, it fits Discord's 2,000 characters and Slack's 3,000.
const MAX_CHARACTERS: usize = 600;
/// Short enough that no single line of a digest crowds out all the others.
const MAX_LINE_CHARACTERS: usize = 300;
/// The limits of a section block's text and of a message's `content`, in UTF-16 units.
const SLACK_LIMIT: usize = 3000;
const DISCORD_LIMIT: usize = 2000;
const LEFT_OUT: &str = "\n\nThere is more than fits in a message.";

/// Whatever people wrote is sent as plain text, so it cannot mention anyone, link or format.
pub(super) fn message(chat: Chat, kind: EventKind, data: &Value) -> Value {
    if kind.digest_period().is_some() {
        return digest(chat, data);
    }
    let text = escaped(chat, &sentence(kind, data), MAX_CHARACTERS);
    match chat {
        Chat::Slack => for_slack(&text, &[plain_block("section", &text)]),
        Chat::Discord => for_discord(&text),
    }
}

fn digest(chat: Chat, data: &Value) -> Value {
    let title = data["title"].as_str().unwrap_or_default();
    let url = data["url"].as_str().unwrap_or_default();
    let lines: Vec<DigestLine> = serde_json::from_value(data["lines"].clone()).unwrap_or_default();
    match chat {
        Chat::Slack => {
            let text = lines_within(chat, &lines, SLACK_LIMIT);
            let link = json!({"type": "mrkdwn", "text": format!("<{url}|Open the console>")});
            let blocks = [
                plain_block("header", title),
                plain_block("section", &text),
                json!({"type": "context", "elements": [link]}),
            ];
            for_slack(&format!("{title}\n{text}"), &blocks)
        }
        Chat::Discord => {
            let start = format!("## {title}\n");
            let end = format!("\n\n[Open the console]({url})");
            let room = DISCORD_LIMIT.saturating_sub(length(&start) + length(&end));
            for_discord(&format!("{start}{}{end}", lines_within(chat, &lines, room)))
        }
    }
}

/// Joins as many lines as fit in `room`. A product is shown whole or not at all.
fn lines_within(chat: Chat, lines: &[DigestLine], room: usize) -> String {
    let room = room.saturating_sub(length(LEFT_OUT));
    let mut text = String::new();
    for group in lines.chunk_by(|_, next| matches!(next, DigestLine::Text(_))) {
        let mut more = String::new();
        for line in group {
            let (DigestLine::Heading(words) | DigestLine::Text(words)) = line;
            let words = escaped(chat, words, MAX_LINE_CHARACTERS);
            more += &match (line, chat) {
                (DigestLine::Heading(_), Chat::Slack) => format!("\n\n{words}"),
                (DigestLine::Heading(_), Chat::Discord) => format!("\n\n**{words}**"),
                (DigestLine::Text(_), _) => format!("\n{words}"),
            };
        }
        if length(&text) + length(&more) > room {
            text += LEFT_OUT;
            break;
        }
        text += &more;
    }
    text.trim_start().into()
}

fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// Cuts the text to `most` characters on one line, and escapes what the service would interpret.
fn escaped(chat: Chat, text: &str, most: usize) -> String {
    let mut escaped = String::new();
    for c in text.chars().take(most) {
        match (chat, c) {
            _ if c.is_control() => escaped.push(' '),
            (Chat::Slack, '&') => escaped.push_str("&amp;"),
            (Chat::Slack, '<') => escaped.push_str("&lt;"),
            (Chat::Slack, '>') => escaped.push_str("&gt;"),
            (Chat::Discord, _) if r"\*_~`|<>#-[]:@".contains(c) => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

fn plain_block(kind: &str, text: &str) -> Value {
    json!({"type": kind, "text": {"type": "plain_text", "text": text, "emoji": false}})
}

fn for_slack(text: &str, blocks: &[Value]) -> Value {
    json!({"text": text, "mrkdwn": false, "unfurl_links": false, "blocks": blocks})
}

fn for_discord(content: &str) -> Value {
    const SUPPRESS_EMBEDS: u8 = 4;
    json!({"content": content, "allowed_mentions": {"parse": []}, "flags": SUPPRESS_EMBEDS})
}

fn sentence(kind: EventKind, data: &Value) -> String {
    let text = |name: &str| data[name].as_str().unwrap_or_default();
    let who = data["email"].as_str().unwrap_or("Someone");
    let list = format!("the {} waitlist", text("product"));
    let meaning = kind.meaning();
    match kind {
        EventKind::Joined => format!("{who} joined {list}, and has yet to confirm."),
        EventKind::Confirmed => {
            format!("{who} confirmed, and is number {} on {list}.", data["position"])
        }
        EventKind::ReferralCredited => {
            format!("{who} brought a friend to {list}, which makes {}.", data["referrals"])
        }
        EventKind::RewardReached => format!("{who} earned “{}” on {list}.", text("reward")),
        EventKind::Invited => format!("{who} was invited from {list}."),
        EventKind::Admitted => format!("{who} was admitted from {list}."),
        EventKind::Left => format!("{who} left {list}."),
        EventKind::Rejected => format!("{who} was rejected from {list}."),
        EventKind::Returned => format!("{who} is back in line on {list}."),
        EventKind::Unsubscribed => format!("{who} stopped updates from {list}."),
        EventKind::Resubscribed => format!("{who} resumed updates from {list}."),
        EventKind::Suppressed => {
            format!("{who} gets no more email from {list}: {}.", text("reason"))
        }
        EventKind::StepQueued => format!("{who} is being sent a step of the sequence of {list}."),
        EventKind::PrizeWon => format!("{who} won “{}” on {list}.", text("prize")),
        EventKind::CouponsLow => {
            format!("Coupons left for “{}” on {list}: {}.", text("reward"), data["left"])
        }
        EventKind::ContestEnded
        | EventKind::ContestPublished
        | EventKind::ContestDecided
        | EventKind::ContestCancelled => format!("{meaning}: “{}”, on {list}.", text("title")),
        EventKind::Erased => format!("The person with the ID {} was erased.", text("entry_id")),
        EventKind::DailyDigest | EventKind::WeeklyDigest => meaning.into(),
        EventKind::MailPaused | EventKind::MailBackedUp | EventKind::DiskLow | EventKind::Test => {
            format!("{meaning}. {}", text("reason")).trim_end().into()
        }
    }
}

/// These only render. Nothing here is sent.
#[cfg(test)]
mod tests {
    use super::*;

    fn unruly() -> Value {
        let reward = "<!channel> @everyone\n# [a](https://b) &";
        json!({"email": "*a*_`b`@example.com", "product": "launch", "reward": reward})
    }

    #[test]
    fn slack_gets_plain_text() {
        let message = message(Chat::Slack, EventKind::RewardReached, &unruly());
        let text = "*a*_`b`@example.com earned “&lt;!channel&gt; @everyone # [a](https://b) &amp;” \
                    on the launch waitlist.";
        assert_eq!((&message["text"], &message["mrkdwn"]), (&json!(text), &json!(false)));
        let block = json!({"type": "plain_text", "text": text, "emoji": false});
        assert_eq!(message["blocks"][0]["text"], block);
    }

    #[test]
    fn discord_gets_escaped_text_that_may_mention_nobody() {
        let message = message(Chat::Discord, EventKind::RewardReached, &unruly());
        let text = r"\*a\*\_\`b\`\@example.com earned “\<!channel\> \@everyone \# \[a\](https\://b) &” on the launch waitlist.";
        assert_eq!(message["content"], text);
        assert_eq!(message["allowed_mentions"], json!({"parse": []}));
    }

    #[test]
    fn a_long_reason_is_cut_to_fit() {
        let message =
            message(Chat::Discord, EventKind::MailPaused, &json!({"reason": "*".repeat(9000)}));
        let text = message["content"].as_str().unwrap();
        assert!(text.starts_with(r"Email is paused. \*") && text.len() <= 2000);
    }

    #[test]
    fn a_digest_of_many_products_is_cut_between_two_of_them() {
        let product = [json!({"heading": "<@&🚀*>".repeat(8)}), json!({"text": "Joined: 3."})];
        let lines = Vec::from_iter(product.iter().cycle().take(400));
        let data = json!({"title": "Yesterday", "url": "https://a.example/admin", "lines": lines});

        let slack = message(Chat::Slack, EventKind::DailyDigest, &data);
        let text = slack["blocks"][1]["text"]["text"].as_str().unwrap();
        assert!((2500..=3000).contains(&length(text)) && !text.contains('<'), "{text}");
        assert!(text.ends_with(&format!("Joined: 3.{LEFT_OUT}")), "{text}");

        let discord = message(Chat::Discord, EventKind::DailyDigest, &data);
        let text = discord["content"].as_str().unwrap();
        assert!((1500..=2000).contains(&length(text)) && !text.contains("<@"), "{text}");
        assert!(text.ends_with("message.\n\n[Open the console](https://a.example/admin)"));
    }

    #[test]
    fn an_erased_person_is_someone() {
        let data = json!({"email": null, "product": "launch", "position": 7});
        let expected = "Someone confirmed, and is number 7 on the launch waitlist.";
        assert_eq!(sentence(EventKind::Confirmed, &data), expected);
    }
}
