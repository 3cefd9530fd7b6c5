//! What a host can get wrong: a disk that does not last or fills up, and secrets that are exposed.

#[cfg(target_os = "linux")]
mod disk;
mod full_disk;
mod secrets;

use crate::support::*;

const ANN: &str = "ann@example.com";
const LOGIN: Settings = &[("email", OWNER), ("password", PASSWORD)];
