//! Waves and the autopilot, for the people of a saved filter.

use super::*;

const FILTERS: &str = "/products/launch/filters";
const AUTOPILOT: &str = "/products/launch/autopilot";
const PARTNERS: &str = "domain=partner.example";

/// Ann is first in line, and the saved filter has the two behind her. Gives the filter's ID.
async fn start() -> (TestApp, String) {
    let app = TestApp::start().await;
    for email in [ANN, "bo@partner.example", "cy@partner.example"] {
        app.member(email).await;
    }
    let body = json!({"name": "Partners", "filter": {"domain": "partner.example"}});
    let saved = app.manage("POST", FILTERS).json(body).await.is(201).json();
    (app, saved["id"].as_str().unwrap().into())
}

async fn set(app: &TestApp, mut body: Value) -> Reply {
    body["plan"] = json!({"kind": "seats", "seats": 10});
    let reply = app.manage("PUT", AUTOPILOT).json(body).await;
    app.catch_up().await;
    reply
}

#[tokio::test]
async fn a_wave_takes_the_next_of_a_saved_filter() {
    let (app, _) = start().await;
    let owner = app.owner().await;
    owner.open(&format!("{PRODUCT}/invites")).await.says("Partners").says("2 people");
    let preview = format!("{PRODUCT}/invites/wave?people=1&audience=domain%3Dpartner.example");
    owner.open(&preview).await.press("Invite 1").await.says("Invited 1.");
    assert_eq!(only(app.listed("status=invited").await)["email"], "bo@partner.example");
}

#[tokio::test]
async fn the_autopilot_invites_only_its_filters_people_and_starts_no_empty_wave() {
    let (app, id) = start().await;
    let page = app.owner().await.open(&format!("{PRODUCT}/invites/autopilot")).await;
    let form = page.form("Switch on").with("plan", "seats").with("audience", PARTNERS);
    let question = form.submit().await.says("Invite 2 people from “Partners” now?");
    question.press("Invite them and switch it on").await.says("from the filter “Partners”");
    app.catch_up().await;
    app.catch_up().await;
    assert_eq!(only(app.listed("status=confirmed").await)["email"], ANN);
    assert_eq!(app.rows_in("waves").await, 1);

    page.reload().await.press("Pause").await;
    page.reload().await.press("Change the plan").await.says("The autopilot is paused.");
    assert_eq!(app.read("/products/launch").await["autopilot"]["savedFilter"], *id);
}

#[tokio::test]
async fn an_autopilot_whose_filter_is_deleted_invites_nobody_until_it_is_told_otherwise() {
    let (app, id) = start().await;
    set(&app, json!({"savedFilter": id, "paused": true})).await.is(200);
    app.manage("DELETE", &format!("{FILTERS}/{id}")).await.is(204);
    set(&app, json!({"paused": false})).await.is(200);
    assert_eq!(app.count("invited").await, 0);
    let page = app.owner().await.open(&format!("{PRODUCT}/invites")).await;
    page.says("Its saved filter was deleted, so it invites nobody.");

    set(&app, json!({"savedFilter": ""})).await.is(200);
    assert_eq!(app.count("invited").await, 3);
}

#[tokio::test]
async fn the_autopilot_refuses_a_filter_that_is_not_saved_or_not_of_waiting_people() {
    let (app, _) = start().await;
    for id in ["01ARZ3NDEKTSV4RRFFQ69G5FAV", "Partners"] {
        set(&app, json!({"savedFilter": id})).await.is(400).has("savedFilter");
    }
    let body = json!({"name": "Gone", "filter": {"status": "left"}});
    let saved = app.manage("POST", FILTERS).json(body).await.is(201).json();
    set(&app, json!({"savedFilter": saved["id"]})).await.is(409);
    let page = app.owner().await.open(&format!("{PRODUCT}/invites/autopilot")).await;
    page.form("Switch on").with("audience", "tag=vip").submit().await.says("no longer saved");
    assert_eq!(app.read("/products/launch").await["autopilot"], Value::Null);
}

#[tokio::test]
async fn a_daily_plan_with_a_filter_promises_nobody_a_day() {
    let (app, id) = start().await;
    let person = app.member(BOB).await;
    let plan = json!({"kind": "daily", "size": 17, "at": "09:00", "zone": "UTC"});
    let mut pages = Vec::new();
    for saved_filter in ["", &id] {
        let body = json!({"plan": plan, "savedFilter": saved_filter});
        app.manage("PUT", AUTOPILOT).json(body).await.is(200);
        pages.push(app.browser().open(&format!("/status?token={}", person.token)).await.text());
    }
    assert!(pages[0].contains(" 17 ") && !pages[1].contains(" 17 "), "{pages:?}");
}

#[tokio::test]
async fn an_older_tab_does_not_widen_the_autopilot_when_its_filter_has_been_deleted() {
    let (app, id) = start().await;
    set(&app, json!({"savedFilter": id, "paused": true})).await.is(200);
    let older = app.owner().await.open(&format!("{PRODUCT}/invites/autopilot")).await;
    app.manage("DELETE", &format!("{FILTERS}/{id}")).await.is(204);
    let refused = older.press("Change the plan").await.is(400).says("filter was deleted");
    assert_eq!(app.read("/products/launch").await["autopilot"]["savedFilter"], *id);
    refused.press("Change the plan").await.is(200);
    assert_eq!(app.read("/products/launch").await["autopilot"]["savedFilter"], Value::Null);
}

#[tokio::test]
async fn an_autopilot_that_has_found_nobody_looks_again_after_five_minutes() {
    let (app, id) = start().await;
    set(&app, json!({"savedFilter": id})).await.is(200);
    app.catch_up().await;
    app.member("di@partner.example").await;
    for (wait, invited) in [(MINUTE, 2), (5 * MINUTE, 3)] {
        app.clock.advance(wait);
        app.catch_up().await;
        assert_eq!(app.count("invited").await, invited);
    }
}
