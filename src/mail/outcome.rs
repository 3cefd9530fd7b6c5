//! What can come of trying to send a mail.

use std::time::Duration;

const MAX_REASON_CHARS: usize = 400;

/// What came of one attempt at one mail. The text is the reason, for the owner.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SendOutcome {
    Sent,
    /// The address does not exist: fail the mail and suppress the address.
    Bounced(String),
    /// The recipient cannot take this mail: fail it.
    Rejected(String),
    /// A refusal that could be about this mail or about our account. Whether other mail gets
    /// through decides which.
    Doubtful(String),
    /// A passing refusal that is probably about us, but may be about this recipient. It never fails the mail.
    Limited(String),
    /// No usable answer came partway through. The mail may have arrived.
    Unanswered(String),
    /// Try this mail again later.
    Deferred(String),
    /// Try again under a new idempotency key.
    Conflict(String),
    /// The provider asks us to slow down, and nobody need be told.
    Throttled(String, Option<Duration>),
    /// The plan allows no more, or not as many as were in the batch.
    OverQuota(String),
    /// No mail can leave this way: pause the provider, for as long as it says if it does.
    Fault(String, Option<Duration>),
    /// It was not sent, because the recipient's domain takes no mail.
    Undeliverable(String),
    /// We stopped trying, for a reason that is not the recipient's.
    GivenUp(String),
}

/// Masks addresses and six-digit codes, since reasons reach the console and the log. Servers quote
/// addresses in their replies, and spam filters quote the subject, which can hold a code.
pub fn without_addresses(reason: &str) -> String {
    let words =
        reason.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let words: Vec<_> = words.map(masked).collect();
    words.join(" ").chars().take(MAX_REASON_CHARS).collect()
}

fn masked(word: &str) -> &str {
    let is_code = |run: &str| run.len() == 6 && run.bytes().all(|byte| byte.is_ascii_digit());
    if word.contains('@') {
        "[address]"
    } else if word.split(|c: char| !c.is_ascii_alphanumeric()).any(is_code) {
        "[six digits]"
    } else {
        word
    }
}

/// Masks logins, which servers also quote. Very short ones are left, since they would match inside
/// ordinary words.
pub fn without_secrets(text: String, secrets: impl IntoIterator<Item = String>) -> String {
    secrets
        .into_iter()
        .filter(|secret| secret.len() > 4)
        .fold(text, |text, secret| text.replace(&secret, "[hidden]"))
}
