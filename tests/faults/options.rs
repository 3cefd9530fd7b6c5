//! The command line.

use clap::{Parser, ValueEnum};

use crate::faults::Fault;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    /// One node.
    Sqlite,
    /// Two nodes, and Redis.
    Postgres,
}

/// Breaks things under a busy server, then checks that nothing was lost.
#[derive(Parser)]
pub struct Options {
    /// Fixes the order of the faults and what each person does, though not their timing
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// SQLite with one node, PostgreSQL and Redis with two, or both
    #[arg(long, value_delimiter = ',', default_value = "sqlite,postgres")]
    pub mode: Vec<Mode>,
    /// How often a node is killed in each mode
    #[arg(long, default_value_t = 6)]
    pub kills: usize,
    /// How often each other fault happens
    #[arg(long, default_value_t = 1)]
    pub rounds: usize,
    /// Adds the faults that take a quarter of a minute each
    #[arg(long)]
    pub slow: bool,
    /// Faults to leave out
    #[arg(long, value_delimiter = ',', value_name = "FAULTS")]
    pub without: Vec<Fault>,
}

impl Options {
    pub fn includes(&self, fault: Fault, mode: Mode) -> bool {
        fault.applies_to(mode) && (self.slow || !fault.is_slow()) && !self.without.contains(&fault)
    }
}
