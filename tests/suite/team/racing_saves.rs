//! Saves that arrive together are compared one after the other.

use std::future::IntoFuture;

use super::*;

const SETTINGS: &str = "/admin/products/launch/settings";
const ROUNDS: usize = 8;

/// Two tabs. On PostgreSQL they are on two nodes.
async fn two_owners(app: &TestApp) -> (Browser, Browser, TestApp) {
    let other = app.another_node(&[]).await;
    let second = if app.node.db.is_sqlite() { app } else { &other };
    (app.owner().await, second.owner().await, other)
}

#[tokio::test]
async fn changes_to_different_fields_are_both_kept() {
    let app = TestApp::start().await;
    let (first, second, _node) = two_owners(&app).await;
    for round in 0..ROUNDS {
        let (name, tags) = (format!("Name {round}"), format!("<script>{round}</script>"));
        let one = first.open(SETTINGS).await.form("Save settings").with("name", &name);
        let other = second.open(SETTINGS).await.form("Save settings").with("analytics", &tags);
        join_all([one.call().into_future(), other.call().into_future()]).await;
        let stored = first.open(SETTINGS).await;
        assert_eq!((stored.value_of("name"), stored.value_of("analytics")), (name, tags));
    }
}

#[tokio::test]
async fn of_two_changes_to_one_field_the_later_is_refused() {
    let app = TestApp::start().await;
    let (first, second, _node) = two_owners(&app).await;
    for round in 0..ROUNDS {
        let mut calls = Vec::new();
        for (owner, name) in [(&first, format!("One {round}")), (&second, format!("Two {round}"))] {
            let form = owner.open(SETTINGS).await.form("Save settings").with("name", &name);
            calls.push(form.call().into_future());
        }
        let mut statuses = Vec::from_iter(join_all(calls).await.iter().map(|reply| reply.status));
        statuses.sort_unstable();
        assert_eq!(statuses, [303, 409]);
    }
}

#[tokio::test]
async fn a_logo_and_a_live_preview_do_not_wait_for_a_save() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let _lock = app.node.db.lock_edits().await.unwrap();
    app.manage("PUT", "/products/launch/logo").body("image/png", PNG).await.is(200);
    owner.post("/admin/products/launch/page/preview").form(&[("stamp", "a=b")]).await.is(200);
}

#[tokio::test]
async fn a_form_does_not_undo_a_programs_change() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    for round in 0..4 * ROUNDS {
        let (name, tags) = (format!("Name {round}"), format!("<script>{round}</script>"));
        let form = owner.open(SETTINGS).await.form("Save settings").with("analytics", &tags);
        let patch = async {
            // Each round it arrives at a later point of the form's work.
            for _ in 0..round {
                app.rows_in("products").await;
            }
            app.patch(json!({"name": name})).await.is(200)
        };
        tokio::join!(form.call().into_future(), patch);
        let stored = owner.open(SETTINGS).await;
        assert_eq!((stored.value_of("name"), stored.value_of("analytics")), (name, tags));
    }
}
