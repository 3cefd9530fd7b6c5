//! Connections to PostgreSQL that go silent, as they can in a failover.

use std::sync::Arc;

use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use url::Url;

use crate::support::*;

/// A way to the database. Once notified, the connections made so far stay open but carry nothing.
async fn relay_to(database: &str) -> (String, Arc<Notify>) {
    let mut url = Url::parse(database).unwrap();
    let server = url.socket_addrs(|| Some(5432)).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    url.set_host(Some("127.0.0.1")).unwrap();
    url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
    let silence = Arc::new(Notify::new());
    let watched = silence.clone();
    tokio::spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            let (mut server, silence) =
                (TcpStream::connect(&*server).await.unwrap(), watched.clone());
            tokio::spawn(async move {
                tokio::select! {
                    biased;
                    () = silence.notified() => std::future::pending().await,
                    _ = copy_bidirectional(&mut client, &mut server) => {}
                }
            });
        }
    });
    (url.into(), silence)
}

#[tokio::test]
#[ignore = "needs PostgreSQL: set TEST_DATABASE_URL"]
async fn silent_connections_give_up_their_places_in_the_pools() {
    let direct = TestApp::start().await;
    let (url, silence) = relay_to(direct.database_url()).await;
    let app = direct.another_node(&[("DATABASE_URL", &url)]).await;
    let db = &app.node.db;
    let held = (
        join_all((0..6).map(|_| db.read())).await,
        join_all((0..3).map(|_| db.write())).await,
        db.write_batch().await.unwrap(),
    );
    assert!(held.0.iter().all(Result::is_ok) && held.1.iter().all(Result::is_ok));
    silence.notify_waiters();
    drop(held);

    let recovery = async {
        while app.join("ann@example.com").await.status != 202 || db.write().await.is_err() {
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    };
    tokio::time::timeout(MINUTE, recovery).await.expect("the pools are still stuck");
    app.get("/ready").await.is(200);
    assert_eq!(direct.rows_in("entries").await, 1);
}
