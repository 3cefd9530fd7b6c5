//! What is kept about an entry outside its own row, and has to go with it.

use crate::access::{code_claims, gate, invites, passes};
use crate::campaigns::sequences;
use crate::contests::entrants;
use crate::line::{corrected_addresses, labels, notes, tickets};
use crate::mail::{outbox, state, suppressions};
use crate::referrals::{aliases, grants};
use crate::{Conn, Result};
use domain::id::Id;

/// For entries that are erased or deleted. The caller holds their product's lock.
pub async fn forget(tx: &mut Conn, entries: &[Id]) -> Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    state::lock(tx).await?;
    outbox::delete_for(tx, entries).await?;
    corrected_addresses::detach(tx, entries).await?;
    tickets::detach(tx, entries).await?;
    invites::delete(tx, entries).await?;
    gate::delete_for(tx, entries).await?;
    code_claims::delete_for(tx, entries).await?;
    passes::end_unused(tx, entries).await?;
    labels::remove_all(tx, entries).await?;
    suppressions::take_unannounced(tx, entries).await?;
    sequences::forget(tx, entries).await?;
    grants::forget(tx, entries).await?;
    entrants::forget(tx, entries).await?;
    notes::delete_for(tx, entries).await?;
    aliases::delete_for(tx, entries).await
}
