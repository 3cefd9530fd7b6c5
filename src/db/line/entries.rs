//! Reading entries. Changes go through [`super::locked_entries`], which keeps the counts.

use std::collections::HashMap;

use sqlx::{FromRow, Row};

use crate::engine::trip::Lookup;
use crate::{Conn, Result, Touches, fetch_for_rows, singles};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::products::Slug;
use domain::referrals::code::ReferralCode;

/// The start of a statement that reads an [`Entry`] from a row `e`.
macro_rules! select_entry {
    ($($rest:expr),*) => {
        concat!(
            "SELECT e.id, e.product, e.referred_by, e.created_at, e.email, e.email_key, e.locale,
                e.source, e.consent_id, e.network_hash, e.status, e.generation, e.position,
                e.referral_code, e.referrals, e.opening_referrals, e.rewarded, e.bump, e.turn,
                e.score, e.joined_at, e.cooldown_until, e.confirmed_at, e.unsubscribed_at,
                e.unscored_referrals, e.came_back_at, e.removed_at, e.revoked_at, e.told_at,
                e.joined_by, e.agreed_at, e.withdrew_at, e.came_by, e.aged_from, e.confirmed_by,
                e.mailbox_provider, e.disputed_at, e.codes_used_to, e.answered_at, e.imported_at,
                e.device ",
            $($rest),*
        )
    };
}
pub(crate) use select_entry;

#[boxed]
pub async fn get(conn: &mut Conn, id: Id) -> Result<Option<Entry>> {
    sqlx::query_as(select_entry!("FROM entries e WHERE id = $1"))
        .bind(id)
        .fetch_optional(conn)
        .await
}

#[boxed]
pub async fn by_ids(conn: &mut Conn, ids: &[Id]) -> Result<Vec<Entry>> {
    with_ids(ids).on(conn).await
}

pub fn with_ids(ids: &[Id]) -> Lookup<Entry> {
    let sql =
        select_entry!("FROM entries e WHERE id IN (SELECT value->>0 FROM jsonb_each($1, '$'))");
    Lookup::new(sql, Touches::reads(&["entries"]), &singles(ids), |row| Entry::from_row(row))
}

/// Looks up pairs of a product and an address's key.
#[boxed]
pub async fn by_addresses(conn: &mut Conn, addresses: &[(&Slug, String)]) -> Result<Vec<Entry>> {
    with_addresses(addresses).on(conn).await
}

pub fn with_addresses(addresses: &[(&Slug, String)]) -> Lookup<Entry> {
    let sql = select_entry!(
        "FROM jsonb_each($1, '$') AS r CROSS JOIN entries e
               WHERE e.product = r.value->>0 AND e.email_key = r.value->>1"
    );
    Lookup::new(sql, Touches::reads(&["entries"]), addresses, |row| Entry::from_row(row))
}

#[boxed]
pub async fn referred_by(conn: &mut Conn, referrer: Id) -> Result<Vec<Entry>> {
    let sql = select_entry!("FROM entries e WHERE referred_by = $1");
    sqlx::query_as(sql).bind(referrer).fetch_all(conn).await
}

/// A product and a code, and whose it is.
pub type CodeOwner = ((Slug, String), Id);

pub fn code_owner(row: &sqlx::any::AnyRow) -> Result<CodeOwner> {
    Ok(((row.try_get("product")?, row.try_get("code")?), row.try_get("id")?))
}

pub fn owners_of_codes(codes: &[ReferralCode]) -> Lookup<CodeOwner> {
    let sql = "SELECT referral_code AS code, product, id FROM entries
               WHERE referral_code IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    Lookup::new(sql, Touches::reads(&["entries"]), &singles(codes), code_owner)
}

/// An entry, and its product's revision at the moment that it was read.
#[derive(row_derive::FromRow)]
pub struct EntryAtRevision {
    #[sqlx(flatten)]
    pub entry: Entry,
    pub revision: i64,
}

pub async fn with_revisions(conn: &mut Conn, ids: &[Id]) -> Result<Vec<EntryAtRevision>> {
    let sql = select_entry!(
        ", (SELECT revision FROM products WHERE slug = e.product) AS revision
               FROM entries e WHERE id IN (SELECT value->>0 FROM jsonb_each($1, '$'))"
    );
    fetch_for_rows(conn, sql, &singles(ids)).await
}

/// Entries between two positions, the first excluded, whose score does not fit `boost`.
/// The `+ 0` keeps the planner on the index of positions.
#[boxed]
pub async fn misranked(
    conn: &mut Conn,
    product: &Slug,
    boost: i64,
    after: i64,
    to: i64,
) -> Result<Vec<Entry>> {
    let sql = select_entry!(
        "FROM entries e WHERE product = $1 AND position > $3 AND position <= $4
               AND score + 0 <> turn - $2 * (referrals - unscored_referrals) - bump"
    );
    sqlx::query_as(sql).bind(product).bind(boost).bind(after).bind(to).fetch_all(conn).await
}

/// The score at the front of the line.
#[boxed]
pub async fn lowest_score(conn: &mut Conn, product: &Slug) -> Result<Option<i64>> {
    let sql =
        "SELECT score FROM entries WHERE product = $1 AND score IS NOT NULL ORDER BY score LIMIT 1";
    sqlx::query_scalar(sql).bind(product).fetch_optional(conn).await
}

#[boxed]
pub async fn highest_score(conn: &mut Conn, product: &Slug) -> Result<Option<i64>> {
    let sql = "SELECT score FROM entries WHERE product = $1 AND score IS NOT NULL ORDER BY score DESC LIMIT 1";
    sqlx::query_scalar(sql).bind(product).fetch_optional(conn).await
}

#[boxed]
pub async fn top_referrers(conn: &mut Conn, product: &Slug, limit: i64) -> Result<Vec<Entry>> {
    let sql = select_entry!(
        "FROM entries e
               WHERE product = $1 AND referrals > 0 AND status NOT IN ('left', 'rejected', 'erased')
               ORDER BY referrals DESC, position LIMIT $2"
    );
    sqlx::query_as(sql).bind(product).bind(limit).fetch_all(conn).await
}

#[boxed]
pub async fn with_network_since(
    conn: &mut Conn,
    cutoff: Time,
    limit: i64,
) -> Result<Vec<(Slug, Id)>> {
    let sql = "SELECT product, id FROM entries WHERE network_hash IS NOT NULL AND created_at <= $1 LIMIT $2";
    sqlx::query_as(sql).bind(cutoff).bind(limit).fetch_all(conn).await
}

/// Which of these IDs entries have, and in what product.
#[boxed]
pub async fn products_of(conn: &mut Conn, ids: &[Id]) -> Result<HashMap<Id, Slug>> {
    let sql =
        "SELECT id, product FROM entries WHERE id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    Ok(fetch_for_rows(conn, sql, &singles(ids)).await?.into_iter().collect())
}
