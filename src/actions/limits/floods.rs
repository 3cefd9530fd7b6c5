//! Whether junk is flooding a product.

use app::App;
use clock::days;
use db::limits::floods;
use db::line::search::Search;
use db::{Conn, products};
use domain::boxed;
use domain::limits::flood::{self, Flood};
use domain::line::filter::Filter;
use domain::line::life::Status;
use domain::line::paging::Sort;
use domain::products::Slug;

/// This many of the latest joins are enough to detect a flood of any size.
pub const JOINS_LOOKED_AT: i64 = 3000;

/// Finds floods among the latest joins of the past week. Each flood's size is counted with the
/// filter that would remove it.
#[boxed]
pub async fn find(app: &App, product: &Slug) -> db::Result<Vec<Flood>> {
    let now = app.clock.now();
    let conn = &mut *app.db.read().await?;
    let counts = products::counts(conn, product).await?;
    let pending = counts.get(&Status::Pending).copied().unwrap_or(0);
    if pending < flood::SMALLEST {
        return Ok(Vec::new());
    }
    let week_ago = now - days(7);
    let joins = floods::recent_joins(conn, product, week_ago, JOINS_LOOKED_AT).await?;
    let mut found = flood::find(&joins, now);
    for flood in &mut found {
        // A large flood began before the joins that were looked at.
        while flood.since > week_ago
            && flood::is_junk_hour(&count(conn, product, flood.hour_before()).await?)
        {
            flood.begin_an_hour_earlier();
        }
        let counts = count(conn, product, flood.filter()).await?;
        flood.unconfirmed = counts.iter().map(|(_, count)| count).sum();
    }
    Ok(found)
}

async fn count(conn: &mut Conn, product: &Slug, filter: Filter) -> db::Result<Vec<(Status, i64)>> {
    Search::plan(conn, product, filter, Sort::Oldest).await?.count(conn).await
}
