//! Where a SQLite database is on the disk.

use std::path::PathBuf;

use sqlx::sqlite::SqliteConnectOptions;

/// The whole path of the file that a SQLite URL names. `None` for any other URL.
pub fn sqlite_file(url: &str) -> Option<PathBuf> {
    if !url.starts_with("sqlite:") {
        return None;
    }
    let options: SqliteConnectOptions = url.parse().ok()?;
    std::path::absolute(options.get_filename()).ok()
}
