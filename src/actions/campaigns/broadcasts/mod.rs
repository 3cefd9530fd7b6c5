//! Writing a broadcast, and starting, pausing and cancelling it.

mod fan_out;

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::{Map, Value};

pub use self::fan_out::{mails_ahead, step};
use crate::mail::mail_admin::{self, Sample};
use crate::mail::reports;
use crate::{import, products};
use app::{Actor, App, Error, Result, UnitOfWork};
use clock::{Time, days};
use db::campaigns::broadcasts;
use db::line::answers;
use db::line::search::Search;
use db::mail::{outbox, state};
use db::team::audit;
use domain::boxed;
use domain::campaigns::broadcast::{Broadcast, BroadcastContent, BroadcastState};
use domain::id::Id;
use domain::line::filter::Filter;
use domain::line::paging::Sort;
use domain::mail::content::Campaign;
use domain::mail::merge;
use domain::products::{Product, Slug};
use i18n::Phrase;

const FURTHEST_AHEAD: Duration = days(366);
/// How many of the newest entries are looked at for answers that no question asks for.
const ENTRIES_SAMPLED: i64 = 100;

/// When a saved broadcast is to be sent. A draft is not sent.
#[derive(Debug, Clone, Copy)]
pub enum SendTime {
    Draft,
    Now,
    At(Time),
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, serde::Deserialize, utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = Order)]
pub enum BroadcastCommand {
    Pause,
    Resume,
    Cancel,
    /// Ends the wait between its two parts.
    SendRest,
}

/// The names of the merge fields that a broadcast or a step of this product can use.
#[boxed]
pub async fn merge_fields(app: &App, product: &Product) -> Result<Vec<String>> {
    let settings = &product.settings;
    let mut keys: BTreeSet<_> = settings
        .questions
        .iter()
        .map(|question| &question.key)
        .chain(&settings.imported_answers)
        .cloned()
        .collect();
    if settings.questions.is_empty() {
        // Such a product keeps whatever answers the API is sent.
        let mut conn = app.db.read().await?;
        let search =
            Search::plan(&mut conn, &product.slug, Filter::default(), Sort::Newest).await?;
        for ranked in search.page(&mut conn, None, ENTRIES_SAMPLED).await? {
            let stored = answers::of_entry(&mut conn, ranked.entry.id).await?;
            let answers: Map<String, Value> = serde_json::from_str(&stored).unwrap_or_default();
            keys.extend(
                answers.into_iter().map(|(key, _)| key).filter(|key| key.len() <= 64).take(10),
            );
        }
    }
    let answers = keys.iter().map(|key| format!("{}{key}", merge::ANSWER_PREFIX));
    Ok(merge::FIELDS.into_iter().map(String::from).chain(answers).collect())
}

#[boxed]
pub async fn count_recipients(app: &App, product: &Slug, filter: &Filter) -> Result<i64> {
    let mut conn = app.db.read().await?;
    let search = Search::plan(&mut conn, product, filter.clone(), Sort::Oldest).await?;
    Ok(search.count_subscribed(&mut conn).await?)
}

/// Whether to offer sending in two parts: people were imported since the last broadcast, and a
/// provider reports bounces.
#[boxed]
pub async fn may_need_two_parts(app: &App, product: &Slug) -> Result<bool> {
    if !reports::are_connected(app).await? {
        return Ok(false);
    }
    let conn = &mut *app.db.read().await?;
    let since = broadcasts::last_completed(conn, product).await?.map_or(Id::MIN, Id::first_at);
    Ok(audit::has_deed(conn, product, import::DEED, since).await?)
}

#[boxed]
pub async fn get(app: &App, product: &Slug, id: Id) -> Result<Broadcast> {
    let found = broadcasts::get(&mut *app.db.read().await?, id).await?;
    found.filter(|broadcast| broadcast.product == *product).ok_or(Error::NotFound)
}

/// Refuses a time that a broadcast cannot be scheduled for.
pub fn check_start(now: Time, start: Time) -> Result<()> {
    if now < start && start < now + FURTHEST_AHEAD {
        return Ok(());
    }
    Err(Error::invalid("send_at", Phrase::english("Use a time in the future, within a year.")))
}

