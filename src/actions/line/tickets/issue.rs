//! Gives each of a batch's joins its ticket.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use crate::referrals::referrers::Referrer;
use app::UnitOfWork;
use app::write_queue::{Join, Signup};
use clock::Time;
use db::engine::trip::{Answers, Trip};
use db::line::tickets::{self, NewTicket};
use db::products;
use domain::id::Id;
use domain::line::life::Status;
use domain::line::ticket::Ticket;
use domain::line::ticket::record::{TicketDetails, TicketKind, TicketRecord, TicketState};
use domain::products::Slug;

/// A form that comes again later than this is a new join.
const REPEATS_WITHIN: Duration = Duration::from_secs(10 * 60);

/// What a join found under its address.
#[derive(Clone, Copy)]
pub enum AddressMatch {
    MadeEntry(Id),
    Entry {
        id: Id,
        was_mailed: bool,
    },
    /// A search has found nobody, or a script has filled the honeypot.
    Nothing,
}

impl AddressMatch {
    pub fn entry_id(self) -> Option<Id> {
        match self {
            Self::MadeEntry(id) | Self::Entry { id, .. } => Some(id),
            Self::Nothing => None,
        }
    }

    pub fn was_mailed(self) -> bool {
        matches!(self, Self::MadeEntry(_) | Self::Entry { was_mailed: true, .. })
    }
}

pub struct Issuer<'a> {
    /// How many people are waiting in each product's line.
    waiting: HashMap<Slug, i64>,
    /// The recent tickets, by the key of the form that got them.
    of_forms: HashMap<String, Ticket>,
    issued: Vec<NewTicket<'a>>,
    friends: Vec<(&'a Slug, i64, String)>,
}

impl<'a> Issuer<'a> {
    /// Adds the issuer's reads to `trip`, and returns a function that builds the issuer from the
    /// results. The caller saves its entries first: an unsaved confirmation has closed its tickets
    /// but is not yet counted as waiting, so new tickets' numbers would be too low.
    pub fn ask(
        trip: &mut Trip,
        joins: &[&Join],
        now: Time,
    ) -> db::Result<impl FnOnce(&Answers) -> db::Result<Self> + use<'a>> {
        let products = BTreeSet::from_iter(joins.iter().map(|join| &join.product));
        let waiting = trip.add(products::waiting_in(&Vec::from_iter(products)))?;
        let keys: Vec<_> = joins.iter().filter_map(|join| form_key(join)).collect();
        let of_forms = trip.add(tickets::of_forms(&keys))?;
        Ok(move |answers: &Answers| {
            let mut of_forms: Vec<_> = answers.to(of_forms)?;
            of_forms.retain(|(_, ticket)| ticket.created_at >= now - REPEATS_WITHIN);
            let waiting = answers.to(waiting)?;
            let of_forms = HashMap::from_iter(of_forms);
            Ok(Self { waiting, of_forms, issued: Vec::new(), friends: Vec::new() })
        })
    }

    /// The ticket that the same form got a moment ago, if this join is a repeat.
    pub fn earlier(&self, join: &Join) -> Option<Ticket> {
        self.of_forms.get(form_key(join)?).cloned()
    }

    /// Issues the ticket for "Find my place", which has no number, no turn and no share link.
    pub fn issue_search(
        &mut self,
        work: &mut UnitOfWork<'_>,
        join: &Join,
        found: AddressMatch,
    ) -> Option<Ticket> {
        let ticket = next_ticket(work, join, 0)?;
        let record = record_of(&ticket, TicketKind::Search, join, found);
        self.issued.push(NewTicket {
            ticket: ticket.clone(),
            record,
            form_key: None,
            answers: None,
        });
        Some(ticket)
    }

    pub fn issue(
        &mut self,
        work: &mut UnitOfWork<'_>,
        join: &'a Join,
        signup: &'a Signup,
        found: AddressMatch,
        referrer: Option<Referrer<'_>>,
        details: &TicketDetails,
    ) -> Option<Ticket> {
        let open_tickets = work.locked.product(&join.product)?.counters.open_tickets;
        let waiting = self.waiting.get(&join.product).unwrap_or(&0);
        let ticket = next_ticket(work, join, waiting + open_tickets + 1)?;
        let mut record = record_of(&ticket, TicketKind::Further, join, found);
        let mut answers = None;

        // A script that fills the honeypot gets the number that a person would, but its ticket is
        // not opened, so it changes nobody else's number.
        if let Some(id) = found.entry_id() {
            open(work, &mut record, id)?;
            record.code_id = signup.code_id;
            if matches!(found, AddressMatch::MadeEntry(_)) {
                record.kind = TicketKind::First;
                record.age = Some(id);
            } else {
                record.age = Some(Id::new(&work.app.clock));
                record.details = Some(details.to_json());
                answers = Some(signup.answers.as_str());
            }
            match referrer {
                Some(Referrer::Member(member)) => record.referrer_id = Some(member),
                Some(Referrer::Ticket(Some(through))) => {
                    record.via = Some(through.serial);
                    self.count_friend(work, join, &record, through);
                }
                Some(Referrer::Ticket(None)) | None => {}
            }
        }
        let form_key = form_key(join);
        self.of_forms.extend(form_key.map(|key| (key.to_owned(), ticket.clone())));
        self.issued.push(NewTicket { ticket: ticket.clone(), record, form_key, answers });
        Some(ticket)
    }

    /// Counts a join as a friend of the ticket whose link it came through. Any address counts, on
    /// the list or not, except that ticket's own.
    fn count_friend(
        &mut self,
        work: &UnitOfWork<'_>,
        join: &'a Join,
        own: &TicketRecord,
        through: &TicketRecord,
    ) {
        let is_own = match through.address_hash {
            Some(_) => through.address_hash == own.address_hash,
            None => through.entry_id == own.entry_id,
        };
        if !is_own && through.state != TicketState::Over {
            let friend = format!("{} {} {}", join.product, through.serial, join.address.key());
            let hash = work.app.keys.hash("friend", &friend);
            self.friends.push((&join.product, through.serial, hash));
        }
    }

    pub async fn save(self, work: &mut UnitOfWork<'_>) -> db::Result<()> {
        tickets::insert(&mut work.tx, &self.issued).await?;
        tickets::add_friends(&mut work.tx, &self.friends).await
    }
}

