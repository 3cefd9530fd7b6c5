//! How long a turn is held for someone who has not confirmed. Time in our queue costs nobody their
//! place. The mail's own row says when it left, which spares every send a write to its entry.

use clock::{MINUTE, Time};
use db::Conn;
use db::mail::outbox::{Mail, reports};
use domain::boxed;
use domain::id::Id;
use domain::line::ticket::HOLD;

/// A ticket, or an entry that the owner has added: its entry, and since when it holds its turn.
pub type Holder = (Option<Id>, Time);

pub struct Holds {
    mails: Vec<Mail>,
    cutoff: Time,
}

impl Holds {
    /// Reads nothing for holders that are too young for their hold to have ended.
    #[boxed]
    pub async fn of(conn: &mut Conn, holders: &[Holder], now: Time) -> db::Result<Self> {
        let cutoff = now - HOLD;
        let old = holders.iter().filter(|(_, since)| *since <= cutoff);
        let entries = Vec::from_iter(old.filter_map(|(entry_id, _)| *entry_id));
        let mut mails = reports::of_entries(conn, &entries).await?;
        mails.retain(|mail| mail.kind.has_code() && mail.finished_at.is_none_or(|at| at > cutoff));
        Ok(Self { mails, cutoff })
    }

    pub fn runs(&self, (entry_id, since): Holder) -> bool {
        // A join's mail gets its ID a moment after the join.
        let is_its_mail =
            |mail: &Mail| mail.entry_id == entry_id && mail.id.made_at() <= since + MINUTE;
        since > self.cutoff || self.mails.iter().any(is_its_mail)
    }
}
