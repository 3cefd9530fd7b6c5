//! What has changed since a cursor.

use std::collections::BTreeMap;

use super::*;

/// A tool's copy of the list.
struct Copy {
    entries: BTreeMap<String, Value>,
    cursor: String,
}

fn without_rank(mut entry: Value) -> (String, Value) {
    entry["rank"].take();
    (entry["id"].as_str().unwrap().into(), entry)
}

impl Copy {
    /// Gives how many changes it was told of, and checks that it then has the whole list.
    async fn catch_up(&mut self, app: &TestApp) -> usize {
        let mut told = 0;
        loop {
            let page = app
                .read(&format!("/products/launch/entries?limit=2&changedSince={}", self.cursor))
                .await;
            let (changed, deleted) =
                (page["entries"].as_array().unwrap(), page["deleted"].as_array().unwrap());
            told += changed.len() + deleted.len();
            self.entries.extend(changed.iter().cloned().map(without_rank));
            self.entries.retain(|id, _| !deleted.contains(&json!(id)));
            self.cursor = page["changeCursor"].as_str().unwrap().into();
            if page["nextCursor"].is_null() {
                assert_eq!(
                    self.entries,
                    app.listed("").await.into_iter().map(without_rank).collect()
                );
                return told;
            }
        }
    }
}

#[tokio::test]
async fn a_copy_stays_equal_to_the_list_and_hears_nothing_twice() {
    let app = TestApp::start().await;
    let cursor =
        app.read("/products/launch/entries").await["changeCursor"].as_str().unwrap().into();
    let mut copy = Copy { entries: BTreeMap::new(), cursor };
    app.join_all(&addresses(5)).await;
    assert_eq!(copy.catch_up(&app).await, 5);
    let ann = app.member(ANN).await;
    let bob = app.friend_of(&ann, BOB).await;
    copy.catch_up(&app).await;
    app.patch(json!({"boost": 9})).await.is(200);
    assert_eq!(copy.catch_up(&app).await, 0);

    app.act(&ann, "stop-updates").await;
    assert_eq!(copy.catch_up(&app).await, 1);
    app.relay.when(|step| step == Step::Recipient(BOB), Act::Refuse("550 5.1.1 unknown"));
    app.act(&bob, "data-link").await;
    app.settle().await;
    assert_eq!(copy.catch_up(&app).await, 1);
    for (email, change) in [
        (ANN, json!({"action": "tag", "tag": "vip"})),
        (ANN, json!({"action": "reject"})),
        (BOB, json!({"action": "erase"})),
        ("person0@example.com", json!({"action": "remove"})),
    ] {
        app.change_entry(email, change).await;
        assert_eq!(copy.catch_up(&app).await, 1);
    }
}

#[tokio::test]
async fn a_cursor_that_is_older_than_the_log_is_refused() {
    let app = TestApp::start().await;
    let cursor = app.read("/products/launch/entries").await["changeCursor"].take();
    let since = format!("/products/launch/entries?changedSince={}", cursor.as_str().unwrap());
    app.member(ANN).await;
    app.manage("GET", &format!("{since}&status=confirmed")).await.is(400);
    app.clock.advance(days(30));
    app.purge().await;
    app.manage("GET", &since).await.is(409).has("whole list");
    assert_eq!(app.rows_in("entry_changes WHERE revision < 3").await, 0);
}
