//! Saving filters, and choosing them.

use crate::support::*;
use crate::team::colleague;

const PRODUCT: &str = "/admin/products/launch";
const ANN: &str = "ann@acme.example";
const BOB: &str = "bob@example.com";

async fn try_to_save(app: &TestApp, name: &str, filter: Value) -> Reply {
    let body = json!({"name": name, "filter": filter});
    app.manage("POST", "/products/launch/filters").json(body).await
}

/// Gives its ID.
async fn save(app: &TestApp, name: &str, filter: Value) -> String {
    try_to_save(app, name, filter).await.is(201).json()["id"].as_str().unwrap().into()
}

async fn names(app: &TestApp, product: &str) -> Vec<String> {
    let all = app.read(&format!("/products/{product}/filters")).await;
    all["filters"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["name"].as_str().unwrap().into())
        .collect()
}

#[tokio::test]
async fn a_filter_is_saved_from_the_list_then_replaced_renamed_and_deleted() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    app.member(BOB).await;
    let owner = app.owner().await;
    let form = owner.open(&format!("{PRODUCT}/filters/new?domain=acme.example")).await;
    let list = form.form("Save filter").with("name", " <b>Acme ").submit().await;
    assert_eq!(list.all("td .who a"), [ANN]);
    assert_eq!(list.never_says("Save filter").all(".saved summary"), ["<b>Acme"]);

    let id = only(app.texts("SELECT id FROM saved_filters").await);
    let form = owner.open(&format!("{PRODUCT}/filters/new?domain=example.com")).await;
    assert_eq!(form.form("Replace").with("replace", &id).submit().await.all("td .who a"), [BOB]);

    let form = owner.open(&format!("{PRODUCT}/filters/{id}")).await.form("Save filter");
    form.with("name", "Others").submit().await.says("Others").says("1 person");

    let question = owner.open(&format!("{PRODUCT}/filters/{id}/delete")).await;
    question.press("Delete the filter").await.says("No saved filters");
    let deeds =
        app.texts("SELECT deed FROM audit_log WHERE deed LIKE '%filter%' ORDER BY id").await;
    assert_eq!(deeds.len(), 4);
    assert!(!deeds.concat().contains("example"), "{deeds:?}");
}

#[tokio::test]
async fn a_saved_filter_needs_a_name_and_conditions_of_its_own_and_room() {
    let app = TestApp::start().await;
    save(&app, "VIPs", json!({"tag": ["a", "b"]})).await;
    let other = json!({"tag": ["c"]});
    for (name, filter, why) in [
        (" ", &other, "Give the filter a name"),
        (&"x".repeat(61), &other, "60"),
        ("vips", &other, "has this name"),
        ("For ann@acme.example", &other, "Leave email addresses out"),
        ("Everyone", &json!({}), "at least one condition"),
        ("Again", &json!({"tag": ["b", "a"]}), "already saved as"),
    ] {
        try_to_save(&app, name, filter.clone()).await.is(400).has(why);
    }
    for number in 1..30 {
        save(&app, &format!("With {number}"), json!({"minReferrals": number})).await;
    }
    try_to_save(&app, "One more", other).await.is(409).has("30 saved filters");
}

#[tokio::test]
async fn it_is_offered_with_its_count_and_gives_its_people_to_export_review_and_changes() {
    let app = TestApp::start().await;
    app.member(BOB).await;
    app.member(ANN).await;
    app.pending("cy@acme.example").await;
    save(&app, "Acme", json!({"domain": "acme.example"})).await;
    let owner = app.owner().await;
    for (route, counts) in
        [("export", ["3", "2"]), ("entries/all", ["3", "2"]), ("review", ["2", "1"])]
    {
        let page = owner.get(&format!("{PRODUCT}/{route}")).await.has("Acme");
        assert_eq!(page.attributes("data-count"), counts, "{route}");
    }

    let chosen = "audience=domain%3Dacme.example";
    let file = owner.get(&format!("{PRODUCT}/export/download?{chosen}&format=csv")).await;
    assert_eq!(file.rows().len(), 2);
    let review = owner.open(&format!("{PRODUCT}/review?{chosen}&sort=rank")).await;
    assert_eq!(review.all("h2.large"), [ANN]);
    review.press("Skip S").await.says("That was the last");
    let count = owner.open(&format!("{PRODUCT}/entries/all?{chosen}")).await;
    count.form("Apply to 2").with("action", "tag").with("tag", "acme").submit().await.is(200);
    app.catch_up().await;
    assert_eq!(app.listed("tag=acme").await.len(), 2);
    owner.get(&format!("{PRODUCT}/export/download?audience=domian%3Dacme.example")).await.is(400);
}

