//! The owner, or their server, adds people.

use super::confirm::confirm_and_welcome;
use super::enrol::Enrolment;
use super::join::{self, Details};
use crate::line::entries;
use crate::mail::opt_outs::lift_by_confirming;
use app::write_queue::{self, Added, Addition, AdditionOptions, Join, Joined, Signup};
use app::{Actor, App, Error, Result, UnitOfWork};
use db::BrokenInvariant;
use domain::boxed;
use domain::id::Id;
use domain::line::address::{EmailAddress, parse_address};
use domain::line::confirming::{Confirmer, Way};
use domain::line::entry::NO_ANSWERS;
use domain::line::joined_by::JoinedBy;
use domain::line::life::Step;
use domain::products::{Product, Slug};

/// Adds an address that the owner typed, even to a product that is closed.
#[boxed]
pub async fn by_hand(
    app: &App,
    actor: &Actor,
    product: &Product,
    email: &str,
    confirmed: bool,
) -> Result<Id> {
    let language = product.settings.language_for(None).unwrap_or_default();
    let signup = Signup {
        answers: NO_ANSWERS.into(),
        joined_by: JoinedBy::Owner,
        consent: (!confirmed).then(|| product.settings.consent_wording(language)),
        ..Signup::default()
    };
    let address = parse_address(email)?;
    let options = AdditionOptions { confirmed, rejoin: false };
    let join = Join::new(app, &product.slug, &address, Some(signup));
    let addition = Addition { join, options, actor: actor.clone(), deed: "Added an entry" };
    // This has a transaction of its own, which is rolled back if the address is on the list
    // already.
    let mut work = UnitOfWork::on_product(app, &product.slug).await?;
    match apply(&mut work, &[&addition]).await?.pop().ok_or(Error::NotFound)? {
        Added::OnTheList(_) => Err(entries::refusal(entries::ON_THE_LIST)),
        Added::OptedOut => Err(entries::refusal(entries::OPTED_OUT)),
        added => {
            work.commit().await?;
            conclude(app, added, &address)
        }
    }
}

/// Adds an address for a trusted server, which has checked by itself that a person is asking. For
/// an address that is on the list, it does what joining again does.
pub async fn vouched_for(
    app: &App,
    actor: &Actor,
    product: &Product,
    email: &str,
    details: Details<'_>,
    options: AdditionOptions,
) -> Result<Id> {
    let (address, signup) = join::sign_up_with(product, email, details)?;
    let join = Join::new(app, &product.slug, &address, Some(signup));
    let addition = Addition { join, options, actor: actor.clone(), deed: "Joined an entry" };
    conclude(app, write_queue::add(app, addition).await?, &address)
}

fn conclude(app: &App, added: Added, address: &EmailAddress) -> Result<Id> {
    match added {
        Added::New(id) => join::conclude(app, Joined::Created, address).map(|()| id),
        Added::OnTheList(id) => Ok(id),
        Added::ProductGone => Err(Error::NotFound),
        Added::DomainBlocked => Err(join::blocked(app, address)),
        Added::OptedOut => Err(Error::Conflict(
            "That address was erased or opted out. Send rejoin: true only if its owner has asked to be back.".into(),
        )),
    }
}

/// Adds all the entries, and then confirms those that are vouched for. It saves the entries, so
/// that joins in the same batch find them.
pub async fn apply(work: &mut UnitOfWork<'_>, additions: &[&Addition]) -> db::Result<Vec<Added>> {
    if additions.is_empty() {
        return Ok(Vec::new());
    }
    let joins = Vec::from_iter(additions.iter().map(|addition| &addition.join));
    let mut enrolment = Enrolment::load(work, &joins).await?;

    let mut outcomes = Vec::new();
    let mut confirming = Vec::new();
    for Addition { join, options, actor, deed } in additions.iter().copied() {
        let (Some(signup), Some(_)) = (&join.signup, work.locked.product(&join.product)) else {
            outcomes.push(Added::ProductGone);
            continue;
        };
        let added = if enrolment.is_blocked(&join.address) {
            Added::DomainBlocked
        } else if let Some(id) = enrolment.entry_of(join) {
            Added::OnTheList(id)
        } else if !options.rejoin && enrolment.has_opted_out(join) {
            Added::OptedOut
        } else {
            Added::New(enrolment.create(work, join, signup))
        };
        outcomes.push(added);
        let (Added::New(id) | Added::OnTheList(id)) = added else { continue };
        work.record(actor, id, deed);
        if options.confirmed
            && work.locked.entry(id).is_some_and(|it| it.status().allows(Step::Confirm))
        {
            if options.rejoin {
                lift_by_confirming(work, &[id]).await?;
            }
            confirming.push(id);
        } else if !confirming.contains(&id) {
            enrolment.mail_again(work, id, 0);
            if matches!(added, Added::New(_)) {
                hold_turn(work, &join.product, id);
            }
        }
    }
    enrolment.finish(work).await?;
    // Confirming looks at the entry's stored row, to see whether its credit needs a flag.
    work.save_entries().await?;
    let owner = &Confirmer::by(Way::Owner);
    let confirming = Vec::from_iter(confirming.into_iter().map(|id| (id, owner)));
    for new_member in confirm_and_welcome(work, &confirming).await? {
        let standing = work.locked.change_standing(new_member.id);
        standing.ok_or(BrokenInvariant::EntryNotLoaded)?.start_cooldown(work.now);
    }
    work.save_entries().await.map(|()| outcomes)
}

/// Someone who is added gets no ticket, so their entry holds their turn.
fn hold_turn(work: &mut UnitOfWork<'_>, product: &Slug, id: Id) {
    let turn = work.locked.turn_to_hold(product);
    if let Some(standing) = work.locked.change_standing(id) {
        standing.turn = turn;
    }
}
