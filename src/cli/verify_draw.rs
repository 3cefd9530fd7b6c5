//! `waitlist verify-draw`

use std::io::{Read, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};

use domain::contests::draw::{self, Results};

/// Room for ten million entrants.
const MAX_BYTES: u64 = 256 * 1024 * 1024;

#[derive(clap::Args)]
pub struct Arguments {
    /// The results.json from the contest's page
    file: PathBuf,
}

pub fn run(Arguments { file }: Arguments) -> anyhow::Result<()> {
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(&file).and_then(|it| it.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    let length = read.with_context(|| format!("cannot read {}", file.display()))?;
    ensure!(length as u64 <= MAX_BYTES, "the file is over 256 MiB");
    let results: Results = serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)
        .context("this is not the results.json of a contest")?;
    results.verify().context("the results do not check out")?;

    // Whoever made the file chose its words, which must not steer the terminal.
    let plain = |text: &str| text.replace(char::is_control, " ");
    let out = &mut std::io::stdout();
    writeln!(out, "“{}” checks out.\n\nList   {}", plain(&results.title), results.list_hash)?;
    if let Some(round) = results.round {
        writeln!(out, "Round  {round}, of {}", draw::time_of(round))?;
    }
    writeln!(out, "Compare these with what the page showed before the draw.\n")?;
    for (prize, winner) in
        results.top_prizes.iter().chain(&results.draw_prizes).zip(&results.winners)
    {
        writeln!(out, "{:12}  {}", plain(winner.as_deref().unwrap_or("nobody")), plain(prize))?;
    }
    Ok(())
}
