//! Referral credits, and the mailboxes that cannot earn another.

use std::collections::HashMap;
use std::sync::LazyLock;

use sqlx::{FromRow, Row};

use crate::engine::trip::Lookup;
use crate::line::labels;
use crate::{Conn, Result, Touches, fetch_for_rows, for_rows, hold_for_rows, rows, singles};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::line::label::{Label, LabelKind};
use domain::products::Slug;
use domain::referrals::credit::{
    BURST_JOINS, BURST_WINDOW, Credit, CreditState, Flag, NETWORKS_COMPARED,
};
use domain::referrals::lookalikes::COMPARED;

#[boxed]
pub async fn insert(conn: &mut Conn, credits: &[Credit]) -> Result<()> {
    let sql = "
        INSERT INTO credits (friend_id, referrer_id, product, state, flag, created_at)
        SELECT value->>'friend_id', value->>'referrer_id', value->>'product', value->>'state',
            value->>'flag', CAST(value->>'created_at' AS BIGINT)
        FROM jsonb_each($1, '$')";
    hold_for_rows(conn, sql, Touches::writes("credits"), credits).await
}

/// Takes each credit's friend, and its new state.
#[boxed]
pub async fn set_states(conn: &mut Conn, states: &[(Id, CreditState)]) -> Result<()> {
    let sql = "UPDATE credits SET state = r.value->>1 FROM jsonb_each($1, '$') AS r
               WHERE friend_id = r.value->>0";
    hold_for_rows(conn, sql, Touches::writes("credits"), states).await
}

/// Moves the credits that wait for these referrers to `state`, and returns them. A disputed credit
/// goes to review in place of counting.
#[boxed]
pub async fn end_waiting(
    conn: &mut Conn,
    referrers: &[Id],
    state: CreditState,
) -> Result<Vec<Credit>> {
    let sql = "
        UPDATE credits SET flag = CASE WHEN r.value->>1 = 'counted' THEN flag END,
            state = CASE WHEN r.value->>1 = 'counted' AND flag = 'disputed' THEN 'in_review'
                    ELSE r.value->>1 END
        FROM jsonb_each($1, '$') AS r WHERE referrer_id = r.value->>0 AND state = 'waiting'
        RETURNING friend_id, referrer_id, product, state, flag, created_at";
    let rows = Vec::from_iter(referrers.iter().map(|id| (id, state)));
    Lookup::new(sql, Touches::writes("credits"), &rows, |row| Credit::from_row(row)).on(conn).await
}

/// Ends the waiting and disputed credits of referrers who are erased, since those will never count.
pub async fn end_uncounted(conn: &mut Conn, referrers: &[Id]) -> Result<()> {
    let sql = "
        UPDATE credits SET state = 'referrer_away', flag = NULL
        WHERE referrer_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))
          AND (state = 'waiting' OR flag = 'disputed')
        RETURNING friend_id";
    let friends = fetch_for_rows(conn, sql, &singles(referrers)).await?;
    remove_disputed_labels(conn, friends).await
}

/// Deletes the credits of referrers who are deleted. Their friends are then left with no referrer.
pub async fn forget_referrers(conn: &mut Conn, referrers: &[Id]) -> Result<()> {
    let sql = "DELETE FROM credits WHERE referrer_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))
               RETURNING friend_id";
    let friends = fetch_for_rows(conn, sql, &singles(referrers)).await?;
    remove_disputed_labels(conn, friends).await?;
    let sql = "UPDATE entries SET referred_by = NULL
               WHERE referred_by IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    for_rows(conn, sql, &singles(referrers)).await
}

async fn remove_disputed_labels(conn: &mut Conn, friends: Vec<(Id,)>) -> Result<()> {
    let label = |(friend,): (Id,)| (friend, Label::new(LabelKind::Flag, Flag::Disputed));
    labels::remove(conn, &Vec::from_iter(friends.into_iter().map(label))).await
}

/// A friend's ID and address, and then those of their referrer.
pub type Pair = (Id, String, Id, String);

/// The friends who have confirmed and have no credit, and whose referrer is pending.
#[boxed]
pub async fn missing_waiting(conn: &mut Conn, product: &Slug) -> Result<Vec<Pair>> {
    // The `+ 0` keeps the planner off the index of positions, so that it finds friends by their
    // referrer.
    let sql = "SELECT f.id, f.email, r.id, r.email FROM entries r CROSS JOIN entries f
               WHERE r.product = $1 AND r.status = 'pending' AND f.referred_by = r.id
                 AND f.position + 0 IS NOT NULL
                 AND NOT EXISTS (SELECT 1 FROM credits WHERE friend_id = f.id)";
    sqlx::query_as(sql).bind(product).fetch_all(conn).await
}

