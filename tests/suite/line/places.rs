//! Moves, returns and imported orders, counted in real places.

use actions::line::entries::rerank;

use crate::import::import;
use crate::support::*;

async fn change(app: &TestApp, who: &[Member], mut change: Value) -> Value {
    change["ids"] = join_all(who.iter().map(|member| app.entry_id(&member.email))).await.into();
    app.manage("POST", "/products/launch/entries/changes").json(change).await.is(200).json()
}

async fn rank(app: &TestApp, email: &str) -> Value {
    app.looked_up(email).await["rank"].clone()
}

#[tokio::test]
async fn a_move_is_in_real_places_and_reports_both_ranks() {
    let app = TestApp::start().await;
    let members = app.members(20).await;
    change(&app, &members[3..8], json!({"action": "remove"})).await;
    for (places, from, to) in [(3, 4, 1), (-6, 1, 7), (2, 7, 5), (-100, 5, 15), (100, 15, 1)] {
        let moved = change(&app, &members[8..9], json!({"action": "bump", "places": places})).await;
        assert_eq!(rank(&app, &members[8].email).await, to, "{places}");
        assert_eq!(json!([moved["moves"][0]["from"], moved["moves"][0]["to"]]), json!([from, to]));
    }
    app.assert_consistent().await;
}

#[tokio::test]
async fn each_who_comes_back_goes_behind_the_one_before() {
    let app = TestApp::start().await;
    let members = app.members(23).await;
    for member in &members[1..4] {
        app.act(&app.leave(member).await, "come-back").await.is(303);
    }
    for (member, expected) in members[1..4].iter().zip([21, 22, 23]) {
        assert_eq!(rank(&app, &member.email).await, expected);
    }
    assert_eq!(app.status(&app.member("later@example.com").await).await["rank"], 24);
    app.assert_consistent().await;
}

#[tokio::test]
async fn an_imported_order_holds_whatever_becomes_of_the_boost() {
    let app = TestApp::start().await;
    let others: String = (2..=50).map(|n| format!("p{n}@example.com,{n},0\n")).collect();
    import(&app, format!("email,position,referrals\nbest@example.com,1,40\n{others}")).await;
    for boost in [1, 0, 10] {
        app.patch(json!({"boost": boost})).await.is(200);
        while rerank::step(&app.node).await.unwrap() {}
        assert_eq!(rank(&app, "best@example.com").await, 1, "boost {boost}");
    }
    assert_eq!(app.looked_up("best@example.com").await["referrals"], 40);
}

#[tokio::test]
async fn the_story_of_whoever_is_first_does_not_change_as_others_join() {
    let app = TestApp::start().await;
    let ann = app.member("ann@example.com").await;
    for friend in addresses(3) {
        app.friend_of(&ann, &friend).await;
    }
    for later in ["bob@example.com", "cy@example.com"] {
        let page = app.browser().open(&format!("/status?token={}", ann.token)).await;
        page.says("3 friends count for you").never_says("back 1").never_says("moved");
        app.member(later).await;
    }
}

#[tokio::test]
async fn the_owner_can_put_back_whom_they_removed_but_not_who_left() {
    let app = TestApp::start().await;
    let members = app.members(3).await;
    change(&app, &members[..1], json!({"action": "remove"})).await;
    app.leave(&members[1]).await;
    assert_eq!(change(&app, &members, json!({"action": "reinstate"})).await["changed"], 1);
    app.get(&app.letter_to(&members[0].email).await.link("/status")).await.has("#1");
    assert_eq!(app.looked_up(&members[1].email).await["status"], "left");
    app.assert_consistent().await;
}

#[tokio::test]
async fn equal_scores_keep_their_order_in_pages_and_exports_and_are_counted_in_buckets() {
    let app = TestApp::start().await;
    app.fill(700).await;
    let ids = app.texts("SELECT id FROM entries ORDER BY position DESC").await;
    let launch = "launch".parse().unwrap();
    for group in ids.chunks(350) {
        let group: Vec<_> = group.iter().map(|id| id.parse().unwrap()).collect();
        let mut work = app::UnitOfWork::on_product(&app.node, &launch).await.unwrap();
        work.locked.load(&mut work.tx, &group).await.unwrap();
        for id in group {
            let standing = work.locked.change_standing(id).unwrap();
            standing.bump += standing.score.unwrap() - 5;
        }
        work.commit().await.unwrap();
    }
    assert_ne!(app.rows_in("tie_buckets").await, 0);
    app.assert_consistent().await;

    let (mut found, mut cursor) = (Vec::new(), String::new());
    while found.len() < 700 {
        let page = app.read(&format!("/products/launch/entries?sort=rank&limit=90{cursor}")).await;
        let entries = page["entries"].as_array().unwrap();
        found.extend(entries.iter().map(|entry| json!([entry["id"], entry["rank"]])));
        cursor = format!("&cursor={}", page["nextCursor"].as_str().unwrap_or_default());
    }
    assert_eq!(found, Vec::from_iter(ids.iter().zip(1..).map(|pair| json!(pair))));

    app.wave(600).await;
    app.catch_up().await;
    assert_eq!(app.rows_in("tie_buckets").await, 0);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_bucket_that_its_last_entry_has_left_is_deleted() {
    let app = TestApp::start().await;
    app.patch(json!({"boost": 1_000_000})).await.is(200);
    let ann = app.member("ann@example.com").await;
    for friend in addresses(4) {
        app.friend_of(&ann, &friend).await;
    }
    assert_eq!(app.rows_in("rank_buckets WHERE entries = 0").await, 0);
}
