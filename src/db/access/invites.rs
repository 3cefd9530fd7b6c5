//! Invites. A caller that changes one must hold its product's lock.

use std::collections::HashMap;

use crate::{Conn, Result, Touches, fetch_for_rows, for_rows, hold_for_rows, singles};
use clock::Time;
use domain::access::invite::{Invite, InviteCode};
use domain::boxed;
use domain::id::Id;
use domain::products::Slug;

#[boxed]
pub async fn of_entry(conn: &mut Conn, entry_id: Id) -> Result<Option<Invite>> {
    Ok(of_entries(conn, &[entry_id]).await?.remove(&entry_id))
}

#[boxed]
pub async fn of_entries(conn: &mut Conn, entries: &[Id]) -> Result<HashMap<Id, Invite>> {
    let sql = "SELECT * FROM invites WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    let invites: Vec<Invite> = fetch_for_rows(conn, sql, &singles(entries)).await?;
    Ok(invites.into_iter().map(|invite| (invite.entry_id, invite)).collect())
}

#[boxed]
pub async fn holder_of(conn: &mut Conn, code: &InviteCode) -> Result<Option<Id>> {
    sqlx::query_scalar("SELECT entry_id FROM invites WHERE code = $1")
        .bind(code)
        .fetch_optional(conn)
        .await
}

/// Saves these invites. An entry has at most one, so each replaces its entry's earlier invite.
#[boxed]
pub async fn save(conn: &mut Conn, invites: &[Invite]) -> Result<()> {
    let sql = "
        INSERT INTO invites (entry_id, code, wave_id, state, life, sent_at, remind_at, expires_at,
            redeemed_at, redeemed_by, undelivered_at)
        SELECT value->>'entry_id', value->>'code', value->>'wave_id', value->>'state',
            CAST(value->>'life' AS BIGINT), CAST(value->>'sent_at' AS BIGINT),
            CAST(value->>'remind_at' AS BIGINT), CAST(value->>'expires_at' AS BIGINT),
            CAST(value->>'redeemed_at' AS BIGINT), value->>'redeemed_by',
            CAST(value->>'undelivered_at' AS BIGINT)
        FROM jsonb_each($1, '$') WHERE true
        ON CONFLICT (entry_id) DO UPDATE SET code = excluded.code, wave_id = excluded.wave_id,
            state = excluded.state, life = excluded.life, sent_at = excluded.sent_at,
            remind_at = excluded.remind_at, expires_at = excluded.expires_at,
            redeemed_at = excluded.redeemed_at, redeemed_by = excluded.redeemed_by,
            undelivered_at = excluded.undelivered_at";
    hold_for_rows(conn, sql, Touches::writes("invites"), invites).await
}

#[boxed]
pub async fn delete(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    let sql = "DELETE FROM invites WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    for_rows(conn, sql, &singles(entries)).await
}

/// Starts the time to expiry of the invites with these codes, whose first mail has been sent. The
/// reminder is due with a third of that time left.
#[boxed]
pub async fn start_clocks(conn: &mut Conn, codes: &[&str], now: Time) -> Result<()> {
    let sql = "
        UPDATE invites SET sent_at = r.now, remind_at = r.now + life * 2 / 3, expires_at = r.now + life,
            undelivered_at = NULL
        FROM (SELECT value->>0 AS code, CAST(value->>1 AS BIGINT) AS now FROM jsonb_each($1, '$')) AS r
        WHERE invites.code = r.code AND sent_at IS NULL";
    for_rows(conn, sql, &Vec::from_iter(codes.iter().map(|code| (code, now)))).await
}

/// Marks the invites with these codes as undelivered, unless another mail has delivered them.
#[boxed]
pub async fn mark_undelivered(conn: &mut Conn, codes: &[&str], now: Time) -> Result<()> {
    let sql = "
        UPDATE invites SET undelivered_at = CAST(r.value->>1 AS BIGINT) FROM jsonb_each($1, '$') AS r
        WHERE invites.code = r.value->>0 AND sent_at IS NULL AND state = 'open'";
    for_rows(conn, sql, &Vec::from_iter(codes.iter().map(|code| (code, now)))).await
}

/// Some of a product's entries whose open invite has not reached them, with their addresses. The
/// `|| ''` keeps the planner from starting at the product's entries.
#[boxed]
pub async fn undelivered(conn: &mut Conn, product: &Slug, limit: i64) -> Result<Vec<(Id, String)>> {
    let sql = "SELECT e.id, e.email FROM invites i CROSS JOIN entries e
        WHERE i.undelivered_at IS NOT NULL AND i.state = 'open' AND e.id = i.entry_id
            AND e.product || '' = $1 LIMIT $2";
    sqlx::query_as(sql).bind(product).bind(limit).fetch_all(conn).await
}

/// Some of a product's entries that accepted their invite before it had an app. The `|| ''` keeps
/// the planner from starting at the product's entries.
#[boxed]
pub async fn accepted_without_app(conn: &mut Conn, product: &Slug, limit: i64) -> Result<Vec<Id>> {
    let sql = "SELECT e.id FROM invites i CROSS JOIN entries e
        WHERE i.redeemed_by = 'page' AND e.id = i.entry_id AND e.product || '' = $1 LIMIT $2";
    sqlx::query_scalar(sql).bind(product).bind(limit).fetch_all(conn).await
}

pub const DUE: &str = "
    SELECT entry_id FROM invites WHERE state = 'open' AND expires_at <= $1
    UNION ALL SELECT entry_id FROM invites WHERE state = 'open' AND remind_at <= $1";

/// Entries whose invite is due to be reminded of, or to expire, each with its product.
#[boxed]
pub async fn due(conn: &mut Conn, now: Time, limit: i64) -> Result<Vec<(Slug, Id)>> {
    let sql = format!(
        "SELECT (SELECT product FROM entries WHERE id = entry_id), entry_id
         FROM ({DUE} LIMIT $2) AS due"
    );
    sqlx::query_as(sqlx::AssertSqlSafe(sql)).bind(now).bind(limit).fetch_all(conn).await
}

/// How many of a product's invited or admitted entries hold no seat: their invite went to another
/// address, or has been undelivered for as long as it would have worked.
#[boxed]
pub async fn without_seat(conn: &mut Conn, product: &Slug, now: Time) -> Result<i64> {
    // The `|| ''` keeps the planner from starting at the product's entries.
    let sql = "
        SELECT (SELECT COUNT(*) FROM invites i CROSS JOIN entries e
                WHERE i.redeemed_by = 'gate, for another address' AND e.id = i.entry_id
                    AND e.product || '' = $1 AND e.status || '' = 'admitted')
            + (SELECT COUNT(*) FROM invites i CROSS JOIN entries e
                WHERE i.undelivered_at IS NOT NULL AND i.undelivered_at + i.life <= $2
                    AND e.id = i.entry_id AND e.product || '' = $1 AND e.status || '' = 'invited')";
    sqlx::query_scalar(sql).bind(product).bind(now).fetch_one(conn).await
}
