//! The owner, or their server, adds one person.

use super::confirm::confirm_and_welcome;
use super::enrol::Enrolment;
use super::join::{self, Details};
use crate::actions::entries;
use crate::app::write_queue::{Join, Joined, Signup};
use crate::app::{Actor, App, Error, Result, UnitOfWork};
use crate::domain::address::{EmailAddress, parse_address};
use crate::domain::entry::NO_ANSWERS;
use crate::domain::id::Id;
use crate::domain::life::Step;
use crate::domain::product::Product;
use crate::i18n::Language;

/// What the caller says of the person.
#[derive(Clone, Copy, Default)]
pub struct Assurance {
    /// The address is theirs and they have agreed, so they are in line at once.
    pub confirmed: bool,
    /// They have asked to be back, although they were erased or had opted out.
    pub rejoin: bool,
}

enum Added {
    New(Id),
    OnTheList(Id),
}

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
    let mut work = UnitOfWork::on_product(app, &product.slug).await?;
    let assurance = Assurance { confirmed, rejoin: false };
    let id = match add(&mut work, product, parse_address(email)?, signup, assurance).await {
        Ok(Added::New(id)) => id,
        Ok(Added::OnTheList(_)) => return Err(entries::refusal(entries::ON_THE_LIST)),
        Err(Error::Conflict(_)) => return Err(entries::refusal(entries::OPTED_OUT)),
        Err(error) => return Err(error),
    };
    work.record(actor, id, "Added an entry");
    work.commit().await?;
    Ok(id)
}

/// For a trusted server, which has made sure by itself that a person is asking. For an address
/// that is on the list, it does what joining again does.
pub async fn vouched_for(
    app: &App,
    actor: &Actor,
    product: &Product,
    email: &str,
    details: Details<'_>,
    assurance: Assurance,
) -> Result<Id> {
    let (address, signup) = join::sign_up(product, email, details)?;
    let mut work = UnitOfWork::on_product(app, &product.slug).await?;
    let (Added::New(id) | Added::OnTheList(id)) =
        add(&mut work, product, address, signup, assurance).await?;
    work.record(actor, id, "Joined an entry");
    work.commit().await?;
    Ok(id)
}

async fn add(
    work: &mut UnitOfWork<'_>,
    product: &Product,
    address: EmailAddress,
    signup: Signup,
    assurance: Assurance,
) -> Result<Added> {
    work.locked.product(&product.slug).ok_or(Error::NotFound)?;
    let join = Join { product: product.slug.clone(), address, solved: None, signup: Some(signup) };
    let mut enrolment = Enrolment::load(work, &[&join]).await?;
    if enrolment.is_blocked(&join.address) {
        join::conclude(work.app, Joined::DomainBlocked, &join.address)?;
    }
    let added = match (enrolment.entry_of(&join), &join.signup) {
        (Some(id), _) => Added::OnTheList(id),
        _ if !assurance.rejoin
            && entries::has_opted_out(work, &join.product, &join.address).await? =>
        {
            let why = "That address was erased or opted out. Send rejoin: true only if its owner has asked to be back.";
            return Err(Error::Conflict(why.into()));
        }
        (None, signup) => {
            work.app.metrics.joins.inc();
            Added::New(enrolment.create(work, &join, signup.as_ref().ok_or(Error::NotFound)?))
        }
    };
    let (Added::New(id) | Added::OnTheList(id)) = added;
    let confirms = assurance.confirmed
        && work.locked.entry(id).is_some_and(|entry| entry.status().allows(Step::Confirm));
    if !confirms {
        enrolment.mail_again(work, id);
    }
    enrolment.finish(work).await?;
    if confirms {
        // Confirming looks at the entry's stored row, to see whether its credit needs a flag.
        work.save_entries().await?;
        confirm_and_welcome(work, [id]).await?;
        work.locked.change_standing(id).ok_or(Error::NotFound)?.start_cooldown(work.now);
    }
    Ok(added)
}
