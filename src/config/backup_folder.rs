//! The folder that automatic backups go to.

use std::path::PathBuf;

use crate::source::Source;
use crate::{BaseUrl, sqlite_file};

/// The folder's whole path. Without the setting, a public server on SQLite has a folder beside its
/// database.
pub fn read(source: &Source, database_url: &str, base_url: &BaseUrl) -> Option<PathBuf> {
    let folder = match source.text("WAITLIST_BACKUP_DIR") {
        Some(text) if text.eq_ignore_ascii_case("off") => return None,
        Some(text) => PathBuf::from(text),
        None if base_url.is_public() => sqlite_file(database_url)?.with_file_name("backups"),
        None => return None,
    };
    Some(std::path::absolute(&folder).unwrap_or(folder))
}
