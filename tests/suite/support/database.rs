//! An empty database that lasts as long as its test.

use std::path::Path;

use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection};
use tempfile::TempDir;
use url::Url;

pub struct TestDatabase {
    pub url: String,
    home: Home,
}

enum Home {
    Sqlite { _folder: TempDir },
    Postgres { server: String, name: String },
}

impl TestDatabase {
    pub async fn create() -> Self {
        let Some(server) = std::env::var("TEST_DATABASE_URL").ok().filter(|url| !url.is_empty())
        else {
            let folder = TempDir::new().unwrap();
            let url = sqlite_in(&folder, "waitlist.db");
            return Self { url, home: Home::Sqlite { _folder: folder } };
        };
        let name = format!("waitlist_test_{:016x}", rand::random::<u64>());
        run(&server, format!("CREATE DATABASE {name}")).await.unwrap();
        let mut url = Url::parse(&server).unwrap();
        url.set_path(&name);
        Self { url: url.into(), home: Home::Postgres { server, name } }
    }
}

pub fn sqlite_in(folder: impl AsRef<Path>, name: &str) -> String {
    format!("sqlite://{}", folder.as_ref().join(name).display())
}

async fn run(server: &str, sql: String) -> sqlx::Result<()> {
    // PgBouncer refuses that setting.
    let mut connection =
        server.parse::<PgConnectOptions>()?.extra_float_digits(None).connect().await?;
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut connection).await?;
    connection.close().await
}

impl Drop for TestDatabase {
    fn drop(&mut self) {
        let Home::Postgres { server, name } = &self.home else { return };
        let dropping = run(server, format!("DROP DATABASE {name} WITH (FORCE)"));
        // The test's own runtime cannot be blocked on from inside.
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
                if let Err(error) = runtime.unwrap().block_on(dropping) {
                    eprintln!("cannot drop the database {name}: {error}");
                }
            });
        });
    }
}
