//! Rewards' single-use coupons. Whoever changes one holds its product's lock.

use std::collections::BTreeMap;

use super::{Conn, Result, fetch_for_rows, figures, for_rows, rows, singles};
use crate::domain::id::Id;
use crate::domain::product::Slug;
use crate::domain::reward::Pool;

/// The kinds of figure that count a pool. Each is named by its reward.
const LEFT: &str = "coupons_left";
const GIVEN: &str = "coupons_given";
const OWED: &str = "coupons_owed";

/// By each reward's number of referrals.
pub async fn pools(conn: &mut Conn, product: &Slug) -> Result<BTreeMap<i64, Pool>> {
    let sql = "SELECT CAST(name AS BIGINT), kind, total FROM figures WHERE product = $1 AND kind IN ($2, $3, $4)";
    let figures: Vec<(i64, String, i64)> =
        sqlx::query_as(sql).bind(product).bind(LEFT).bind(GIVEN).bind(OWED).fetch_all(conn).await?;
    let mut pools = BTreeMap::<_, Pool>::new();
    for (reward, kind, total) in figures {
        let pool = pools.entry(reward).or_default();
        *match kind.as_str() {
            LEFT => &mut pool.left,
            GIVEN => &mut pool.given,
            _ => &mut pool.owed,
        } = total;
    }
    Ok(pools)
}

async fn count(
    conn: &mut Conn,
    product: &Slug,
    reward: i64,
    by: &[(&'static str, i64)],
) -> Result<()> {
    let mut changes = figures::Changes::default();
    by.iter().for_each(|(kind, by)| changes.add(product, kind, reward.to_string(), *by));
    changes.save(conn).await
}

/// Leaves out those that the product has, or has had. Gives how many are new.
pub async fn add(
    conn: &mut Conn,
    product: &Slug,
    reward: i64,
    codes: &[(Id, &String)],
) -> Result<i64> {
    let sql = "INSERT INTO coupons (id, product, reward, code) SELECT value->>0, $2, $3, value->>1
               FROM jsonb_each($1, '$') WHERE true ON CONFLICT DO NOTHING";
    let added = sqlx::query(sql)
        .bind(rows(codes)?)
        .bind(product)
        .bind(reward)
        .execute(&mut *conn)
        .await?
        .rows_affected() as i64;
    count(conn, product, reward, &[(LEFT, added)]).await.map(|()| added)
}

/// Gives an entry the pool's oldest coupon. False if there is none.
pub async fn give(conn: &mut Conn, product: &Slug, reward: i64, entry: Id) -> Result<bool> {
    let sql = "UPDATE coupons SET entry_id = $3 WHERE id =
               (SELECT id FROM coupons WHERE product = $1 AND reward = $2 AND entry_id IS NULL ORDER BY id LIMIT 1)";
    let given = sqlx::query(sql)
        .bind(product)
        .bind(reward)
        .bind(entry)
        .execute(&mut *conn)
        .await?
        .rows_affected() as i64;
    count(conn, product, reward, &[(LEFT, -given), (GIVEN, given)]).await.map(|()| given > 0)
}

pub async fn owe(conn: &mut Conn, id: Id, product: &Slug, reward: i64, entry: Id) -> Result<()> {
    let sql = "INSERT INTO coupons (id, product, reward, entry_id) VALUES ($1, $2, $3, $4)";
    sqlx::query(sql).bind(id).bind(product).bind(reward).bind(entry).execute(&mut *conn).await?;
    count(conn, product, reward, &[(OWED, 1)]).await
}

/// Ends the debt to those who have been owed one longest, and gives them. Someone who has left or
/// been rejected would get no mail, and so loses theirs.
pub async fn take_owed(
    conn: &mut Conn,
    product: &Slug,
    reward: i64,
    limit: i64,
) -> Result<Vec<Id>> {
    let sql = "DELETE FROM coupons WHERE product = $1 AND code IS NULL AND reward = $2 AND EXISTS
               (SELECT 1 FROM entries e WHERE e.id = coupons.entry_id AND e.status || '' IN ('left', 'rejected'))";
    let lost =
        sqlx::query(sql).bind(product).bind(reward).execute(&mut *conn).await?.rows_affected();
    let sql = "DELETE FROM coupons WHERE id IN (SELECT id FROM coupons WHERE product = $1 AND code IS NULL
               AND reward = $2 ORDER BY id || '' LIMIT $3) RETURNING entry_id";
    let owed: Vec<Id> = sqlx::query_scalar(sql)
        .bind(product)
        .bind(reward)
        .bind(limit)
        .fetch_all(&mut *conn)
        .await?;
    count(conn, product, reward, &[(OWED, -(owed.len() as i64 + lost as i64))]).await.map(|()| owed)
}

pub async fn delete_unused(conn: &mut Conn, product: &Slug, reward: i64) -> Result<i64> {
    let sql = "DELETE FROM coupons WHERE product = $1 AND reward = $2 AND entry_id IS NULL";
    let deleted =
        sqlx::query(sql).bind(product).bind(reward).execute(&mut *conn).await?.rows_affected()
            as i64;
    count(conn, product, reward, &[(LEFT, -deleted)]).await.map(|()| deleted)
}

/// Follows rewards from their old numbers of referrals to their new ones.
pub async fn renumber(conn: &mut Conn, product: &Slug, moves: &[(i64, i64)]) -> Result<()> {
    let pools = pools(conn, product).await?;
    for (old, new, Pool { left, given, owed }) in
        moves.iter().filter_map(|(old, new)| Some((old, new, *pools.get(old)?)))
    {
        for (reward, sign) in [(old, -1), (new, 1)] {
            count(
                conn,
                product,
                *reward,
                &[(LEFT, sign * left), (GIVEN, sign * given), (OWED, sign * owed)],
            )
            .await?;
        }
    }
    let batch = Vec::from_iter(moves.iter().map(|(old, new)| (product, old, new)));
    for sql in [
        "UPDATE coupons SET reward = CAST(r.value->>2 AS BIGINT) FROM jsonb_each($1, '$') AS r
         WHERE product = r.value->>0 AND reward = CAST(r.value->>1 AS BIGINT)",
        "UPDATE sequence_steps SET reward = CAST(r.value->>2 AS BIGINT) FROM jsonb_each($1, '$') AS r
         WHERE product = r.value->>0 AND reward = CAST(r.value->>1 AS BIGINT)",
    ] {
        for_rows(conn, sql, &batch).await?;
    }
    Ok(())
}

#[derive(Clone, serde::Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Coupon {
    /// Its reward's number of referrals.
    pub reward: i64,
    /// Null while it is owed.
    pub code: Option<String>,
}

pub async fn of_entry(conn: &mut Conn, entry: Id) -> Result<Vec<Coupon>> {
    sqlx::query_as("SELECT reward, code FROM coupons WHERE entry_id = $1 ORDER BY reward")
        .bind(entry)
        .fetch_all(conn)
        .await
}

/// One that was given stays spent.
pub(super) async fn forget_owed(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    let sql = "DELETE FROM coupons WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$')) AND code IS NULL RETURNING product, reward";
    for (product, reward) in fetch_for_rows::<_, (Slug, i64)>(conn, sql, &singles(entries)).await? {
        count(conn, &product, reward, &[(OWED, -1)]).await?;
    }
    Ok(())
}
