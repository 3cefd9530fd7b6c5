//! Products' logos.

use data_encoding::BASE64;

use crate::{Conn, Result};
use domain::boxed;
use domain::page::logo::LogoTraits;
use domain::products::Slug;

#[derive(Clone)]
pub struct Logo {
    pub media_type: String,
    pub bytes: Vec<u8>,
    /// These are stored in the logo's version, so a logo that is read from here has none.
    pub traits: Option<LogoTraits>,
}

/// The logo, if it has been converted to nothing but its pixels.
#[boxed]
pub async fn converted(conn: &mut Conn, slug: &Slug) -> Result<Option<Logo>> {
    let sql = "SELECT media_type, base64 FROM logos WHERE product = $1 AND is_original = 0";
    read(conn, sql, slug).await
}

/// The logo, if it is still stored as it was uploaded.
#[boxed]
pub async fn original(conn: &mut Conn, slug: &Slug) -> Result<Option<Logo>> {
    let sql = "SELECT media_type, base64 FROM logos WHERE product = $1 AND is_original = 1";
    read(conn, sql, slug).await
}

/// The logo that was uploaded to the page's draft.
#[boxed]
pub async fn drafted(conn: &mut Conn, slug: &Slug) -> Result<Option<Logo>> {
    let sql = "SELECT draft_logo_media_type, draft_logo_base64 FROM pages
               WHERE product = $1 AND draft_logo_base64 IS NOT NULL";
    read(conn, sql, slug).await
}

/// The draft must be stored first, since this makes no row.
#[boxed]
pub async fn replace_drafted(conn: &mut Conn, slug: &Slug, logo: Option<&Logo>) -> Result<()> {
    let sql = "UPDATE pages SET draft_logo_media_type = NULLIF($2, ''),
               draft_logo_base64 = NULLIF($3, '') WHERE product = $1";
    let media_type = logo.map_or("", |logo| &logo.media_type);
    let base64 = logo.map(|logo| BASE64.encode(&logo.bytes)).unwrap_or_default();
    sqlx::query(sql).bind(slug).bind(media_type).bind(base64).execute(conn).await.map(drop)
}

async fn read(conn: &mut Conn, sql: &'static str, slug: &Slug) -> Result<Option<Logo>> {
    let row: Option<(String, String)> = sqlx::query_as(sql).bind(slug).fetch_optional(conn).await?;
    let Some((media_type, base64)) = row else { return Ok(None) };
    let bytes =
        BASE64.decode(base64.as_bytes()).map_err(|error| sqlx::Error::Decode(error.into()))?;
    Ok(Some(Logo { media_type, bytes, traits: None }))
}

#[boxed]
pub async fn replace(conn: &mut Conn, slug: &Slug, logo: Option<&Logo>) -> Result<()> {
    sqlx::query("DELETE FROM logos WHERE product = $1").bind(slug).execute(&mut *conn).await?;
    if let Some(logo) = logo {
        let sql =
            "INSERT INTO logos (product, media_type, base64, is_original) VALUES ($1, $2, $3, 0)";
        sqlx::query(sql)
            .bind(slug)
            .bind(&logo.media_type)
            .bind(BASE64.encode(&logo.bytes))
            .execute(conn)
            .await?;
    }
    Ok(())
}
