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
    /// A refusal that could be about this mail or about us. Whether other mail gets through tells.
    Doubtful(String),
    /// Try this mail again later.
    Deferred(String),
    /// Try again under a new idempotency key.
    Conflict(String),
    /// The provider asks us to slow down. All mail waits, and nobody need be told.
    Throttled(String, Option<Duration>),
    /// No mail can leave: pause the queue, for as long as the provider says if it does.
    Fault(String, Option<Duration>),
    /// We stopped trying, for a reason that is not the recipient's.
    GivenUp(String),
}

/// Servers quote addresses in their replies, and reasons reach the log.
pub(super) fn without_addresses(reason: &str) -> String {
    let words =
        reason.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let words: Vec<_> =
        words.map(|word| if word.contains('@') { "[address]" } else { word }).collect();
    words.join(" ").chars().take(MAX_REASON_CHARS).collect()
}
