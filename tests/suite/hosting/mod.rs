//! Running a server: the program, its jobs, and what a host can get wrong.

mod binary;
#[cfg(target_os = "linux")]
mod disk;
mod failover;
mod full_disk;
#[cfg(unix)]
mod hosted;
mod jobs;
mod secrets;
mod serving;

use crate::support::*;

const ANN: &str = "ann@example.com";
const LOGIN: Settings = &[("email", OWNER), ("password", PASSWORD)];