/// Creates the broadcast with this ID, or changes it if it has not started.
#[boxed]
pub async fn save(
    app: &App,
    actor: &Actor,
    id: Id,
    slug: &Slug,
    content: BroadcastContent,
    when: SendTime,
) -> Result<Broadcast> {
    let product = products::get(app, slug).await?;
    let content = content.tidy(&merge_fields(app, &product).await?)?;
    let recipients = count_recipients(app, slug, &content.filter).await?;
    let mut work = UnitOfWork::on_product(app, slug).await?;
    let (state, send_at, deed) = match when {
        SendTime::Draft => (BroadcastState::Draft, None, "Saved a draft of"),
        SendTime::Now => (BroadcastState::Sending, Some(work.now), "Started"),
        SendTime::At(time) => {
            check_start(work.now, time)?;
            (BroadcastState::Scheduled, Some(time), "Scheduled")
        }
    };
    let before = match broadcasts::get(&mut work.tx, id).await? {
        Some(other) if other.product != *slug => return Err(Error::NotFound),
        Some(started) if started.has_started() => return Err(wrong_state(&started, "changed")),
        found => found.unwrap_or_else(|| Broadcast::draft(id, slug.clone())),
    };
    let broadcast = Broadcast { content, state, send_at, recipients, ..before };
    commit(work, actor, &broadcast, deed).await?;
    Ok(broadcast)
}

/// Pauses, resumes or cancels a broadcast, or sends its second part. Mail that is being sent at
/// this moment still arrives, and the rest is held or dropped at once.
#[boxed]
pub async fn command(
    app: &App,
    actor: &Actor,
    slug: &Slug,
    id: Id,
    order: BroadcastCommand,
) -> Result<Broadcast> {
    use BroadcastState::{Cancelled, Draft, Paused, Scheduled, Sending};
    let (mut work, mut broadcast) = lock(app, slug, id).await?;
    let (state, deed) = match (order, broadcast.state) {
        (BroadcastCommand::Pause, Sending | Paused) => (Paused, "Paused"),
        (BroadcastCommand::Resume, Sending | Paused) => (Sending, "Resumed"),
        (BroadcastCommand::Cancel, Sending | Paused | Cancelled) => (Cancelled, "Cancelled"),
        (BroadcastCommand::Cancel, Scheduled) => (Draft, "Unscheduled"),
        (BroadcastCommand::SendRest, Sending) => (Sending, "Sent the rest of"),
        (BroadcastCommand::SendRest, _) => return Err(wrong_state(&broadcast, "hurried")),
        (BroadcastCommand::Pause, _) => return Err(wrong_state(&broadcast, "paused")),
        (BroadcastCommand::Resume, _) => return Err(wrong_state(&broadcast, "resumed")),
        (BroadcastCommand::Cancel, _) => return Err(wrong_state(&broadcast, "cancelled")),
    };
    state::lock(&mut work.tx).await?;
    match state {
        Cancelled => outbox::cancel_broadcast(&mut work.tx, id, work.now).await?,
        Sending => broadcasts::release_held(&mut work.tx, id, work.now).await?,
        _ => {}
    }
    if order == BroadcastCommand::SendRest {
        broadcast.rest_at = Some(work.now);
    }
    broadcast.state = state;
    if state == Draft {
        broadcast.send_at = None;
    }
    commit(work, actor, &broadcast, deed).await?;
    get(app, slug, id).await
}

#[boxed]
pub async fn delete_draft(app: &App, actor: &Actor, slug: &Slug, id: Id) -> Result<()> {
    let (mut work, broadcast) = lock(app, slug, id).await?;
    if broadcast.has_started() {
        return Err(wrong_state(&broadcast, "deleted"));
    }
    broadcasts::delete(&mut work.tx, id).await?;
    actor.did(app, &mut work.tx, Some(slug), format!("Deleted the broadcast {id}")).await?;
    Ok(work.commit().await?)
}

/// Mails the broadcast to one address, with a sample person's values in its merge fields.
#[boxed]
pub async fn send_test(app: &App, actor: &Actor, slug: &Slug, id: Id, to: &str) -> Result<()> {
    get(app, slug, id).await?;
    mail_admin::send_sample(app, actor, slug, to, Sample::Campaign(Campaign::Broadcast(id))).await
}

async fn lock<'a>(app: &'a App, slug: &Slug, id: Id) -> Result<(UnitOfWork<'a>, Broadcast)> {
    let mut work = UnitOfWork::on_product(app, slug).await?;
    let found = broadcasts::get(&mut work.tx, id).await?;
    Ok((work, found.filter(|broadcast| broadcast.product == *slug).ok_or(Error::NotFound)?))
}

async fn commit(
    mut work: UnitOfWork<'_>,
    actor: &Actor,
    broadcast: &Broadcast,
    deed: &str,
) -> Result<()> {
    broadcasts::save(&mut work.tx, broadcast).await?;
    outbox::hold_if_paused(&mut work.tx, &[broadcast.id]).await?;
    let deed = format!("{deed} the broadcast “{}”", broadcast.content.subject);
    actor.did(work.app, &mut work.tx, Some(&broadcast.product), deed).await?;
    Ok(work.commit().await?)
}

fn wrong_state(broadcast: &Broadcast, what: &str) -> Error {
    Error::Conflict(format!(
        "This broadcast's state is {}, so it cannot be {what}.",
        broadcast.state
    ))
}
