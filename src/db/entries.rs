//! Reading and writing entries. Changes go through [`super::lines::Lines`], which keeps the counts.

use serde_json::json;

use super::{Conn, Result, fetch_for_rows, for_rows, singles};
use crate::clock::Time;
use crate::domain::entry::Entry;
use crate::domain::id::Id;
use crate::domain::product::Slug;
use crate::domain::referral_code::ReferralCode;

pub async fn get(conn: &mut Conn, id: Id) -> Result<Option<Entry>> {
    sqlx::query_as("SELECT * FROM entries WHERE id = $1").bind(id).fetch_optional(conn).await
}

pub async fn by_ids(conn: &mut Conn, ids: &[Id]) -> Result<Vec<Entry>> {
    let sql = "SELECT * FROM entries WHERE id IN (SELECT value->>0 FROM jsonb_each($1))";
    fetch_for_rows(conn, sql, &singles(ids)).await
}

/// Looks up pairs of a product and an address's key.
pub async fn by_addresses(conn: &mut Conn, addresses: &[(&Slug, String)]) -> Result<Vec<Entry>> {
    let sql = "SELECT e.* FROM jsonb_each($1) AS r CROSS JOIN entries e
               WHERE e.product = r.value->>0 AND e.email_key = r.value->>1";
    fetch_for_rows(conn, sql, addresses).await
}

pub async fn owners_of_codes(
    conn: &mut Conn,
    codes: &[ReferralCode],
) -> Result<Vec<(String, Slug, Id)>> {
    let sql = "SELECT referral_code, product, id FROM entries
               WHERE referral_code IN (SELECT value->>0 FROM jsonb_each($1))";
    fetch_for_rows(conn, sql, &singles(codes)).await
}

/// An entry, and its product's revision at the moment that it was read.
#[derive(sqlx::FromRow)]
pub(super) struct Seen {
    #[sqlx(flatten)]
    pub entry: Entry,
    pub revision: i64,
}

pub(super) async fn with_revisions(conn: &mut Conn, ids: &[Id]) -> Result<Vec<Seen>> {
    let sql = "SELECT e.*, (SELECT revision FROM products WHERE slug = e.product) AS revision
               FROM entries e WHERE id IN (SELECT value->>0 FROM jsonb_each($1))";
    fetch_for_rows(conn, sql, &singles(ids)).await
}

/// Entries between two positions, the first excluded, whose score does not fit `boost`.
pub async fn misranked(
    conn: &mut Conn,
    product: &Slug,
    boost: i64,
    after: i64,
    to: i64,
) -> Result<Vec<Entry>> {
    let sql = "SELECT * FROM entries WHERE product = $1 AND position > $3 AND position <= $4
               AND score + 0 <> position + setback - $2 * referrals - bump";
    sqlx::query_as(sql).bind(product).bind(boost).bind(after).bind(to).fetch_all(conn).await
}

/// The score at the front of the line.
pub async fn lowest_score(conn: &mut Conn, product: &Slug) -> Result<Option<i64>> {
    let sql =
        "SELECT score FROM entries WHERE product = $1 AND score IS NOT NULL ORDER BY score LIMIT 1";
    sqlx::query_scalar(sql).bind(product).fetch_optional(conn).await
}

pub async fn top_referrers(conn: &mut Conn, product: &Slug, limit: i64) -> Result<Vec<Entry>> {
    let sql = "SELECT * FROM entries
               WHERE product = $1 AND referrals > 0 AND status NOT IN ('left', 'erased')
               ORDER BY referrals DESC, position LIMIT $2";
    sqlx::query_as(sql).bind(product).bind(limit).fetch_all(conn).await
}

pub async fn pending_since(conn: &mut Conn, cutoff: Time, limit: i64) -> Result<Vec<Id>> {
    let sql = "SELECT id FROM entries WHERE status = 'pending' AND joined_at <= $1 LIMIT $2";
    sqlx::query_scalar(sql).bind(cutoff).bind(limit).fetch_all(conn).await
}

pub async fn with_network_since(conn: &mut Conn, cutoff: Time, limit: i64) -> Result<Vec<Id>> {
    let sql = "SELECT id FROM entries WHERE network_hash IS NOT NULL AND created_at <= $1 LIMIT $2";
    sqlx::query_scalar(sql).bind(cutoff).bind(limit).fetch_all(conn).await
}

