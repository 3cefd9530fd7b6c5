//! A backup is gzip of JSON lines: a [`Header`], then each table's [`Marker`] followed by its rows
//! as arrays, then the marker of the end.

use serde::{Deserialize, Serialize};

use clock::Time;
use config::Config;
use domain::keys::Keys;

pub const NAME: &str = "waitlist-backup";
/// The version of the layout above. A change to the tables changes only the header's `migration`.
pub const VERSION: i64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    format: String,
    version: i64,
    /// The newest migration that the database had when it was backed up.
    pub migration: i64,
    pub created_at: Time,
    /// See [`fingerprints`].
    pub signing_keys: Vec<String>,
}

impl Header {
    pub fn new(migration: i64, created_at: Time, signing_keys: Vec<String>) -> Self {
        Self { format: NAME.into(), version: VERSION, migration, created_at, signing_keys }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Marker {
    Table { name: String, columns: Vec<String> },
    End { rows: usize },
}

/// A hash for each signing key, the current key's first. They tell whether two servers accept the
/// same links, without the backup holding a key.
pub fn fingerprints(config: &Config, generated_key: Option<&str>) -> Vec<String> {
    let previous = config.previous_secret.as_deref().or(config.secret.as_ref().and(generated_key));
    let Some(current) = config.secret.as_deref().or(generated_key).or(previous) else {
        return Vec::new();
    };
    let keys = Keys::new(current, previous, "");
    keys.verifying().map(|(_, key)| key.hex_mac("backup", "")).collect()
}
