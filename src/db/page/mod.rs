//! Launch pages' sections and drafts. Callers that write must hold the product's lock.

pub mod funnel;
pub mod logos;
pub mod pictures;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{Conn, Result, to_json};
use domain::boxed;
use domain::page::Content;
use domain::products::Slug;

async fn read<T: DeserializeOwned>(
    conn: &mut Conn,
    sql: &'static str,
    product: &Slug,
) -> Result<Option<T>> {
    let json: Option<Option<String>> =
        sqlx::query_scalar(sql).bind(product).fetch_optional(conn).await?;
    let parsed = json.flatten().map(|json| serde_json::from_str(&json)).transpose();
    parsed.map_err(|error| sqlx::Error::Decode(error.into()))
}

#[boxed]
pub async fn published(conn: &mut Conn, product: &Slug) -> Result<Option<Content>> {
    read(conn, "SELECT published FROM pages WHERE product = $1", product).await
}

/// A draft holds only the fields that differ from the published page.
#[boxed]
pub async fn draft(conn: &mut Conn, product: &Slug) -> Result<Option<Map<String, Value>>> {
    read(conn, "SELECT draft FROM pages WHERE product = $1", product).await
}

#[boxed]
pub async fn set_published(conn: &mut Conn, product: &Slug, content: &Content) -> Result<()> {
    let sql = "INSERT INTO pages (product, published) VALUES ($1, $2)
               ON CONFLICT (product) DO UPDATE SET published = excluded.published";
    sqlx::query(sql).bind(product).bind(to_json(content)?).execute(conn).await.map(drop)
}

#[boxed]
pub async fn set_draft(
    conn: &mut Conn,
    product: &Slug,
    differences: &Map<String, Value>,
) -> Result<()> {
    let sql = "INSERT INTO pages (product, draft) VALUES ($1, NULLIF($2, '{}'))
               ON CONFLICT (product) DO UPDATE SET draft = excluded.draft";
    sqlx::query(sql).bind(product).bind(to_json(differences)?).execute(conn).await.map(drop)
}
