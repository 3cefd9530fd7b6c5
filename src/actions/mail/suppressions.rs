//! Finding suppressed addresses, and letting them be mailed again.

use app::{Actor, App, Error, Result, UnitOfWork};
use clock::Time;
use db::mail::suppressions::{self, Search};
use domain::boxed;
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::line::filter::parse_time;
use domain::text;
use domain::webhooks::event::{Event, EventKind};
use i18n::Phrase;

const MAX_SEARCH_CHARS: usize = 320;
const ENTRIES_PER_STEP: i64 = 500;

/// Builds a search from typed fields, each of which may be empty. `words` is a whole address, or a
/// part of a masked one.
pub fn search(app: &App, words: &str, reason: &str, since: &str) -> Result<Search> {
    let words =
        text::line(words, MAX_SEARCH_CHARS).map_err(|problem| Error::invalid("search", problem))?;
    // A masked address has bullets in it, and could otherwise pass for a whole one.
    let address: Option<EmailAddress> =
        if words.contains('•') { None } else { words.parse().ok() };
    let wrong = |field, advice| Error::invalid(field, Phrase::english(advice));
    let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
    Ok(Search {
        part: if address.is_some() { String::new() } else { words.to_lowercase() },
        hash: address.map(|address| suppressions::hash(&app.keys, &address)),
        reason: given(reason)
            .map(|text| text.parse())
            .transpose()
            .map_err(|_| wrong("reason", "Use bounce, complaint or provider."))?,
        since: given(since)
            .map_or(Ok(Time::LONG_AGO), |text| parse_time(&text))
            .map_err(|problem| Error::invalid("since", problem))?,
    })
}

#[boxed]
pub async fn lift(app: &App, actor: &Actor, hash: &str) -> Result<()> {
    let mut tx = app.db.write().await?;
    if suppressions::lift(&mut tx, &[hash.into()]).await? == 0 {
        return Err(Error::invalid("email", Phrase::english("That address is not suppressed.")));
    }
    actor.did(app, &mut tx, None, "Lifted a suppression").await?;
    Ok(tx.commit().await?)
}

/// Lifts the suppressions that match and existed at `seen_at`, and gives how many. Complaints are
/// left, since each was a person's own wish and is only lifted singly.
#[boxed]
pub async fn lift_all(app: &App, actor: &Actor, search: &Search, seen_at: Time) -> Result<u64> {
    let mut tx = app.db.write().await?;
    let lifted = search.lift(&mut tx, seen_at).await?;
    actor.did(app, &mut tx, None, format!("Lifted {lifted} suppressions together")).await?;
    tx.commit().await?;
    Ok(lifted)
}

/// Tells webhooks of the entries whose address has been suppressed. True while there may be more.
#[boxed]
pub async fn announce_step(app: &App) -> db::Result<bool> {
    let ids = suppressions::unannounced(&mut *app.db.read().await?, ENTRIES_PER_STEP).await?;
    if ids.is_empty() {
        return Ok(false);
    }
    let mut work = UnitOfWork::on_entries(app, &ids).await?;
    let ids = suppressions::take_unannounced(&mut work.tx, &ids).await?;
    let hash =
        |id: Id| Some((id, suppressions::hash(&app.keys, &work.locked.entry(id)?.address()?)));
    let (ids, hashes): (Vec<_>, Vec<_>) = ids.into_iter().filter_map(hash).unzip();
    // A suppression that turned out to be our own fault may have been lifted since, and gets no
    // event.
    let reasons = suppressions::among(&mut work.tx, &hashes).await?;
    for (id, hash) in ids.into_iter().zip(hashes) {
        if let Some(reason) = reasons.get(&hash) {
            work.announce(
                Event::about(id, EventKind::Suppressed).with("reason", reason.to_string()),
            );
        }
    }
    work.commit().await?;
    Ok(true)
}
