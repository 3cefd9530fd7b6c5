//! Records which entries each transaction has changed. A transaction holds its product's lock until
//! it commits, so the revisions are in the order of the commits, and a reader misses none.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Conn, Result, Touches, hold_for_rows};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::products::Slug;

pub async fn add(
    conn: &mut Conn,
    changed: &BTreeMap<Slug, BTreeSet<Id>>,
    revisions: &BTreeMap<Slug, i64>,
    now: Time,
) -> Result<()> {
    let sql = "
        INSERT INTO entry_changes (product, revision, changed_at, entry_ids)
        SELECT value->>0, CAST(value->>1 AS BIGINT), CAST(value->>2 AS BIGINT), value->>3
        FROM jsonb_each($1, '$')";
    let row = |(product, ids): (&Slug, &BTreeSet<Id>)| {
        (
            product.clone(),
            revisions.get(product),
            now,
            Vec::from_iter(ids.iter().map(Id::to_string)).join(" "),
        )
    };
    hold_for_rows(
        conn,
        sql,
        Touches::writes("entry_changes"),
        &Vec::from_iter(changed.iter().map(row)),
    )
    .await
}

/// The revision that the product's next transaction will have.
#[boxed]
pub async fn next_revision(conn: &mut Conn, product: &Slug) -> Result<i64> {
    sqlx::query_scalar("SELECT revision + 1 FROM products WHERE slug = $1")
        .bind(product)
        .fetch_one(conn)
        .await
}

#[derive(row_derive::FromRow)]
pub struct Commit {
    pub revision: i64,
    pub changed_at: Time,
    entry_ids: String,
}

impl Commit {
    pub fn entries(&self) -> impl Iterator<Item = Id> {
        self.entry_ids.split(' ').filter_map(|id| id.parse().ok())
    }
}

#[boxed]
pub async fn from(
    conn: &mut Conn,
    product: &Slug,
    revision: i64,
    limit: i64,
) -> Result<Vec<Commit>> {
    let sql = "SELECT revision, changed_at, entry_ids FROM entry_changes
               WHERE product = $1 AND revision >= $2 ORDER BY revision LIMIT $3";
    sqlx::query_as(sql).bind(product).bind(revision).bind(limit).fetch_all(conn).await
}

/// Deletes old records. It looks only at each product's oldest few, so that it needs no index of
/// times.
#[boxed]
pub async fn purge(conn: &mut Conn, cutoff: Time, limit: i64) -> Result<u64> {
    let due = "SELECT slug FROM products p WHERE (SELECT changed_at FROM entry_changes
               WHERE product = p.slug ORDER BY revision LIMIT 1) <= $1";
    let products: Vec<Slug> = sqlx::query_scalar(due).bind(cutoff).fetch_all(&mut *conn).await?;
    let sql = "DELETE FROM entry_changes WHERE product = $1 AND changed_at <= $2 AND revision IN
               (SELECT revision FROM entry_changes WHERE product = $1 ORDER BY revision LIMIT $3)";
    let mut deleted = 0;
    for product in products {
        deleted += sqlx::query(sql)
            .bind(product)
            .bind(cutoff)
            .bind(limit)
            .execute(&mut *conn)
            .await?
            .rows_affected();
    }
    Ok(deleted)
}
