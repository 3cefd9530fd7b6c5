//! Finds out which entries' addresses have opted out.

use std::collections::HashSet;

use db::Conn;
use db::mail::{opt_outs, suppressions};
use domain::boxed;
use domain::id::Id;
use domain::keys::Keys;
use domain::line::entry::Entry;
use domain::line::life::Status;

/// The IDs of the given entries whose address has opted out.
#[boxed]
pub async fn among(conn: &mut Conn, keys: &Keys, entries: &[&Entry]) -> db::Result<HashSet<Id>> {
    let mut hashed = Vec::new();
    for entry in entries {
        hashed.extend(hash_of(keys, entry).map(|hash| (entry.id, entry.product.clone(), hash)));
    }
    let asked = Vec::from_iter(hashed.iter().map(|(_, product, hash)| (product, hash.as_str())));
    let found = opt_outs::among(conn, &asked).await?;
    hashed.retain(|(_, product, hash)| found.contains(&(product.clone(), hash.clone())));
    Ok(hashed.into_iter().map(|(id, ..)| id).collect())
}

/// The hash of the entry's address, or `None` once the entry is erased.
pub fn hash_of(keys: &Keys, entry: &Entry) -> Option<String> {
    Some(suppressions::hash(keys, &entry.address()?))
}

/// The given entries whose `unsubscribed_at` differs from what [`among`] says.
pub async fn disagreeing<'a>(
    conn: &mut Conn,
    keys: &Keys,
    entries: &[&'a Entry],
) -> db::Result<Vec<&'a Entry>> {
    let opted_out = among(conn, keys, entries).await?;
    let mut entries = entries.to_vec();
    entries.retain(|entry| {
        entry.status() != Status::Erased
            && entry.standing.unsubscribed_at.is_some() != opted_out.contains(&entry.id)
    });
    Ok(entries)
}
