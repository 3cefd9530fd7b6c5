//! Who takes part in a contest, and with what weight. A caller that changes an entrant must hold
//! the product's lock.

use futures_util::TryStreamExt;

use crate::{
    Conn, Result, Touches, contests, fetch_for_rows, for_rows, hold_for_rows, rows, singles,
};
use clock::Time;
use domain::boxed;
use domain::contests::Contest;
use domain::id::Id;
use domain::line::life::Status;

/// The lowest place that an entrant is told. Finding a place reads everyone who is ahead of it.
pub const MAX_PLACE_SHOWN: i64 = 100;

#[derive(Debug, Clone, row_derive::FromRow)]
pub struct Entrant {
    pub entry_id: Id,
    pub contest_id: Id,
    pub code: String,
    pub weight: i64,
    pub disqualified_for: Option<String>,
    was_out: i64,
    pub email: String,
    pub status: Status,
}

impl Entrant {
    /// Whether the entrant can win. Once the list is published, later changes to their entry no
    /// longer matter.
    pub fn takes_part(&self, contest: &Contest) -> bool {
        let is_out = if contest.outcome.published_at.is_some() {
            self.was_out == 1
        } else {
            self.status.is_out()
        };
        self.weight > 0 && self.disqualified_for.is_none() && !is_out
    }
}

macro_rules! select {
    ($rest:literal) => {
        concat!("SELECT n.*, e.email, e.status FROM entrants n CROSS JOIN entries e WHERE e.id = n.entry_id AND ", $rest)
    };
}

/// Enters newly counted credits in the running contest, if their friends confirmed within it. Each
/// is a referrer, a friend and a new ID, which orders the credits. Returns the referrer, the
/// contest and that ID for each credit that was entered.
#[boxed]
pub async fn add_credits(
    conn: &mut Conn,
    credits: &[(Id, Id, Id)],
    now: Time,
) -> Result<Vec<(Id, Id, Id)>> {
    let sql = "
        INSERT INTO contest_credits (referrer_id, contest_id, friend_id, counted)
        SELECT r.value->>0, c.id, f.id, r.value->>2
        FROM jsonb_each($1, '$') AS r CROSS JOIN entries f CROSS JOIN contests c
        WHERE f.id = r.value->>1 AND c.product = f.product AND c.state = 'open'
          AND c.starts_at <= COALESCE(f.confirmed_at, CAST(r.value->>3 AS BIGINT))
          AND CAST(r.value->>3 AS BIGINT) < c.ends_at
        RETURNING referrer_id, contest_id, counted";
    let rows = Vec::from_iter(
        credits.iter().map(|(referrer, friend, counted)| (referrer, friend, counted, now)),
    );
    fetch_for_rows(conn, sql, &rows).await
}

/// Adds one to an entrant's weight for each credit. Each is a referrer, a contest, the credit's ID,
/// and the code that the referrer gets if they are a new entrant.
#[boxed]
pub async fn add_weight(conn: &mut Conn, credits: &[(Id, Id, Id, String)]) -> Result<()> {
    let sql = "
        INSERT INTO entrants (entry_id, contest_id, code, weight, reached)
        SELECT value->>0, value->>1, MIN(value->>3), COUNT(*), MAX(value->>2) FROM jsonb_each($1, '$') WHERE true GROUP BY 1, 2
        ON CONFLICT (entry_id, contest_id) DO UPDATE SET weight = entrants.weight + excluded.weight, reached = excluded.reached";
    hold_for_rows(conn, sql, Touches::writes("entrants"), credits).await
}

/// Counts these referrers' weights again, after the owner has withdrawn or restored some of their
/// credits. The `|| ''` keeps the planner from starting at all of the contest's entrants.
#[boxed]
pub async fn recount(conn: &mut Conn, contest: Id, referrers: &[Id]) -> Result<()> {
    let sql = "
        UPDATE entrants SET (weight, reached) = (
            SELECT COUNT(*), COALESCE(MAX(counted), entrants.reached) FROM contest_credits k CROSS JOIN credits c
            WHERE k.referrer_id = entrants.entry_id AND k.contest_id = $2 AND c.friend_id = k.friend_id AND c.state = 'counted')
        WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$')) AND contest_id || '' = $2";
    sqlx::query(sql).bind(rows(&singles(referrers))?).bind(contest).execute(conn).await.map(drop)
}

#[boxed]
pub async fn of_entry(conn: &mut Conn, entry: Id) -> Result<Vec<Entrant>> {
    sqlx::query_as(select!("n.entry_id = $1 ORDER BY n.contest_id DESC"))
        .bind(entry)
        .fetch_all(conn)
        .await
}

#[boxed]
pub async fn by_codes(conn: &mut Conn, contest: Id, codes: &[&String]) -> Result<Vec<Entrant>> {
    let sql =
        select!("n.contest_id = $2 AND n.code IN (SELECT value->>0 FROM jsonb_each($1, '$'))");
    sqlx::query_as(sql).bind(rows(&singles(codes))?).bind(contest).fetch_all(conn).await
}

