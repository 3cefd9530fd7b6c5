//! What daily backups are called. Nothing with any other name is ever deleted.

use anyhow::bail;
use jiff::civil::Date;

use super::writer::PARTIAL;
use crate::app::App;

const EXTENSION: &str = ".jsonl.gz";

pub struct Name {
    /// Stands for the database. Another that shares the place, or an empty one started by mistake,
    /// thus never deletes this one's backups.
    pub mark: String,
    pub day: Date,
    /// False for what a killed process left unfinished.
    pub is_whole: bool,
}

pub fn mark(app: &App) -> String {
    format!("{:.8}", app.keys.hash("daily backups", ""))
}

pub fn of_today(app: &App) -> String {
    format!("waitlist-{}-{}{EXTENSION}", mark(app), app.clock.now().date())
}

pub fn parse(name: &str) -> Option<Name> {
    let (mark, rest) = name.strip_prefix("waitlist-")?.split_once('-')?;
    let (date, rest) = rest.split_once(EXTENSION)?;
    // The parser also takes other spellings, which somebody's own copy could have.
    let day = date.parse().ok().filter(|day: &Date| day.to_string() == date)?;
    let is_whole = rest.is_empty();
    (is_whole || rest.ends_with(PARTIAL)).then(|| Name { mark: mark.into(), day, is_whole })
}

/// Those of this database's that today's backup leaves over.
pub fn surplus(app: &App, found: Vec<String>) -> Vec<String> {
    let (mark, today) = (mark(app), app.clock.now().date());
    // A file from a clock that ran ahead takes no place among those kept.
    let is_older =
        |name: &String| parse(name).is_some_and(|it| it.mark == mark && it.day.to_string() < today);
    let (mut whole, partial): (Vec<_>, Vec<_>) =
        found.into_iter().filter(is_older).partition(|name| name.ends_with(EXTENSION));
    whole.sort_by(|one, other| other.cmp(one));
    whole.into_iter().skip(app.config.backups_kept - 1).chain(partial).collect()
}

/// An empty database that was started by mistake makes backups too, so the newest of several is no safe guess.
pub fn newest(mut found: Vec<String>) -> anyhow::Result<String> {
    found.retain(|name| parse(name).is_some_and(|it| it.is_whole));
    found.sort_by(|one, other| other.cmp(one));
    found.dedup_by_key(|name| parse(name).map(|it| it.mark));
    match &found[..] {
        [] => bail!("there is no daily backup there"),
        [only] => Ok(only.clone()),
        _ => bail!(
            "several databases have backups there. Add one of these names: {}",
            found.join(", ")
        ),
    }
}
