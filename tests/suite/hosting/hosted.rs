//! PostgreSQL as it is hosted: behind a pooler, shared with others, idle, and upgraded node by node.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::Stdio;

use tempfile::TempDir;
use tokio::process::{Child, Command};
use url::Url;
use worker::upkeep;

use crate::support::*;

const ANN: &str = "ann@example.com";

/// Debian's PgBouncer before this app's database, with these lines beside its stock settings.
async fn pooler(app: &TestApp, settings: &str) -> (String, Child, TempDir) {
    let (mut url, folder, port) =
        (Url::parse(app.database_url()).unwrap(), TempDir::new().unwrap(), free_port());
    let (host, user, at) = (url.host_str().unwrap(), url.username(), folder.path());
    let ini = format!(
        "[databases]\n* = host={host} port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n\
         unix_socket_dir =\nauth_type = trust\nauth_file = users\n{settings}\n",
        url.port().unwrap_or(5432)
    );
    fs::write(at.join("pgbouncer.ini"), ini).unwrap();
    fs::write(at.join("users"), format!("\"{user}\" \"{}\"\n", url.password().unwrap_or("")))
        .unwrap();
    fs::set_permissions(at, fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = Command::new("pgbouncer");
    // It refuses to run as root.
    if at.metadata().unwrap().uid() == 0 {
        command.args(["--user", "nobody"]);
    }
    command.arg("pgbouncer.ini").current_dir(at).stderr(Stdio::null()).kill_on_drop(true);
    let child = command.spawn().expect("pgbouncer is on PATH");
    let listens = async || tokio::net::TcpStream::connect(("127.0.0.1", port)).await.is_ok();
    eventually("PgBouncer listens", listens).await;
    url.set_host(Some("127.0.0.1")).unwrap();
    url.set_port(Some(port)).unwrap();
    (url.into(), child, folder)
}

#[tokio::test]
#[ignore = "needs PostgreSQL and pgbouncer"]
async fn a_pooler_works_in_session_mode_and_is_otherwise_refused_with_the_cure() {
    let app = TestApp::start().await;
    let (url, _pooler, _folder) = pooler(&app, "pool_mode = transaction").await;
    let run = Installation::new().await.run(&["serve"], &[("DATABASE_URL", &url)], "").await;
    assert!(!run.succeeded && run.stderr.contains("pool_mode = session"), "{run:?}");
    let (url, _pooler, _folder) = pooler(&app, "").await;
    let pooled = app.another_node(&[("DATABASE_URL", &url)]).await;
    assert_eq!(pooled.status(&pooled.member(ANN).await).await["rank"], 1);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn another_application_in_the_schema_keeps_its_jsonb_each() {
    let app = TestApp::start().await;
    assert_eq!(app.texts(r#"SELECT key FROM jsonb_each('{"a":1}')"#).await, ["a"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn tables_are_withheld_from_the_role_of_supabases_public_key() {
    let app = TestApp::start().await;
    app.execute(
        "DO $$ BEGIN CREATE ROLE anon; EXCEPTION WHEN duplicate_object THEN NULL; END $$;
         CREATE TABLE theirs (id BIGINT); GRANT ALL ON ALL TABLES IN SCHEMA public TO anon",
    )
    .await;
    let open = "SELECT CAST(tablename AS TEXT) FROM pg_tables
                WHERE schemaname = 'public' AND has_table_privilege('anon', schemaname || '.' || tablename, 'SELECT')";
    assert!(app.texts(open).await.contains(&"entries".into()));
    assert_eq!(app.restart(&[]).await.texts(open).await, ["theirs"]);
}

#[tokio::test]
async fn a_node_stops_writing_once_a_newer_one_has_migrated_the_database() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    app.execute("UPDATE _sqlx_migrations SET version = 9999 WHERE version = 1").await;
    for _ in 0..2 {
        app.join_with(json!({"email": "late@example.com"})).await.is(503);
        app.manage("PATCH", "/products/launch").json(json!({"name": "Late"})).await.is(503);
    }
    app.get("/ready").await.is(503);
    assert_eq!(app.rows_in("entries").await, 1);
    assert_eq!(app.status(&ann).await["rank"], 1);
}

#[tokio::test]
async fn the_look_for_work_sees_mail_and_what_falls_due_and_nothing_else() {
    let app = TestApp::start().await;
    let has_work = async || {
        let conn = &mut *app.node.db.read().await.unwrap();
        upkeep::is_any_job_due(conn, app.clock.now(), None).await.unwrap()
    };
    assert!(!has_work().await);
    let step =
        json!({"after": "confirmed", "delay": "2d", "subject": "Hello", "markdown": "Soon."});
    app.manage("POST", "/products/launch/sequence").json(step).await.is(201);
    app.member(ANN).await;
    app.join_with(json!({"email": "bo@example.com"})).await.is(202);
    assert!(has_work().await);
    app.deliver().await;
    assert!(!has_work().await);
    app.clock.advance(days(2));
    assert!(has_work().await);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_sleeping_node_sends_the_mail_that_another_has_left() {
    let app = TestApp::start().await;
    let site = Installation::new().await;
    let _server = site.serve(&[("DATABASE_URL", app.database_url())]).await;
    // Long enough for its jobs to fall asleep.
    tokio::time::sleep(Duration::from_secs(7)).await;
    app.join_with(json!({"email": ANN})).await.is(202);
    eventually("the mail leaves", async || site.relay.accepted().len() == 1).await;
}
