//! `waitlist completions`

use std::io::Write;

use clap_complete::Shell;

#[derive(clap::Args)]
pub struct Arguments {
    /// The shell to write the script for
    shell: Shell,
}

pub fn run(mut command: clap::Command, Arguments { shell }: Arguments) -> anyhow::Result<()> {
    // The script goes to a buffer first, because `generate` panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "waitlist", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
