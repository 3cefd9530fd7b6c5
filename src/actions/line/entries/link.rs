//! Finds the entry that a signed link was made for.

use app::{App, Error, Result};
use clock::Time;
use db::line::entries;
use domain::boxed;
use domain::line::entry::Entry;
use domain::token::{Purpose, Token};

/// Loads the entry that a link opens. Fails if the link has expired or has been replaced.
#[boxed]
pub async fn open(app: &App, token: &str, purpose: Purpose) -> Result<Entry> {
    let token = app.verify(token, purpose)?;
    let entry = entries::get(&mut *app.db.read().await?, token.subject).await?;
    entry.filter(|entry| entry.honours(&token)).ok_or(Error::InvalidToken)
}

/// Finds the entry that a link of ours was made for, however old the link is. The result grants no
/// access: it only chooses a page's product and language, so a failed read leaves the defaults.
#[boxed]
pub async fn holder_of_dead_link(app: &App, token: &str, purposes: &[Purpose]) -> Option<Entry> {
    let verify = |purpose: &Purpose| Token::verify(token, *purpose, &app.keys, Time::LONG_AGO);
    let signed = purposes.iter().find_map(verify)?;
    let mut conn = app.db.read().await.ok()?;
    entries::get(&mut conn, signed.subject).await.ok()?
}
