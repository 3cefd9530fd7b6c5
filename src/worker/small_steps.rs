//! The steps of jobs that only make a call or two, and never have more to do at once.

use tokio::time::{Instant, sleep};

use actions::mail::{alerts, backlog, crowds};
use app::App;
use clock::SECOND;

pub async fn empty_log(app: &App) -> db::Result<bool> {
    app.db.empty_log().await?;
    Ok(false)
}

pub async fn shorten_log(app: &App) -> db::Result<bool> {
    app.db.shorten_log().await?;
    Ok(false)
}

pub async fn raise_alerts(app: &App) -> db::Result<bool> {
    alerts::check(app).await?;
    Ok(false)
}

/// Measures, and then sleeps for fifty times as long as that took. Counting the mail is slowest
/// during a launch, when the database is needed for joins.
pub async fn measure_and_sleep(app: &App) -> db::Result<bool> {
    let started = Instant::now();
    let measured = measure(app).await;
    sleep((50 * started.elapsed()).min(15 * SECOND)).await;
    measured
}

/// Brings up to date what the node knows of its proxies, its limits' hits and the waiting mail.
pub async fn measure(app: &App) -> db::Result<bool> {
    app.load_confirmed_proxies().await?;
    app.hits.save(&app.db, app.clock.now()).await?;
    crowds::prioritise_confirming_crowds(app).await?;
    backlog::measure(app).await?;
    Ok(false)
}
