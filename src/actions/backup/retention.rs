//! Which automatic backups stay.
//!
//! One is made only after a change, so a backup stands for the database until the next one. What is
//! kept is therefore the state at certain moments, however old the file that holds it. A list that
//! was quiet for a month thus still has its last good copy after a mistake today.

use super::names::Name;
use app::App;
use clock::{DAY, HOUR};

/// Takes a database's backups, the newest first. Gives all but the newest, and those that were the
/// newest at each full hour of the last day and at each of the last few midnights (UTC).
pub fn surplus<'a>(app: &App, backups: &'a [Name]) -> Vec<&'a Name> {
    let now = app.clock.now();
    let hours = (0..24).map(|back| now.start_of_hour() - back * HOUR);
    let days = (0..app.config.backups_kept as u32).map(|back| now.start_of_day() - back * DAY);
    let kept = hours.chain(days).filter_map(|moment| backups.iter().find(|it| it.time <= moment));
    let kept = Vec::from_iter(kept.map(|name| &name.text));
    backups.iter().skip(1).filter(|name| !kept.contains(&&name.text)).collect()
}
