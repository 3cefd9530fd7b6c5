//! Which of the rarer features a product uses. The console hides the others.

use super::figures;
use crate::{Conn, Result};
use domain::boxed;
use domain::products::Product;

#[derive(Debug, Clone, Copy, Default)]
pub struct UsedFeatures {
    /// Whether a referral has a flag now. Withdrawing it keeps the flag, and accepting it does not.
    pub review: bool,
    pub contests: bool,
    pub passes: bool,
}

#[boxed]
pub async fn of(conn: &mut Conn, product: &Product) -> Result<UsedFeatures> {
    let passes = figures::get(conn, &product.slug, figures::PASSES, "").await?;
    let (flagged, contests): (i64, i64) = sqlx::query_as(
        "SELECT
           (SELECT COUNT(*) FROM
             (SELECT 1 FROM credits WHERE product = $1 AND flag IS NOT NULL LIMIT 1) AS flagged),
           (SELECT COUNT(*) FROM contests WHERE product = $1)",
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
