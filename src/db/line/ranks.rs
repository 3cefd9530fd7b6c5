//! An entry's rank, at a cost that does not grow with the list.
//!
//! `rank_buckets` counts waiting entries per 64, 64² and 64³ scores. Those ahead of a score are
//! the whole buckets before it at each level, plus the entries before it in its smallest bucket.
//! Where equal scores crowd that bucket, `tie_buckets` counts those entries in the same way, by turn.

use std::collections::HashMap;

use crate::{Conn, Result, fetch_for_rows, singles};
use domain::boxed;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::life::Status;
use domain::products::Slug;
use domain::referrals::code::ReferralCode;

/// SQL for the rank of a row `e` that has a `product`, `score` and `turn`.
macro_rules! rank_of_e {
    () => {
        "CAST(CASE WHEN e.score IS NOT NULL THEN 1
            + CASE WHEN (SELECT entries FROM rank_buckets b WHERE b.product = e.product
                AND level = 1 AND bucket = (e.score >> 6)) > 256
            THEN (SELECT COALESCE(SUM(entries), 0) FROM tie_buckets t WHERE t.product = e.product
                    AND level = 3 AND t.score >= (e.score >> 6) * 64 AND t.score <= e.score
                    AND (t.score < e.score OR bucket > (e.turn >> 18)))
                + (SELECT COALESCE(SUM(entries), 0) FROM tie_buckets t WHERE t.product = e.product
                    AND level = 2 AND t.score = e.score
                    AND bucket > (e.turn >> 12) AND bucket <= ((e.turn >> 12) | 63))
                + (SELECT COALESCE(SUM(entries), 0) FROM tie_buckets t WHERE t.product = e.product
                    AND level = 1 AND t.score = e.score
                    AND bucket > (e.turn >> 6) AND bucket <= ((e.turn >> 6) | 63))
                + (SELECT COUNT(*) FROM entries o WHERE o.product = e.product
                    AND o.score = e.score AND o.turn > e.turn AND o.turn <= (e.turn | 63))
            ELSE (SELECT COUNT(*) FROM entries o WHERE o.product = e.product
                AND o.score >= (e.score >> 6) * 64 AND o.score <= e.score
                AND (o.score < e.score OR o.turn > e.turn))
            END
            + (SELECT COALESCE(SUM(entries), 0) FROM rank_buckets b WHERE b.product = e.product
                AND level = 1 AND bucket >= (e.score >> 12) * 64 AND bucket < (e.score >> 6))
            + (SELECT COALESCE(SUM(entries), 0) FROM rank_buckets b WHERE b.product = e.product
                AND level = 2 AND bucket >= (e.score >> 18) * 64 AND bucket < (e.score >> 12))
            + (SELECT COALESCE(SUM(entries), 0) FROM rank_buckets b WHERE b.product = e.product
                AND level = 3 AND bucket < (e.score >> 18))
        END AS BIGINT)"
    };
}

/// SQL for how many are waiting in the product that a column names.
macro_rules! waiting_in {
    ($product:literal) => {
        concat!(
            "COALESCE((SELECT entries FROM entry_counts c
                WHERE c.status = 'confirmed' AND c.product = ",
            $product,
            "), 0)"
        )
    };
}

pub(crate) use {rank_of_e, waiting_in};

#[derive(Debug, Clone, row_derive::FromRow)]
pub struct Place {
    pub id: Id,
    pub product: Slug,
    /// The address, as it was typed.
    pub email: String,
    pub status: Status,
    pub generation: i64,
    pub position: i64,
    pub referral_code: ReferralCode,
    pub referrals: i64,
    /// `None` for someone no longer waiting.
    pub rank: Option<i64>,
    pub waiting: i64,
}

impl Place {
    /// `None` for someone unconfirmed or erased.
    pub fn of(entry: &Entry, rank: Option<i64>, waiting: i64) -> Option<Self> {
        Some(Self {
            id: entry.id,
            product: entry.product.clone(),
            email: entry.person.email.clone(),
            status: Some(entry.status()).filter(|status| *status != Status::Erased)?,
            generation: entry.standing.generation,
            position: entry.standing.position?,
            referral_code: entry.standing.referral_code.clone()?,
            referrals: entry.standing.referrals,
            rank,
            waiting,
        })
    }
}

