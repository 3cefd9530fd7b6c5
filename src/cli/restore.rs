//! `waitlist restore`

use std::io::Write;
use std::path::PathBuf;

use crate::actions::data::backup::{self, Restored};
use crate::clock::Clock;
use crate::config::Config;

#[derive(clap::Args)]
pub struct Arguments {
    /// What `waitlist backup` wrote. It goes into the database that DATABASE_URL names
    file: PathBuf,
}

pub async fn run(config: Config, Arguments { file }: Arguments) -> anyhow::Result<()> {
    let Restored { contents, created_at, warning } =
        backup::restore(&config, &Clock::default(), &file).await?;
    let mut out = std::io::stdout();
    writeln!(out, "Restored {contents}, as they were at {created_at}.")?;
    writeln!(out, "Start the server, or restart it if it is running on this database.")?;
    if let Some(warning) = warning {
        writeln!(std::io::stderr(), "warning: {warning}")?;
    }
    Ok(())
}
