//! Someone whose address a provider has vouched for: they join and confirm in one step, confirm
//! their pending entry, or find the place that they have.

use super::confirm::confirm_and_welcome;
use super::enrol::Enrolment;
use super::join::{self, Details};
use crate::actions::access::skipping;
use crate::actions::mail::opt_outs::lift_by_confirming;
use crate::actions::products;
use crate::actions::referrals::referrers::Referrer;
use crate::actions::tickets::claim;
use crate::actions::tickets::issue::Found;
use crate::app::write_queue::{Door, Join, Joined, Signup};
use crate::app::{App, Result, UnitOfWork};
use crate::db::{consents, entries, failure};
use crate::domain::address::EmailAddress;
use crate::domain::entry::{Entry, NO_ANSWERS};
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
    if let Some(entry) = &known {
        claim::claim(app, entry, held).await?;
        if entry.status() != Status::Pending {
            if let Some(code) = details.and_then(|details| details.code) {
                skipping::use_now(app, entry.id, code).await?;
            }
            return Ok(known);
        }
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
        network_hash: Some(join::network_hash(app, client)),
        joined_by: JoinedBy::SignIn,
        door: Door { consent_shown: consent_shown.clone(), ..Door::default() },
        ..signup
    });
    let join =
        Join { product: product.slug.clone(), address, solved: None, earlier_joins: 0, signup };
    let (joined, entry) =
        failure::retry(&app.db, || write(app, &join, consent_shown.as_deref())).await?;
    join::conclude(app, joined, &join.address).map(|()| entry)
}

async fn write(
    app: &App,
    join: &Join,
    consent_shown: Option<&str>,
) -> sqlx::Result<(Joined, Option<Entry>)> {
    let mut work = UnitOfWork::on_product(app, &join.product).await?;
    let (mut enrolment, mut issuer) = Enrolment::with_issuer(&mut work, &[join]).await?;
    let refusal = enrolment.refusal(&work, join);
    if let Some(refusal) =
        refusal.or(enrolment.is_blocked(&join.address).then_some(Joined::DomainBlocked))
    {
        return Ok((refusal, None));
    }
    let (joined, id) = match (enrolment.entry_of(join), &join.signup) {
        (None, None) => return Ok((Joined::NotOnTheList, None)),
        (Some(id), None) => (Joined::Ignored, id),
        (Some(id), Some(signup)) => {
            let referrer = enrolment.referrer(&work, join);
            adopt_form(&mut work, id, signup, referrer).await?;
            (Joined::Ignored, id)
        }
        (None, Some(signup)) => {
            let id = enrolment.create(&mut work, join, signup);
            // Nobody sees this ticket. It counts them for the ticket whose link they came through.
            let referrer = enrolment.referrer(&work, join);
            issuer.issue(&mut work, join, signup, Found::MadeEntry(id), referrer);
            issuer.save(&mut work).await?;
            (Joined::Created, id)
        }
    };
    if let Some(signup) = join
        .signup
        .as_ref()
        .filter(|_| work.locked.entry(id).is_some_and(|it| it.status() == Status::Pending))
    {
        enrolment.claim_code(&work, id, signup);
    }
    if let Some(wording) = consent_shown {
        record_consent(&mut work, id, wording).await?;
    }
    enrolment.finish(&mut work).await?;
    // Confirming looks at the entry's stored row, to see whether its credit needs a flag.
    work.save_entries().await?;
    lift_by_confirming(&mut work, &[id]).await?;
    let confirmed = confirm_and_welcome(&mut work, [id]).await?;
    let entry = work.locked.entry(id).cloned();
    work.commit().await?;
    app.metrics.confirms.inc_by(confirmed.len() as u64);
    Ok((joined, entry))
}

/// The mail that shows a pending entry's own wording may never have been opened.
async fn record_consent(work: &mut UnitOfWork<'_>, id: Id, wording: &str) -> sqlx::Result<()> {
    if work.locked.entry(id).is_none_or(|entry| entry.status() != Status::Pending) {
        return Ok(());
    }
    if let Some(person) = work.locked.change_person(id) {
        person.consent_id = Some(consents::id(&work.app.keys, wording));
    }
    if let Some(standing) = work.locked.change_standing(id) {
        standing.agreed_at = Some(work.now);
    }
    consents::keep(&mut work.tx, &work.app.keys, [wording].into()).await
}

/// Anyone may have typed a pending entry's address, so what its owner has said goes first.
async fn adopt_form(
    work: &mut UnitOfWork<'_>,
    id: Id,
    signup: &Signup,
    referrer: Option<Referrer<'_>>,
) -> sqlx::Result<()> {
    let Some(entry) = work.locked.entry(id).filter(|it| it.status() == Status::Pending).cloned()
    else {
        return Ok(());
    };
    if signup.answers != NO_ANSWERS {
        work.locked.replace_answers(&mut work.tx, id, &signup.answers).await?;
    }
    match referrer {
        Some(referrer) => {
            claim::replace_referrer(work, &entry, referrer.credited(), referrer.unclaimed_ticket())
                .await
        }
        None => Ok(()),
    }
}
