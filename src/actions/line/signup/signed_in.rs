//! Someone whose address a provider has vouched for: they join and confirm in one step, confirm
//! their pending entry, or find the place that they have.

use super::confirm::{self, NewMember, confirm_and_welcome};
use super::enrol::Enrolment;
use super::join::{self, Details};
use crate::access::code_use;
use crate::line::tickets::correct::{Mailing, move_ticket};
use crate::line::tickets::issue::AddressMatch;
use crate::products;
use app::write_queue::{Join, JoinOrigin, Joined, Signup};
use app::{App, Result, UnitOfWork};
use db::Conn;
use db::engine::failure;
use db::line::{consents, entries, gmail, tickets};
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::line::confirming::{Confirmer, Way};
use domain::line::entry::Entry;
use domain::line::joined_by::JoinedBy;
use domain::line::life::Status;
use domain::line::ticket::TicketName;
use domain::products::{Product, Slug};
use i18n::Language;
use limits::client::Client;
use limits::hits::Limit;

pub struct SignedIn<'a> {
    pub address: EmailAddress,
    pub client: Client,
    pub from: StartedFrom<'a>,
    pub own: OwnTickets,
    /// The wording beside the provider's button, if there was one.
    pub consent_shown: Option<String>,
}

/// Where the provider's button was.
pub enum StartedFrom<'a> {
    JoinForm(Details<'a>),
    /// On a ticket's page, which was in this language.
    Ticket(Option<Language>),
    /// On "Find my place", which never adds an entry.
    FindMyPlace,
}

/// Tickets that are the person's: those for their mailbox, or those that they have said are theirs.
#[derive(Default)]
pub struct OwnTickets {
    /// The address that they were issued for, where the browser knows it.
    pub address: Option<EmailAddress>,
    /// The oldest first.
    pub joins: Vec<TicketName>,
    pub search: Option<TicketName>,
}

/// What is written for one sign-in.
struct Plan {
    join: Join,
    /// The join that the tickets of `moving` are moved to.
    moved_to: Join,
    moving: Vec<TicketName>,
    held: Vec<TicketName>,
    consent_shown: Option<String>,
}

/// Joins, confirms or finds the person, and returns their entry. Returns `None` for someone who is
/// not on the list and has not asked to join.
pub async fn enter(app: &App, product: &Product, person: SignedIn<'_>) -> Result<Option<Entry>> {
    let SignedIn { address: vouched, client, from, own, consent_shown } = person;
    let slug = &product.slug;
    let known = entry_of(&mut *app.db.read().await?, slug, &vouched, own.address.as_ref()).await?;
    let address = known.as_ref().and_then(Entry::address).unwrap_or(vouched);
    let is_member = known.as_ref().is_some_and(|entry| entry.status() != Status::Pending);

    let held = Vec::from_iter(own.joins.iter().chain(&own.search).cloned());
    let moving = own.joins;
    let (details, language) = match from {
        StartedFrom::JoinForm(details) => (Some(details), None),
        StartedFrom::Ticket(language) => (None, language),
        StartedFrom::FindMyPlace if known.is_none() => return Ok(None),
        StartedFrom::FindMyPlace => (None, None),
    };
    if !moving.is_empty() {
        app.limit_requests(Limit::AddressRequests, app.config.limits.write, &address.key()).await?;
    }
    let code = details.as_ref().and_then(|details| details.code);
    // As with a mailed link, a pending entry can confirm on a list that has closed.
    let only_confirms =
        is_member || (known.is_some() && !product.settings.takes_joins(code.is_some()));
    let mut signup = None;
    if !only_confirms && let Some(details) = details {
        signup = Some(join::sign_up(product, details)?);
        products::create_on_join(app, product).await?;
    }

    let mut entry = known;
    if !is_member || !held.is_empty() {
        let network_hash = Some(join::network_hash(app, client));
        let join_with = |signup: Option<Signup>| {
            let join_origin =
                JoinOrigin { consent_shown: consent_shown.clone(), ..JoinOrigin::default() };
            let signup = signup.map(|it| Signup { joined_by: JoinedBy::SignIn, join_origin, ..it });
            Join { network_hash: network_hash.clone(), ..Join::new(app, slug, &address, signup) }
        };
        let language = product.settings.language_for(language);
        let plan = Plan {
            join: join_with(signup),
            moved_to: join_with(Some(Signup { language, ..Signup::default() })),
            moving,
            held,
            consent_shown: consent_shown.clone(),
        };
        entry = carry_out(app, &plan).await?;
    }
    if is_member && let Some((entry, code)) = entry.as_ref().zip(code) {
        code_use::use_now(app, entry.id, code).await?;
    }
    Ok(entry)
}

