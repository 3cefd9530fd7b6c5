//! Moves entries to or from the source `referral`, as they gain or lose a referrer.

use super::entries::select_entry;
use super::labels;
use crate::page::funnel::FunnelDeltas;
use crate::{Conn, Result, fetch_for_rows, singles};
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::label::Label;
use domain::line::life::Status;
use domain::page::funnel::Counts;

/// Takes saved entries as they were counted before `referrer` became theirs.
pub async fn refile(tx: &mut Conn, entries: &[Entry], referrer: Option<Id>) -> Result<()> {
    let mut funnel = FunnelDeltas::default();
    let mut lost = Vec::new();
    let mut gained = Vec::new();
    for entry in entries.iter().filter(|entry| entry.status() != Status::Erased) {
        let before = Label::of_origin(entry);
        let after = Label::of_origin(&Entry { referred_by: referrer, ..entry.clone() });
        for (before, after) in before.into_iter().zip(after) {
            if before != after {
                count(&mut funnel, entry, &before, -1);
                count(&mut funnel, entry, &after, 1);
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

/// Adds or takes back the entry's join, referrals and confirmation under one label.
fn count(funnel: &mut FunnelDeltas, entry: &Entry, label: &Label, by: i64) {
    let Entry { product, created_at, standing, .. } = entry;
    let label = std::slice::from_ref(label);
    let join = Counts { joins: by, referrals: by * standing.referrals, ..Counts::default() };
    funnel.add(product, *created_at, label, join);
    if standing.position.is_some() {
        let confirmed_at = standing.confirmed_at.unwrap_or(*created_at);
        funnel.add(product, confirmed_at, label, Counts { confirms: by, ..Counts::default() });
    }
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
