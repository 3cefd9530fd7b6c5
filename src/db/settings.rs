//! Named values that all nodes share.

use crate::{Conn, Result};
use domain::boxed;

pub const SIGNING_KEY: &str = "signing_key";
pub const HASHING_KEY: &str = "hashing_key";
pub const BACKUP_BUCKET: &str = "backup_bucket";
/// The last backup that was made by hand.
pub const LAST_BACKUP: &str = "last_backup";
/// The last backup that an owner downloaded.
pub const LAST_DOWNLOAD: &str = "last_download";
/// How the automatic backups stand in each place.
pub const FOLDER_BACKUPS: &str = "folder_backups";
pub const BUCKET_BACKUPS: &str = "bucket_backups";
/// Each of the next three names is followed by the issuer's directory and the domain.
pub const ACME_ACCOUNT: &str = "acme_account";
pub const ACME_ATTEMPTS: &str = "acme_attempts";
pub const CERTIFICATE: &str = "certificate";
/// The answer to the issuer's challenge, which any node may be asked for.
pub const ACME_CHALLENGE: &str = "acme_challenge";
/// The time zone that the console shows times in.
pub const TIME_ZONE: &str = "time_zone";
/// The names of the proxies that the owner has confirmed in the console, separated by spaces.
pub const CONFIRMED_PROXIES: &str = "confirmed_proxies";
pub const MAIL_RESERVE: &str = "mail_reserve";
pub const MAIL_FROM: &str = "mail_from";
pub const MAIL_BULK_FROM: &str = "mail_bulk_from";
/// Present while joiners' domains are looked up before they are mailed.
pub const CHECK_DOMAINS: &str = "check_joiners_domains";
pub const FEEDBACK_SECRET: &str = "feedback_secret";
pub const RESEND_WEBHOOK_SECRET: &str = "resend_webhook_secret";
/// When a report last came, under this name and its provider's.
pub const LAST_REPORT: &str = "last_report";
/// The link that SNS wants opened, until its first report.
pub const SNS_SUBSCRIPTION: &str = "sns_subscription";
/// The last sent mail that was looked at for a reminder: when it left, and its ID.
pub const REMINDED_TO: &str = "reminded_to";
/// Present from a migration until entries and opt-outs have been brought to agree.
pub const OPT_OUTS_TO_UPGRADE: &str = "opt_outs_to_upgrade";
/// What an import keeps while it runs, under this name, its product's and its file's.
pub const IMPORT_FRONT: &str = "import_front";
pub const IMPORT_TURNS: &str = "import_turns";

/// The prefixes of the settings whose changes alone are not worth a backup.
pub const HOUSEKEEPING: &[&str] = &[
    LAST_BACKUP,
    LAST_DOWNLOAD,
    FOLDER_BACKUPS,
    BUCKET_BACKUPS,
    ACME_ATTEMPTS,
    ACME_CHALLENGE,
    LAST_REPORT,
    REMINDED_TO,
];

#[boxed]
pub async fn get(conn: &mut Conn, name: &str) -> Result<Option<String>> {
    sqlx::query_scalar("SELECT value FROM settings WHERE name = $1")
        .bind(name)
        .fetch_optional(conn)
        .await
}

#[boxed]
pub async fn set(conn: &mut Conn, name: &str, value: &str) -> Result<()> {
    let sql = "INSERT INTO settings (name, value) VALUES ($1, $2)
               ON CONFLICT (name) DO UPDATE SET value = excluded.value";
    sqlx::query(sql).bind(name).bind(value).execute(conn).await.map(drop)
}

/// The stored value, which is `first` only if there was none.
#[boxed]
pub async fn get_or_set(conn: &mut Conn, name: &str, first: &str) -> Result<String> {
    if let Some(stored) = get(conn, name).await? {
        return Ok(stored);
    }
    let sql = "INSERT INTO settings (name, value) VALUES ($1, $2)
               ON CONFLICT (name) DO UPDATE SET value = settings.value RETURNING value";
    sqlx::query_scalar(sql).bind(name).bind(first).fetch_one(conn).await
}

#[boxed]
pub async fn remove(conn: &mut Conn, name: &str) -> Result<()> {
    sqlx::query("DELETE FROM settings WHERE name = $1").bind(name).execute(conn).await.map(drop)
}

#[boxed]
pub async fn remove_starting(conn: &mut Conn, start: &str) -> Result<()> {
    let sql = "DELETE FROM settings WHERE substr(name, 1, length($1)) = $1";
    sqlx::query(sql).bind(start).execute(conn).await.map(drop)
}

/// Stores the value, or with `None` removes the setting.
#[boxed]
pub async fn put(conn: &mut Conn, name: &str, value: Option<&str>) -> Result<()> {
    match value {
        Some(value) => set(conn, name, value).await,
        None => remove(conn, name).await,
    }
}
