//! Where events are sent.

use sqlx::any::AnyRow;
use sqlx::{FromRow, Row};
use url::Url;

use super::parse;
use crate::{Conn, Result};
use clock::Time;
use domain::boxed;
use domain::campaigns::digest::Period;
use domain::id::Id;
use domain::products::Slug;
use domain::webhooks::chat::Chat;
use domain::webhooks::event::EventKind;

/// A row of `webhook_endpoints`. Not `Debug`, because it holds secrets and its URL may be one.
#[derive(Clone)]
pub struct Endpoint {
    pub id: Id,
    pub name: String,
    pub url: Url,
    pub product: Option<Slug>,
    /// Empty for all but the digests.
    pub events: Vec<EventKind>,
    pub digest_due_at: Option<Time>,
    /// Whose messages a chat at another host than Slack's or Discord's takes.
    pub chat_format: Option<Chat>,
    pub secret: String,
    pub old_secret: Option<String>,
    pub old_secret_until: Time,
    pub off_reason: Option<String>,
    /// Set while the owner or the receiver has switched the endpoint off. One that was switched off
    /// for failing still has its events queued.
    pub drops_events: bool,
    pub health: Health,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, row_derive::FromRow)]
pub struct Health {
    pub failures: i64,
    pub failing_since: Option<Time>,
    pub paused_until: Time,
}

impl Endpoint {
    /// An event of no product, such as an alert, concerns them all.
    pub fn wants(&self, kind: EventKind, product: Option<&str>) -> bool {
        let products = self.product.as_ref().zip(product);
        (self.events.is_empty() || self.events.contains(&kind))
            && products.is_none_or(|(ours, its)| ours.to_string() == its)
    }

    /// The service in whose format it gets messages, if it is a chat.
    pub fn chat(&self) -> Option<Chat> {
        Chat::at(&self.url).or(self.chat_format)
    }

    pub fn digest_period(&self) -> Option<Period> {
        self.events.iter().find_map(|kind| kind.digest_period())
    }

    /// The URL without its user, path and query, any of which may be a secret.
    pub fn masked_url(&self) -> String {
        let origin = self.url.origin().ascii_serialization();
        if self.url.as_str() == format!("{origin}/") { origin } else { format!("{origin}/…") }
    }

    /// What to call it, in words that anyone in the console may see.
    pub fn title(&self) -> String {
        if !self.name.is_empty() {
            return self.name.clone();
        }
        Chat::at(&self.url).map_or_else(|| self.masked_url(), |chat| chat.name().into())
    }
}

impl FromRow<'_, AnyRow> for Endpoint {
    fn from_row(row: &AnyRow) -> Result<Self> {
        let events: &str = row.try_get("events")?;
        Ok(Self {
            id: row.try_get("id")?,
            name: row.try_get("name")?,
            url: parse(row.try_get("url")?)?,
            product: row.try_get("product")?,
            events: events.split_whitespace().map(parse).collect::<Result<_>>()?,
            digest_due_at: row.try_get("digest_due_at")?,
            chat_format: row.try_get::<Option<&str>, _>("chat_format")?.map(parse).transpose()?,
            secret: row.try_get("secret")?,
            old_secret: row.try_get("old_secret")?,
            old_secret_until: row.try_get("old_secret_until")?,
            off_reason: row.try_get("off_reason")?,
            drops_events: row.try_get::<i64, _>("drops_events")? == 1,
            health: Health::from_row(row)?,
        })
    }
}

#[boxed]
pub async fn get(conn: &mut Conn, id: Id) -> Result<Option<Endpoint>> {
    let sql = "SELECT * FROM webhook_endpoints WHERE id = $1";
    sqlx::query_as(sql).bind(id).fetch_optional(conn).await
}

#[boxed]
pub async fn all(conn: &mut Conn) -> Result<Vec<Endpoint>> {
    sqlx::query_as("SELECT * FROM webhook_endpoints ORDER BY id").fetch_all(conn).await
}

#[boxed]
pub async fn switched_on(conn: &mut Conn) -> Result<Vec<Endpoint>> {
    let sql = "SELECT * FROM webhook_endpoints WHERE off_reason IS NULL";
    sqlx::query_as(sql).fetch_all(conn).await
}

/// The endpoints that new events are queued for.
#[boxed]
pub async fn accepting_events(conn: &mut Conn) -> Result<Vec<Endpoint>> {
    sqlx::query_as("SELECT * FROM webhook_endpoints WHERE drops_events = 0").fetch_all(conn).await
}

pub const WITH_WORK: &str = "
    SELECT * FROM webhook_endpoints e WHERE off_reason IS NULL AND paused_until <= $1
    AND (SELECT MIN(due_at) FROM webhook_deliveries
        WHERE endpoint_id = e.id AND state = 'queued') <= $1";

/// The endpoints that can be sent something now. Each costs one index probe, whatever its backlog.
#[boxed]
pub async fn with_work(conn: &mut Conn, now: Time) -> Result<Vec<Endpoint>> {
    sqlx::query_as(WITH_WORK).bind(now).fetch_all(conn).await
}

/// Adds the endpoint, or writes it back.
#[boxed]
pub async fn save(conn: &mut Conn, endpoint: &Endpoint) -> Result<()> {
    let sql = "
        INSERT INTO webhook_endpoints (id, name, url, product, events, secret, old_secret,
            old_secret_until, off_reason, failures, failing_since, paused_until, drops_events,
            digest_due_at, chat_format)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
        ON CONFLICT (id) DO UPDATE SET name = $2, url = $3, product = excluded.product,
            events = $5, secret = $6, old_secret = $7, old_secret_until = $8, off_reason = $9,
            failures = $10, failing_since = $11, paused_until = $12, drops_events = $13,
            digest_due_at = $14, chat_format = $15";
    let events: Vec<_> = endpoint.events.iter().map(EventKind::to_string).collect();
    sqlx::query(sql)
        .bind(endpoint.id)
        .bind(&endpoint.name)
        .bind(endpoint.url.as_str())
        .bind(&endpoint.product)
        .bind(events.join(" "))
        .bind(&endpoint.secret)
        .bind(&endpoint.old_secret)
        .bind(endpoint.old_secret_until)
        .bind(&endpoint.off_reason)
        .bind(endpoint.health.failures)
        .bind(endpoint.health.failing_since)
        .bind(endpoint.health.paused_until)
        .bind(i64::from(endpoint.drops_events))
        .bind(endpoint.digest_due_at)
        .bind(endpoint.chat_format.map(|chat| chat.to_string()))
        .execute(conn)
        .await
        .map(drop)
}

#[boxed]
pub async fn delete(conn: &mut Conn, id: Id) -> Result<()> {
    let sql = "DELETE FROM webhook_endpoints WHERE id = $1";
    sqlx::query(sql).bind(id).execute(conn).await.map(drop)
}
