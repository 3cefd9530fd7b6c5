//! Which of the rarer features a product uses. The console hides the others.

use crate::{Conn, Result};
use domain::boxed;
use domain::products::Product;

#[derive(Debug, Clone, Copy, Default)]
pub struct UsedFeatures {
    /// Whether a referral has ever been flagged for review.
    pub review: bool,
    pub contests: bool,
    pub passes: bool,
}

#[boxed]
pub async fn of(conn: &mut Conn, product: &Product) -> Result<UsedFeatures> {
    let (flagged, contests, passes): (i64, i64, i64) = sqlx::query_as(
        "SELECT
           (SELECT COUNT(*) FROM
             (SELECT 1 FROM credits WHERE product = $1 AND flag IS NOT NULL LIMIT 1) AS flagged),
           (SELECT COUNT(*) FROM contests WHERE product = $1),
           (SELECT COUNT(*) FROM
             (SELECT 1 FROM codes WHERE product = $1 AND host_id IS NOT NULL LIMIT 1) AS passes)",
    )
    .bind(&product.slug)
    .fetch_one(conn)
    .await?;
    Ok(UsedFeatures {
        review: flagged > 0,
        contests: contests > 0,
        passes: passes > 0 || product.settings.guest_passes > 0,
    })
}