pub(super) async fn insert(conn: &mut Conn, entries: &[&Entry]) -> Result<()> {
    let sql = "
        INSERT INTO entries (
            id, status, generation, position, referral_code, referrals, rewarded, bump, setback,
            score, joined_at, cooldown_until, confirmed_at, unsubscribed_at, opening_referrals,
            email, email_key, answers, locale, source, consent_id, network_hash,
            product, referred_by, created_at)
        SELECT
            value->>0, value->>1, CAST(value->>2 AS BIGINT), CAST(value->>3 AS BIGINT), value->>4,
            CAST(value->>5 AS BIGINT), CAST(value->>6 AS BIGINT), CAST(value->>7 AS BIGINT),
            CAST(value->>8 AS BIGINT), CAST(value->>9 AS BIGINT), CAST(value->>10 AS BIGINT),
            CAST(value->>11 AS BIGINT), CAST(value->>12 AS BIGINT), CAST(value->>13 AS BIGINT),
            CAST(value->>14 AS BIGINT),
            value->>15, value->>16, value->>17, value->>18, value->>19, value->>20, value->>21,
            value->>22, value->>23, CAST(value->>24 AS BIGINT)
        FROM jsonb_each($1)";
    // Both engines find a cell much faster by its place than by its name.
    let row = |e: &&Entry| {
        json! {[
            e.id, e.status, e.generation, e.position, e.referral_code, e.referrals, e.rewarded,
            e.bump, e.setback, e.score, e.joined_at, e.cooldown_until, e.confirmed_at,
            e.unsubscribed_at, e.opening_referrals,
            e.email, e.email_key, e.answers, e.locale, e.source, e.consent_id, e.network_hash,
            e.product, e.referred_by, e.created_at,
        ]}
    };
    for_rows(conn, sql, &Vec::from_iter(entries.iter().map(row))).await
}

/// Writes the columns that change in an entry's ordinary life.
pub(super) async fn update_standing(conn: &mut Conn, entries: &[&Entry]) -> Result<()> {
    let sql = "
        UPDATE entries SET
            status = r.value->>1, generation = CAST(r.value->>2 AS BIGINT),
            position = CAST(r.value->>3 AS BIGINT), referral_code = r.value->>4,
            referrals = CAST(r.value->>5 AS BIGINT), rewarded = CAST(r.value->>6 AS BIGINT),
            bump = CAST(r.value->>7 AS BIGINT), setback = CAST(r.value->>8 AS BIGINT),
            score = CAST(r.value->>9 AS BIGINT), joined_at = CAST(r.value->>10 AS BIGINT),
            cooldown_until = CAST(r.value->>11 AS BIGINT),
            confirmed_at = CAST(r.value->>12 AS BIGINT),
            unsubscribed_at = CAST(r.value->>13 AS BIGINT),
            opening_referrals = CAST(r.value->>14 AS BIGINT)
        FROM jsonb_each($1) AS r WHERE entries.id = r.value->>0";
    let rows: Vec<_> = (entries.iter())
        .map(|e| {
            (
                e.id,
                e.status,
                e.generation,
                e.position,
                &e.referral_code,
                e.referrals,
                e.rewarded,
                e.bump,
                e.setback,
                e.score,
                e.joined_at,
                e.cooldown_until,
                e.confirmed_at,
                e.unsubscribed_at,
                e.opening_referrals,
            )
        })
        .collect();
    for_rows(conn, sql, &rows).await
}

/// Writes the columns that say who an entry is. Apart from the rest, because SQLite rewrites the
/// index of every column that a statement names.
pub(super) async fn update_person(conn: &mut Conn, entries: &[&Entry]) -> Result<()> {
    let sql = "
        UPDATE entries SET
            email = r.value->>1, email_key = r.value->>2, answers = r.value->>3,
            locale = r.value->>4, source = r.value->>5, consent_id = r.value->>6,
            network_hash = r.value->>7
        FROM jsonb_each($1) AS r WHERE entries.id = r.value->>0";
    let rows: Vec<_> = (entries.iter())
        .map(|e| {
            (
                e.id,
                &e.email,
                &e.email_key,
                &e.answers,
                &e.locale,
                &e.source,
                &e.consent_id,
                &e.network_hash,
            )
        })
        .collect();
    for_rows(conn, sql, &rows).await
}

pub(super) async fn delete(conn: &mut Conn, ids: &[Id]) -> Result<()> {
    let sql = "DELETE FROM entries WHERE id IN (SELECT value->>0 FROM jsonb_each($1))";
    for_rows(conn, sql, &singles(ids)).await
}
