//! Stops bulk mail when too much of it bounces, before a provider stops all of the owner's mail.

use crate::clock::Time;
use crate::db::transports::TransportState;
use crate::domain::event::{Event, EventKind};

pub const MOST_PERCENT: i64 = 5;
/// Fewer bounces than this say little, whatever their share.
pub const FEWEST: i64 = 10;
/// The counts are halved at this many mails, so that a good past does not hide a bad list.
const MEMORY: i64 = 1000;

pub fn count_mail(transport: &mut TransportState) {
    transport.bulk_sent += 1;
    if transport.bulk_sent >= MEMORY && transport.bulk_paused_at.is_none() {
        transport.bulk_sent /= 2;
        transport.bulk_bounced /= 2;
    }
}

/// Counts a bounce or a complaint. Gives the alert if it is the one that pauses bulk mail.
pub fn count_bounce(transport: &mut TransportState, now: Time) -> Option<Event> {
    transport.bulk_bounced += 1;
    let TransportState { bulk_sent, bulk_bounced, bulk_paused_at, .. } = *transport;
    if bulk_paused_at.is_some()
        || bulk_bounced < FEWEST
        || bulk_bounced * 100 <= bulk_sent * MOST_PERCENT
    {
        return None;
    }
    transport.bulk_paused_at = Some(now);
    let reason = reason(transport)?;
    tracing::error!(reason, "bulk mail is paused, and kept");
    Some(Event::alert(EventKind::MailPaused).with("reason", reason).with("bulk_only", true))
}

/// Why bulk mail is paused, if it is.
pub fn reason(transport: &TransportState) -> Option<String> {
    let TransportState { bulk_sent, bulk_bounced, bulk_paused_at, .. } = *transport;
    if let Some(time) = transport.restored_from {
        return Some(format!(
            "The data is from a backup of {time}, and what has been sent since could go out again."
        ));
    }
    let mails = bulk_sent.max(bulk_bounced);
    bulk_paused_at.map(|_| {
        format!(
            "About {bulk_bounced} of the last {mails} bulk mails bounced or were reported as spam."
        )
    })
}

pub fn resume(transport: &mut TransportState) {
    (transport.bulk_sent, transport.bulk_bounced, transport.bulk_paused_at) = (0, 0, None);
    transport.restored_from = None;
}
