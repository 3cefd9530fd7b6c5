//! Correcting an entry's address.

use super::own_link;
use crate::access::{invites, passes};
use crate::referrals::credit;
use crate::{mail, privacy};
use app::{Actor, App, Error, Result, UnitOfWork};
use db::access::gate;
use db::line::{corrected_addresses, entries};
use db::mail::{opt_outs, suppressions};
use db::referrals::credits;
use domain::boxed;
use domain::id::Id;
use domain::line::address::{EmailAddress, parse_address};
use domain::line::confirm_rates;
use domain::line::entry::Entry;
use domain::mail::content::MailContent;
use domain::products::Slug;
use domain::products::form_fields::EMAIL;
use domain::referrals::credit::CreditState;
use i18n::Phrase;

pub const ON_THE_LIST: &str = "That address is already on this list.";
pub const OPTED_OUT: &str =
    "That address was erased or opted out. Only its owner can put it back, by joining.";

/// Gives an entry another address, and keeps its place and referrals. The links sent to the old
/// address stop working, and the new address is mailed new ones.
#[boxed]
pub async fn correct_address(
    app: &App,
    actor: &Actor,
    product: &Slug,
    id: Id,
    email: &str,
) -> Result<()> {
    let address = parse_address(email)?;
    let mut work = UnitOfWork::on_product(app, product).await?;
    work.locked.load(&mut work.tx, &[id]).await?;
    let old = work.locked.entry(id).and_then(Entry::address).ok_or(Error::NotFound)?;
    if old.as_typed() == address.as_typed() {
        return Err(refusal("That is the address that this entry has."));
    }
    if old.key() != address.key() {
        require_free(&mut work, product, id, &address).await?;
        let hash = suppressions::hash(&app.keys, &old);
        mail::opt_outs::follow_correction(&mut work, id, &address).await?;
        privacy::mentions::follow_correction(&mut work, product, &old, &address).await?;
        gate::move_to_entry(&mut work.tx, product, &hash, id).await?;
        gate::forget_spelling(&mut work.tx, id).await?;
        suppressions::forget_hints(&mut work.tx, &[hash]).await?;
    }

    let person = work.locked.change_person(id).ok_or(Error::NotFound)?;
    *person = std::mem::take(person).moved_to(&address);
    let provider = confirm_rates::provider_of(&address);
    work.locked.set_mailbox_provider(&mut work.tx, id, Some(provider)).await?;
    work.locked.change_standing(id).ok_or(Error::NotFound)?.end_links();
    let mailbox = work.locked.entry(id).and_then(|entry| credit::mailbox(app, entry));
    // One person earns their referrer one credit, under whichever address.
    let credit = credits::for_friend(&mut work.tx, id).await?;
    if credit.is_some_and(|credit| credit.state.can_count()) {
        credits::spend(&mut work.tx, mailbox.as_slice(), CreditState::MailboxCounted).await?;
    }
    own_link::mail_for_owner(&mut work, id, MailContent::NewLinks);
    invites::replace(&mut work, id).await?;
    passes::replace(&mut work, id).await?;
    work.record(actor, id, "Corrected an entry's address");
    Ok(work.commit().await?)
}

/// Refuses an address that another entry has, or whose owner has opted out.
async fn require_free(
    work: &mut UnitOfWork<'_>,
    product: &Slug,
    id: Id,
    address: &EmailAddress,
) -> Result<()> {
    if !entries::by_addresses(&mut work.tx, &[(product, address.key())]).await?.is_empty() {
        return Err(refusal(ON_THE_LIST));
    }
    let hash = suppressions::hash(&work.app.keys, address);
    let asked = [(product, hash.as_str())];
    if opt_outs::among(&mut work.tx, &asked).await?.is_empty() {
        return Ok(());
    }
    // An entry that is unsubscribed anyway can have its earlier address back.
    let last_holder = corrected_addresses::among(&mut work.tx, &asked).await?.remove(&hash);
    let is_unsubscribed =
        work.locked.entry(id).is_some_and(|entry| entry.standing.unsubscribed_at.is_some());
    if is_unsubscribed && last_holder.flatten() == Some(id) {
        return Ok(());
    }
    Err(refusal(OPTED_OUT))
}

pub fn refusal(why: &str) -> Error {
    Error::invalid(EMAIL, Phrase::english(why))
}
