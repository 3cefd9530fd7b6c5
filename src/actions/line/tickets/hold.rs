//! How long a turn is held for someone who has not confirmed. The hold runs from when the mail
//! left, so that time in our queue costs nobody their place. That time is read from the mail's row,
//! which spares every send a write to its entry.

use clock::{MINUTE, Time};
use db::Conn;
use db::mail::outbox::{Mail, reports};
use domain::boxed;
use domain::id::Id;
use domain::line::ticket::HOLD;

/// Stands for a ticket, or for an entry that the owner has added: the entry's ID, and the time
/// since which the turn has been held.
pub type Holder = (Option<Id>, Time);

pub struct Holds {
    mails: Vec<Mail>,
    cutoff: Time,
}

impl Holds {
    /// Reads the mail that decides these holders' holds. Nothing is read for a holder that is too
    /// young for its hold to have ended.
    #[boxed]
    pub async fn of(conn: &mut Conn, holders: &[Holder], now: Time) -> db::Result<Self> {
        let cutoff = now - HOLD;
        let old = holders.iter().filter(|(_, since)| *since <= cutoff);
        let entries = Vec::from_iter(old.filter_map(|(entry_id, _)| *entry_id));
        let mut mails = reports::of_entries(conn, &entries).await?;
        mails.retain(|mail| mail.kind.has_code() && mail.finished_at.is_none_or(|at| at > cutoff));
        Ok(Self { mails, cutoff })
    }

    /// Whether this holder still holds its turn.
    pub fn is_held(&self, (entry_id, since): Holder) -> bool {
        // A join's mail gets its ID a moment after the join.
        let is_its_mail =
            |mail: &Mail| mail.entry_id == entry_id && mail.id.made_at() <= since + MINUTE;
        since > self.cutoff || self.mails.iter().any(is_its_mail)
    }
}
