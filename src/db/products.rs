//! Products and their logos.

use std::collections::HashMap;

use data_encoding::BASE64;
use serde_json::{Map, Value};
use sqlx::any::AnyRow;
use sqlx::{FromRow, Row};

use super::{Conn, Result, Tx, lock_name, to_json};
use crate::clock::Time;
use crate::domain::life::Status;
use crate::domain::product::{MAX_PRODUCTS, Product, Settings, Slug};

impl FromRow<'_, AnyRow> for Product {
    fn from_row(row: &AnyRow) -> Result<Self> {
        let settings = serde_json::from_str(row.try_get("settings")?);
        Ok(Self {
            slug: row.try_get("slug")?,
            settings: settings.map_err(|error| sqlx::Error::Decode(error.into()))?,
            last_position: row.try_get("last_position")?,
            last_turn: row.try_get("last_turn")?,
            reranked_to: row.try_get("reranked_to")?,
        })
    }
}

pub async fn get(conn: &mut Conn, slug: &Slug) -> Result<Option<Product>> {
    sqlx::query_as("SELECT * FROM products WHERE slug = $1 AND deleted_at IS NULL")
        .bind(slug)
        .fetch_optional(conn)
        .await
}

pub async fn all(conn: &mut Conn) -> Result<Vec<Product>> {
    sqlx::query_as("SELECT * FROM products WHERE deleted_at IS NULL ORDER BY slug")
        .fetch_all(conn)
        .await
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Creation {
    Created,
    Exists,
    BeingDeleted,
    NoRoom,
}

pub async fn create(tx: &mut Tx, product: &Product, now: Time) -> Result<Creation> {
    lock_name(tx, "products").await?;
    let deleted_at: Option<Option<Time>> =
        sqlx::query_scalar("SELECT deleted_at FROM products WHERE slug = $1")
            .bind(&product.slug)
            .fetch_optional(&mut **tx)
            .await?;
    if let Some(deleted_at) = deleted_at {
        return Ok(deleted_at.map_or(Creation::Exists, |_| Creation::BeingDeleted));
    }
    let inserted = sqlx::query(
        "INSERT INTO products (slug, settings, created_at)
         SELECT $1, $2, $3 WHERE (SELECT COUNT(*) FROM products WHERE deleted_at IS NULL) < $4",
    )
    .bind(&product.slug)
    .bind(to_json(&product.settings)?)
    .bind(now)
    .bind(MAX_PRODUCTS)
    .execute(&mut **tx)
    .await?;
    Ok(if inserted.rows_affected() > 0 { Creation::Created } else { Creation::NoRoom })
}

#[derive(FromRow)]
pub(super) struct Locked {
    #[sqlx(flatten)]
    pub product: Product,
    pub revision_before: i64,
}

/// Locks by writing. A batch of joins that changes nothing else then still waits for the disk,
/// so its speed does not tell a stranger that the address was known.
pub(super) async fn lock(conn: &mut Conn, slug: &Slug) -> Result<Option<Locked>> {
    let sql = "UPDATE products SET revision = revision + 1 WHERE slug = $1 AND deleted_at IS NULL
               RETURNING *, revision - 1 AS revision_before";
    sqlx::query_as(sql).bind(slug).fetch_optional(conn).await
}

pub(super) async fn save_counters(conn: &mut Conn, product: &Product) -> Result<()> {
    let sql =
        "UPDATE products SET last_position = $2, last_turn = $3, reranked_to = $4 WHERE slug = $1";
    let query = sqlx::query(sql).bind(&product.slug).bind(product.last_position);
    query.bind(product.last_turn).bind(product.reranked_to).execute(conn).await.map(drop)
}

/// Writes the settings that differ from `before` over those that are stored. The rest stay as they
/// are, since a newer node may have stored some that this one does not know.
pub(super) async fn save_settings(
    conn: &mut Conn,
    product: &Product,
    before: &Settings,
) -> Result<()> {
    let changes = product.settings.differences(before);
    if changes.is_empty() {
        return Ok(());
    }
    let read = sqlx::query_scalar("SELECT settings FROM products WHERE slug = $1");
    let stored: String = read.bind(&product.slug).fetch_one(&mut *conn).await?;
    let mut stored: Map<String, Value> =
        serde_json::from_str(&stored).map_err(|error| sqlx::Error::Decode(error.into()))?;
    stored.extend(changes);
    let write = sqlx::query("UPDATE products SET settings = $2 WHERE slug = $1");
    write.bind(&product.slug).bind(to_json(&stored)?).execute(conn).await.map(drop)
}

pub async fn being_reranked(conn: &mut Conn) -> Result<Vec<Slug>> {
    sqlx::query_scalar(
        "SELECT slug FROM products WHERE reranked_to IS NOT NULL AND deleted_at IS NULL",
    )
    .fetch_all(conn)
    .await
}

pub async fn counts(conn: &mut Conn, slug: &Slug) -> Result<HashMap<Status, i64>> {
    let sql = "SELECT status, entries FROM entry_counts WHERE product = $1";
    Ok(sqlx::query_as(sql).bind(slug).fetch_all(conn).await?.into_iter().collect())
}

pub struct Logo {
    pub media_type: String,
    pub bytes: Vec<u8>,
}

pub async fn logo(conn: &mut Conn, slug: &Slug) -> Result<Option<Logo>> {
    let sql = "SELECT media_type, base64 FROM logos WHERE product = $1";
    let row: Option<(String, String)> = sqlx::query_as(sql).bind(slug).fetch_optional(conn).await?;
    row.map(|(media_type, base64)| match BASE64.decode(base64.as_bytes()) {
        Ok(bytes) => Ok(Logo { media_type, bytes }),
        Err(error) => Err(sqlx::Error::Decode(error.into())),
    })
    .transpose()
}

pub async fn replace_logo(conn: &mut Conn, slug: &Slug, logo: Option<&Logo>) -> Result<()> {
    sqlx::query("DELETE FROM logos WHERE product = $1").bind(slug).execute(&mut *conn).await?;
    if let Some(logo) = logo {
        sqlx::query("INSERT INTO logos (product, media_type, base64) VALUES ($1, $2, $3)")
            .bind(slug)
            .bind(&logo.media_type)
            .bind(BASE64.encode(&logo.bytes))
            .execute(conn)
            .await?;
    }
    Ok(())
}
