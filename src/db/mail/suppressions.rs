//! Addresses that get no mail, known by their hash.

use std::collections::HashMap;

use crate::{Conn, Result, fetch_for_rows, for_rows, rows, singles};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::keys::Keys;
use domain::line::address::EmailAddress;
use domain::mail::SuppressionReason;
use domain::products::Slug;
use sqlx::Arguments;
use sqlx::any::AnyArguments;

#[derive(serde::Serialize, row_derive::FromRow)]
pub struct Suppression {
    pub address_hash: String,
    pub hint: Option<String>,
    pub reason: SuppressionReason,
    pub created_at: Time,
}

pub fn hash(keys: &Keys, address: &EmailAddress) -> String {
    keys.hash("suppression", &address.key())
}

/// Suppresses an address. Gives false if it was suppressed already.
#[boxed]
pub async fn add(
    conn: &mut Conn,
    keys: &Keys,
    address: &EmailAddress,
    reason: SuppressionReason,
    now: Time,
) -> Result<bool> {
    let hash = hash(keys, address);
    // A report can arrive after the person was erased, and must not bring their address back.
    let added = sqlx::query(
        "INSERT INTO suppressions (address_hash, hint, reason, created_at)
         SELECT $1, CASE WHEN EXISTS (SELECT 1 FROM products p CROSS JOIN entries e
                WHERE e.product = p.slug AND e.email_key = $5) THEN $2 END, $3, $4
         WHERE true ON CONFLICT DO NOTHING",
    )
    .bind(&hash)
    .bind(address.masked())
    .bind(reason)
    .bind(now)
    .bind(address.key())
    .execute(&mut *conn)
    .await?
    .rows_affected()
        > 0;
    if added {
        let sql = "INSERT INTO newly_suppressed (entry_id) SELECT e.id FROM products p CROSS JOIN entries e
                   WHERE e.product = p.slug AND e.email_key = $1 ON CONFLICT DO NOTHING";
        sqlx::query(sql).bind(address.key()).execute(conn).await?;
    } else {
        // Neither undoing an import nor lifting all bounces may take this report away.
        let sql = "UPDATE suppressions SET run_id = NULL, reason = CASE WHEN $2 = 'complaint' THEN $2 ELSE reason END,
                       complaint_run_id = CASE WHEN $2 = 'complaint' THEN NULL ELSE complaint_run_id END
                   WHERE address_hash = $1";
        sqlx::query(sql).bind(hash).bind(reason).execute(conn).await?;
    }
    Ok(added)
}

/// Some entries whose suppression webhooks have yet to announce.
#[boxed]
pub async fn unannounced(conn: &mut Conn, limit: i64) -> Result<Vec<Id>> {
    sqlx::query_scalar("SELECT entry_id FROM newly_suppressed LIMIT $1")
        .bind(limit)
        .fetch_all(conn)
        .await
}

/// Marks these entries as announced, and gives the ones that no other node had marked first.
#[boxed]
pub async fn take_unannounced(conn: &mut Conn, entries: &[Id]) -> Result<Vec<Id>> {
    let sql = "DELETE FROM newly_suppressed WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$')) RETURNING entry_id";
    sqlx::query_scalar(sql).bind(rows(&singles(entries))?).fetch_all(conn).await
}

/// Adds an import's suppressions. The new ones are marked as this import's, so that undoing it
/// lifts only them. An address that is suppressed already keeps its reason, unless the new one is a
/// complaint.
#[boxed]
pub async fn add_imported(
    conn: &mut Conn,
    product: &Slug,
    run: Id,
    suppressions: &[Suppression],
) -> Result<()> {
    if suppressions.is_empty() {
        return Ok(());
    }
    let rows = rows(suppressions)?;
    // A product's imports are undone from the newest, but another product's in any order.
    let sql = "UPDATE suppressions SET run_id = NULL
               WHERE address_hash IN (SELECT value->>'address_hash' FROM jsonb_each($1, '$'))
               AND run_id IN (SELECT id FROM import_runs WHERE product <> $2)";
    sqlx::query(sql).bind(&rows).bind(product).execute(&mut *conn).await?;
    let sql = "UPDATE suppressions SET complaint_run_id = NULL WHERE address_hash IN
               (SELECT value->>'address_hash' FROM jsonb_each($1, '$') WHERE value->>'reason' = 'complaint')
               AND complaint_run_id IN (SELECT id FROM import_runs WHERE product <> $2)";
    sqlx::query(sql).bind(&rows).bind(product).execute(&mut *conn).await?;
    // A complaint replaces another reason, or lifting all bounces would let mail reach someone who
    // has complained.
    let sql = "UPDATE suppressions SET earlier_reason = reason, reason = 'complaint', complaint_run_id = $2
               WHERE reason <> 'complaint' AND address_hash IN
               (SELECT value->>'address_hash' FROM jsonb_each($1, '$') WHERE value->>'reason' = 'complaint')";
    sqlx::query(sql).bind(&rows).bind(run).execute(&mut *conn).await?;
    let sql = "INSERT INTO suppressions (address_hash, hint, reason, created_at, run_id)
               SELECT value->>'address_hash', value->>'hint', value->>'reason',
                   CAST(value->>'created_at' AS BIGINT), $2
               FROM jsonb_each($1, '$') WHERE true ON CONFLICT DO NOTHING";
    sqlx::query(sql).bind(&rows).bind(run).execute(conn).await.map(drop)
}

