//! A waitlist written the obvious way on axum and sqlx, for the product to be measured against.
//!
//! It is as durable as the product and has sensible pools. It signs, ranks, logs and mails nothing.

use std::env;

use anyhow::Result;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sqlx::any::AnyPoolOptions;
use sqlx::{AnyPool, Executor};
use tokio::net::TcpListener;
use ulid::Ulid;

use crate::http;
use crate::requests::{self, PRODUCT};

const SQLITE: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    PRAGMA cache_size = -16000";

/// The schema, and as many entries as the product has.
pub fn fill(entries: u64, is_postgres: bool) -> String {
    let key = if is_postgres { r#"TEXT COLLATE "C""# } else { "TEXT" };
    format!(
        "CREATE TABLE entries (id {key} PRIMARY KEY, product {key} NOT NULL, email {key} NOT NULL,
            status TEXT NOT NULL, position BIGINT, created_at BIGINT NOT NULL,
            UNIQUE (product, email));
        CREATE TABLE tokens (token {key} PRIMARY KEY, entry_id TEXT NOT NULL);
        CREATE TABLE outbox (id {key} PRIMARY KEY, entry_id TEXT NOT NULL, kind TEXT NOT NULL);
        WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {entries})
        INSERT INTO entries
        SELECT '000000000000000000' || digits, '{PRODUCT}', 'sample' || digits || '@example.com',
            'confirmed', n, n
        FROM (SELECT n, substr(CAST(100000000 + n AS TEXT), 2) AS digits FROM numbers) AS padded"
    )
}

pub fn status_reads(entries: u64) -> Vec<Vec<u8>> {
    let read = |position| http::get(&format!("/v1/waitlist/status/{position:026}"), "");
    requests::readers(entries).map(read).collect()
}

#[derive(Clone)]
struct Pools {
    writers: AnyPool,
    readers: AnyPool,
}

pub async fn serve() -> Result<()> {
    let url = env::var("DATABASE_URL")?;
    // By default sqlx would add a round trip to every request.
    let pool = |size| AnyPoolOptions::new().max_connections(size).test_before_acquire(false);
    let pools = if url.starts_with("sqlite:") {
        // Several writers would only sleep on SQLite's one lock.
        let writers = pool(1)
            .after_connect(|conn, _| Box::pin(async move { conn.execute(SQLITE).await.map(drop) }));
        Pools { writers: writers.connect(&url).await?, readers: pool(4).connect(&url).await? }
    } else {
        let shared = pool(16).connect(&url).await?;
        Pools { writers: shared.clone(), readers: shared }
    };
    let routes = Router::new()
        .route("/v1/waitlist", post(join))
        .route("/v1/waitlist/status/{id}", get(status))
        .with_state(pools);
    let listener = TcpListener::bind(env::var("WAITLIST_LISTEN")?).await?;
    Ok(axum::serve(listener.tap_io(|stream| drop(stream.set_nodelay(true))), routes).await?)
}

#[derive(Deserialize)]
struct Join {
    email: String,
    product: String,
}

async fn join(
    State(pools): State<Pools>,
    Json(join): Json<Join>,
) -> Result<(StatusCode, Json<Value>), StatusCode> {
    save(&pools.writers, join).await.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    Ok((StatusCode::ACCEPTED, Json(json!({"ok": true}))))
}

async fn save(pool: &AnyPool, join: Join) -> sqlx::Result<()> {
    let ulid = Ulid::generate();
    let id = ulid.to_string();
    let mut tx = pool.begin().await?;
    sqlx::query("INSERT INTO entries VALUES ($1, $2, $3, 'pending', NULL, $4)")
        .bind(&id)
        .bind(join.product)
        .bind(join.email.to_lowercase())
        .bind(ulid.timestamp_ms() as i64)
        .execute(&mut *tx)
        .await?;
    sqlx::query("INSERT INTO tokens VALUES ($1, $2)")
        .bind(format!("{:032x}", rand::random::<u128>()))
        .bind(&id)
        .execute(&mut *tx)
        .await?;
    sqlx::query("INSERT INTO outbox VALUES ($1, $1, 'confirmation')")
        .bind(&id)
        .execute(&mut *tx)
        .await?;
    tx.commit().await
}

#[derive(Serialize, row_derive::FromRow)]
struct Place {
    product: String,
    status: String,
    position: Option<i64>,
}

async fn status(
    State(pools): State<Pools>,
    Path(id): Path<String>,
) -> Result<Json<Place>, StatusCode> {
    let query = sqlx::query_as("SELECT product, status, position FROM entries WHERE id = $1");
    let place = query.bind(id).fetch_optional(&pools.readers).await;
    place.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?.map(Json).ok_or(StatusCode::NOT_FOUND)
}
