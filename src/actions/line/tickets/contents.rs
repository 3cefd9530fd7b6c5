//! A ticket's contents: the answers, details and referrer that its join brought, which its entry
//! can take over.

use std::collections::HashMap;

use app::UnitOfWork;
use db::Conn;
use db::line::{answers, entries, tickets};
use domain::boxed;
use domain::id::Id;
use domain::line::entry::{Entry, NO_ANSWERS};
use domain::line::ticket::primary::TicketReferrer;
use domain::line::ticket::record::{TicketDetails, TicketKind, TicketRecord};

pub struct Contents {
    pub details: TicketDetails,
    pub answers: String,
    pub referrer: Option<Id>,
    pub network_hash: Option<String>,
}

impl Contents {
    /// Reads a ticket's contents. `entry` is the entry of the ticket's address.
    pub async fn of_ticket(
        conn: &mut Conn,
        record: &TicketRecord,
        entry: &Entry,
    ) -> db::Result<Self> {
        let referrers = ReferrersOfTickets::look_up(conn, &[record]).await?;
        Ok(Self {
            details: details_of(record, entry),
            answers: answers_of(conn, record, entry).await?,
            referrer: referrers.of(record).and_then(credited_entry),
            network_hash: record.network_hash.clone(),
        })
    }

    /// Replaces what a loaded, pending entry shows.
    pub async fn put_into(self, work: &mut UnitOfWork<'_>, id: Id) -> db::Result<()> {
        work.save_entries().await?;
        let Some(entry) = work.locked.entry(id) else { return Ok(()) };
        let referrer = entries::by_ids(&mut work.tx, self.referrer.as_slice()).await?.pop();
        let referrer =
            referrer.filter(|it| it.may_refer(entry) && it.referred_by != Some(id)).map(|it| it.id);
        let mut changed = entry.clone();
        self.details.copy_to(&mut changed);
        changed.person.network_hash = self.network_hash;
        work.locked.replace_person(&mut work.tx, changed, &self.answers).await?;
        work.locked.set_referrer(&mut work.tx, &[id], referrer).await?;
        work.save_entries().await
    }
}

/// Reads a ticket's details. A first ticket's are stored in its entry, and a further ticket of
/// release 0.2.0 has none, so both get the entry's.
pub fn details_of(record: &TicketRecord, entry: &Entry) -> TicketDetails {
    let own = record.details.as_deref().and_then(|json| serde_json::from_str(json).ok());
    own.unwrap_or_else(|| TicketDetails::of_entry(entry))
}

pub async fn answers_of(
    conn: &mut Conn,
    record: &TicketRecord,
    entry: &Entry,
) -> db::Result<String> {
    if record.kind == TicketKind::First {
        return answers::of_entry(conn, entry.id).await;
    }
    Ok(tickets::answers(conn, record).await?.unwrap_or_else(|| NO_ANSWERS.into()))
}

pub fn credited_entry(named: TicketReferrer) -> Option<Id> {
    match named {
        TicketReferrer::Entry(id) => Some(id),
        TicketReferrer::Unproved(_) | TicketReferrer::Ticket(_) => None,
    }
}

/// For the tickets whose links some others came through: whom each credits at present, by its
/// serial.
pub struct ReferrersOfTickets(HashMap<i64, TicketReferrer>);

impl ReferrersOfTickets {
    #[boxed]
    pub async fn look_up(conn: &mut Conn, records: &[&TicketRecord]) -> db::Result<Self> {
        let serials = Vec::from_iter(records.iter().filter_map(|it| Some((&it.product, it.via?))));
        let through: Vec<TicketRecord> = tickets::records(&serials).on(conn).await?;
        let named = |it: &TicketRecord| {
            let named = it
                .credited_id
                .map(TicketReferrer::Entry)
                .or(it.entry_id.map(TicketReferrer::Unproved));
            Some((it.serial, named?))
        };
        Ok(Self(through.iter().filter_map(named).collect()))
    }

    /// The referrer of this ticket. It is `None` if there is none, or if the person came through
    /// their own link.
    pub fn of(&self, record: &TicketRecord) -> Option<TicketReferrer> {
        let named = match record.via {
            Some(serial) => self.0.get(&serial).copied().unwrap_or(TicketReferrer::Ticket(serial)),
            None => TicketReferrer::Entry(record.referrer_id?),
        };
        (Some(named) != record.entry_id.map(TicketReferrer::Entry)).then_some(named)
    }
}

/// Gives a loaded, pending entry the age of the earliest of its tickets. One that the owner or an
/// import made keeps its own, if that is earlier.
pub fn take_age(work: &mut UnitOfWork<'_>, id: Id, records: &[TicketRecord]) {
    let Some(entry) = work.locked.entry(id) else { return };
    let joins = records.iter().filter(|record| record.kind != TicketKind::Search);
    let is_made_by_tickets = records.iter().any(|record| record.kind == TicketKind::First);
    let earliest = joins.map(TicketRecord::age).min();
    let aged_from = earliest
        .filter(|age| *age != id && (is_made_by_tickets || age.made_at() < entry.created_at));
    if aged_from != entry.standing.aged_from
        && let Some(standing) = work.locked.change_standing(id)
    {
        standing.aged_from = aged_from;
    }
}
