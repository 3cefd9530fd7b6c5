//! Backing up and restoring, between any two databases of either engine.

mod daily;
mod format;
mod reader;
mod restore;
mod writer;

use std::fmt;
use std::path::Path;
use std::pin::pin;

use anyhow::Context;
use futures_util::TryStreamExt;

use self::format::{Header, Marker};
use self::writer::Writer;
use crate::app::{Actor, App};
use crate::db::migrate;
use crate::db::tables::Table;
pub use crate::db::tables::{BACKED_UP, LEFT_OUT};
use crate::i18n::group_digits;
pub use daily::{Health, health, step};
pub use restore::{Restored, restore};

/// What a backup holds, in the numbers by which an owner knows it for the right one.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Contents {
    pub products: i64,
    pub entries: i64,
    pub admins: i64,
}

impl Contents {
    fn count(&mut self, table: &str, rows: i64) {
        match table {
            "products" => self.products += rows,
            "entries" => self.entries += rows,
            "admins" => self.admins += rows,
            _ => {}
        }
    }
}

impl fmt::Display for Contents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |number: i64, one: &str, many: &str| {
            format!("{} {}", group_digits(number, ","), if number == 1 { one } else { many })
        };
        write!(
            f,
            "{}, {} and {}",
            count(self.products, "product", "products"),
            count(self.entries, "entry", "entries"),
            count(self.admins, "admin", "admins")
        )
    }
}

/// Copies one moment of the database, while others go on writing to it. The file appears whole or
/// not at all.
pub async fn create(app: &App, actor: &Actor, path: &Path) -> anyhow::Result<Contents> {
    let contents =
        write(app, path).await.with_context(|| format!("cannot back up to {}", path.display()))?;
    actor.did_only(app, None, format!("Backed up {contents}")).await?;
    Ok(contents)
}

async fn write(app: &App, path: &Path) -> anyhow::Result<Contents> {
    let mut file = Writer::start(path).await?;
    let mut snapshot = app.db.snapshot().await?;
    let migration = migrate::applied(&mut snapshot).await?;
    file.line(&Header::new(migration, app.clock.now(), &app.keys)).await?;

    let (mut contents, mut total) = (Contents::default(), 0);
    for &name in BACKED_UP {
        let table = Table::find(&mut snapshot, name).await?;
        let table = table.with_context(|| format!("the database has no table {name}"))?;
        file.line(&Marker::Table { name: name.into(), columns: table.column_names() }).await?;
        let mut rows = pin!(table.read(&mut snapshot));
        while let Some(row) = rows.try_next().await? {
            file.line(&row).await?;
            contents.count(name, 1);
            total += 1;
        }
    }
    snapshot.rollback().await?;
    file.line(&Marker::End { rows: total }).await?;
    file.finish().await?;
    Ok(contents)
}

/// Runs file work where it holds up no other task.
async fn off_runtime<T: Send + 'static>(
    job: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    tokio::task::spawn_blocking(job).await?
}