/// A page of the standings, including the entrants who no longer take part.
#[boxed]
pub async fn page(conn: &mut Conn, contest: Id, skip: i64, limit: i64) -> Result<Vec<Entrant>> {
    let sql = "SELECT n.*, e.email, e.status
               FROM (SELECT * FROM entrants WHERE contest_id = $1 ORDER BY weight DESC, reached LIMIT $2 OFFSET $3) n
               CROSS JOIN entries e WHERE e.id = n.entry_id ORDER BY weight DESC, reached";
    sqlx::query_as(sql).bind(contest).bind(limit).bind(skip).fetch_all(conn).await
}

/// The first entrants who take part in a contest whose list is not yet published. The `|| ''` keeps
/// the planner from starting at the entries.
#[boxed]
pub async fn leaders(conn: &mut Conn, contest: Id, limit: i64) -> Result<Vec<Entrant>> {
    let sql = select!(
        "n.contest_id = $1 AND n.weight > 0 AND n.disqualified_for IS NULL
         AND e.status || '' NOT IN ('left', 'rejected', 'erased') ORDER BY n.weight DESC, n.reached LIMIT $2"
    );
    sqlx::query_as(sql).bind(contest).bind(limit).fetch_all(conn).await
}

/// Shows each entrant to `see`, in the order of the standings, with never more than one in memory.
pub async fn walk(conn: &mut Conn, contest: Id, mut see: impl FnMut(Entrant)) -> Result<()> {
    let mut all = sqlx::query_as(select!("n.contest_id = $1 ORDER BY n.weight DESC, n.reached"))
        .bind(contest)
        .fetch(conn);
    while let Some(entrant) = all.try_next().await? {
        see(entrant);
    }
    Ok(())
}

/// Records that these entrants were off the waitlist when the contest's list was published.
#[boxed]
pub async fn mark_out(conn: &mut Conn, contest: Id, entries: &[Id]) -> Result<()> {
    let sql = "UPDATE entrants SET was_out = 1 FROM jsonb_each($1, '$') AS r WHERE entry_id = r.value->>0 AND contest_id = r.value->>1";
    for_rows(conn, sql, &Vec::from_iter(entries.iter().map(|id| (id, contest)))).await
}

/// Sets the reason for a disqualification, or clears it. Returns false if the entry is no entrant.
#[boxed]
pub async fn disqualify(
    conn: &mut Conn,
    contest: Id,
    entry: Id,
    reason: Option<&str>,
) -> Result<bool> {
    let sql = "UPDATE entrants SET disqualified_for = $3 WHERE contest_id = $1 AND entry_id = $2";
    let updated = sqlx::query(sql).bind(contest).bind(entry).bind(reason).execute(conn).await?;
    Ok(updated.rows_affected() > 0)
}

/// How many of the contest's credits await review, leaving out those of disqualified entrants.
#[boxed]
pub async fn count_flagged(conn: &mut Conn, contest: &Contest) -> Result<i64> {
    let sql = "
        SELECT COUNT(*) FROM credits c CROSS JOIN contest_credits k CROSS JOIN entrants n
        WHERE c.product = $1 AND c.flag IS NOT NULL AND c.state = 'counted'
          AND k.referrer_id = c.referrer_id AND k.contest_id = $2 AND k.friend_id = c.friend_id
          AND n.entry_id = c.referrer_id AND n.contest_id = $2 AND n.disqualified_for IS NULL";
    sqlx::query_scalar(sql).bind(&contest.product).bind(contest.id).fetch_one(conn).await
}

/// How many credits would enter the contest if the owner accepted them before its end.
#[boxed]
pub async fn count_in_review(conn: &mut Conn, contest: &Contest) -> Result<i64> {
    let sql = "
        SELECT COUNT(*) FROM credits c WHERE c.product = $1 AND c.flag IS NOT NULL
          AND c.state = 'in_review' AND (SELECT confirmed_at FROM entries WHERE id = c.friend_id) >= $2";
    sqlx::query_scalar(sql).bind(&contest.product).bind(contest.starts_at).fetch_one(conn).await
}

/// Deletes these entries from all contests. Their codes stay in a published list, but nothing ties
/// the codes to them any more.
pub async fn forget(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    // The contest keeps a count, since erasing someone would otherwise hide from the results that
    // they were disqualified.
    let sql = "SELECT contest_id, COUNT(*) FROM entrants WHERE disqualified_for IS NOT NULL
               AND entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$')) GROUP BY 1";
    for (id, count) in fetch_for_rows::<_, (Id, i64)>(conn, sql, &singles(entries)).await? {
        let unpublished = |contest: &Contest| contest.outcome.published_at.is_none();
        if let Some(mut contest) = contests::get(conn, id).await?.filter(unpublished) {
            contest.outcome.disqualified += count;
            contests::save(conn, &contest).await?;
            contests::raise_revision(conn, id).await?;
        }
    }
    for sql in [
        "DELETE FROM entrants WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))",
        "DELETE FROM contest_credits WHERE referrer_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))",
    ] {
        for_rows(conn, sql, &singles(entries)).await?;
    }
    Ok(())
}
