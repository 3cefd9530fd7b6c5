//! Breaks things under the real binary while a crowd uses it, then checks that nothing was lost.
//! `docs/reliability.md` is the manual, and `cargo test --test faults -- --help` lists the options.

mod calm;
mod checks;
mod client;
mod crowd;
mod deadline;
mod evidence;
mod failover;
mod faults;
mod options;
mod post;
mod record;
mod run;
mod seats;
mod site;
mod stage;
mod wait;

#[allow(dead_code, clippy::unwrap_used, clippy::expect_used, reason = "shared with the suite")]
#[path = "../suite/support/letter.rs"]
mod letter;
#[allow(dead_code, clippy::unwrap_used, reason = "shared with the suite")]
#[path = "../suite/support/relay.rs"]
mod relay;

use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;

use self::faults::Fault;
use self::letter::Letter;
use self::options::{Mode, Options};
use self::site::disk;

/// Tells a child of the harness which mode is its own.
const CHILD: &str = "WAITLIST_FAULTS_CHILD";

fn main() -> ExitCode {
    let options = Options::parse();
    let result = match std::env::var(CHILD).ok().and_then(|mode| mode.parse().ok()) {
        Some(mode) => run_one(mode, &options),
        None => run_all(&options),
    };
    result
        .inspect_err(|error| eprintln!("\n{error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Each mode gets a process, since SQLite's needs mounts of its own. They run side by side,
/// because most of a run is waiting.
fn run_all(options: &Options) -> Result<()> {
    let harness = std::env::current_exe()?;
    let mut commands = Vec::new();
    for &mode in &options.mode {
        let mut command = match options.includes(Fault::FullDisk, mode) {
            true => disk::with_own_mounts(&harness)?,
            false => Command::new(&harness),
        };
        command.args(std::env::args_os().skip(1)).env(CHILD, mode.to_string());
        commands.push(command);
    }
    let children: Vec<_> = commands.iter_mut().map(Command::spawn).collect();
    let mut failed = Vec::new();
    for (mode, child) in options.mode.iter().zip(children) {
        if !child.and_then(|mut child| child.wait()).is_ok_and(|status| status.success()) {
            failed.push(mode.to_string());
        }
    }
    ensure!(failed.is_empty(), "seed {} failed on {}", options.seed, failed.join(" and "));
    Ok(())
}

#[tokio::main]
async fn run_one(mode: Mode, options: &Options) -> Result<()> {
    let folder = tempfile::Builder::new().prefix("waitlist-faults-").tempdir()?;
    // Dropping the run stops every process that it has started.
    let report = tokio::select! {
        report = run::run(mode, options, folder.path()) => report,
        _ = tokio::signal::ctrl_c() => bail!("interrupted"),
    };
    let report =
        report.with_context(|| format!("{mode} failed (logs in {})", folder.keep().display()));
    println!("{}", report?);
    Ok(())
}