/// Settles the disputed credits that wait after an import. It deletes those that have no referrer
/// here, puts in review those whose referrer has confirmed, and returns the friends of the latter.
///
/// The `|| ''` keeps the planner on the primary key of entries.
#[boxed]
pub async fn settle_imported_disputes(conn: &mut Conn, product: &Slug) -> Result<Vec<Id>> {
    let sql = "
        DELETE FROM credits WHERE product = $1 AND flag = 'disputed' AND state = 'waiting'
          AND COALESCE((SELECT e.status FROM entries e
                        WHERE e.id = credits.referrer_id AND e.product || '' = $1), 'erased') = 'erased'";
    sqlx::query(sql).bind(product).execute(&mut *conn).await?;
    let sql = "
        UPDATE credits SET state = 'in_review'
        WHERE product = $1 AND flag = 'disputed' AND state = 'waiting'
          AND (SELECT e.status FROM entries e WHERE e.id = credits.referrer_id) <> 'pending'
        RETURNING friend_id";
    sqlx::query_scalar(sql).bind(product).fetch_all(conn).await
}

/// Looks up the flag, if any, that each of these friends earns by when and where they joined.
pub fn flags(friends: &[Id]) -> Lookup<(Id, Option<Flag>)> {
    // Each subquery has a limit, so a referrer with a huge following costs no more than another.
    static SQL: LazyLock<String> = LazyLock::new(|| {
        let half = BURST_WINDOW.as_millis() / 2;
        format!(
            "
        SELECT e.id, CASE
            WHEN (SELECT COUNT(*) FROM (
                    SELECT 1 AS one FROM entries o WHERE o.referred_by = e.referred_by
                    AND o.created_at BETWEEN e.created_at - {half} AND e.created_at + {half}
                    LIMIT {BURST_JOINS}
                ) AS around) >= {BURST_JOINS}
            THEN 'burst'
            WHEN e.network_hash = (SELECT r.network_hash FROM entries r WHERE r.id = e.referred_by)
                OR e.network_hash IN (
                    SELECT o.network_hash FROM entries o WHERE o.referred_by = e.referred_by
                    AND o.created_at <= e.created_at AND o.id <> e.id
                    ORDER BY o.created_at DESC LIMIT {NETWORKS_COMPARED})
            THEN 'shared_network'
        END AS flag
        FROM entries e WHERE e.id IN (SELECT value->>0 FROM jsonb_each($1, '$'))"
        )
    });
    Lookup::new(&SQL, Touches::reads(&["entries"]), &singles(friends), |row| {
        Ok((row.try_get("id")?, row.try_get("flag")?))
    })
}

/// A product, and the hash of a mailbox.
pub type Mailbox = (Slug, String);

pub fn spent_among(mailboxes: &[Mailbox]) -> Lookup<(Mailbox, CreditState)> {
    let sql = "SELECT s.product, s.mailbox_hash, s.credit_state
               FROM jsonb_each($1, '$') AS r CROSS JOIN spent_mailboxes s
               WHERE s.product = r.value->>0 AND s.mailbox_hash = r.value->>1";
    Lookup::new(sql, Touches::reads(&["spent_mailboxes"]), mailboxes, |row| {
        Ok(((row.try_get("product")?, row.try_get("mailbox_hash")?), row.try_get("credit_state")?))
    })
}

/// From now on, a friend with one of these mailboxes gets a credit in `state`.
#[boxed]
pub async fn spend(conn: &mut Conn, mailboxes: &[Mailbox], state: CreditState) -> Result<()> {
    let sql = "INSERT INTO spent_mailboxes (product, mailbox_hash, credit_state)
               SELECT value->>0, value->>1, value->>2 FROM jsonb_each($1, '$') WHERE true
               ON CONFLICT DO NOTHING";
    let rows: Vec<_> = mailboxes.iter().map(|(product, hash)| (product, hash, state)).collect();
    hold_for_rows(conn, sql, Touches::writes("spent_mailboxes"), &rows).await
}

