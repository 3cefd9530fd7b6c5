//! Events as sentences, for Slack's and Discord's incoming webhooks.

use serde_json::{Value, json};
use url::Url;

use domain::webhooks::event::EventKind;

/// Short enough that, escaped, it fits Discord's 2,000 characters and Slack's 3,000.
const MAX_CHARACTERS: usize = 600;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Chat {
    Slack,
    Discord,
}

impl Chat {
    pub fn at(url: &Url) -> Option<Self> {
        let host = url.domain()?;
        match host.trim_start_matches("canary.").trim_start_matches("ptb.") {
            "hooks.slack.com" | "hooks.slack-gov.com" => Some(Self::Slack),
            "discord.com" | "discordapp.com" => Some(Self::Discord),
            _ => None,
        }
    }

    /// The whole sentence is plain text, so nothing in it can mention anyone, link or format.
    pub(super) fn message(self, kind: EventKind, data: &Value) -> Value {
        let text: String = sentence(kind, data)
            .chars()
            .take(MAX_CHARACTERS)
            .map(|c| if c.is_control() { ' ' } else { c })
            .collect();
        match self {
            Self::Slack => {
                let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
                let plain = json!({"type": "plain_text", "text": text, "emoji": false});
                json!({
                    "text": text,
                    "mrkdwn": false,
                    "unfurl_links": false,
                    "blocks": [{"type": "section", "text": plain}],
                })
            }
            Self::Discord => {
                const SUPPRESS_EMBEDS: u8 = 4;
                let mut escaped = String::new();
                for c in text.chars() {
                    if r"\*_~`|<>#-[]:@".contains(c) {
                        escaped.push('\\');
                    }
                    escaped.push(c);
                }
                json!({
                    "content": escaped,
                    "allowed_mentions": {"parse": []},
                    "flags": SUPPRESS_EMBEDS,
                })
            }
        }
    }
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
            format!("{who} gets no more mail from {list}: {}.", text("reason"))
        }
        EventKind::StepQueued => format!("{who} is being mailed a step of the sequence of {list}."),
        EventKind::PrizeWon => format!("{who} won “{}” on {list}.", text("prize")),
        EventKind::CouponsLow => {
            format!("Coupons left for “{}” on {list}: {}.", text("reward"), data["left"])
        }
        EventKind::ContestEnded
        | EventKind::ContestPublished
        | EventKind::ContestDecided
        | EventKind::ContestCancelled => format!("{meaning}: “{}”, on {list}.", text("title")),
        EventKind::Erased => format!("Entry {} was erased.", text("entry_id")),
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
    fn a_chat_is_known_by_its_exact_host() {
        let at = |host| Chat::at(&format!("https://{host}/x").parse().unwrap());
        assert_eq!(at("HOOKS.slack.com"), Some(Chat::Slack));
        assert_eq!(at("canary.discord.com"), Some(Chat::Discord));
        assert_eq!(at("hooks.slack.com.example.com"), None);
        assert_eq!(at("discord.com@example.com"), None);
    }

    #[test]
    fn slack_gets_plain_text() {
        let message = Chat::Slack.message(EventKind::RewardReached, &unruly());
        let text = "*a*_`b`@example.com earned “&lt;!channel&gt; @everyone # [a](https://b) &amp;” \
                    on the launch waitlist.";
        assert_eq!((&message["text"], &message["mrkdwn"]), (&json!(text), &json!(false)));
        let block = json!({"type": "plain_text", "text": text, "emoji": false});
        assert_eq!(message["blocks"][0]["text"], block);
    }

    #[test]
    fn discord_gets_escaped_text_that_may_mention_nobody() {
        let message = Chat::Discord.message(EventKind::RewardReached, &unruly());
        let text = r"\*a\*\_\`b\`\@example.com earned “\<!channel\> \@everyone \# \[a\](https\://b) &” on the launch waitlist.";
        assert_eq!(message["content"], text);
        assert_eq!(message["allowed_mentions"], json!({"parse": []}));
    }

    #[test]
    fn a_long_reason_is_cut_to_fit() {
        let message =
            Chat::Discord.message(EventKind::MailPaused, &json!({"reason": "*".repeat(9000)}));
        let text = message["content"].as_str().unwrap();
        assert!(text.starts_with(r"Mail is paused. \*") && text.len() <= 2000);
    }

    #[test]
    fn an_erased_person_is_someone() {
        let data = json!({"email": null, "product": "launch", "position": 7});
        let expected = "Someone confirmed, and is number 7 on the launch waitlist.";
        assert_eq!(sentence(EventKind::Confirmed, &data), expected);
    }
}
