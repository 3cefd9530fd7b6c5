//! `waitlist backup`

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use crate::actions::data::backup;
use crate::app::{Actor, App};

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to write it, such as backup.jsonl.gz. An earlier backup there is replaced
    file: PathBuf,
}

pub async fn run(app: Arc<App>, Arguments { file }: Arguments) -> anyhow::Result<()> {
    let contents = backup::create(&app, &Actor::command_line(), &file).await?;
    let mut out = std::io::stdout();
    writeln!(out, "Backed up {contents} to {}.", file.display())?;
    if app.config.secret.is_some() {
        writeln!(out, "WAITLIST_SECRET is not in the file. Keep it too: links in mail need it.")?;
    }
    Ok(())
}