/// Deletes the credits of these friends of a pending referrer. One that waited has spent its
/// friend's mailbox, so the reservation that comes with each friend is stored in its place.
#[boxed]
pub async fn take_back(conn: &mut Conn, friends: &[(Id, Mailbox)]) -> Result<()> {
    // The `|| ''` keeps the planner off any index of states, so that it finds credits by their
    // friend.
    let rows = Vec::from_iter(friends.iter().map(|(id, (product, hash))| (id, product, hash)));
    for sql in [
        "INSERT INTO spent_mailboxes (product, mailbox_hash, credit_state)
         SELECT r.value->>1, r.value->>2, 'mailbox_counted'
         FROM jsonb_each($1, '$') AS r CROSS JOIN credits c
         WHERE c.friend_id = r.value->>0 AND c.state || '' = 'waiting' ON CONFLICT DO NOTHING",
        "DELETE FROM credits WHERE friend_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))",
    ] {
        for_rows(conn, sql, &rows).await?;
    }
    Ok(())
}

#[derive(Clone, row_derive::FromRow)]
pub struct Referral {
    #[sqlx(flatten)]
    pub credit: Credit,
    pub friend_email: String,
}

/// How many friends a person's page lists at a time.
pub const FRIENDS_PER_PAGE: usize = 50;

/// The first page of each of these referrers' confirmed friends, and one more if there is one.
pub fn first_pages(referrers: &[Id]) -> Lookup<Referral> {
    static SQL: LazyLock<String> = LazyLock::new(|| {
        format!(
            "
        SELECT c.*, COALESCE((SELECT email FROM entries WHERE id = c.friend_id), '') AS friend_email
        FROM jsonb_each($1, '$') AS r CROSS JOIN credits c
        WHERE c.referrer_id = r.value->>0 AND c.friend_id >= COALESCE((
            SELECT friend_id FROM credits WHERE referrer_id = r.value->>0
            ORDER BY friend_id DESC LIMIT 1 OFFSET {FRIENDS_PER_PAGE}), '')"
        )
    });
    let touches = Touches::reads(&["credits", "entries"]);
    Lookup::new(&SQL, touches, &singles(referrers), |row| Referral::from_row(row))
}

/// A referrer's confirmed friends, newest first.
#[boxed]
pub async fn of_referrer(
    conn: &mut Conn,
    referrer: Id,
    before: Id,
    limit: i64,
) -> Result<Vec<Referral>> {
    let sql = "SELECT c.*, COALESCE((SELECT email FROM entries WHERE id = c.friend_id), '') AS friend_email
               FROM credits c WHERE c.referrer_id = $1 AND c.friend_id < $2
               ORDER BY c.friend_id DESC LIMIT $3";
    sqlx::query_as(sql).bind(referrer).bind(before).bind(limit).fetch_all(conn).await
}

#[boxed]
pub async fn for_friends(conn: &mut Conn, friends: &[Id]) -> Result<Vec<Credit>> {
    let sql =
        "SELECT * FROM credits WHERE friend_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    fetch_for_rows(conn, sql, &singles(friends)).await
}

#[boxed]
pub async fn for_friend(conn: &mut Conn, friend: Id) -> Result<Option<Credit>> {
    Ok(for_friends(conn, &[friend]).await?.pop())
}

/// One referrer's flagged credits, counted.
#[derive(row_derive::FromRow)]
pub struct Flagged {
    pub referrer_id: Id,
    pub total: i64,
    pub disputed: i64,
    pub in_bursts: i64,
    pub on_shared_networks: i64,
    pub newest: Time,
}

/// Referrers with flagged credits in one of `states`, newest first.
#[boxed]
pub async fn flagged_by_referrer(
    conn: &mut Conn,
    product: &Slug,
    states: &[CreditState],
    before: Id,
    limit: i64,
) -> Result<Vec<Flagged>> {
    let sql = "
        SELECT referrer_id, COUNT(*) AS total, COUNT(*) FILTER (WHERE flag = 'disputed') AS disputed,
            COUNT(*) FILTER (WHERE flag = 'burst') AS in_bursts,
            COUNT(*) FILTER (WHERE flag = 'shared_network') AS on_shared_networks, MAX(created_at) AS newest
        FROM credits WHERE product = $1 AND flag IS NOT NULL AND referrer_id < $3
          AND state IN (SELECT value->>0 FROM jsonb_each($2, '$'))
        GROUP BY referrer_id ORDER BY referrer_id DESC LIMIT $4";
    let query = sqlx::query_as(sql).bind(product).bind(rows(&singles(states))?);
    query.bind(before).bind(limit).fetch_all(conn).await
}

