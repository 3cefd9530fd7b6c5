//! An entry's rank, at a cost that does not grow with the list.
//!
//! `rank_buckets` counts waiting entries per 64, 64² and 64³ scores. Those ahead of a score are
//! the whole buckets before it at each level, plus the entries before it in its smallest bucket.

use std::collections::HashMap;

use super::{Conn, Result, fetch_for_rows, singles};
use crate::domain::id::Id;
use crate::domain::life::Status;
use crate::domain::product::Slug;
use crate::domain::referral_code::ReferralCode;

/// The level and bucket of each count that a score is part of.
/// Shifting rounds down, in Rust and on both engines, so negative scores work too.
pub(super) fn buckets_of(score: i64) -> [(i64, i64); 3] {
    [1, 2, 3].map(|level| (level, score >> (6 * level)))
}

/// SQL for the rank of a row `e` that has a `product`, `score` and `position`.
macro_rules! rank_of_e {
    () => {
        "CAST(CASE WHEN e.score IS NOT NULL THEN 1
            + (SELECT COUNT(*) FROM entries o WHERE o.product = e.product
                AND o.score >= (e.score >> 6) * 64 AND o.score <= e.score
                AND (o.score < e.score OR o.position > e.position))
            + (SELECT COALESCE(SUM(entries), 0) FROM rank_buckets b WHERE b.product = e.product
                AND level = 1 AND bucket >= (e.score >> 12) * 64 AND bucket < (e.score >> 6))
            + (SELECT COALESCE(SUM(entries), 0) FROM rank_buckets b WHERE b.product = e.product
                AND level = 2 AND bucket >= (e.score >> 18) * 64 AND bucket < (e.score >> 12))
            + (SELECT COALESCE(SUM(entries), 0) FROM rank_buckets b WHERE b.product = e.product
                AND level = 3 AND bucket < (e.score >> 18))
        END AS BIGINT)"
    };
}

pub(super) use rank_of_e;

#[derive(Debug, Clone, sqlx::FromRow)]
pub struct Place {
    pub id: Id,
    pub product: Slug,
    pub status: Status,
    pub generation: i64,
    pub position: i64,
    pub referral_code: ReferralCode,
    pub referrals: i64,
    /// `None` for someone no longer waiting.
    pub rank: Option<i64>,
    pub waiting: i64,
}

/// Where these entries stand, in one statement. Those unconfirmed or erased are left out.
pub async fn places(conn: &mut Conn, ids: &[Id]) -> Result<HashMap<Id, Place>> {
    let sql = concat!(
        "SELECT e.id, product, status, generation, position, referral_code, referrals, ",
        rank_of_e!(),
        " AS rank,
            COALESCE((SELECT entries FROM entry_counts c
                WHERE c.product = e.product AND c.status = 'confirmed'), 0) AS waiting
         FROM jsonb_each($1) AS r CROSS JOIN entries e
         WHERE e.id = r.value->>0 AND position + 0 IS NOT NULL AND status <> 'erased'"
    );
    let places: Vec<Place> = fetch_for_rows(conn, sql, &singles(ids)).await?;
    Ok(places.into_iter().map(|place| (place.id, place)).collect())
}

pub async fn place(conn: &mut Conn, id: Id) -> Result<Option<Place>> {
    Ok(places(conn, &[id]).await?.remove(&id))
}

/// The rank that an entry would have after gaining `places` in score.
pub async fn rank_after_gaining(conn: &mut Conn, id: Id, places: i64) -> Result<Option<i64>> {
    let sql = concat!(
        "SELECT ",
        rank_of_e!(),
        " FROM (SELECT product, position, score - $2 AS score FROM entries WHERE id = $1) e"
    );
    let rank: Option<Option<i64>> =
        sqlx::query_scalar(sql).bind(id).bind(places).fetch_optional(conn).await?;
    // Further back, the entry would find its present self among those ahead.
    Ok(rank.flatten().map(|rank| rank - i64::from(places < 0)))
}
