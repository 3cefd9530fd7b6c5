//! Waves of invites. A caller that changes one must hold its product's lock.

use std::collections::BTreeMap;

use crate::{Conn, Result, for_rows, to_json};
use clock::Time;
use domain::access::invite::{Invite, InviteState};
use domain::boxed;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::filter::Filter;
use domain::products::Slug;

/// A row of `waves`. The migration explains the columns.
#[derive(Debug, Clone, row_derive::FromRow)]
pub struct Wave {
    pub id: Id,
    pub product: Slug,
    pub actor: String,
    pub filter: Option<Filter>,
    pub size: i64,
    pub invited: i64,
    pub redeemed: i64,
    pub expired: i64,
    /// The number of its open invites whose mail was not delivered. It is no column, but is counted
    /// when the row is read.
    pub undelivered: i64,
    pub read_to: Option<String>,
    pub finished_at: Option<Time>,
}

macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT *, (SELECT COUNT(*) FROM invites WHERE wave_id = waves.id
                AND undelivered_at IS NOT NULL AND state = 'open') AS undelivered FROM waves ",
            $rest
        )
    };
}

#[boxed]
pub async fn save(conn: &mut Conn, wave: &Wave) -> Result<()> {
    sqlx::query(
        "INSERT INTO waves (id, product, actor, filter, size, invited, read_to, finished_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
         ON CONFLICT (id) DO UPDATE SET filter = $4, invited = $6, read_to = $7, finished_at = $8",
    )
    .bind(wave.id)
    .bind(&wave.product)
    .bind(&wave.actor)
    .bind(wave.filter.as_ref().map(to_json).transpose()?)
    .bind(wave.size)
    .bind(wave.invited)
    .bind(&wave.read_to)
    .bind(wave.finished_at)
    .execute(conn)
    .await
    .map(drop)
}

#[boxed]
pub async fn get(conn: &mut Conn, id: Id) -> Result<Option<Wave>> {
    sqlx::query_as(select!("WHERE id = $1")).bind(id).fetch_optional(conn).await
}

/// A page of the product's waves, without those that finished with nobody invited.
#[boxed]
pub async fn newest(conn: &mut Conn, product: &Slug, before: Id, limit: i64) -> Result<Vec<Wave>> {
    let sql = select!(
        "WHERE product = $1 AND id < $2 AND (invited > 0 OR finished_at IS NULL)
         ORDER BY id DESC LIMIT $3"
    );
    sqlx::query_as(sql).bind(product).bind(before).bind(limit).fetch_all(conn).await
}

pub const UNDER_WAY: &str = select!("WHERE finished_at IS NULL ORDER BY id");

/// The unfinished waves of all products, the oldest first.
#[boxed]
pub async fn under_way(conn: &mut Conn) -> Result<Vec<Wave>> {
    sqlx::query_as(UNDER_WAY).fetch_all(conn).await
}

/// Counts invites that have just been redeemed, or have expired, towards their waves.
#[boxed]
pub async fn count_ended(conn: &mut Conn, invites: &[Invite]) -> Result<()> {
    let mut counts = BTreeMap::<Id, (i64, i64)>::new();
    for invite in invites {
        let Some(wave_id) = invite.wave_id else { continue };
        let (redeemed, expired) = counts.entry(wave_id).or_default();
        match invite.state {
            InviteState::Redeemed => *redeemed += 1,
            InviteState::Expired => *expired += 1,
            InviteState::Open => {}
        }
    }
    let sql = "UPDATE waves SET redeemed = redeemed + CAST(r.value->>1 AS BIGINT),
                   expired = expired + CAST(r.value->>2 AS BIGINT)
               FROM jsonb_each($1, '$') AS r WHERE waves.id = r.value->>0";
    let rows: Vec<_> =
        counts.into_iter().map(|(id, (redeemed, expired))| (id, redeemed, expired)).collect();
    for_rows(conn, sql, &rows).await
}

#[boxed]
pub async fn last_by(conn: &mut Conn, product: &Slug, actor: &str) -> Result<Option<Id>> {
    let sql = "SELECT id FROM waves WHERE product = $1 AND actor = $2 ORDER BY id DESC LIMIT 1";
    sqlx::query_scalar(sql).bind(product).bind(actor).fetch_optional(conn).await
}

/// SQL for whether the autopilot skips the waiting entry `e`, because its invite was revoked. The
/// autopilot's waves, the count that the console asks the owner to confirm, and the estimate on the
/// status page all use this condition, so that they agree.
macro_rules! is_passed_over {
    () => {
        "e.revoked_at IS NOT NULL"
    };
}
pub(crate) use is_passed_over;

/// How many of the product's waiting people the autopilot skips.
#[boxed]
pub async fn passed_over(conn: &mut Conn, product: &Slug) -> Result<i64> {
    let sql =
        concat!("SELECT COUNT(*) FROM entries e WHERE e.product = $1 AND ", is_passed_over!());
    sqlx::query_scalar(sql).bind(product).fetch_one(conn).await
}

/// How many people the autopilot skips ahead of a waiting entry. `None` if it skips that entry too.
#[boxed]
pub async fn passed_over_ahead_of(conn: &mut Conn, entry: &Entry) -> Result<Option<i64>> {
    // The `+ 0` keeps the planner on the index of the few who are passed over.
    let sql = concat!(
        "SELECT COUNT(*), COUNT(*) FILTER (WHERE e.id = $2) FROM entries e
         WHERE e.product = $1 AND (e.score + 0 < $3 OR e.score + 0 = $3 AND e.turn + 0 >= $4) AND ",
        is_passed_over!()
    );
    let query = sqlx::query_as(sql).bind(&entry.product).bind(entry.id);
    let (ahead, itself): (i64, i64) =
        query.bind(entry.standing.score).bind(entry.standing.turn).fetch_one(conn).await?;
    Ok((itself == 0).then_some(ahead))
}
