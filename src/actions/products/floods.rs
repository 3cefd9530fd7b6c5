//! Whether junk is flooding a product.

use crate::app::App;
use crate::clock::days;
use crate::db::{self, floods, products};
use crate::domain::flood::{self, Flood};
use crate::domain::life::Status;
use crate::domain::product::Slug;

/// Enough to tell, however large a flood is.
pub const JOINS_LOOKED_AT: i64 = 3000;

/// Among the latest joins of the past week.
pub async fn find(app: &App, product: &Slug) -> db::Result<Vec<Flood>> {
    let (now, conn) = (app.clock.now(), &mut *app.db.read().await?);
    if products::counts(conn, product)
        .await?
        .get(&Status::Pending)
        .is_none_or(|count| *count < flood::SMALLEST)
    {
        return Ok(Vec::new());
    }
    Ok(flood::find(
        &floods::recent_joins(conn, product, now - days(7), JOINS_LOOKED_AT).await?,
        now,
    ))
}
