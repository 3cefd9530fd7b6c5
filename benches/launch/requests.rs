//! What visitors send, as bytes that are ready for the wire.

use std::io::Write;

use anyhow::Result;
use rand::seq::{SliceRandom, index};
use sqlx::AssertSqlSafe;
use waitlist::testing::{Keys, Purpose, Token};

use crate::http;
use crate::store::Store;

pub const PRODUCT: &str = "launch";
pub const SECRET: &str = "a signing key for the benchmark alone";
pub const ADMIN_TOKEN: &str = "a-bearer-token-for-the-benchmark-alone";
/// How many different people read their status.
const READERS: usize = 10_000;

/// Endless new addresses. Each sorts just after a random one of the list's own, such as
/// `sample00000412@example.com`, so that writes fall all over the index of addresses.
pub fn joins(entries: u64) -> impl Iterator<Item = Vec<u8>> {
    const BLANK: &str = "00000000.0000000000";
    const END: &str = "@example.com\"}";
    let body = format!(r#"{{"product":"{PRODUCT}","email":"sample{BLANK}{END}"#);
    let template = http::post("/v1/waitlist", "application/json", &body);
    let blank = template.len() - END.len() - BLANK.len();
    (0u64..).map(move |number| {
        let mut request = template.clone();
        let _ = write!(&mut request[blank..], "{:08}.{number:010}", rand::random_range(0..entries));
        request
    })
}

/// One for each pending entry, in random order.
pub async fn confirms(store: &Store) -> Result<Vec<Vec<u8>>> {
    signed(store, "confirm", Purpose::Confirm, "status = 'pending'").await
}

pub async fn status_reads(store: &Store, entries: u64) -> Result<Vec<Vec<u8>>> {
    let positions: Vec<_> = readers(entries).map(|position| position.to_string()).collect();
    let among = format!("product = '{PRODUCT}' AND position IN ({})", positions.join(","));
    signed(store, "status", Purpose::Status, &among).await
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

async fn signed(store: &Store, route: &str, purpose: Purpose, among: &str) -> Result<Vec<Vec<u8>>> {
    let sql = AssertSqlSafe(format!("SELECT id, generation FROM entries WHERE {among}"));
    let mut entries: Vec<(String, i64)> =
        sqlx::query_as(sql).fetch_all(&mut store.connect().await?).await?;
    entries.shuffle(&mut rand::rng());
    let request = |(id, generation): (String, i64)| {
        let token = sign(purpose, &id, generation)?;
        Ok(http::get(&format!("/v1/waitlist/{route}?token={token}"), ""))
    };
    entries.into_iter().map(request).collect()
}
