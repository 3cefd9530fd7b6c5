//! One node of the product: the real router and writer, on a stopped clock, mailing to a relay.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use actions::hosting::doctor;
use actions::{backup, start};
use app::{Actor, App, Injected};
use axum::Router;
use clock::Clock;
use config::Config;
use server::router;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};
use tokio::task::JoinHandle;
use worker::{mail as mail_worker, writer};

use super::browser::Call;
use super::database::TestDatabase;
use super::{Browser, Letter, Relay};

pub const ADMIN_TOKEN: &str = "the-admin-token-of-the-tests";
/// Only ever the start of a link: nothing listens there.
pub const BASE_URL: &str = "http://127.0.0.1:8080";

/// Names and values, of which the last wins. An empty value unsets a setting.
pub type Settings<'a> = &'a [(&'a str, &'a str)];

/// Limits are off, so that a test meets only the one that it sets.
pub fn usual_settings(database: &TestDatabase, relay: &Relay) -> HashMap<String, String> {
    owned(&[
        ("DATABASE_URL", &database.url),
        ("SMTP_URL", &relay.url()),
        ("MAIL_FROM", "hello@example.com"),
        ("ADMIN_TOKEN", ADMIN_TOKEN),
        ("CAPTCHA", "none"),
        ("MAIL_RATE", "off"),
        ("RATE_LIMIT_READ", "off"),
        ("RATE_LIMIT_WRITE", "off"),
    ])
}

