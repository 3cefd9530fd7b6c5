//! Compares every entry with the opt-outs: for `doctor`, and once for what earlier versions stored.

use super::changing::copy_to_entries;
use super::lookup::{disagreeing, hash_of};
use crate::privacy::mentions;
use app::{App, Result, UnitOfWork};
use db::line::entries;
use db::mail::opt_outs;
use db::team::audit;
use db::{Conn, products, settings};
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::life::Status;
use domain::products::Slug;

const ENTRIES_AT_ONCE: usize = 2000;
/// How earlier versions began an audit line when the owner or their app brought someone in.
const OWNERS_DEEDS: [&str; 4] =
    ["Confirmed an entry", "Put an entry back in line", "Joined an entry", "Let in at the gate"];

/// The entries whose `unsubscribed_at` disagrees with whether their address has opted out.
pub async fn disagreements(app: &App, product: &Slug) -> db::Result<Vec<Id>> {
    let mut found = Vec::new();
    let mut after = String::new();
    loop {
        let conn = &mut *app.db.read().await?;
        let page = opt_outs::entries_after(conn, product, &after, ENTRIES_AT_ONCE as i64).await?;
        let Some(last) = page.last() else { return Ok(found) };
        after = last.person.email_key.clone().unwrap_or_default();
        // Someone may have stopped or resumed updates between two reads, so each is read again.
        let suspects = disagreeing_ids(app, conn, &page).await?;
        let suspects = entries::by_ids(conn, &suspects).await?;
        found.extend(disagreeing_ids(app, conn, &suspects).await?);
    }
}

async fn disagreeing_ids(app: &App, conn: &mut Conn, entries: &[Entry]) -> db::Result<Vec<Id>> {
    let found = disagreeing(conn, &app.keys, &Vec::from_iter(entries)).await?;
    Ok(found.into_iter().map(|entry| entry.id).collect())
}

/// Reconciles every entry with the opt-outs, if a migration has asked for that. It is safe to cut
/// off, and several nodes can run it at once.
pub async fn upgrade(app: &App) -> Result<()> {
    let asked = settings::get(&mut *app.db.read().await?, settings::OPT_OUTS_TO_UPGRADE).await?;
    if asked.is_none() {
        return Ok(());
    }
    tracing::info!("upgrading the database: checking each entry for an opt-out. Stopping is safe");
    let products = products::all(&mut *app.db.read().await?).await?;
    for product in products {
        for ids in disagreements(app, &product.slug).await?.chunks(ENTRIES_AT_ONCE) {
            reconcile(app, ids).await?;
        }
        // Earlier versions left an address in filters if it was corrected before its erasure.
        let mut work = UnitOfWork::on_product(app, &product.slug).await?;
        mentions::forget(&mut work, &product.slug, &[]).await?;
        work.commit().await?;
    }
    let mut tx = app.db.write().await?;
    settings::remove(&mut tx, settings::OPT_OUTS_TO_UPGRADE).await?;
    Ok(tx.commit().await?)
}

/// Earlier versions kept an unsubscribing on the entry alone, and never deleted an opt-out that its
/// person had lifted.
async fn reconcile(app: &App, ids: &[Id]) -> db::Result<()> {
    let mut work = UnitOfWork::on_entries(app, ids).await?;
    for &id in ids {
        let Some(entry) = work.locked.entry(id) else { continue };
        let Some(hash) = hash_of(&app.keys, entry) else { continue };
        let address = [(&entry.product, hash.as_str())];
        if entry.standing.unsubscribed_at.is_some() {
            opt_outs::add(&mut work.tx, &address).await?;
        } else if is_here_by_own_wish(&mut work.tx, entry).await? {
            opt_outs::lift(&mut work.tx, &address).await?;
        }
    }
    copy_to_entries(&mut work, ids).await?;
    work.commit().await
}

async fn is_here_by_own_wish(conn: &mut Conn, entry: &Entry) -> db::Result<bool> {
    if matches!(entry.status(), Status::Pending | Status::Left) {
        return Ok(false);
    }
    let history = audit::of_entry(conn, entry.id).await?;
    let is_owners = |deed: &str| OWNERS_DEEDS.iter().any(|start| deed.starts_with(start));
    Ok(!history.iter().any(|record| is_owners(&record.deed)))
}
