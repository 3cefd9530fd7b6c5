//! `waitlist restore`

use std::io::Write;
use std::path::PathBuf;

use crate::actions::data::backup::{self, Restored};
use crate::clock::Clock;
use crate::config::Config;
use crate::i18n::group_digits;

#[derive(clap::Args)]
pub struct Arguments {
    /// What `waitlist backup` wrote. It goes into the database that DATABASE_URL names
    file: PathBuf,
}

pub async fn run(config: Config, Arguments { file }: Arguments) -> anyhow::Result<()> {
    let Restored { contents, created_at, warning, revived, bulk_is_paused } =
        backup::restore(&config, &Clock::default(), &file).await?;
    let mut out = std::io::stdout();
    writeln!(out, "Restored {contents}, as they were at {created_at}.")?;
    if !revived.is_empty() {
        writeln!(out, "\nThese are back as they were then:\n")?;
    }
    for (what, count) in revived {
        writeln!(out, "  {:>9} {what}", group_digits(count, ","))?;
    }
    if bulk_is_paused {
        writeln!(
            out,
            "\nThe backup is over an hour old, so invites and broadcasts are paused. In the console, cancel those that have gone out since, and then press Resume."
        )?;
    }
    writeln!(out, "\nStart the server, or restart it if it is running on this database.")?;
    if let Some(warning) = warning {
        writeln!(std::io::stderr(), "warning: {warning}")?;
    }
    Ok(())
}
