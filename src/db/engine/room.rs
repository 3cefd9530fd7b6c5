//! Whether the database has room to write.

use std::fmt;
use std::mem::discriminant;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::error_codes;
use crate::Result;
use config::disk::{self, Space};

/// With fewer bytes free, one batch of joins may not fit.
const FULL_BELOW: u64 = 512 << 10;
/// A disk is filling once under a fifth of it is free, unless that is still this much.
const PLENTY: u64 = 2 << 30;

#[derive(Debug, Clone, PartialEq)]
pub enum Shortage {
    /// Writes still succeed.
    Filling(Space),
    Full,
    /// A write failed with this message. It is the only sign that PostgreSQL's disk is full.
    Refused(String),
}

impl Shortage {
    fn of(space: Space, database_bytes: u64) -> Option<Self> {
        // A migration or a backup can need as much again as the database has.
        let wanted = (space.total / 5).min(PLENTY).max(database_bytes);
        if space.total == 0 {
            // Some network and user-space file systems give no size.
            None
        } else if space.free < FULL_BELOW {
            Some(Self::Full)
        } else if space.free < wanted {
            Some(Self::Filling(space))
        } else {
            None
        }
    }

    pub fn stops_writes(&self) -> bool {
        !matches!(self, Self::Filling(_))
    }
}

impl fmt::Display for Shortage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let meanwhile = "Sign-ups and other changes fail until then. Export and backup still work.";
        match self {
            Self::Filling(space) => write!(
                f,
                "The database's disk is filling up: {space}. Make room or enlarge it, since \
                 nobody can join once it is full."
            ),
            Self::Full => {
                write!(f, "The database's disk is full. Make room or enlarge it. {meanwhile}")
            }
            Self::Refused(cause) => write!(
                f,
                "The database takes no writes ({cause}). Give it room, or the right to write. \
                 {meanwhile}"
            ),
        }
    }
}

/// Judges from the disk's free space, and from how the last write ended, whether writes succeed.
#[derive(Debug)]
pub struct SpaceMonitor {
    /// `None` for PostgreSQL, whose disk cannot be seen from here.
    sqlite_file: Option<PathBuf>,
    state: Mutex<MonitorState>,
}

#[derive(Debug, Default)]
struct MonitorState {
    /// The database's message, if it refused the last write that was noted.
    refusal: Option<String>,
    last_logged: Option<Shortage>,
}

impl SpaceMonitor {
    pub fn new(sqlite_file: Option<PathBuf>) -> Self {
        Self { sqlite_file, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, MonitorState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn space(&self) -> Option<Space> {
        disk::space(self.sqlite_file.as_ref()?).ok()
    }

    pub fn shortage(&self) -> Option<Shortage> {
        let file = self.sqlite_file.as_ref().and_then(|path| path.metadata().ok());
        let bytes = file.map_or(0, |file| file.len());
        let on_disk = self.space().and_then(|space| Shortage::of(space, bytes));
        if on_disk == Some(Shortage::Full) {
            return on_disk;
        }
        self.state().refusal.clone().map(Shortage::Refused).or(on_disk)
    }

    pub fn note_write(&self, result: &Result<()>) {
        self.state().refusal = match result {
            Err(error) if error_codes::is_unwritable(error) => {
                Some(error.as_database_error().map_or(error.to_string(), |it| it.message().into()))
            }
            _ => None,
        };
        let shortage = self.shortage();
        let before = std::mem::replace(&mut self.state().last_logged, shortage.clone());
        if before.as_ref().map(discriminant) == shortage.as_ref().map(discriminant) {
            return;
        }
        match shortage {
            Some(shortage) if shortage.stops_writes() => tracing::error!("{shortage}"),
            Some(shortage) => tracing::warn!("{shortage}"),
            None => tracing::info!("the database has room to write again"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GIB: u64 = 1 << 30;

    #[test]
    fn a_disk_is_filling_by_its_size_and_the_databases() {
        let is_filling = |free, total, database| {
            let space = Space { free, total };
            Shortage::of(space, database) == Some(Shortage::Filling(space))
        };
        assert!(is_filling(GIB / 6, GIB, 0) && !is_filling(GIB / 4, GIB, 0));
        assert!(is_filling(GIB, 1000 * GIB, 0) && !is_filling(3 * GIB, 1000 * GIB, 0));
        assert!(is_filling(3 * GIB, 10 * GIB, 4 * GIB));
        assert_eq!(Shortage::of(Space { free: 4096, total: GIB }, 0), Some(Shortage::Full));
        assert_eq!(Shortage::of(Space { free: 0, total: 0 }, 1), None);
    }
}