fn next_ticket(work: &mut UnitOfWork<'_>, join: &Join, number: i64) -> Option<Ticket> {
    let counters = work.locked.change_counters(&join.product)?;
    counters.last_ticket += 1;
    Some(Ticket {
        product: join.product.clone(),
        serial: counters.last_ticket,
        number,
        created_at: work.now,
        earlier_joins: join.earlier_joins,
        address_hash: Some(join.address_hash.clone()),
        confirmed_at: None,
    })
}

fn record_of(ticket: &Ticket, kind: TicketKind, join: &Join, found: AddressMatch) -> TicketRecord {
    TicketRecord {
        entry_id: found.entry_id(),
        mailed_at: found.was_mailed().then_some(ticket.created_at),
        network_hash: join.network_hash.clone(),
        stock_key: join.stock_key.clone(),
        ..TicketRecord::of(ticket, kind)
    }
}

/// Opens a ticket for this loaded entry. It takes a turn whatever the entry's status, or the gap
/// that it leaves would tell a stranger who is on the list.
pub fn open(work: &mut UnitOfWork<'_>, record: &mut TicketRecord, entry_id: Id) -> Option<()> {
    if record.state != TicketState::Open {
        record.state = TicketState::Open;
        work.locked.change_counters(&record.product)?.open_tickets += 1;
    }
    if record.turn.is_none() {
        record.turn = work.locked.turn_to_hold(&record.product);
    }
    if work.locked.entry(entry_id)?.status() == Status::Pending {
        record.credited_id.get_or_insert(entry_id);
    }
    Some(())
}

fn form_key(join: &Join) -> Option<&str> {
    join.signup.as_ref()?.join_origin.form_key.as_deref()
}
