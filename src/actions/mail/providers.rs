//! Connecting, ordering and removing mail providers.

use domain::boxed;
use std::time::Duration;

use super::backlog;
use app::{Actor, App, Error, Result};
use config::{BURSTS, MailProvider, Rate};
use db::Tx;
use db::mail::providers;
use db::mail::state::{self, Shared};
use db::mail::transports::{self, TransportState};
use domain::field_error::FieldError;
use domain::id::Id;
use domain::text;
use i18n::Phrase;
use mail::{Provider, Senders};
use webhooks::{Reach, Unreachable};

pub const MAX_PROVIDERS: usize = 10;
const MAX_NAME_CHARS: usize = 80;
const MAX_LIMIT_CHARS: usize = 200;
/// With the lookup before it, well within the deadline of a request.
const CHECK_DEADLINE: Duration = Duration::from_secs(5);

/// A provider's name and limits as they are typed. What is `None` stays as it is.
pub struct Typed<'a> {
    pub name: Option<&'a str>,
    pub rate: Option<&'a str>,
    pub burst: Option<&'a str>,
    pub quota: Option<&'a str>,
}

impl Typed<'_> {
    /// Gives what is wrong.
    pub fn apply(&self, provider: &mut MailProvider) -> Vec<FieldError> {
        let mut errors = Vec::new();
        let mut read =
            |field, typed: Option<&str>, advice: &str, set: &mut dyn FnMut(&str) -> Option<()>| {
                if typed.is_some_and(|typed| {
                    text::line(typed, MAX_LIMIT_CHARS).ok().and_then(|text| set(&text)).is_none()
                }) {
                    errors.push(FieldError::new(field, Phrase::english(advice)));
                }
            };
        read("name", self.name, &format!("Use 1 to {MAX_NAME_CHARS} characters."), &mut |text| {
            (1..=MAX_NAME_CHARS)
                .contains(&text.chars().count())
                .then(|| provider.name = text.into())
        });
        read(
            "rate",
            self.rate,
            "Use a rate such as “10 a second” or 10/1s, or “off” for no limit.",
            &mut |text| {
                let is_off = text.is_empty() || text.eq_ignore_ascii_case("off");
                provider.rate = if is_off { None } else { Some(Rate::parse(text)?) };
                Some(())
            },
        );
        read(
            "burst",
            self.burst,
            &format!("Use a number from {} to {}.", BURSTS.start(), BURSTS.end()),
            &mut |text| {
                text.parse()
                    .ok()
                    .filter(|burst| BURSTS.contains(burst))
                    .map(|burst: u64| provider.burst = burst as u32)
            },
        );
        let advice = "Use up to four limits, such as “100 a day, 3000 a month” or 100/1d,3000/30d. The longest period is 31 days.";
        read("quota", self.quota, advice, &mut |text| {
            Rate::parse_quotas(text).map(|quotas| provider.quotas = quotas)
        });
        errors
    }
}

/// One of those that the console and the API can change.
#[boxed]
pub async fn get(app: &App, id: Id) -> Result<MailProvider> {
    Ok(app.mail_setup().await?.provider(&id.to_string()).ok_or(Error::NotFound)?.config.clone())
}

/// Connects and logs in, and gives what is wrong if anything is. `host_field` is named in a refusal.
#[boxed]
pub async fn try_out(
    app: &App,
    config: &MailProvider,
    senders: &Senders,
    host_field: &str,
) -> Result<Option<String>> {
    if let Some(smtp) = config.smtp() {
        let found = tokio::time::timeout(
            CHECK_DEADLINE,
            Reach { may_be_private: true }.look_up(&smtp.host),
        )
        .await;
        if matches!(found, Ok(Err(Unreachable::Special))) {
            return Err(Error::invalid(
                host_field,
                Phrase::english(
                    "That is a link-local or reserved address, where no mail server belongs.",
                ),
            ));
        }
    }
    let provider = Provider::new(String::new(), config.clone(), &app.config.mail, &app.http);
    Ok(provider.check(senders, CHECK_DEADLINE).await.err())
}

/// Adds it behind the others, or replaces the one with this ID.
#[boxed]
pub async fn save(app: &App, actor: &Actor, id: Id, provider: &MailProvider) -> Result<()> {
    let (mut tx, id) = (begin_change(app).await?, id.to_string());
    let all = providers::all(&mut tx).await?;
    let is_new = !all.iter().any(|(known, _)| *known == id);
    if is_new && all.len() >= MAX_PROVIDERS {
        return Err(Error::Conflict(format!(
            "{MAX_PROVIDERS} providers are connected, which is the limit. Remove one first."
        )));
    }
    providers::save(&mut tx, &id, provider).await?;
    // What was wrong may be mended, but what it has sent still counts.
    let states = transports::all(&mut tx).await?;
    let TransportState { name, full_at, sent, last_success, .. } = states.of(&id);
    states
        .save(
            &mut tx,
            &TransportState { name, full_at, sent, last_success, ..TransportState::default() },
        )
        .await?;
    let deed = if is_new { "Connected" } else { "Changed" };
    commit_change(app, actor, tx, format!("{deed} the mail provider “{}”", provider.name)).await
}

/// `place` counts from 1, among those that are not the environment's.
#[boxed]
pub async fn move_to(app: &App, actor: &Actor, id: Id, place: usize) -> Result<()> {
    let mut tx = begin_change(app).await?;
    let mut all = providers::all(&mut tx).await?;
    let moved = all
        .remove(all.iter().position(|(known, _)| *known == id.to_string()).ok_or(Error::NotFound)?);
    let deed = format!("Moved the mail provider “{}”", moved.1.name);
    all.insert(place.saturating_sub(1).min(all.len()), moved);
    providers::put_in_order(&mut tx, &Vec::from_iter(all.into_iter().map(|(id, _)| id))).await?;
    commit_change(app, actor, tx, deed).await
}

#[boxed]
pub async fn remove(app: &App, actor: &Actor, id: Id) -> Result<()> {
    let name = get(app, id).await?.name;
    let mut tx = begin_change(app).await?;
    if !providers::delete(&mut tx, &id.to_string()).await? {
        return Err(Error::NotFound);
    }
    transports::delete(&mut tx, &id.to_string()).await?;
    commit_change(app, actor, tx, format!("Removed the mail provider “{name}”")).await
}

/// A transaction after which every node reads the providers and the senders again.
pub async fn begin_change(app: &App) -> Result<Tx> {
    let mut tx = app.db.write().await?;
    let shared = state::lock(&mut tx).await?;
    state::save(&mut tx, Shared { setup_version: Some(Id::new(&app.clock)), ..shared }).await?;
    Ok(tx)
}

pub async fn commit_change(app: &App, actor: &Actor, mut tx: Tx, deed: String) -> Result<()> {
    actor.did(app, &mut tx, None, deed).await?;
    tx.commit().await?;
    app.mail_queued.notify_one();
    Ok(backlog::measure(app).await.map(drop)?)
}
