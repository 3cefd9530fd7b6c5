//! `waitlist restore`

use anyhow::Context;
use std::io::Write;
use std::path::PathBuf;

use actions::backup::{self, Restored};
use clock::Clock;
use config::Config;
use i18n::group_digits;

#[derive(clap::Args)]
pub struct Arguments {
    /// A backup, or a folder or s3://bucket/folder for the newest automatic one there. It goes into the database that DATABASE_URL names
    file: PathBuf,
}

pub async fn run(config: Config, Arguments { mut file }: Arguments) -> anyhow::Result<()> {
    if file.is_dir() {
        file = backup::newest_in(&file)
            .with_context(|| format!("nothing was restored from {}", file.display()))?;
        writeln!(std::io::stdout(), "The newest is {}.", file.display())?;
    }
    let mut downloaded = None;
    if let Some(url) = file.to_str().filter(|text| text.starts_with("s3://")) {
        let storage = backup::Storage::open(&config.bucket_login.clone().at(url.into())?)?;
        let (copy, url) =
            storage.download().await.with_context(|| format!("nothing was restored from {url}"))?;
        writeln!(std::io::stdout(), "Downloaded {url}.")?;
        downloaded = Some(copy);
    }
    let file = downloaded.as_ref().map_or(file, |copy| copy.path().into());
    let Restored { contents, created_at, warning, revived } =
        backup::restore(&config, &Clock::default(), &file).await?;
    let mut out = std::io::stdout();
    writeln!(out, "Restored {contents}, as they were at {created_at}.")?;
    if !revived.is_empty() {
        writeln!(out, "\nThese are back as they were then:\n")?;
    }
    for (what, count) in revived {
        writeln!(out, "  {:>9} {what}", group_digits(count, ","))?;
    }
    writeln!(
        out,
        "\nBulk mail is paused: broadcasts, steps, invites, rewards, prizes and digests. In the \
         console, cancel what has gone out since, and then press Resume."
    )?;
    writeln!(out, "\nStart the server, or restart it if it is running on this database.")?;
    if let Some(warning) = warning {
        writeln!(std::io::stderr(), "warning: {warning}")?;
    }
    Ok(())
}
