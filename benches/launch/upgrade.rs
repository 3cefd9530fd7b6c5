//! Times the upgrade of a database that the first release has left, after one that was killed.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::Result;
use db::Db;
use db::engine::migrate;
use indicatif::HumanCount;
use tokio::time::timeout;

use crate::Bench;
use crate::process::Server;
use crate::report::Timing;
use crate::requests::PRODUCT;

const FIRST_RELEASE: i64 = 8;
const KILLED_AFTER: Duration = Duration::from_secs(3);

/// Confirmed entries, with addresses and codes in no order.
fn fill(entries: u64) -> String {
    format!(
        "INSERT INTO products (slug, settings, last_position, created_at)
         VALUES ('{PRODUCT}', '{{}}', {entries}, 0);
         WITH RECURSIVE numbers (n) AS (
             SELECT CAST(1 AS BIGINT) UNION ALL SELECT n + 1 FROM numbers WHERE n < {entries}),
         people AS (SELECT n, 1735689600000 + 1000 * n AS at,
             substr(CAST(100000000 + n * 48271 % 99999989 AS TEXT), 2) AS code FROM numbers)
         INSERT INTO entries (id, product, email, email_key, status, generation, position,
             referral_code, referrals, opening_referrals, rewarded, bump, setback, score, answers,
             created_at, joined_at, cooldown_until, confirmed_at)
         SELECT '01K0000000000' || at, '{PRODUCT}', code || '@example.com', code || '@example.com',
             'confirmed', 0, n, code, 0, 0, 0, 0, 0, n, '{{}}', at, at, at, at FROM people;
         INSERT INTO entry_counts VALUES ('{PRODUCT}', 'confirmed', {entries});
         INSERT INTO rank_buckets SELECT product, level, score >> (6 * level), COUNT(*)
         FROM entries CROSS JOIN (SELECT 1 AS level UNION SELECT 2 UNION SELECT 3) AS levels
         GROUP BY 1, 2, 3"
    )
}

pub async fn run(bench: &mut Bench) -> Result<()> {
    let entries = bench.options.entries;
    let title = format!("Upgrade {} entries from schema {FIRST_RELEASE}", HumanCount(entries));
    eprintln!("{title}…");
    bench.store.reset(None).await?;
    let db = Db::connect(&bench.store.url()).await?;
    let mut tx = db.write().await?;
    migrate::run(&mut tx, Some(FIRST_RELEASE)).await?;
    tx.commit().await?;
    db.close().await;
    bench.store.execute(&fill(entries)).await?;

    let mut errors = 0;
    // A short list is upgraded before the kill.
    if timeout(KILLED_AFTER, Server::waitlist(bench, &[])).await.is_err() {
        let log = fs::read_to_string(bench.store.path("server.log"))?;
        errors += u64::from(!log.contains("upgrading the database: step 1 of"));
        // On PostgreSQL this waits until the dead node's transaction has been rolled back.
        errors += bench.store.count("entries WHERE setback = 0").await?.abs_diff(entries);
        errors +=
            bench.store.count(&format!("_sqlx_migrations WHERE version > {FIRST_RELEASE}")).await?;
    }
    let started = Instant::now();
    let server = Server::waitlist(bench, &[]).await?;
    let (times, memory) = (vec![started.elapsed()], server.stop().await?);
    errors += bench.store.count("entries WHERE turn = position").await?.abs_diff(entries);
    bench.report.add_command(title, Timing { times, memory, errors, goal: None });
    Ok(())
}
