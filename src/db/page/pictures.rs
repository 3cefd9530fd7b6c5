//! Uploaded pictures, each in two sizes.

use data_encoding::BASE64;

use crate::{Conn, Result};
use clock::Time;
use domain::boxed;
use domain::page::picture::PictureId;
use domain::products::Slug;

pub struct Resized {
    pub id: PictureId,
    pub media_type: &'static str,
    pub small: Vec<u8>,
    pub large: Vec<u8>,
}

/// The oldest first.
#[boxed]
pub async fn of_product(conn: &mut Conn, product: &Slug) -> Result<Vec<PictureId>> {
    let sql = "SELECT id FROM pictures WHERE product = $1 ORDER BY created_at, id";
    sqlx::query_scalar(sql).bind(product).fetch_all(conn).await
}

/// Every picture, once for each slug that its product has had.
#[boxed]
pub async fn under_every_slug(conn: &mut Conn) -> Result<Vec<(Slug, PictureId)>> {
    let sql = "SELECT product, id FROM pictures UNION ALL
               SELECT s.slug, p.id FROM pictures p JOIN product_slugs s ON s.product = p.product";
    sqlx::query_as(sql).fetch_all(conn).await
}

/// A step, a broadcast or a contest.
#[derive(row_derive::FromRow)]
pub struct Text {
    pub product: Slug,
    pub kind: String,
    /// Its subject, or empty.
    pub title: String,
    pub text: String,
    /// 1 once it cannot be edited or stopped any more.
    pub is_past: i64,
}

/// Those of any product that have the ID in them. A broadcast that reached nobody shows nothing.
#[boxed]
pub async fn texts_naming(conn: &mut Conn, id: &PictureId) -> Result<Vec<Text>> {
    let sql = "
        SELECT product, CAST('step' AS TEXT) AS kind, subject AS title, markdown AS text,
            CAST(0 AS BIGINT) AS is_past
        FROM sequence_steps WHERE markdown LIKE $1
        UNION ALL
        SELECT product, 'broadcast', subject, markdown,
            CASE WHEN finished_at IS NULL THEN 0 ELSE 1 END
        FROM broadcasts WHERE markdown LIKE $1 AND (finished_at IS NULL OR queued > 0)
        UNION ALL
        SELECT product, 'contest', '', terms, CASE WHEN state = 'open' THEN 0 ELSE 1 END
        FROM contests WHERE terms LIKE $1";
    sqlx::query_as(sql).bind(format!("%{id}%")).fetch_all(conn).await
}

/// Its media type and its bytes.
#[boxed]
pub async fn file(
    conn: &mut Conn,
    product: &Slug,
    id: &PictureId,
    is_small: bool,
) -> Result<Option<(String, Vec<u8>)>> {
    let sql = if is_small {
        "SELECT media_type, small_base64 FROM pictures WHERE product = $1 AND id = $2"
    } else {
        "SELECT media_type, large_base64 FROM pictures WHERE product = $1 AND id = $2"
    };
    let row: Option<(String, String)> =
        sqlx::query_as(sql).bind(product).bind(id).fetch_optional(conn).await?;
    let Some((media_type, base64)) = row else { return Ok(None) };
    let bytes =
        BASE64.decode(base64.as_bytes()).map_err(|error| sqlx::Error::Decode(error.into()))?;
    Ok(Some((media_type, bytes)))
}

#[boxed]
pub async fn insert(conn: &mut Conn, product: &Slug, picture: &Resized, now: Time) -> Result<()> {
    let sql =
        "INSERT INTO pictures (product, id, created_at, media_type, small_base64, large_base64)
               VALUES ($1, $2, $3, $4, $5, $6)";
    let query = sqlx::query(sql).bind(product).bind(&picture.id).bind(now).bind(picture.media_type);
    query
        .bind(BASE64.encode(&picture.small))
        .bind(BASE64.encode(&picture.large))
        .execute(conn)
        .await
        .map(drop)
}

#[boxed]
pub async fn delete(conn: &mut Conn, product: &Slug, id: &PictureId) -> Result<bool> {
    let query = sqlx::query("DELETE FROM pictures WHERE product = $1 AND id = $2");
    Ok(query.bind(product).bind(id).execute(conn).await?.rows_affected() > 0)
}
