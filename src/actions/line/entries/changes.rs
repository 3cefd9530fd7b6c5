//! Which entries have changed since a cursor, for a tool that keeps a copy of the list.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use app::{App, Error, Result};
use clock::{HOUR, Time, days};
use db::Conn;
use db::backup::revival::ERA_SHIFT;
use db::line::entry_changes;
use domain::boxed;
use domain::id::Id;
use domain::products::Product;

pub const RETENTION: Duration = days(30);
const COMMITS_PER_READ: i64 = 100;

/// Points to the first change that the reader has not seen.
#[derive(Clone, Copy)]
pub struct ChangeCursor {
    revision: i64,
    /// How many of that revision's entries the reader has seen already.
    skip: usize,
    /// No unseen change is older than this time, which tells whether one may have been purged.
    since: Time,
}

/// Makes a cursor that is past every change committed so far.
#[boxed]
pub async fn present(app: &App, conn: &mut Conn, product: &Product) -> db::Result<ChangeCursor> {
    let since = app.clock.now();
    Ok(ChangeCursor {
        revision: entry_changes::next_revision(conn, &product.slug).await?,
        skip: 0,
        since,
    })
}

pub struct ChangedEntries {
    pub entries: Vec<Id>,
    pub next: ChangeCursor,
    pub has_more: bool,
}

/// Lists up to `limit` entries that have changed since the cursor, each once.
#[boxed]
pub async fn since(
    app: &App,
    conn: &mut Conn,
    product: &Product,
    mut cursor: ChangeCursor,
    limit: usize,
) -> Result<ChangedEntries> {
    let end = present(app, conn, product).await?;
    // The hour of margin allows for a transaction that was under way, and for other nodes' clocks.
    let is_too_old = end.since.since(cursor.since) > RETENTION - HOUR;
    // A restore undoes changes without listing them.
    let is_of_another_era = cursor.revision >> ERA_SHIFT != end.revision >> ERA_SHIFT;
    let is_unknown = cursor.revision > end.revision || cursor.since < product.created_at;
    if is_too_old || is_of_another_era || is_unknown {
        let why = "The changes since that cursor are no longer known. Read the whole list again.";
        return Err(Error::Conflict(why.into()));
    }
    let mut entries = Vec::new();
    let mut seen = BTreeSet::new();
    loop {
        let commits =
            entry_changes::from(conn, &product.slug, cursor.revision, COMMITS_PER_READ).await?;
        for commit in commits.iter().filter(|commit| commit.revision < end.revision) {
            let skip = if commit.revision == cursor.revision { cursor.skip } else { 0 };
            for (skip, id) in commit.entries().enumerate().skip(skip) {
                if seen.insert(id) {
                    if entries.len() == limit {
                        let next = ChangeCursor {
                            revision: commit.revision,
                            skip,
                            since: commit.changed_at,
                        };
                        return Ok(ChangedEntries { entries, next, has_more: true });
                    }
                    entries.push(id);
                }
            }
        }
        match commits.last().filter(|last| last.revision + 1 < end.revision) {
            Some(last) => {
                cursor.revision = last.revision + 1;
                cursor.skip = 0;
            }
            None => return Ok(ChangedEntries { entries, next: end, has_more: false }),
        }
    }
}

impl fmt::Display for ChangeCursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}-{}", self.revision, self.skip, self.since.millis())
    }
}

impl FromStr for ChangeCursor {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let mut parts = text.splitn(3, '-');
        let mut next = || parts.next().unwrap_or_default();
        Ok(Self {
            revision: next().parse()?,
            skip: next().parse()?,
            since: Time::from_millis(next().parse()?),
        })
    }
}
