//! Moves entries to or from the source `referral`, as they gain or lose a referrer.

use super::entries::select_entry;
use super::labels;
use crate::page::funnel::FunnelDeltas;
use crate::{Conn, Result, fetch_for_rows, singles};
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::label::Label;
use domain::line::life::Status;

/// Takes saved entries as they were before `referrer` became theirs.
pub async fn refile(tx: &mut Conn, entries: &[Entry], referrer: Option<Id>) -> Result<()> {
    let mut funnel = FunnelDeltas::default();
    let mut lost = Vec::new();
    let mut gained = Vec::new();
    for entry in entries.iter().filter(|entry| entry.status() != Status::Erased) {
        let before = Label::of_origin(entry);
        let after = Label::of_origin(&Entry { referred_by: referrer, ..entry.clone() });
        if entry.status() == Status::Pending {
            funnel.refile(entry, &before, &after);
        }
        for (before, after) in before.into_iter().zip(after) {
            if before != after {
                lost.push((entry.id, before));
                gained.push((entry, after));
            }
        }
    }
    gained.retain(|(_, label)| !label.is_direct());
    funnel.save(tx, &[]).await?;
    labels::take_back(tx, &lost).await?;
    labels::add(tx, &gained).await
}

/// For referrers who are deleted, before their friends forget them.
pub async fn refile_friends(tx: &mut Conn, referrers: &[Id]) -> Result<()> {
    // A friend who is being erased has lost the label already, and must get no other. The `|| ''`
    // has the label found by its entry.
    let sql = select_entry!(
        "FROM entries e WHERE referred_by IN (SELECT value->>0 FROM jsonb_each($1, '$'))
         AND (SELECT 1 FROM labels WHERE entry_id = e.id
              AND kind || '' = 'source' AND name || '' = 'referral') = 1"
    );
    let friends: Vec<Entry> = fetch_for_rows(tx, sql, &singles(referrers)).await?;
    refile(tx, &friends, None).await
}
