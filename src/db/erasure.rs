//! What is kept about an entry outside its own row, and has to go with it.

use super::{Conn, Result, aliases, broadcasts, invites, labels, notes, outbox, transports, waves};
use crate::domain::address::EmailAddress;
use crate::domain::id::Id;
use crate::domain::product::Slug;

/// For entries that are erased or deleted. The caller holds their product's lock.
pub(super) async fn forget(tx: &mut Conn, entries: &[Id]) -> Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    transports::lock_all(tx).await?;
    outbox::delete_for(tx, entries).await?;
    invites::delete(tx, entries).await?;
    labels::remove_all(tx, entries).await?;
    notes::delete_for(tx, entries).await?;
    aliases::delete_for(tx, entries).await
}

/// Takes an address out of the filters that search for it, which then match nobody.
pub async fn forget_searches(tx: &mut Conn, product: &Slug, address: &EmailAddress) -> Result<()> {
    for mut broadcast in broadcasts::with_address_search(tx, product).await? {
        if broadcast.content.filter.searches_for(address) {
            broadcast.content.filter.forget_search();
            broadcasts::save(tx, &broadcast).await?;
        }
    }
    for mut wave in waves::under_way(tx).await?.into_iter().filter(|wave| wave.product == *product)
    {
        if let Some(filter) = wave.filter.as_mut().filter(|filter| filter.searches_for(address)) {
            filter.forget_search();
            waves::save(tx, &wave).await?;
        }
    }
    Ok(())
}
