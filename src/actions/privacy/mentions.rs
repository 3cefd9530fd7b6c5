//! Keeps what names a person's address in step with their entry, through corrections and erasure.

use std::collections::HashSet;

use app::UnitOfWork;
use db::line::{corrected_addresses, entries};
use db::mail::{state, suppressions};
use db::privacy::mentions;
use domain::line::address::EmailAddress;
use domain::line::entry::Entry;
use domain::privacy::mentions::{addresses_in, blank};
use domain::products::Slug;

/// A filter that searches for an address means its person, so it goes on finding them.
pub async fn follow_correction(
    work: &mut UnitOfWork<'_>,
    product: &Slug,
    old: &EmailAddress,
    new: &EmailAddress,
) -> db::Result<()> {
    // The mail worker writes to broadcasts and steps too, under this lock.
    state::lock(&mut work.tx).await?;
    for mut stored in mentions::filters(&mut work.tx, product).await? {
        if stored.filter.searches_for(old) {
            stored.filter.search = Some(new.as_typed().into());
            mentions::save_filter(&mut work.tx, &stored).await?;
        }
    }
    Ok(())
}

/// Takes these entries' present and earlier addresses out of filters, the audit log and test mails.
pub async fn forget(work: &mut UnitOfWork<'_>, product: &Slug, erased: &[Entry]) -> db::Result<()> {
    state::lock(&mut work.tx).await?;
    let filters = mentions::filters(&mut work.tx, product).await?;
    let deeds = mentions::deeds(&mut work.tx, product).await?;
    let test_mails = mentions::test_mails(&mut work.tx).await?;

    let mut texts = Vec::from_iter(filters.iter().flat_map(|stored| stored.filter.texts()));
    texts.extend(deeds.iter().chain(&test_mails).map(|(_, text)| text));
    let named = texts.into_iter().flat_map(|text| addresses_in(text));
    let named = Vec::from_iter(named.map(|(_, address)| address));
    let mut gone = earlier_addresses(work, product, erased, named).await?;
    gone.extend(erased.iter().filter_map(|entry| entry.person.email_key.clone()));

    for mut stored in filters {
        if stored.filter.forget_addresses(&gone) {
            mentions::save_filter(&mut work.tx, &stored).await?;
        }
    }
    for (id, mut deed) in deeds {
        if blank(&mut deed, &gone) {
            mentions::save_deed(&mut work.tx, id, &deed).await?;
        }
    }
    let mut unwanted = Vec::new();
    for (id, mut recipient) in test_mails {
        if blank(&mut recipient, &gone) {
            unwanted.push(id);
        }
    }
    mentions::delete_test_mails(&mut work.tx, &unwanted).await
}

/// The keys of those `named` addresses that were corrected in one of these entries, or in one that
/// is gone already. An address that someone else has joined with since is theirs, and is left out.
async fn earlier_addresses(
    work: &mut UnitOfWork<'_>,
    product: &Slug,
    erased: &[Entry],
    named: Vec<EmailAddress>,
) -> db::Result<HashSet<String>> {
    let hashes = Vec::from_iter(named.iter().map(|it| suppressions::hash(&work.app.keys, it)));
    let in_product = Vec::from_iter(hashes.iter().map(|hash| (product, hash.as_str())));
    let corrected = corrected_addresses::among(&mut work.tx, &in_product).await?;
    let mut keys = HashSet::new();
    for (address, hash) in named.iter().zip(&hashes) {
        let Some(former_holder) = corrected.get(hash) else { continue };
        if former_holder.is_none_or(|id| erased.iter().any(|entry| entry.id == id)) {
            keys.insert(address.key());
        }
    }
    let addresses = Vec::from_iter(keys.iter().map(|key| (product, key.clone())));
    for holder in entries::by_addresses(&mut work.tx, &addresses).await? {
        keys.remove(&holder.person.email_key.unwrap_or_default());
    }
    Ok(keys)
}
