//! What visitors send, as bytes that are ready for the wire.

use anyhow::Result;
use domain::keys::Keys;
use domain::token::{Purpose, Token};
use rand::seq::{IndexedRandom, SliceRandom, index};
use sqlx::AssertSqlSafe;

use crate::http;
use crate::store::Store;

pub const PRODUCT: &str = "launch";
pub const SECRET: &str = "a signing key for the benchmark alone";
pub const ADMIN_TOKEN: &str = "a-bearer-token-for-the-benchmark-alone";
/// How many different people read their status.
const READERS: usize = 10_000;

/// Endless new addresses. Each sorts beside a random one of the list's own, so that writes fall all
/// over the index of addresses.
pub async fn addresses(store: &Store) -> Result<impl Iterator<Item = String> + use<>> {
    let sql = "SELECT email FROM entries ORDER BY random() LIMIT 200000";
    let known: Vec<String> = sqlx::query_scalar(sql).fetch_all(&mut store.connect().await?).await?;
    // An earlier load on this list has used the lower numbers.
    let first = store.count("entries").await?;
    Ok((first..).map(move |number| {
        let neighbour = known.choose(&mut rand::rng()).and_then(|email| email.split('@').next());
        format!("{}.{number}@example.com", neighbour.unwrap_or("someone"))
    }))
}

pub async fn joins(store: &Store) -> Result<impl Iterator<Item = Vec<u8>> + use<>> {
    Ok(addresses(store).await?.map(|email| {
        let body = format!(r#"{{"product":"{PRODUCT}","email":"{email}"}}"#);
        http::post("/v1/waitlist", "application/json", &body)
    }))
}

/// As the owner's server makes them, with a key that this adds.
pub async fn key_joins(store: &Store) -> Result<impl Iterator<Item = Vec<u8>> + use<>> {
    const KEY: &str = "wlk_for-the-benchmark-alone";
    let sql = "SELECT value FROM settings WHERE name = 'hashing_key'";
    let hashing: String = sqlx::query_scalar(sql).fetch_one(&mut store.connect().await?).await?;
    let (id, hash) = ("0".repeat(26), Keys::new(SECRET, None, &hashing).hash("api key", KEY));
    let sql = format!(
        "INSERT INTO api_keys VALUES ('{id}', 'Server', '{hash}', '', 'write', NULL, 'launch')"
    );
    store.execute(&sql).await?;
    let route = format!("/v1/waitlist/admin/products/{PRODUCT}/entries");
    let header = format!("authorization: Bearer {KEY}\r\n");
    Ok(addresses(store).await?.map(move |email| {
        http::request("POST", &route, &header, &format!(r#"{{"email":"k{email}"}}"#))
    }))
}

/// One for each entry that fits the condition, in random order.
pub async fn confirms(store: &Store, among: &str) -> Result<Vec<Vec<u8>>> {
    Ok(calls("confirm", signed(store, Purpose::Confirm, among).await?))
}

pub async fn status_reads(store: &Store, entries: u64) -> Result<Vec<Vec<u8>>> {
    Ok(calls("status", status_tokens(store, entries).await?))
}

pub async fn status_tokens(store: &Store, entries: u64) -> Result<Vec<String>> {
    let positions: Vec<_> = readers(entries).map(|position| position.to_string()).collect();
    let among = format!("product = '{PRODUCT}' AND position IN ({})", positions.join(","));
    signed(store, Purpose::Status, &among).await
}

fn calls(route: &str, tokens: Vec<String>) -> Vec<Vec<u8>> {
    tokens
        .iter()
        .map(|token| http::get(&format!("/v1/waitlist/{route}?token={token}"), ""))
        .collect()
}

/// Random positions from the whole line.
pub fn readers(entries: u64) -> impl Iterator<Item = usize> {
    let entries = entries as usize;
    index::sample(&mut rand::rng(), entries, READERS.min(entries)).into_iter().map(|at| at + 1)
}

pub fn sign(purpose: Purpose, id: &str, generation: i64) -> Result<String> {
    // The last key only hashes, which a token has no use for.
    Ok(Token::lasting(purpose, id.parse()?, generation).sign(&Keys::new(SECRET, None, "")))
}

async fn signed(store: &Store, purpose: Purpose, among: &str) -> Result<Vec<String>> {
    let sql = AssertSqlSafe(format!("SELECT id, generation FROM entries WHERE {among}"));
    let mut entries: Vec<(String, i64)> =
        sqlx::query_as(sql).fetch_all(&mut store.connect().await?).await?;
    entries.shuffle(&mut rand::rng());
    entries.into_iter().map(|(id, generation)| sign(purpose, &id, generation)).collect()
}
