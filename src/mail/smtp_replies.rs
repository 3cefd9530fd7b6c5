//! Whose fault an SMTP refusal is.

use lettre::transport::smtp::Error;

use super::SendOutcome;
use super::outcome::without_addresses;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Recipient,
    Content,
}

pub fn judge(stage: Stage, error: &Error) -> SendOutcome {
    match (error.status(), std::error::Error::source(error)) {
        (Some(code), text) => {
            reply(stage, code.into(), &text.map(ToString::to_string).unwrap_or_default())
        }
        (None, _) => SendOutcome::Deferred(without_addresses(&error.to_string())),
    }
}

/// Suppressing a good address loses a person, so only a plain "no such mailbox" is a bounce.
/// Relays also refuse recipients because they do not trust the sender.
fn reply(stage: Stage, code: u16, text: &str) -> SendOutcome {
    let reason = without_addresses(&format!("{code} {text}"));
    // The enhanced status code of RFC 3463, without its class.
    let enhanced = text.split_whitespace().next().and_then(|word| word.strip_prefix("5."));
    let words = reason.to_lowercase();
    let about_us = [
        "relaying",
        "relay not",
        "relay access",
        "auth",
        "sender",
        "quota",
        "limit",
        "spam",
        "blocked",
    ]
    .iter()
    .any(|word| words.contains(word));
    match (code, stage, enhanced) {
        (530 | 534 | 535 | 538, ..) | (_, _, Some("4.5")) => SendOutcome::Fault(reason, None),
        (..=499, ..) => SendOutcome::Deferred(reason),
        (_, _, Some("1.1" | "1.2" | "1.3" | "1.6" | "1.10" | "2.1")) => {
            SendOutcome::Bounced(reason)
        }
        (_, _, Some("2.2")) | (501 | 552, Stage::Recipient, None) => SendOutcome::Rejected(reason),
        (550 | 551 | 553, Stage::Recipient, None) if !about_us => SendOutcome::Bounced(reason),
        _ => SendOutcome::Doubtful(reason),
    }
}

#[cfg(test)]
mod tests {
    use super::Stage::*;
    use super::*;

    #[test]
    fn only_a_missing_mailbox_is_a_bounce() {
        for (stage, code, text, expected) in [
            (Recipient, 550, "5.1.1 <ann@example.com>: User unknown", "Bounced"),
            (Recipient, 550, "No such user here", "Bounced"),
            (Recipient, 552, "5.2.2 Mailbox full", "Rejected"),
            (Recipient, 550, "relay not permitted", "Doubtful"),
            (Recipient, 554, "5.7.1 Relay access denied", "Doubtful"),
            (Recipient, 553, "5.1.8 Sender address rejected", "Doubtful"),
            (Content, 554, "Message rejected: address is not verified", "Doubtful"),
            (Content, 550, "5.4.5 Daily sending limit exceeded", "Fault"),
            (Recipient, 530, "5.7.0 Authentication required", "Fault"),
            (Recipient, 451, "4.3.0 Try again later", "Deferred"),
        ] {
            let outcome = format!("{:?}", reply(stage, code, text));
            assert!(outcome.starts_with(expected), "{outcome}");
            assert!(!outcome.contains('@'), "{outcome}");
        }
    }
}
