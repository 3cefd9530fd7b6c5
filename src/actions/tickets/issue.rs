//! Gives each of a batch's joins its ticket.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use crate::actions::referrals::referrers::Referrer;
use crate::app::UnitOfWork;
use crate::app::write_queue::{Join, Signup};
use crate::clock::Time;
use crate::db::tickets::{self, Hidden};
use crate::db::trip::{Answers, Trip};
use crate::db::{self, products};
use crate::domain::id::Id;
use crate::domain::life::Status;
use crate::domain::product::Slug;
use crate::domain::ticket::Ticket;

/// A form that comes again later than this is a new join.
const REPEATS_WITHIN: Duration = Duration::from_secs(10 * 60);

/// What a join found under its address.
#[derive(Clone, Copy)]
pub enum Found {
    MadeEntry(Id),
    Entry(Id),
    /// It filled the honeypot, so nothing was looked for.
    Nothing,
}

pub struct Issuer<'a> {
    waiting: HashMap<Slug, i64>,
    of_forms: HashMap<String, Ticket>,
    issued: Vec<(Ticket, Hidden<'a>)>,
    friends: Vec<(&'a Slug, i64, String)>,
}

impl<'a> Issuer<'a> {
    /// An unsaved confirmation is in neither count yet: it does not wait, and its tickets are open.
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
            let (waiting, of_forms) = (answers.to(waiting)?, HashMap::from_iter(of_forms));
            Ok(Self { waiting, of_forms, issued: Vec::new(), friends: Vec::new() })
        })
    }

    /// The ticket that this very form has just got.
    pub fn earlier(&self, join: &Join) -> Option<Ticket> {
        self.of_forms.get(form_key(join)?).cloned()
    }

    pub fn issue(
        &mut self,
        work: &mut UnitOfWork<'_>,
        join: &'a Join,
        signup: &'a Signup,
        found: Found,
        referrer: Option<Referrer<'_>>,
    ) -> Option<Ticket> {
        let counters = work.locked.change_counters(&join.product)?;
        counters.last_ticket += 1;
        let ticket = Ticket {
            product: join.product.clone(),
            serial: counters.last_ticket,
            number: self.waiting.get(&join.product).unwrap_or(&0) + counters.open_tickets + 1,
            created_at: work.now,
            earlier_joins: join.earlier_joins,
        };
        // A script gets the number that a person would, and moves no number that a person sees.
        let is_person = !matches!(found, Found::Nothing);
        counters.open_tickets += i64::from(is_person);

        let through = match referrer {
            Some(Referrer::Ticket(tie)) if is_person => tie,
            _ => None,
        };
        let via = referrer.and_then(Referrer::unclaimed_ticket);
        let is_pending =
            |id| work.locked.entry(id).is_some_and(|it| it.status() == Status::Pending);
        let mut hidden = match found {
            Found::MadeEntry(id) => {
                Hidden { entry_id: Some(id), credits: true, via, ..Hidden::default() }
            }
            Found::Entry(id) if is_pending(id) && signup.door.is_own_form => Hidden {
                entry_id: Some(id),
                via,
                answers: Some(&signup.answers),
                referrer_id: referrer.and_then(Referrer::credited),
                ..Hidden::default()
            },
            Found::Entry(id) => Hidden { entry_id: Some(id), ..Hidden::default() },
            Found::Nothing => Hidden::default(),
        };
        hidden.form_key = form_key(join);

        // Any address counts, known or not. Only the ticket's own does not.
        let over_to = work.locked.product(&join.product)?.counters.tickets_over_to;
        let is_own =
            |tie: &&tickets::Tie| tie.entry_id.is_some() && tie.entry_id == hidden.entry_id;
        if let Some(tie) = through.filter(|tie| tie.serial > over_to && !is_own(tie)) {
            let friend = format!("{} {} {}", join.product, tie.serial, join.address.key());
            self.friends.push((&join.product, tie.serial, work.app.keys.hash("friend", &friend)));
        }
        self.of_forms.extend(hidden.form_key.map(|key| (key.to_owned(), ticket.clone())));
        self.issued.push((ticket.clone(), hidden));
        Some(ticket)
    }

    pub async fn save(self, work: &mut UnitOfWork<'_>) -> db::Result<()> {
        tickets::insert(&mut work.tx, &self.issued).await?;
        tickets::add_friends(&mut work.tx, &self.friends).await
    }
}

fn form_key(join: &Join) -> Option<&str> {
    join.signup.as_ref()?.door.form_key.as_deref()
}