/// Some of a referrer's credits that are flagged and in one of `states`, the disputed ones first.
#[boxed]
pub async fn flagged(
    conn: &mut Conn,
    product: &Slug,
    referrer: Id,
    states: &[CreditState],
    limit: i64,
) -> Result<Vec<Referral>> {
    let sql = "SELECT c.*, COALESCE((SELECT email FROM entries WHERE id = c.friend_id), '') AS friend_email
               FROM credits c WHERE product = $1 AND referrer_id = $2 AND flag IS NOT NULL
                 AND state IN (SELECT value->>0 FROM jsonb_each($3, '$'))
               ORDER BY flag <> 'disputed', flag, friend_id LIMIT $4";
    let query = sqlx::query_as(sql).bind(product).bind(referrer).bind(rows(&singles(states))?);
    query.bind(limit).fetch_all(conn).await
}

/// Gives the friends of a referrer's oldest flagged credits in one of `states`, up to a time.
#[boxed]
pub async fn flagged_until(
    conn: &mut Conn,
    product: &Slug,
    referrer: Id,
    states: &[CreditState],
    until: Time,
    limit: i64,
) -> Result<Vec<Id>> {
    let sql = "SELECT friend_id FROM credits WHERE product = $1 AND referrer_id = $2
               AND state IN (SELECT value->>0 FROM jsonb_each($3, '$'))
               AND flag IS NOT NULL AND created_at <= $4 ORDER BY created_at, friend_id LIMIT $5";
    let query = sqlx::query_scalar(sql).bind(product).bind(referrer).bind(rows(&singles(states))?);
    query.bind(until).bind(limit).fetch_all(conn).await
}

/// How many of a product's credits await review.
#[boxed]
pub async fn count_flagged(conn: &mut Conn, product: &Slug) -> Result<i64> {
    let sql = "SELECT COUNT(*) FROM credits
               WHERE product = $1 AND flag IS NOT NULL AND state IN ('counted', 'in_review')";
    sqlx::query_scalar(sql).bind(product).fetch_one(conn).await
}

/// How many of a product's flagged credits count only once they are accepted.
#[boxed]
pub async fn count_in_review(conn: &mut Conn, product: &Slug) -> Result<i64> {
    let sql = "SELECT COUNT(*) FROM credits
               WHERE product = $1 AND flag IS NOT NULL AND state = 'in_review'";
    sqlx::query_scalar(sql).bind(product).fetch_one(conn).await
}

#[boxed]
pub async fn clear_flags(conn: &mut Conn, friends: &[Id]) -> Result<()> {
    let sql = "UPDATE credits SET flag = NULL WHERE friend_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    for_rows(conn, sql, &singles(friends)).await
}

/// Flags those of these friends' credits that count, or wait to, and have no flag. Gives those that count.
#[boxed]
pub async fn set_flags(conn: &mut Conn, flags: &[(Id, Flag)]) -> Result<Vec<Id>> {
    let sql = "UPDATE credits SET flag = r.value->>1 FROM jsonb_each($1, '$') AS r
               WHERE friend_id = r.value->>0 AND flag IS NULL AND state IN ('counted', 'waiting')
               RETURNING friend_id, state";
    let flagged: Vec<(Id, CreditState)> = fetch_for_rows(conn, sql, flags).await?;
    Ok(flagged
        .into_iter()
        .filter(|(_, state)| *state == CreditState::Counted)
        .map(|(id, _)| id)
        .collect())
}

/// Each referrer's latest friends with a credit, as IDs and addresses with spaces between them.
pub fn latest_friends(referrers: &[Id]) -> Lookup<String> {
    static SQL: LazyLock<String> = LazyLock::new(|| {
        format!("
        SELECT COALESCE((
            SELECT string_agg(friend_id || ' ' || (SELECT email_key FROM entries WHERE id = friend_id), ' ')
            FROM (SELECT friend_id FROM credits WHERE referrer_id = r.value->>0
                  ORDER BY friend_id DESC LIMIT {COMPARED}) AS latest), '') AS friends
        FROM jsonb_each($1, '$') AS r")
    });
    let touches = Touches::reads(&["credits", "entries"]);
    Lookup::new(&SQL, touches, &singles(referrers), |row| row.try_get("friends"))
}

/// How many of each of these referrers' counted credits await review, where any do.
#[boxed]
pub async fn flagged_counts(
    conn: &mut Conn,
    referrers: &[(&Slug, Id)],
) -> Result<HashMap<Id, i64>> {
    let sql = "SELECT referrer_id, COUNT(*) FROM jsonb_each($1, '$') AS r CROSS JOIN credits
               WHERE product = r.value->>0 AND referrer_id = r.value->>1 AND state = 'counted'
                 AND flag IS NOT NULL GROUP BY referrer_id";
    Ok(fetch_for_rows(conn, sql, referrers).await?.into_iter().collect())
}
