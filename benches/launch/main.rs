//! The launch benchmark. `docs/performance.md` gives its method and its options.

mod backups;
mod baseline;
mod console;
mod extremes;
mod flood;
mod heavy;
mod http;
mod import;
mod lists;
mod load;
mod options;
mod pacer;
mod process;
mod relay;
mod report;
mod requests;
mod scenarios;
mod sink;
mod store;
mod upgrade;
mod visitors;

use anyhow::{Result, anyhow, ensure};
use clap::Parser;

use self::options::Options;
use self::report::Report;
use self::sink::Sink;
use self::store::Store;

/// What every scenario works with.
struct Bench {
    options: Options,
    store: Store,
    baseline_store: Store,
    sink: Sink,
    report: Report,
}

fn main() -> Result<()> {
    let options = Options::parse();
    sqlx::any::install_default_drivers();
    if options.serve_baseline {
        return tokio::runtime::Runtime::new()?.block_on(baseline::serve());
    }
    // `cargo test --all-targets` starts this program too.
    if !options.bench {
        return Ok(());
    }
    // One thread, since the server needs the same cores.
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(run(options))
}

async fn run(options: Options) -> Result<()> {
    let store = Store::open(&options)?;
    let report = Report::new(&options, &store.describe().await?);
    let baseline_store = Store::open(&options)?;
    let mut bench = Bench { options, store, baseline_store, sink: Sink::start().await?, report };
    let outcome = tokio::select! {
        outcome = scenarios::run(&mut bench) => outcome,
        _ = tokio::signal::ctrl_c() => Err(anyhow!("interrupted")),
    };
    // What was measured before a failure is still worth having.
    print!("{}", bench.report);
    outcome.and(bench.store.close().await).and(bench.baseline_store.close().await)?;
    ensure!(bench.report.errors() == 0, "there were errors");
    Ok(())
}
