//! Making, using and revoking API keys.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::products;
use app::{Actor, App, Error, Result};
use db::lock_name;
use db::team::api_keys;
use domain::boxed;
use domain::id::Id;
use domain::keys::Key;
use domain::products::MAX_NAME_CHARS;
use domain::team::api_key::{ApiKey, PREFIX, Scope, Tier};
use domain::text;
use i18n::Phrase;
use limits::allowance::{self, Usage};

pub const MAX_KEYS: usize = 100;
const HINT_CHARS: usize = PREFIX.len() + 6;

pub struct Draft<'a> {
    pub name: &'a str,
    pub scopes: Vec<Scope>,
    /// The one product that the key may reach, or `None` for all.
    pub product: Option<&'a str>,
    pub tier: Tier,
}

/// Creates a key and returns its secret, which is not stored.
pub async fn create(app: &App, actor: &Actor, draft: Draft<'_>) -> Result<String> {
    let refuse = |field, why: &str| Err(Error::invalid(field, Phrase::english(why)));
    let name = text::line(draft.name, MAX_NAME_CHARS)
        .map_err(|problem| Error::invalid("name", problem))?;
    if name.is_empty() {
        return refuse("name", "Name it after what will use it.");
    }
    if draft.scopes.is_empty() {
        return refuse("scope", "Choose at least one.");
    }
    let product = match draft.product {
        Some(slug) => Some(products::named(app, slug).await?.slug.clone()),
        None => None,
    };
    let secret = format!("{PREFIX}{}", Key::generate_secret());
    let key = ApiKey {
        id: Id::new(&app.clock),
        name,
        secret_hash: hash(app, &secret),
        hint: secret.chars().take(HINT_CHARS).collect(),
        scopes: Vec::from_iter(draft.scopes.iter().map(Scope::to_string)).join(" "),
        product,
        tier: draft.tier,
    };
    let mut tx = app.db.write().await?;
    lock_name(&mut tx, "api keys").await?;
    if api_keys::all(&mut tx).await?.len() >= MAX_KEYS {
        return refuse(
            "name",
            &format!("One server holds at most {MAX_KEYS} keys. Revoke one first."),
        );
    }
    api_keys::add(&mut tx, &key).await?;
    let deed = format!("Created the API key “{}”", key.name);
    actor.did(app, &mut tx, key.product.as_ref(), deed).await?;
    tx.commit().await?;
    Ok(secret)
}

fn hash(app: &App, secret: &str) -> String {
    app.keys.hash("api key", secret)
}

#[boxed]
pub async fn revoke(app: &App, actor: &Actor, id: Id) -> Result<()> {
    let mut tx = app.db.write().await?;
    let key = api_keys::delete(&mut tx, id).await?.ok_or(Error::NotFound)?;
    let deed = format!("Revoked the API key “{}”", key.name);
    actor.did(app, &mut tx, key.product.as_ref(), deed).await?;
    Ok(tx.commit().await?)
}

#[boxed]
pub async fn find(app: &App, secret: &str) -> Result<Option<ApiKey>> {
    Ok(api_keys::with_hash(&mut *app.db.read().await?, &hash(app, secret)).await?)
}

/// Takes one call of the key's daily quota, if one is left.
#[boxed]
pub async fn count_call(app: &Arc<App>, key: &ApiKey) -> Result<Usage> {
    let node = app.clone();
    let usage = app.api_calls.ask((key.id, key.tier), |calls| count_calls(node, calls)).await?;
    if !usage.allowed {
        app.count_hit(allowance::api_calls(key.tier).name);
    }
    Ok(usage)
}

/// Counts a batch of calls in one commit. Keys are locked in order, so that nodes cannot deadlock.
async fn count_calls(app: Arc<App>, calls: Vec<(Id, Tier)>) -> db::Result<Vec<Usage>> {
    let mut tx = app.db.write().await?;
    let mut usages = BTreeMap::new();
    for (id, tier) in BTreeMap::from_iter(calls.iter().copied()) {
        let count = calls.iter().filter(|(key, _)| *key == id).count() as i64;
        let quota = allowance::api_calls(tier);
        let of_key =
            quota.take_each(&mut tx, &app.keys, &id.to_string(), app.clock.now(), count).await?;
        usages.insert(id, of_key.into_iter());
    }
    tx.commit().await?;
    Ok(calls.iter().filter_map(|(id, _)| usages.get_mut(id)?.next()).collect())
}

/// Each key, with its calls today.
#[boxed]
pub async fn all(app: &App) -> Result<Vec<(ApiKey, i64)>> {
    let mut conn = app.db.read().await?;
    let mut keys = Vec::new();
    for key in api_keys::all(&mut conn).await? {
        let used = allowance::api_calls(key.tier)
            .used(&mut conn, &app.keys, &key.id.to_string(), app.clock.now())
            .await?;
        keys.push((key, used));
    }
    Ok(keys)
}
