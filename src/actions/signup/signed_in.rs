//! Someone whose address a provider has vouched for: they join and confirm in one step, confirm
//! their pending entry, or find the place that they have.

use super::confirm::{self, NewMember, confirm_and_welcome};
use super::enrol::Enrolment;
use super::join::{self, Details};
use crate::actions::access::skipping;
use crate::actions::products;
use crate::actions::tickets::issue::Found;
use crate::actions::tickets::proof;
use crate::app::write_queue::{Door, Join, Joined, Signup};
use crate::app::{App, Result, UnitOfWork};
use crate::db::{consents, entries, failure};
use crate::domain::address::EmailAddress;
use crate::domain::confirming::{Confirmer, Way};
use crate::domain::entry::Entry;
use crate::domain::id::Id;
use crate::domain::joined_by::JoinedBy;
use crate::domain::life::Status;
use crate::domain::product::Product;
use crate::domain::ticket::TicketName;
use crate::limits::client::Client;

pub struct SignedIn<'a> {
    pub address: EmailAddress,
    pub client: Client,
    /// What the join form said. Without it, nobody new is added.
    pub details: Option<Details<'a>>,
    /// Whether it was filled in just now, and is not that of a ticket.
    pub is_fresh: bool,
    pub held: &'a [TicketName],
    /// The wording beside the provider's button, if there was one.
    pub consent_shown: Option<String>,
}

/// Gives their entry, or `None` for someone who is not on the list and has not asked to join.
pub async fn enter(app: &App, product: &Product, person: SignedIn<'_>) -> Result<Option<Entry>> {
    let SignedIn { address, client, details, is_fresh, held, consent_shown } = person;
    let key = [(&product.slug, address.key())];
    let known = entries::by_addresses(&mut *app.db.read().await?, &key).await?.pop();
    if let Some(entry) = known.as_ref().filter(|entry| entry.status() != Status::Pending) {
        proof::by_link(app, entry.id, held).await?;
        if let Some(code) = details.and_then(|details| details.code) {
            skipping::use_now(app, entry.id, code).await?;
        }
        return Ok(known);
    }
    // As with a mailed link, a pending entry can confirm on a list that has closed.
    let details = details.filter(|it| {
        known.is_none() || (is_fresh && product.settings.takes_joins(it.code.is_some()))
    });
    let signup = details.map(|it| join::sign_up(product, it)).transpose()?;
    if signup.is_some() {
        products::create_on_join(app, product).await?;
    }
    let signup = signup.map(|signup| Signup {
        joined_by: JoinedBy::SignIn,
        door: Door { consent_shown: consent_shown.clone(), ..Door::default() },
        ..signup
    });
    let network_hash = Some(join::network_hash(app, client));
    let join = Join { network_hash, ..Join::new(&product.slug, &address, signup) };
    let (joined, entry, new_members) =
        failure::retry(&app.db, || write(app, &join, held, consent_shown.as_deref())).await?;
    for new_member in new_members {
        confirm::count(app, new_member).await;
    }
    join::conclude(app, joined, &join.address).map(|()| entry)
}

async fn write(
    app: &App,
    join: &Join,
    held: &[TicketName],
    consent_shown: Option<&str>,
) -> sqlx::Result<(Joined, Option<Entry>, Vec<NewMember>)> {
    let mut work = UnitOfWork::on_product(app, &join.product).await?;
    let (mut enrolment, mut issuer) = Enrolment::with_issuer(&mut work, &[join]).await?;
    let refusal = enrolment.refusal(&work, join);
    if let Some(refusal) =
        refusal.or(enrolment.is_blocked(&join.address).then_some(Joined::DomainBlocked))
    {
        return Ok((refusal, None, Vec::new()));
    }
    let (joined, id, found) = match (enrolment.entry_of(join), &join.signup) {
        (None, None) => return Ok((Joined::NotOnTheList, None, Vec::new())),
        (Some(id), _) => (Joined::Ignored, id, Found::Entry { id, was_mailed: false }),
        (None, Some(signup)) => {
            let id = enrolment.create(&mut work, join, signup);
            (Joined::Created, id, Found::MadeEntry(id))
        }
    };
    let mut confirmer = Confirmer {
        held: held.to_vec(),
        network_hash: join.network_hash.clone(),
        ..Confirmer::by(Way::SignIn)
    };
    let is_pending = work.locked.entry(id).is_some_and(|it| it.status() == Status::Pending);
    if is_pending && let Some(signup) = &join.signup {
        // Nobody sees this ticket. It speaks for them, and counts them for the link they came by.
        let ticket = enrolment.issue(&mut work, &mut issuer, join, signup, found);
        confirmer.held.extend(ticket.map(|ticket| ticket.name()));
        issuer.save(&mut work).await?;
        enrolment.claim_code(&work, id, signup);
    }
    enrolment.finish(&mut work).await?;
    // Confirming looks at the entry's stored row, to see whether its credit needs a flag.
    work.save_entries().await?;
    let new_members = confirm_and_welcome(&mut work, &[(id, &confirmer)]).await?;
    if is_pending && let Some(wording) = consent_shown {
        record_consent(&mut work, id, wording).await?;
    }
    let entry = work.locked.entry(id).cloned();
    work.commit().await?;
    Ok((joined, entry, new_members))
}

/// The mail that shows a pending entry's own wording may never have been opened.
async fn record_consent(work: &mut UnitOfWork<'_>, id: Id, wording: &str) -> sqlx::Result<()> {
    if let Some(person) = work.locked.change_person(id) {
        person.consent_id = Some(consents::id(&work.app.keys, wording));
    }
    if let Some(standing) = work.locked.change_standing(id) {
        standing.agreed_at = Some(work.now);
    }
    consents::keep(&mut work.tx, &work.app.keys, [wording].into()).await
}