#[tokio::test]
async fn review_of_people_who_are_not_waiting_shows_nobody_else() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    let review = app.owner().await.open(&format!("{PRODUCT}/review?status=pending")).await;
    review.says("Nobody who matches is waiting").never_says(ANN);
}

#[tokio::test]
async fn a_draft_keeps_its_copy_when_the_saved_filter_changes_or_goes() {
    let app = TestApp::start().await;
    let id = save(&app, "Acme", json!({"domain": "acme.example"})).await;
    let filter = app.read("/products/launch/filters").await["filters"][0]["filter"].take();
    let draft = json!({"subject": "Hi", "markdown": "Soon.", "filter": filter, "draft": true});
    app.manage("POST", "/products/launch/broadcasts").json(draft).await.is(201);

    let route = format!("/products/launch/filters/{id}");
    let changed =
        app.manage("PATCH", &route).json(json!({"filter": {"tag": ["vip"]}})).await.json();
    assert_eq!((&changed["name"], &changed["filter"]["tag"]), (&json!("Acme"), &json!(["vip"])));
    app.manage("DELETE", &route).await.is(204);
    assert!(only(app.texts("SELECT filter FROM broadcasts").await).contains("acme.example"));
}

#[tokio::test]
async fn one_that_names_a_person_follows_their_correction_and_matches_nobody_once_they_are_erased()
{
    let app = TestApp::start().await;
    app.member(ANN).await;
    save(&app, "One person", json!({"search": ANN})).await;
    let search = async || {
        app.read("/products/launch/filters").await["filters"][0]["filter"]["search"].take()
    };
    let entry = format!("/entries/{}", app.entry_id(ANN).await);
    app.manage("PATCH", &entry).json(json!({"email": BOB})).await.is(200);
    assert_eq!(search().await, BOB);
    app.manage("DELETE", &entry).await.is(204);
    assert_eq!(search().await, "…");
}

#[tokio::test]
async fn another_product_cannot_reach_it_and_a_copy_leaves_out_people_and_codes() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,other")]).await;
    let code = json!({"code": "PRESS", "uses": 1});
    app.manage("POST", "/products/launch/codes").json(code).await.is(201);
    let id = save(&app, "Fans", json!({"minReferrals": 1})).await;
    save(&app, "By search", json!({"search": "ann"})).await;
    save(&app, "By answer", json!({"answerText": ANN})).await;
    save(&app, "By code", json!({"tag": ["press"]})).await;

    let owner = app.owner().await;
    let elsewhere = format!("/products/other/filters/{id}");
    app.manage("PATCH", &elsewhere).json(json!({"name": "Mine"})).await.is(404);
    app.manage("DELETE", &elsewhere).await.is(404);
    owner.get(&format!("/admin{elsewhere}")).await.is(404);
    owner.post(&format!("/admin{elsewhere}/delete")).form(&[("sure", "yes")]).await.is(404);
    owner.post("/admin/products/other/filters/new?tag=a").form(&[("replace", &id)]).await.is(404);

    let viewer = colleague(&app, &owner, "val@example.com", "viewer").await;
    for route in ["filters", "export"] {
        viewer
            .get(&format!("{PRODUCT}/{route}"))
            .await
            .has("Fans")
            .lacks("By code")
            .lacks("tag=press");
    }

    let [from, to] = ["launch", "other"].map(|slug| slug.parse().unwrap());
    let mut tx = app.node.db.write().await.unwrap();
    db::line::saved_filters::copy(&mut tx, &app.node.clock, &from, &to).await.unwrap();
    tx.commit().await.unwrap();
    assert_eq!(names(&app, "other").await, ["Fans"]);
    assert_eq!(names(&app, "launch").await.len(), 4);
}
