//! How far each product is through giving people the rewards that they had reached already.

use crate::line::entries::select_entry;
use crate::{Conn, Result};
use domain::boxed;
use domain::line::entry::Entry;
use domain::products::Slug;

pub const UNDER_WAY: &str =
    "SELECT slug FROM products WHERE deleted_at IS NULL AND rewards_checked_to IS NOT NULL";

#[boxed]
pub async fn under_way(conn: &mut Conn) -> Result<Vec<Slug>> {
    sqlx::query_scalar(UNDER_WAY).fetch_all(conn).await
}

/// The position up to which it is done, or `None` once all of it is.
#[boxed]
pub async fn progress(conn: &mut Conn, product: &Slug) -> Result<Option<i64>> {
    let sql = "SELECT rewards_checked_to FROM products WHERE slug = $1";
    Ok(sqlx::query_scalar(sql).bind(product).fetch_optional(conn).await?.flatten())
}

#[boxed]
pub async fn set_progress(conn: &mut Conn, product: &Slug, position: Option<i64>) -> Result<()> {
    let sql = "UPDATE products SET rewards_checked_to = $2 WHERE slug = $1";
    sqlx::query(sql).bind(product).bind(position).execute(conn).await.map(drop)
}

/// Gives the entries between two positions, the first excluded, whose referrals can earn a reward.
#[boxed]
pub async fn referrers(conn: &mut Conn, product: &Slug, after: i64, to: i64) -> Result<Vec<Entry>> {
    let sql = select_entry!(
        "FROM entries e WHERE product = $1 AND position > $2 AND position <= $3
               AND referrals > rewarded ORDER BY position"
    );
    sqlx::query_as(sql).bind(product).bind(after).bind(to).fetch_all(conn).await
}