/// Lifts the suppressions that an import added, and restores the reason of those that it turned
/// into complaints.
#[boxed]
pub async fn lift_imported(conn: &mut Conn, run: Id, hashes: &[String]) -> Result<u64> {
    let sql = "UPDATE suppressions SET reason = earlier_reason, earlier_reason = NULL, complaint_run_id = NULL
               WHERE complaint_run_id = $2 AND address_hash IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    sqlx::query(sql).bind(rows(&singles(hashes))?).bind(run).execute(&mut *conn).await?;
    let sql = "DELETE FROM suppressions WHERE run_id = $2 AND address_hash IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    Ok(sqlx::query(sql)
        .bind(rows(&singles(hashes))?)
        .bind(run)
        .execute(conn)
        .await?
        .rows_affected())
}

pub async fn among(
    conn: &mut Conn,
    hashes: &[impl serde::Serialize],
) -> Result<HashMap<String, SuppressionReason>> {
    let sql = "SELECT address_hash, reason FROM suppressions
               WHERE address_hash IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    Ok(fetch_for_rows(conn, sql, &singles(hashes)).await?.into_iter().collect())
}

/// What to look for. The default matches all.
#[derive(Default)]
pub struct Search {
    /// One whole address, as its hash.
    pub hash: Option<String>,
    /// A part of the masked address, such as its domain, in lower case.
    pub part: String,
    pub reason: Option<SuppressionReason>,
    pub since: Time,
}

macro_rules! matching {
    ($before:literal, $after:literal) => {
        concat!($before, " FROM suppressions WHERE ($1 = '' OR address_hash = $1)
            AND ($2 = '' OR replace(lower(hint), $2, '') <> lower(hint)) AND ($3 = '' OR reason = $3) AND created_at >= $4 ", $after)
    };
}

impl Search {
    fn arguments(&self) -> Result<AnyArguments> {
        let mut arguments = AnyArguments::default();
        let reason = self.reason.map(|reason| reason.to_string());
        for text in [self.hash.clone(), Some(self.part.clone()), reason] {
            arguments.add(text.unwrap_or_default()).map_err(sqlx::Error::Encode)?;
        }
        arguments.add(self.since).map_err(sqlx::Error::Encode)?;
        Ok(arguments)
    }

    fn page(&self, cursor: &str, limit: i64) -> Result<AnyArguments> {
        let mut arguments = self.arguments()?;
        arguments.add(cursor.to_owned()).and(arguments.add(limit)).map_err(sqlx::Error::Encode)?;
        Ok(arguments)
    }

    /// The newest first, from the one after the row with the hash `after`.
    #[boxed]
    pub async fn newest(
        &self,
        conn: &mut Conn,
        after: &str,
        limit: i64,
    ) -> Result<Vec<Suppression>> {
        let sql = matching!("SELECT *", "AND COALESCE((created_at, address_hash) < (SELECT created_at, address_hash FROM suppressions
            WHERE address_hash = $5), true) ORDER BY created_at DESC, address_hash DESC LIMIT $6");
        sqlx::query_as_with(sql, self.page(after, limit)?).fetch_all(conn).await
    }

    /// A page in the order of the hashes, which stays the same from one page to the next.
    #[boxed]
    pub async fn after(&self, conn: &mut Conn, hash: &str, limit: i64) -> Result<Vec<Suppression>> {
        let sql = matching!("SELECT *", "AND address_hash > $5 ORDER BY address_hash LIMIT $6");
        sqlx::query_as_with(sql, self.page(hash, limit)?).fetch_all(conn).await
    }

    /// How many match, and how many of those are complaints.
    #[boxed]
    pub async fn count(&self, conn: &mut Conn) -> Result<(i64, i64)> {
        let sql = matching!("SELECT COUNT(*), COUNT(*) FILTER (WHERE reason = 'complaint')", "");
        sqlx::query_as_with(sql, self.arguments()?).fetch_one(conn).await
    }

    /// Lifts all that match and were made by a given time, except for complaints. Gives how many.
    #[boxed]
    pub async fn lift(&self, conn: &mut Conn, made_by: Time) -> Result<u64> {
        let mut arguments = self.arguments()?;
        arguments.add(made_by).map_err(sqlx::Error::Encode)?;
        let sql = matching!("DELETE", "AND created_at <= $5 AND reason <> 'complaint'");
        Ok(sqlx::query_with(sql, arguments).execute(conn).await?.rows_affected())
    }
}

/// Lifts the suppressions of these hashes, and gives how many there were.
#[boxed]
pub async fn lift(conn: &mut Conn, hashes: &[String]) -> Result<u64> {
    let sql = "DELETE FROM suppressions WHERE address_hash IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    Ok(sqlx::query(sql).bind(rows(&singles(hashes))?).execute(conn).await?.rows_affected())
}

#[boxed]
pub async fn forget_hints(conn: &mut Conn, hashes: &[String]) -> Result<()> {
    let sql = "UPDATE suppressions SET hint = NULL WHERE address_hash IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    for_rows(conn, sql, &singles(hashes)).await
}
