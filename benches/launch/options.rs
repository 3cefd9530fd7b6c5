//! The command line.

use std::path::PathBuf;
use std::time::Duration;

use clap::value_parser;

/// Sample addresses hold eight digits.
const ENTRIES: std::ops::Range<u64> = 100..100_000_000;

/// Loads the waitlist binary over loopback, and prints what it measured as Markdown.
#[derive(clap::Parser)]
pub struct Options {
    /// What to measure; all of it by default
    scenarios: Vec<Scenario>,
    /// A PostgreSQL server on which to make and drop databases, in place of SQLite
    #[arg(long, value_name = "URL")]
    pub postgres: Option<url::Url>,
    /// The size of the list, the backlog and the imported file
    #[arg(long, default_value_t = 1_000_000, value_parser = value_parser!(u64).range(ENTRIES))]
    pub entries: u64,
    /// The other list sizes that `scaling` measures
    #[arg(long, default_value = "10000", value_delimiter = ',')]
    #[arg(value_parser = value_parser!(u64).range(ENTRIES))]
    pub sizes: Vec<u64>,
    /// How many runs each median is taken from
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u32).range(1..=100))]
    pub runs: u32,
    /// The length of a run
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u64).range(1..=600))]
    seconds: u64,
    /// Keep filled databases, and reuse them: in this folder, or on the PostgreSQL server
    #[arg(long, value_name = "FOLDER")]
    pub keep: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    pub bench: bool,
    #[arg(long, hide = true)]
    pub serve_baseline: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Scenario {
    /// Time `waitlist demo`, even if a filled database was kept
    Fill,
    /// Status reads with live rank
    Status,
    /// Joins of new addresses
    Joins,
    /// Joins, and then confirms of those entries
    Confirms,
    /// Pages and forms as browsers ask for them: alone, mixed, and with PostgreSQL 2 ms away
    Visitors,
    /// What automatic backups cost joins, on SQLite
    Backups,
    /// The whole list as CSV
    Export,
    /// Mail through three providers, each with quotas
    Mail,
    /// Status reads and joins, and both again with a mail queued for every entry
    Backlog,
    /// Joins, alone and with every entry waiting for a step of a sequence, and what that costs an idle server
    Sequence,
    /// Status reads and joins, and both again at each of --sizes
    Scaling,
    /// Each page of the console, and searches
    Console,
    /// `waitlist import` beside a server that takes joins
    Import,
    /// Starting on a database of the first release, after a start that was killed
    Upgrade,
    /// Clearing 100,000 junk entries
    Flood,
    /// The costliest input within the limits, and lists of equal scores
    Extremes,
    /// Pictures, workbooks and other heavy work, all at once
    Heavy,
}

impl Options {
    pub fn names(&self, scenario: Scenario) -> bool {
        self.scenarios.contains(&scenario)
    }

    pub fn wants(&self, scenario: Scenario) -> bool {
        self.scenarios.is_empty() || self.names(scenario)
    }

    pub fn run_length(&self) -> Duration {
        Duration::from_secs(self.seconds)
    }

    pub fn warm_up(&self) -> Duration {
        self.run_length() / 5
    }
}
