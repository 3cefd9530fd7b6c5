//! Copies every table of the database into a backup file.

use std::path::Path;
use std::pin::pin;

use anyhow::{Context, ensure};
use futures_util::TryStreamExt;

use super::contents::Contents;
use super::format::{Header, Marker, fingerprints};
use super::writer::Writer;
use clock::Clock;
use config::Config;
use db::backup::tables::{BACKED_UP, Table};
use db::engine::migrate;
use db::{Db, settings};

pub async fn write(
    db: &Db,
    config: &Config,
    clock: &Clock,
    path: &Path,
) -> anyhow::Result<Contents> {
    let mut file = Writer::start(path).await?;
    let mut snapshot = db.snapshot().await?;
    let migration = migrate::applied(&mut snapshot).await?;
    ensure!(
        migration <= migrate::latest(),
        "the database is newer than this program. Upgrade waitlist"
    );
    let generated_key = settings::get(&mut snapshot, settings::SIGNING_KEY).await?;
    let signing_keys = fingerprints(config, generated_key.as_deref());
    file.line(&Header::new(migration, clock.now(), signing_keys)).await?;

    let mut contents = Contents::default();
    let mut total = 0;
    for &name in BACKED_UP {
        let table = Table::find(&mut snapshot, name).await?;
        if table.is_none() && !migrate::has_created(migration, name) {
            continue;
        }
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
    file.finish(contents.entries + contents.admins == 0).await?;
    Ok(contents)
}
