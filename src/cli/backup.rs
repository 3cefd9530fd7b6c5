//! `waitlist backup`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;

use actions::backup;
use app::Actor;
use clock::Clock;
use config::Config;
use db::Db;

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to write it, such as backup.jsonl.gz. An earlier backup there is replaced
    file: PathBuf,
}

pub async fn run(config: Config, Arguments { file }: Arguments) -> anyhow::Result<()> {
    // This does not open an `App`, which would create or migrate the database that is to be copied.
    let db = Db::existing(&config.database_url).await.context("nothing was backed up")?;
    let made = backup::create(&db, &config, &Clock::default(), &Actor::command_line(), &file).await;
    db.close().await;
    let contents = made?;
    let mut out = std::io::stdout();
    writeln!(out, "Backed up {contents} to {}.", file.display())?;
    if config.secret.is_some() {
        writeln!(out, "WAITLIST_SECRET is not in the file. Keep it too: links in mail need it.")?;
    }
    Ok(())
}