/// Where these entries stand, in one statement. Those unconfirmed or erased are left out.
/// The `+ 0` keeps the planner from walking the index of positions.
#[boxed]
pub async fn places(conn: &mut Conn, ids: &[Id]) -> Result<HashMap<Id, Place>> {
    let sql = concat!(
        "SELECT e.id, product, email, status, generation, position, referral_code, referrals, ",
        rank_of_e!(),
        " AS rank, ",
        waiting_in!("e.product"),
        " AS waiting
         FROM jsonb_each($1, '$') AS r CROSS JOIN entries e
         WHERE e.id = r.value->>0 AND position + 0 IS NOT NULL AND status <> 'erased'"
    );
    let places: Vec<Place> = fetch_for_rows(conn, sql, &singles(ids)).await?;
    Ok(places.into_iter().map(|place| (place.id, place)).collect())
}

#[boxed]
pub async fn place(conn: &mut Conn, id: Id) -> Result<Option<Place>> {
    Ok(places(conn, &[id]).await?.remove(&id))
}

/// What gives a waiting entry its place in the order.
#[derive(Debug, Clone, Copy, row_derive::FromRow)]
pub struct Slot {
    pub id: Id,
    pub score: i64,
    pub turn: i64,
}

/// Up to `limit` entries in order, from this rank on.
#[boxed]
pub async fn slots_from(
    conn: &mut Conn,
    product: &Slug,
    rank: i64,
    limit: i64,
) -> Result<Vec<Slot>> {
    let Some((score, ahead)) = score_at(conn, product, rank).await? else { return Ok(Vec::new()) };
    let sql = "SELECT id, score, turn FROM entries WHERE product = $1 AND score >= $2
               ORDER BY score, turn DESC LIMIT $3 OFFSET $4";
    sqlx::query_as(sql).bind(product).bind(score).bind(limit).bind(ahead).fetch_all(conn).await
}

/// Everyone with this score or the next, in order.
#[boxed]
pub async fn slots_on_two_scores(conn: &mut Conn, product: &Slug, first: i64) -> Result<Vec<Slot>> {
    let sql = "SELECT id, score, turn FROM entries WHERE product = $1 AND score BETWEEN $2 AND $3
               ORDER BY score, turn DESC";
    sqlx::query_as(sql).bind(product).bind(first).bind(first + 1).fetch_all(conn).await
}

/// The score of whoever has this rank, and how many with that score are ahead of them.
async fn score_at(conn: &mut Conn, product: &Slug, rank: i64) -> Result<Option<(i64, i64)>> {
    let mut ahead = rank - 1;
    // Takes buckets or scores in order, each with its count, and picks the one that the rank falls
    // in. The entries in those before it are subtracted from `ahead`.
    let mut pick = |counts: Vec<(i64, i64)>| {
        for (number, entries) in counts {
            if ahead < entries {
                return Some(number);
            }
            ahead -= entries;
        }
        None
    };
    let mut first = i64::MIN;
    let mut last = i64::MAX;
    for level in [3_i64, 2, 1] {
        let sql = "SELECT bucket, entries FROM rank_buckets
            WHERE product = $1 AND bucket BETWEEN $2 AND $3 AND level = $4 ORDER BY bucket";
        let query = sqlx::query_as(sql).bind(product).bind(first).bind(last).bind(level);
        let Some(bucket) = pick(query.fetch_all(&mut *conn).await?) else { return Ok(None) };
        (first, last) = (bucket * 64, bucket * 64 + 63);
    }
    for sql in [
        "SELECT score, CAST(SUM(entries) AS BIGINT) FROM tie_buckets
            WHERE product = $1 AND level = 3 AND score BETWEEN $2 AND $3 GROUP BY 1 ORDER BY 1",
        "SELECT score, COUNT(*) FROM entries
            WHERE product = $1 AND score BETWEEN $2 AND $3 GROUP BY 1 ORDER BY 1",
    ] {
        let query = sqlx::query_as(sql).bind(product).bind(first).bind(last);
        if let Some(score) = pick(query.fetch_all(&mut *conn).await?) {
            return Ok(Some((score, ahead)));
        }
    }
    Ok(None)
}
