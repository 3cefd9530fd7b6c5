//! Classifies an SMTP refusal as the recipient's fault, our own, or a passing one.

use data_encoding::BASE64;
use lettre::transport::smtp::Error;

use crate::SendOutcome;
use crate::outcome::{without_addresses, without_secrets};
use clock::SECOND;
use config::{Login, SmtpConfig};

const NO_RELAYING: [&str; 5] =
    ["relaying", "relay not", "relay access", "relay denied", "to relay"];
const ABOUT_US: [&str; 5] = ["auth", "sender", "spam", "blocked", "prohibit"];
const A_LIMIT: [&str; 4] = ["too many", "limit", "quota", "exceeded"];
const NO_MAILBOX: [&str; 12] = [
    "no such",
    "user unknown",
    "unknown user",
    "unknown recipient",
    "recipient unknown",
    "not exist",
    "n't exist",
    "not found",
    "no mailbox",
    "mailbox unavailable",
    "unrouteable",
    "disabled",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Sender,
    Recipient,
    Content,
}

/// What the server said, or what went wrong, with nothing in it that must stay out of a log.
pub fn quote(error: &Error, config: &SmtpConfig) -> String {
    let cause =
        std::error::Error::source(error).map_or_else(|| error.to_string(), ToString::to_string);
    let text = error.status().map_or(cause.clone(), |code| format!("{code} {cause}"));
    let secrets = config.login.iter().flat_map(|Login { user, password }| {
        let encoded = [&format!("\0{user}\0{password}"), password, user]
            .map(|text| BASE64.encode(text.as_bytes()));
        encoded.into_iter().chain([password.clone(), user.clone()])
    });
    without_addresses(&without_secrets(text, secrets))
}

pub fn refused_sender(error: &Error, config: &SmtpConfig) -> String {
    let advice = match error.status().map(u16::from) {
        Some(530) => "The mail server wants a login, or an encrypted connection.",
        Some(500..) => {
            "The mail server refused the sender. Send from an address that it has verified."
        }
        _ => "The mail server is not taking mail at the moment.",
    };
    format!("{advice} It said: {}", quote(error, config))
}

pub fn judge(stage: Stage, error: &Error, config: &SmtpConfig) -> SendOutcome {
    let reason = quote(error, config);
    match (stage, error.status().map(|code| reply(stage, code.into(), reason.clone()))) {
        (_, Some(outcome @ (SendOutcome::OverQuota(_) | SendOutcome::Throttled(..)))) => outcome,
        (Stage::Sender, _) => SendOutcome::Fault(refused_sender(error, config), None),
        (_, outcome) => outcome.unwrap_or(SendOutcome::Deferred(reason)),
    }
}

/// Suppressing a good address loses a person, so only a plain "no such mailbox" is a bounce.
/// Relays also refuse recipients because they do not trust the sender.
fn reply(stage: Stage, code: u16, reason: String) -> SendOutcome {
    let words = reason.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    // The enhanced status code of RFC 3463, without its class.
    let enhanced = words.split_whitespace().nth(1).and_then(|word| word.strip_prefix("5."));
    match (code, stage, enhanced) {
        (421 | 530 | 534 | 535 | 538, ..) => SendOutcome::Fault(reason, None),
        // Google's daily limit, and Microsoft's for a sender whose own mailbox is full.
        (_, _, Some("4.5")) | (554, Stage::Content, Some("2.2")) => SendOutcome::OverQuota(reason),
        // SES gives one code for its quota and its rate.
        (454, ..) if says(&["quota"]) => SendOutcome::OverQuota(reason),
        (454, ..) if says(&["sending rate"]) => SendOutcome::Throttled(reason, Some(SECOND)),
        (..=499, ..) if says(&NO_RELAYING) => SendOutcome::Limited(reason),
        (..=499, ..) => SendOutcome::Deferred(reason),
        (554, _, Some("2.2")) => SendOutcome::Doubtful(reason),
        (_, _, Some("2.2")) | (501, Stage::Recipient, None) => SendOutcome::Rejected(reason),
        (552, Stage::Recipient, None) if says(&["mailbox", "storage"]) => {
            SendOutcome::Rejected(reason)
        }
        _ if says(&A_LIMIT) && !says(&["size", "too large", "too big"]) => {
            SendOutcome::Limited(reason)
        }
        _ if says(&NO_RELAYING) || says(&ABOUT_US) => SendOutcome::Doubtful(reason),
        (_, _, Some("1.1" | "1.2" | "1.3" | "1.6" | "1.10")) => SendOutcome::Bounced(reason),
        (550 | 551 | 553, Stage::Recipient, None | Some("2.1" | "5.0")) if says(&NO_MAILBOX) => {
            SendOutcome::Bounced(reason)
        }
        _ => SendOutcome::Doubtful(reason),
    }
}

#[cfg(test)]
mod tests {
    use super::Stage::*;
    use super::*;

    #[test]
    fn only_a_missing_mailbox_is_a_bounce() {
        for (stage, text, expected) in [
            (Recipient, "550 5.1.1 [address] User unknown in relay recipient table", "Bounced"),
            (Recipient, "550 No such user here", "Bounced"),
            (Recipient, "550 5.2.1 The account is disabled", "Bounced"),
            (Recipient, "550 5.2.1 This user is receiving mail too quickly", "Doubtful"),
            (Recipient, "552 5.2.2 Mailbox full", "Rejected"),
            (Recipient, "550 relay not permitted", "Doubtful"),
            (Recipient, "550 5.1.2 Relay not allowed", "Doubtful"),
            (Recipient, "550 Invalid recipient", "Doubtful"),
            (Recipient, "550 Administrative prohibition", "Doubtful"),
            (Recipient, "550 Too many messages this hour", "Limited"),
            (Recipient, "554 5.7.1 Relay access denied", "Doubtful"),
            (Recipient, "454 4.7.1 Relay access denied", "Limited"),
            (Recipient, "553 5.1.8 Sender address rejected", "Doubtful"),
            (Content, "554 Message rejected: address is not verified", "Doubtful"),
            (Content, "552 5.3.4 Message size exceeds fixed limit", "Doubtful"),
            (Content, "550 5.4.5 Daily sending limit exceeded", "OverQuota"),
            (Content, "554 5.2.2 mailbox full", "OverQuota"),
            (Content, "454 Throttling failure: Daily message quota exceeded", "OverQuota"),
            (Content, "454 Throttling failure: Maximum sending rate exceeded", "Throttled"),
            (Recipient, "530 5.7.0 Authentication required", "Fault"),
            (Recipient, "451 4.3.0 Try again later", "Deferred"),
        ] {
            let outcome = format!("{:?}", reply(stage, text[..3].parse().unwrap(), text.into()));
            assert!(outcome.starts_with(expected), "{outcome}");
        }
    }
}