fn owned(settings: Settings) -> HashMap<String, String> {
    settings.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

pub struct TestApp {
    pub node: Arc<App>,
    pub clock: Clock,
    pub relay: Arc<Relay>,
    router: Router,
    writer: JoinHandle<()>,
    settings: HashMap<String, String>,
    database: Arc<TestDatabase>,
}

impl TestApp {
    pub async fn start() -> Self {
        Self::with(&[]).await
    }

    pub async fn with(overrides: Settings<'_>) -> Self {
        Self::with_injected(overrides, Injected::default()).await
    }

    /// The clock is a stopped one, whatever `injected` holds.
    pub async fn with_injected(overrides: Settings<'_>, injected: Injected) -> Self {
        Self::create(overrides, Injected { clock: Clock::stopped(), ..injected }).await
    }

    /// With its clock stopped at so many milliseconds since 1970.
    pub async fn at(millis: i64, overrides: Settings<'_>) -> Self {
        Self::create(
            overrides,
            Injected { clock: Clock::stopped_at(millis), ..Injected::default() },
        )
        .await
    }

    async fn create(overrides: Settings<'_>, injected: Injected) -> Self {
        let (database, relay) = (TestDatabase::create().await, Relay::start().await);
        let mut settings = usual_settings(&database, &relay);
        settings.extend(owned(overrides));
        Self::open(settings, injected, Arc::new(database), Arc::new(relay)).await
    }

    /// Shares this node's database, relay and clock.
    pub async fn another_node(&self, overrides: Settings<'_>) -> Self {
        let mut settings = self.settings.clone();
        settings.extend(owned(overrides));
        let injected = Injected { clock: self.clock.clone(), ..Injected::default() };
        Self::open(settings, injected, self.database.clone(), self.relay.clone()).await
    }

    pub fn database_url(&self) -> &str {
        &self.database.url
    }

    pub async fn restart(self, overrides: Settings<'_>) -> Self {
        self.node.db.close().await;
        self.another_node(overrides).await
    }

    async fn open(
        settings: HashMap<String, String>,
        injected: Injected,
        database: Arc<TestDatabase>,
        relay: Arc<Relay>,
    ) -> Self {
        let config = Config::read(&|name| settings.get(name).cloned()).unwrap();
        let (node, writes) = start(config, injected).await.unwrap();
        Self {
            router: router(node.clone()).unwrap(),
            writer: tokio::spawn(writer::run(node.clone(), writes)),
            clock: node.clock.clone(),
            node,
            relay,
            settings,
            database,
        }
    }

    /// With no cookies yet.
    pub fn browser(&self) -> Browser {
        Browser::new(self.router.clone(), self.node.config.base_url.url(""))
    }

    pub fn get(&self, target: &str) -> Call {
        self.browser().get(target)
    }

    pub fn post(&self, target: &str) -> Call {
        self.browser().post(target)
    }

    /// A call below `/v1/waitlist/admin`, with the bearer token.
    pub fn manage(&self, method: &str, route: &str) -> Call {
        self.browser().call(method, &format!("/v1/waitlist/admin{route}")).bearer(ADMIN_TOKEN)
    }

    /// Sends all the mail that can leave now, and gives what the relay accepted meanwhile.
    pub async fn deliver(&self) -> Vec<Letter> {
        let before = self.relay.accepted().len();
        mail_worker::run_until_idle(&self.node).await.unwrap();
        let mut letters = self.relay.accepted().split_off(before);
        // Several senders race, and these IDs start with the time of queueing.
        letters.sort_by_cached_key(|letter| letter.header("Message-ID"));
        letters
    }

    /// The export's rows, each by the names of its columns.
    pub async fn export(&self) -> Vec<HashMap<String, String>> {
        self.manage("GET", "/export.csv").await.is(200).rows()
    }

    pub async fn back_up(&self, path: &Path) -> anyhow::Result<()> {
        let App { db, config, clock, .. } = &*self.node;
        backup::create(db, config, clock, &Actor::command_line(), path).await.map(drop)
    }

    /// The state of each mail, oldest first.
    pub async fn outbox(&self) -> Vec<String> {
        self.texts("SELECT state FROM outbox ORDER BY id").await
    }

    /// Runs a statement behind the product's back.
    pub async fn execute(&self, sql: &str) {
        let mut tx = self.node.db.write().await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut *tx).await.unwrap();
        tx.commit().await.unwrap();
    }

    /// Every cell of text that a query gives.
    pub async fn texts(&self, sql: &str) -> Vec<String> {
        let mut connection = self.node.db.read().await.unwrap();
        let rows = sqlx::query(AssertSqlSafe(sql)).fetch_all(&mut *connection).await.unwrap();
        (rows.iter())
            .flat_map(|row| (0..row.len()).filter_map(|column| row.try_get(column).ok()))
            .collect()
    }

    pub async fn rows_in(&self, table: &str) -> i64 {
        let query = sqlx::query_scalar(AssertSqlSafe(format!("SELECT COUNT(*) FROM {table}")));
        query.fetch_one(&mut *self.node.db.read().await.unwrap()).await.unwrap()
    }

    /// The product's tables, in alphabetical order.
    pub async fn tables(&self) -> Vec<String> {
        let names = match self.node.db.is_sqlite() {
            true => "SELECT name FROM sqlite_master WHERE type = 'table'",
            false => "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = 'public'",
        };
        let mut tables = self.texts(names).await;
        tables.retain(|table| !table.starts_with('_') && !table.starts_with("sqlite_"));
        tables.sort();
        tables
    }

    /// Each row's texts and numbers on a line, in alphabetical order.
    pub async fn rows_of(&self, table: &str) -> Vec<String> {
        let query = sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table}")));
        let rows = query.fetch_all(&mut *self.node.db.read().await.unwrap()).await.unwrap();
        let line = |row: &AnyRow| {
            let cell =
                |at| row.try_get(at).or_else(|_| row.try_get(at).map(|it: i64| it.to_string()));
            (0..row.len())
                .map(|at| cell(at).unwrap_or_default())
                .collect::<Vec<String>>()
                .join("\t")
        };
        let mut lines: Vec<_> = rows.iter().map(line).collect();
        lines.sort();
        lines
    }

    /// All that is in all of the product's tables, in lower case.
    pub async fn everything_stored(&self) -> String {
        let mut rows = Vec::new();
        for table in self.tables().await {
            rows.extend(self.rows_of(&table).await);
        }
        rows.join("\n").to_lowercase()
    }

    /// Returns once one of this node's writes is held up by another's lock.
    pub async fn until_a_writer_waits(&self) {
        let waiting =
            "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
        super::eventually("a writer waits for the lock", async || match self.node.db.is_sqlite() {
            // SQLite does not say who waits, but a try that has timed out did.
            true => self.node.db.retries() > 0,
            false => self.rows_in(waiting).await > 0,
        })
        .await;
    }

    pub async fn assert_consistent(&self) {
        assert_eq!(doctor::violations(&self.node).await.unwrap(), [""; 0]);
    }
}

impl Drop for TestApp {
    fn drop(&mut self) {
        self.writer.abort();
    }
}
