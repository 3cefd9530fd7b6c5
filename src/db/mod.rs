//! All SQL, one file per subject. Each statement runs on both SQLite and PostgreSQL.

pub mod admins;
pub mod aliases;
pub mod allowances;
pub mod answers;
pub mod api_keys;
pub mod audit;
pub mod blocked_domains;
pub mod broadcasts;
mod broken_invariant;
mod buckets;
pub mod bulk_changes;
pub mod captchas;
pub mod code_claims;
pub mod codes;
mod columns;
pub mod confirm_counts;
mod connection;
pub mod consents;
pub mod contests;
pub mod corrected_addresses;
pub mod counted_entries;
pub mod coupons;
pub mod credits;
mod database;
pub mod digests;
mod edit_lock;
pub mod entrants;
pub mod entries;
pub mod entry_changes;
mod entry_writes;
pub mod erasure;
pub mod export;
pub mod failure;
pub mod figures;
pub mod fingerprint;
pub mod floods;
pub mod funnel;
pub mod gate;
pub mod gmail;
pub mod grants;
mod hosted;
pub mod idempotent_calls;
pub mod import_runs;
pub mod imports;
pub mod invariants;
pub mod invites;
pub mod labels;
pub mod last_calls;
pub mod locked_entries;
pub mod logos;
pub mod mail_providers;
pub mod mail_state;
pub mod mentions;
pub mod migrate;
pub mod nodes;
pub mod notes;
pub mod opt_outs;
pub mod outbox;
pub mod outbox_counts;
pub mod outbox_due;
pub mod outbox_reports;
pub mod outstanding;
pub mod pages;
pub mod pictures;
mod pool;
pub mod product_removal;
pub mod products;
pub mod ranks;
mod read_only;
pub mod revival;
pub mod reward_catch_up;
pub mod room;
pub mod search;
pub mod seen_reports;
pub mod sequences;
pub mod sessions;
pub mod settings;
pub mod sign_ins;
mod sqlite_log;
pub mod status_reads;
pub mod suppressions;
pub mod tables;
pub mod tallies;
pub mod throwaway_domains;
pub mod tickets;
mod totals;
pub mod transports;
pub mod trip;
pub mod turns;
pub mod unconfirmed;
pub mod waves;
pub mod webhooks;
mod wide_insert;

use serde::Serialize;

pub use broken_invariant::BrokenInvariant;
pub use connection::{Conn, Tx};
pub use database::{Db, lock_name};

pub type Result<T> = sqlx::Result<T>;

/// A batch as one JSON array, for `FROM jsonb_each($1, '$')`. A statement then has one text and one
/// plan whatever the batch's size. A tuple's fields are `value->>0`, a struct's `value->>'name'`.
fn rows<T: Serialize>(batch: &[T]) -> Result<String> {
    to_json(batch)
}

fn to_json(value: &(impl Serialize + ?Sized)) -> Result<String> {
    serde_json::to_string(value).map_err(|error| sqlx::Error::Encode(error.into()))
}

/// Runs a statement whose only parameter is a batch, unless the batch is empty.
async fn for_rows<T: Serialize>(conn: &mut Conn, sql: &'static str, batch: &[T]) -> Result<()> {
    if !batch.is_empty() {
        conn.write(sql, rows(batch)?).await?;
    }
    Ok(())
}

/// Like [`for_rows`], for a statement that returns rows.
async fn fetch_for_rows<T: Serialize, R>(
    conn: &mut Conn,
    sql: &'static str,
    batch: &[T],
) -> Result<Vec<R>>
where
    R: for<'r> sqlx::FromRow<'r, sqlx::any::AnyRow> + Send + Unpin,
{
    if batch.is_empty() {
        return Ok(Vec::new());
    }
    sqlx::query_as(sql).bind(rows(batch)?).fetch_all(conn).await
}

/// Single values as a batch, for `IN (SELECT value->>0 FROM jsonb_each($1, '$'))`.
fn singles<T>(values: &[T]) -> Vec<(&T,)> {
    values.iter().map(|value| (value,)).collect()
}
