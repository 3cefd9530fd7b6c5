//! The owner, or their server, adds one person.

use super::confirm::confirm_and_welcome;
use super::enrol::{self, Enrolment};
use super::join::{self, Details};
use crate::actions::entries;
use crate::app::write_queue::{Join, Joined, Signup};
use crate::app::{Actor, App, Error, Result, UnitOfWork};
use crate::domain::address::parse_address;
use crate::domain::entry::NO_ANSWERS;
use crate::domain::id::Id;
use crate::domain::life::Status;
use crate::domain::product::Product;
use crate::i18n::Language;

/// Adds an address that the owner typed, even to a product that is closed.
pub async fn by_hand(
    app: &App,
    actor: &Actor,
    product: &Product,
    email: &str,
    confirmed: bool,
) -> Result<Id> {
    let signup = Signup {
        answers: NO_ANSWERS.into(),
        // Only a person who confirms for themselves has seen a wording.
        consent: (!confirmed).then(|| product.settings.consent_wording(Language::default())),
        ..Signup::default()
    };
    let join = Join {
        product: product.slug.clone(),
        address: parse_address(email)?,
        solved: None,
        signup: Some(signup),
    };
    add(app, actor, &join, confirmed, Door::Console).await
}

/// For a trusted server, which has made sure by itself that a person is asking, and perhaps that
/// the address is theirs.
pub async fn vouched_for(
    app: &App,
    actor: &Actor,
    product: &Product,
    email: &str,
    details: Details<'_>,
    confirmed: bool,
) -> Result<Id> {
    let (address, signup) = join::sign_up(product, email, details)?;
    let join = Join { product: product.slug.clone(), address, solved: None, signup: Some(signup) };
    add(app, actor, &join, confirmed, Door::Api).await
}

#[derive(Clone, Copy, PartialEq)]
enum Door {
    Console,
    Api,
}

async fn add(app: &App, actor: &Actor, join: &Join, confirmed: bool, door: Door) -> Result<Id> {
    let mut work = UnitOfWork::on_product(app, &join.product).await?;
    let is_open = work.locked.product(&join.product).ok_or(Error::NotFound)?.settings.open;
    let mut enrolment = Enrolment::load(&mut work, &[join]).await?;
    match door {
        Door::Console => entries::require_free(&mut work, &join.product, &join.address).await?,
        Door::Api if !is_open => return Err(Error::Closed),
        Door::Api if enrolment.is_blocked(&join.address) => {
            join::conclude(app, Joined::DomainBlocked, &join.address)?
        }
        Door::Api => {}
    }
    let id = match (enrolment.entry_of(join), &join.signup) {
        (Some(id), _) => id,
        (None, Some(signup)) => {
            app.metrics.joins.inc();
            enrolment.create(&mut work, join, signup)
        }
        (None, None) => return Err(Error::NotFound),
    };
    enrolment.finish(&mut work).await?;
    if confirmed && work.locked.entry(id).is_some_and(|entry| entry.status() == Status::Pending) {
        // Confirming looks at the entry's stored row, to see whether its credit needs a flag.
        work.save_entries().await?;
        confirm_and_welcome(&mut work, [id]).await?;
        if let Some(standing) = work.locked.change_standing(id).filter(|_| door == Door::Api) {
            standing.start_cooldown(work.now);
        }
    } else {
        enrol::mail_again(&mut work, id);
    }
    work.record(actor, id, if door == Door::Api { "Joined an entry" } else { "Added an entry" });
    work.commit().await?;
    Ok(id)
}
