//! Keeps automatic backups from filling a disk: together they take at most half of the room that
//! it would have without them.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::bail;

use super::dump;
use super::record::{BackupWithState, CompletedBackup, State};
use app::App;
use config::disk;

const LOOK_EVERY: Duration = Duration::from_millis(10);

/// Takes a folder's backups, the newest first, and deletes the oldest until another fits. The
/// newest always stays. Gives how many bytes must stay free.
pub fn make(folder: &Path, backups: &[PathBuf]) -> io::Result<u64> {
    // Not every file system tells its space.
    let Ok(space) = disk::space(folder) else { return Ok(0) };
    let size = |path| fs::metadata(path).map_or(0, |file| file.len());
    let (kept, must_stay_free) = plan(space.free, &Vec::from_iter(backups.iter().map(size)));
    for path in backups.iter().skip(kept) {
        tracing::warn!(?path, "deleting an old backup early, since its disk is short of room");
        delete(path)?;
    }
    Ok(must_stay_free)
}

/// How many backups of these sizes can stay beside a new one, and how many bytes must stay free.
fn plan(mut free: u64, sizes: &[u64]) -> (usize, u64) {
    let must_stay_free = free.saturating_add(sizes.iter().sum()) / 2;
    // The list has usually grown since the last one.
    let expected = sizes.first().map_or(0, |newest| newest + newest / 4);
    let mut kept = sizes.len();
    while kept > 1 && free < must_stay_free + expected {
        kept -= 1;
        free += sizes[kept];
    }
    (kept, must_stay_free)
}

pub fn delete(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        // Another node that shares the folder was first.
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        deleted => deleted,
    }
}

/// Writes a backup, and gives it up if the disk gets down to `must_stay_free` bytes.
pub async fn write_within_space(
    app: &App,
    path: &Path,
    state: State,
    must_stay_free: u64,
) -> anyhow::Result<BackupWithState> {
    let (at, folder) = (app.clock.now(), path.parent().unwrap_or(path));
    let runs_short = async {
        while !disk::space(folder).is_ok_and(|space| space.free < must_stay_free) {
            tokio::time::sleep(LOOK_EVERY).await;
        }
    };
    let contents = tokio::select! {
        written = dump::write(&app.db, &app.config, &app.clock, path) => written?,
        () = runs_short => bail!("the disk of {} has too little room", folder.display()),
    };
    let made =
        CompletedBackup { at, place: path.display().to_string(), contents: contents.to_string() };
    Ok(BackupWithState { made, state })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_backups_give_way_until_all_take_half_of_the_room() {
        assert_eq!(plan(1000, &[]), (0, 500));
        assert_eq!(plan(1000, &[100; 4]), (4, 700));
        assert_eq!(plan(400, &[100; 6]), (3, 500));
        assert_eq!(plan(0, &[100; 2]), (1, 100));
    }
}
