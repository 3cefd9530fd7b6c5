//! What is kept about an entry outside its own row, and has to go with it.

use super::mail_state;
use super::suppressions;
use super::{Conn, Result, aliases, broadcasts, invites, labels, notes, outbox, tickets, waves};
use super::{code_claims, codes, gate};
use super::{entrants, grants, sequences};
use crate::domain::address::EmailAddress;
use crate::domain::id::Id;
use crate::domain::product::Slug;

/// For entries that are erased or deleted. The caller holds their product's lock.
pub(super) async fn forget(tx: &mut Conn, entries: &[Id]) -> Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    mail_state::lock(tx).await?;
    outbox::delete_for(tx, entries).await?;
    tickets::untie(tx, entries).await?;
    invites::delete(tx, entries).await?;
    gate::delete_for(tx, entries).await?;
    code_claims::delete_for(tx, entries).await?;
    codes::end_unused_passes(tx, entries).await?;
    labels::remove_all(tx, entries).await?;
    suppressions::take_untold(tx, entries).await?;
    sequences::forget(tx, entries).await?;
    grants::forget(tx, entries).await?;
    entrants::forget(tx, entries).await?;
    notes::delete_for(tx, entries).await?;
    aliases::delete_for(tx, entries).await
}

/// Takes addresses out of the filters that search for them, which then match nobody.
pub async fn forget_searches(
    tx: &mut Conn,
    product: &Slug,
    addresses: &[EmailAddress],
) -> Result<()> {
    for mut broadcast in broadcasts::with_address_search(tx, product).await? {
        if broadcast.content.filter.searches_for(addresses) {
            broadcast.content.filter.forget_search();
            broadcasts::save(tx, &broadcast).await?;
        }
    }
    for mut step in sequences::of_product(tx, product).await? {
        if step.filter.searches_for(addresses) {
            step.filter.forget_search();
            sequences::save(tx, &step).await?;
        }
    }
    for mut wave in waves::under_way(tx).await?.into_iter().filter(|wave| wave.product == *product)
    {
        if let Some(filter) = wave.filter.as_mut().filter(|filter| filter.searches_for(addresses)) {
            filter.forget_search();
            waves::save(tx, &wave).await?;
        }
    }
    Ok(())
}