/// The entry of the person who has this address. Google may spell it otherwise than they did.
async fn entry_of(
    conn: &mut Conn,
    product: &Slug,
    vouched: &EmailAddress,
    on_ticket: Option<&EmailAddress>,
) -> db::Result<Option<Entry>> {
    let exact = entries::by_addresses(conn, &[(product, vouched.key())]).await?.pop();
    // Anyone can make a pending entry, so without its ticket it does not hide their own.
    let holds_its_ticket = on_ticket.is_some_and(|address| address.key() == vouched.key());
    if exact.as_ref().is_some_and(|entry| entry.status() != Status::Pending || holds_its_ticket) {
        return Ok(exact);
    }
    if let Some(entry) = gmail::oldest_confirmed(conn, product, vouched).await?.or(exact) {
        return Ok(Some(entry));
    }
    match on_ticket.filter(|address| address.has_same_owner_as(vouched)) {
        Some(address) => Ok(entries::by_addresses(conn, &[(product, address.key())]).await?.pop()),
        None => Ok(None),
    }
}

async fn carry_out(app: &App, plan: &Plan) -> Result<Option<Entry>> {
    let (joined, entry, new_members) = failure::retry(&app.db, || write(app, plan)).await?;
    for new_member in new_members {
        confirm::count(app, new_member).await;
    }
    join::conclude(app, joined, &plan.join.address).map(|()| entry)
}

async fn write(app: &App, plan: &Plan) -> db::Result<(Joined, Option<Entry>, Vec<NewMember>)> {
    let join = &plan.join;
    let mut work = UnitOfWork::on_product(app, &join.product).await?;
    // A ticket that has the address already stays as it is.
    let mut moved = Joined::NotOnTheList;
    for name in &plan.moving {
        let outcome = move_ticket(&mut work, name, &plan.moved_to, Mailing::None).await?;
        if !matches!(moved, Joined::Created) {
            moved = outcome;
        }
    }

    let (mut enrolment, mut issuer) = Enrolment::with_issuer(&mut work, &[join]).await?;
    let existing = enrolment.entry_of(join);
    let is_member = existing
        .and_then(|id| work.locked.entry(id))
        .is_some_and(|it| it.status() != Status::Pending);
    let blocked = enrolment.is_blocked(&join.address).then_some(Joined::DomainBlocked);
    if !is_member && let Some(refusal) = enrolment.refusal(&work, join).or(blocked) {
        return Ok((refusal, None, Vec::new()));
    }
    let (joined, id, found) = match (existing, &join.signup) {
        (None, None) => return Ok((moved, None, Vec::new())),
        (Some(id), _) => {
            // A ticket that may not move, as on a closed list, keeps nobody from their own entry.
            let joined = if matches!(moved, Joined::Created) { moved } else { Joined::Ignored };
            (joined, id, AddressMatch::Entry { id, was_mailed: false })
        }
        (None, Some(signup)) => {
            let id = enrolment.create(&mut work, join, signup);
            (Joined::Created, id, AddressMatch::MadeEntry(id))
        }
    };
    let mut confirmer = Confirmer {
        held: plan.held.clone(),
        network_hash: join.network_hash.clone(),
        ..Confirmer::by(Way::SignIn)
    };
    if !is_member && let Some(signup) = &join.signup {
        // Nobody sees this ticket. It carries the form's contents to the entry, and counts the
        // person as a friend of the link that they came by.
        let ticket = enrolment.issue(&mut work, &mut issuer, join, signup, found);
        confirmer.held.extend(ticket.map(|ticket| ticket.name()));
        issuer.save(&mut work).await?;
        enrolment.claim_code(&work, id, signup);
    }
    enrolment.finish(&mut work).await?;
    // Confirming looks at the entry's stored row, to see whether its credit needs a flag.
    work.save_entries().await?;
    if is_member {
        let own_records = tickets::records_named(&mut work.tx, &plan.held).await?;
        code_use::admit_if_ticket_has_code(&mut work, id, &own_records).await?;
    }
    let new_members = confirm_and_welcome(&mut work, &[(id, &confirmer)]).await?;
    if !is_member && let Some(wording) = &plan.consent_shown {
        record_consent(&mut work, id, wording).await?;
    }
    let entry = work.locked.entry(id).cloned();
    work.commit().await?;
    Ok((joined, entry, new_members))
}

/// Records the wording beside the provider's button as the one agreed to. The mail that shows a
/// pending entry's own wording may never have been opened.
async fn record_consent(work: &mut UnitOfWork<'_>, id: Id, wording: &str) -> db::Result<()> {
    if let Some(person) = work.locked.change_person(id) {
        person.consent_id = Some(consents::id(&work.app.keys, wording));
    }
    if let Some(standing) = work.locked.change_standing(id) {
        standing.agreed_at = Some(work.now);
    }
    consents::keep(&mut work.tx, &work.app.keys, [wording].into()).await
}
