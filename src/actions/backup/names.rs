//! What automatic backups are called. Nothing with any other name is ever deleted.

use anyhow::bail;
use jiff::Timestamp;

use super::writer::PARTIAL;
use app::App;
use clock::{SECOND, Time};

const EXTENSION: &str = ".jsonl.gz";

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    /// Identifies the database, so that another one that shares the folder or bucket never deletes
    /// this one's backups.
    pub mark: String,
    pub time: Time,
    /// False for a file that is being written, or that a killed process left unfinished.
    pub is_whole: bool,
}

fn mark(app: &App) -> String {
    // The label is part of every name that is on a disk already, so it cannot change.
    format!("{:.8}", app.keys.hash("daily backups", ""))
}

/// Writes a time without colons, which some file systems refuse.
fn stamp(time: Time) -> String {
    time.to_string().replace(':', "")
}

/// Names a backup that is made at `time`. The name sorts after `newest` even if a clock has been
/// wrong, since `restore` goes by the names.
pub fn after(app: &App, newest: Option<&Name>, time: Time) -> String {
    let time = newest.map_or(time, |newest| time.max(newest.time + SECOND));
    format!("waitlist-{}-{}{EXTENSION}", mark(app), stamp(time))
}

/// Names a backup that is downloaded.
pub fn of_today(app: &App) -> String {
    format!("waitlist-{}-{}{EXTENSION}", mark(app), app.clock.now().date())
}

fn parse(text: &str) -> Option<Name> {
    let (mark, rest) = text.strip_prefix("waitlist-")?.split_once('-')?;
    let (when, rest) = rest.split_once(EXTENSION)?;
    // Version 0.2.0 made one just after each midnight, and named it by the day alone.
    let when = if when.contains('T') { when.to_owned() } else { format!("{when}T000000Z") };
    let (day, clock) = when.split_once('T')?;
    let standard = format!("{day}T{}:{}:{}", clock.get(..2)?, clock.get(2..4)?, clock.get(4..)?);
    let time = Time::from_seconds(standard.parse::<Timestamp>().ok()?.as_second());
    let is_whole = rest.is_empty();
    // The parser also takes other spellings, which somebody's own copy could have.
    let is_exact = stamp(time) == when && (is_whole || rest.ends_with(PARTIAL));
    is_exact.then(|| Name { text: text.into(), mark: mark.into(), time, is_whole })
}

/// Picks out the finished backups of any database, the newest first.
pub fn whole(found: &[String]) -> Vec<Name> {
    let mut names = Vec::from_iter(found.iter().filter_map(|text| parse(text)));
    names.retain(|name| name.is_whole);
    names.sort_by_key(|name| std::cmp::Reverse(name.time));
    names
}

/// Picks out the finished backups of this database, the newest first.
pub fn own(app: &App, found: &[String]) -> Vec<Name> {
    let mark = mark(app);
    let mut names = whole(found);
    names.retain(|name| name.mark == mark);
    names
}

pub fn own_unfinished(app: &App, found: &[String]) -> Vec<Name> {
    let mark = mark(app);
    let names = found.iter().filter_map(|text| parse(text));
    names.filter(|name| name.mark == mark && !name.is_whole).collect()
}

/// Finds the newest backup. Fails if several databases have some, since any choice would be a guess.
pub fn newest(found: Vec<String>) -> anyhow::Result<String> {
    let mut names = whole(&found);
    names.sort_by(|one, other| one.mark.cmp(&other.mark));
    names.dedup_by(|one, other| one.mark == other.mark);
    match &Vec::from_iter(names.into_iter().map(|name| name.text))[..] {
        [] => bail!("there is no automatic backup there"),
        [only] => Ok(only.clone()),
        several => bail!(
            "several databases have backups there. Add one of these names: {}",
            several.join(", ")
        ),
    }
}
