//! Connecting, ordering and removing mail providers.

use std::time::Duration;

use super::backlog;
use app::{Actor, App, Error, Result};
use config::{BURSTS, MailProvider, Rate};
use db::Tx;
use db::mail::providers;
use db::mail::state::{self, SharedMailState};
use db::mail::transports::{self, ProviderState};
use domain::boxed;
use domain::field_error::FieldError;
use domain::id::Id;
use domain::text;
use i18n::Phrase;
use mail::{Provider, Senders};
use webhooks::{AddressPolicy, Unreachable};

pub const MAX_PROVIDERS: usize = 10;
const MAX_NAME_CHARS: usize = 80;
const MAX_LIMIT_CHARS: usize = 200;
/// The deadline for a host's lookup, and again for logging in. Both fit within that of a request.
const CHECK_DEADLINE: Duration = Duration::from_secs(5);

/// A provider's name and limits as they are typed. What is `None` stays as it is.
pub struct ProviderInput<'a> {
    pub name: Option<&'a str>,
    pub rate: Option<&'a str>,
    pub burst: Option<&'a str>,
    pub quota: Option<&'a str>,
}

impl ProviderInput<'_> {
    /// Sets the valid fields on `provider`, and gives an error for each of the others.
    pub fn apply(&self, provider: &mut MailProvider) -> Vec<FieldError> {
        let mut errors = Vec::new();
        let mut refuse = |field: &str, advice: &str| {
            errors.push(FieldError::new(field, Phrase::english(advice)));
        };
        if let Some(typed) = self.name {
            match parse_name(typed) {
                Some(name) => provider.name = name,
                None => refuse("name", &format!("Use 1 to {MAX_NAME_CHARS} characters.")),
            }
        }
        if let Some(typed) = self.rate {
            match parse_rate(typed) {
                Some(rate) => provider.rate = rate,
                None => refuse(
                    "rate",
                    "Use a rate such as “10 a second” or 10/1s, or “off” for no limit.",
                ),
            }
        }
        if let Some(typed) = self.burst {
            match parse_burst(typed) {
                Some(burst) => provider.burst = burst,
                None => refuse(
                    "burst",
                    &format!("Use a number from {} to {}.", BURSTS.start(), BURSTS.end()),
                ),
            }
        }
        if let Some(typed) = self.quota {
            let advice = "Use up to four limits, such as “100 a day, 3000 a month” or 100/1d,3000/30d. The longest period is 31 days.";
            match one_line(typed).and_then(|text| Rate::parse_quotas(&text)) {
                Some(quotas) => provider.quotas = quotas,
                None => refuse("quota", advice),
            }
        }
        errors
    }
}

fn one_line(typed: &str) -> Option<String> {
    text::line(typed, MAX_LIMIT_CHARS).ok()
}

fn parse_name(typed: &str) -> Option<String> {
    one_line(typed).filter(|name| (1..=MAX_NAME_CHARS).contains(&name.chars().count()))
}

/// Gives `Some(None)` for no limit, and `None` for text that is not a rate.
fn parse_rate(typed: &str) -> Option<Option<Rate>> {
    let text = one_line(typed)?;
    if text.is_empty() || text.eq_ignore_ascii_case("off") {
        return Some(None);
    }
    Rate::parse(&text).map(Some)
}

fn parse_burst(typed: &str) -> Option<u32> {
    let burst: u64 = one_line(typed)?.parse().ok()?;
    BURSTS.contains(&burst).then_some(burst as u32)
}

/// A provider that the console and the API can change, which the environment's is not.
#[boxed]
pub async fn get(app: &App, id: Id) -> Result<MailProvider> {
    Ok(app.mail_setup().await?.provider(&id.to_string()).ok_or(Error::NotFound)?.config.clone())
}

/// Connects and logs in, and gives what is wrong if anything is. `host_field` is named in a refusal.
#[boxed]
pub async fn test_connection(
    app: &App,
    config: &MailProvider,
    senders: &Senders,
    host_field: &str,
) -> Result<Option<String>> {
    if let Some(smtp) = config.smtp() {
        let found = tokio::time::timeout(
            CHECK_DEADLINE,
            AddressPolicy { may_be_private: true }.look_up(&smtp.host),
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

/// Adds the provider behind the others, or replaces the one with this ID.
#[boxed]
pub async fn save(app: &App, actor: &Actor, id: Id, provider: &MailProvider) -> Result<()> {
    let mut tx = begin_change(app).await?;
    let id = id.to_string();
    let all = providers::all(&mut tx).await?;
    let is_new = !all.iter().any(|(known, _)| *known == id);
    if is_new && all.len() >= MAX_PROVIDERS {
        return Err(Error::Conflict(format!(
            "{MAX_PROVIDERS} providers are connected, which is the limit. Remove one first."
        )));
    }
    providers::save(&mut tx, &id, provider).await?;
    // The change may have mended a fault, so faults and pauses are cleared. What the provider has
    // sent still counts against its limits.
    let states = transports::all(&mut tx).await?;
    let ProviderState { name, full_at, sent, last_success, .. } = states.of(&id);
    states
        .save(
            &mut tx,
            &ProviderState { name, full_at, sent, last_success, ..ProviderState::default() },
        )
        .await?;
    let deed = if is_new { "Connected" } else { "Changed" };
    commit_change(app, actor, tx, format!("{deed} the mail provider “{}”", provider.name)).await
}

/// Moves a provider in the order that they are tried. `place` counts from 1, and leaves out the
/// environment's provider.
#[boxed]
pub async fn move_to(app: &App, actor: &Actor, id: Id, place: usize) -> Result<()> {
    let mut tx = begin_change(app).await?;
    let mut all = providers::all(&mut tx).await?;
    let index = all.iter().position(|(known, _)| *known == id.to_string());
    let moved = all.remove(index.ok_or(Error::NotFound)?);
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
pub(super) async fn begin_change(app: &App) -> Result<Tx> {
    let mut tx = app.db.write().await?;
    let shared = state::lock(&mut tx).await?;
    state::save(&mut tx, SharedMailState { setup_version: Some(Id::new(&app.clock)), ..shared })
        .await?;
    Ok(tx)
}

pub(super) async fn commit_change(
    app: &App,
    actor: &Actor,
    mut tx: Tx,
    deed: String,
) -> Result<()> {
    actor.did(app, &mut tx, None, deed).await?;
    tx.commit().await?;
    app.mail_queued.notify_one();
    backlog::measure(app).await?;
    Ok(())
}
