//! The time zone that the console shows times in, for all admins.

use jiff::tz::TimeZone;

use app::{Actor, App, Error, Result};
use db::campaigns::digests;
use db::{Conn, settings};
use domain::boxed;
use domain::campaigns::digest::Period;
use domain::time_zones::time_zone;

#[boxed]
pub async fn get(conn: &mut Conn) -> db::Result<TimeZone> {
    let name = settings::get(conn, settings::TIME_ZONE).await?;
    Ok(name.and_then(|name| time_zone(&name).ok()).unwrap_or(TimeZone::UTC))
}

#[boxed]
pub async fn set(app: &App, actor: &Actor, name: &str) -> Result<()> {
    let zone = time_zone(name).map_err(|problem| Error::invalid("zone", problem))?;
    let name = zone.iana_name().unwrap_or("UTC");
    let mut tx = app.db.write().await?;
    settings::set(&mut tx, settings::TIME_ZONE, name).await?;
    let now = app.clock.now();
    for period in [Period::Daily, Period::Weekly] {
        digests::reschedule(&mut tx, period, now, period.next_after(now, &zone)).await?;
    }
    actor.did(app, &mut tx, None, format!("Set the time zone to {name}")).await?;
    Ok(tx.commit().await?)
}
