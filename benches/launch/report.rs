//! What was measured, beside its goals, as Markdown.

use std::fmt;
use std::time::Duration;

use indicatif::HumanCount;

use crate::load::CONNECTIONS;
use crate::options::Options;

const PROMPT: Duration = Duration::from_millis(100);
const SERVER_MIB: u64 = 64;
const COMMAND_MIB: u64 = 128;

/// Something that is done many times a second.
#[derive(Default)]
pub struct Rate {
    /// Successes a second, in each run.
    pub runs: Vec<f64>,
    pub latencies: Vec<Duration>,
    /// All successes, the warm-up's included.
    pub answered: u64,
    pub errors: u64,
    /// In KiB.
    pub memory: Option<u64>,
}

impl Rate {
    /// Puts runs together, of which the first only warmed up.
    pub fn after_warm_up(runs: Vec<Self>) -> Self {
        let mut all = Self::default();
        for (number, run) in runs.into_iter().enumerate() {
            all.answered += run.answered;
            all.errors += run.errors;
            if number > 0 {
                all.runs.extend(run.runs);
                all.latencies.extend(run.latencies);
            }
        }
        all
    }
}

/// Something that is done alone, and timed.
#[derive(Default)]
pub struct Timing {
    pub times: Vec<Duration>,
    pub errors: u64,
    /// In KiB.
    pub memory: Option<u64>,
    pub goal: Option<Duration>,
}

#[derive(Default)]
pub struct Goal {
    /// The earlier row that the rate is divided by.
    against: Option<&'static str>,
    bound: Option<Bound>,
    slowest: Option<Duration>,
}

#[derive(Clone, Copy)]
enum Bound {
    AtLeast(f64),
    AtMost(f64),
    PerSecond(f64),
}

impl Goal {
    pub fn beside(row: &'static str) -> Self {
        Self { against: Some(row), ..Self::default() }
    }

    pub fn at_least(ratio: f64, row: &'static str) -> Self {
        Self { bound: Some(Bound::AtLeast(ratio)), ..Self::beside(row) }
    }

    pub fn at_most(ratio: f64, row: &'static str) -> Self {
        Self { bound: Some(Bound::AtMost(ratio)), ..Self::beside(row) }
    }

    pub fn per_second(rate: f64) -> Self {
        Self { bound: Some(Bound::PerSecond(rate)), ..Self::default() }
    }

    pub fn promptly(self) -> Self {
        Self { slowest: Some(PROMPT), ..self }
    }
}

#[derive(Default)]
pub struct Report {
    heading: String,
    medians: Vec<(String, f64)>,
    rates: Vec<String>,
    timings: Vec<String>,
    errors: u64,
}

impl Report {
    pub fn new(options: &Options, engine: &str) -> Self {
        let heading = format!(
            "{engine}; {} entries; {CONNECTIONS} connections; median of {} runs of {:?}; {} cores{}.",
            HumanCount(options.entries),
            options.runs,
            options.run_length(),
            std::thread::available_parallelism().map_or(1, usize::from),
            if cfg!(debug_assertions) { "; **NOT a release build**" } else { "" },
        );
        eprintln!("{heading}");
        Self { heading, ..Self::default() }
    }

    pub fn errors(&self) -> u64 {
        self.errors
    }

    pub fn add_rate(&mut self, title: &str, mut rate: Rate, goal: Goal) {
        rate.runs.sort_by(f64::total_cmp);
        rate.latencies.sort_unstable();
        let [slowest, median, fastest] =
            [0, 50, 100].map(|percent| percentile(&rate.runs, percent).unwrap_or(0.0));
        let p99 = percentile(&rate.latencies, 99);
        let against = self.medians.iter().rfind(|(row, _)| Some(row.as_str()) == goal.against);
        let ratio = against.map(|(_, other)| median / other);
        let (bound, missed) = match goal.bound {
            Some(Bound::AtLeast(least)) => {
                (format!("≥ {least:.2} ×"), ratio.is_some_and(|ratio| ratio < least))
            }
            Some(Bound::AtMost(most)) => {
                (format!("≤ {most:.2} ×"), ratio.is_some_and(|ratio| ratio > most))
            }
            Some(Bound::PerSecond(least)) => (format!("≥ {}/s", whole(least)), median < least),
            None => (String::new(), false),
        };
        let longest = rate.latencies.last().copied();
        let late = longest.zip(goal.slowest).is_some_and(|(longest, goal)| longest >= goal);
        self.rates.push(row(&[
            title.into(),
            whole(median),
            format!("{} to {}", whole(slowest), whole(fastest)),
            p99.map(time).unwrap_or_default(),
            marked(longest.map(time).unwrap_or_default(), late),
            memory(rate.memory, SERVER_MIB),
            marked(rate.errors, rate.errors > 0),
            (against.zip(ratio))
                .map(|((row, _), ratio)| format!("{ratio:.2} × {}", row.to_lowercase()))
                .unwrap_or_default(),
            marked(bound, missed),
        ]));
        self.medians.push((title.into(), median));
        self.errors += rate.errors;
    }

    pub fn add_page(&mut self, route: &str, timing: Timing) {
        self.add_timing(format!("`{route}`"), timing, SERVER_MIB);
    }

    pub fn add_command(&mut self, title: String, timing: Timing) {
        self.add_timing(title, timing, COMMAND_MIB);
    }

    pub fn add_timing(&mut self, title: String, mut timing: Timing, most_mib: u64) {
        timing.times.sort_unstable();
        let [median, slowest] =
            [50, 100].map(|percent| percentile(&timing.times, percent).unwrap_or_default());
        let goal = timing.goal.map(|goal| marked(format!("< {goal:?}"), median >= goal));
        self.timings.push(row(&[
            title,
            time(median),
            time(slowest),
            memory(timing.memory, most_mib),
            marked(timing.errors, timing.errors > 0),
            goal.unwrap_or_default(),
        ]));
        self.errors += timing.errors;
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\n{}", self.heading)?;
        let rates = "| | Per second | Runs | p99 | Slowest | Peak memory | Errors | Ratio | Goal |\n\
            |---|--:|--:|--:|--:|--:|--:|---|---|";
        let timings =
            "| | Time | Slowest | Peak memory | Errors | Goal |\n|---|--:|--:|--:|--:|---|";
        for (head, rows) in [(rates, &self.rates), (timings, &self.timings)] {
            if !rows.is_empty() {
                writeln!(f, "\n{head}\n{}", rows.join("\n"))?;
            }
        }
        Ok(())
    }
}

/// Also shows the row at once, since the tables come only at the end.
fn row(cells: &[String]) -> String {
    let row = format!("| {} |", cells.join(" | "));
    eprintln!("{row}");
    row
}

/// By nearest rank.
fn percentile<T: Copy>(sorted: &[T], percent: usize) -> Option<T> {
    sorted.get((sorted.len() * percent).div_ceil(100).saturating_sub(1)).copied()
}

fn marked(cell: impl fmt::Display, missed: bool) -> String {
    if missed { format!("**{cell} (missed)**") } else { cell.to_string() }
}

fn whole(rate: f64) -> String {
    HumanCount(rate.round() as u64).to_string()
}

fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.1} s"),
        seconds => format!("{:.1} ms", seconds * 1000.0),
    }
}

fn memory(kib: Option<u64>, goal_mib: u64) -> String {
    let cell = |kib| marked(format!("{} MiB", kib / 1024), kib / 1024 >= goal_mib);
    kib.map(cell).unwrap_or_default()
}
