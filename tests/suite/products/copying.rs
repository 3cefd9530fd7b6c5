//! Copying a product without its people.

use actions::products;

use crate::schema;
use crate::support::*;

const COPIED: &[&str] =
    &["logos", "pages", "pictures", "products", "saved_filters", "sequence_steps"];

/// The tables that a copy starts without, by the reason.
#[rustfmt::skip]
const LEFT_OUT: &[(&str, &[&str])] = &[
    ("its rows are about people", &[
        "aliases", "code_claims", "code_uses", "contest_credits", "corrected_addresses", "counted_entries",
        "credits", "entrants", "entries", "entry_changes", "gate_admissions", "gate_entries", "grants",
        "invites", "labels", "last_calls", "newly_suppressed", "notes", "opt_outs", "outbox",
        "spent_mailboxes", "step_people", "ticket_friends", "tickets",
    ]),
    ("it counts people", &["entry_counts", "figures", "funnel", "funnel_sources", "rank_buckets", "tie_buckets"]),
    ("it records what was done once", &[
        "broadcasts", "bulk_changes", "contest_lists", "contests", "import_chunks", "import_journal",
        "import_runs", "imports", "last_call_progress", "waves",
    ]),
    ("a code or a slug can lead to only one product", &["codes", "coupons", "product_slugs"]),
    ("it gives others access", &["admin_products", "api_keys", "webhook_endpoints"]),
];

async fn copy(app: &TestApp) -> Value {
    app.manage("POST", "/products/launch/copies").json(json!({"name": "Twin"})).await.is(201).json()
}

#[tokio::test]
async fn each_table_of_a_product_is_copied_or_left_out_on_purpose() {
    let app = TestApp::start().await;
    schema::fill(&app).await;
    let saved = json!({"name": "Fans", "filter": {"minReferrals": 1}});
    app.manage("POST", "/products/launch/filters").json(saved).await.is(201);
    let mut before = Vec::new();
    for table in schema::tables_of_a_product() {
        before.push((table, app.rows_in(table).await));
    }
    copy(&app).await;
    for (table, rows) in before {
        let is_copied = COPIED.contains(&table);
        let is_left_out = LEFT_OUT.iter().any(|(_, tables)| tables.contains(&table));
        assert_ne!(is_copied, is_left_out, "list {table} as copied or as left out");
        assert_eq!(app.rows_in(table).await > rows, is_copied, "{table}");
    }
    app.manage("DELETE", "/products/launch").await.is(204);
    while products::removal_step(&app.node).await.unwrap() {}
    assert!(!app.everything_stored().await.contains("zelda"));
}

#[tokio::test]
async fn a_copy_has_the_settings_but_not_the_launch_the_home_page_or_the_slugs() {
    let app = TestApp::start().await;
    app.member("ann@example.com").await;
    let settings = json!({
        "slug": "lantern", "home": true, "boost": 7, "consent": "One email.",
        "launchUrl": "https://app.example/", "rewards": [{"referrals": 2, "title": "Tea"}],
        "questions": [{"label": "Role", "kind": "short_text"}],
        "wordings": {"welcome": {"subject": "Hello"}},
    });
    app.patch(settings).await.is(200);
    let plan = json!({"plan": {"kind": "seats", "seats": 9}});
    app.manage("PUT", "/products/launch/autopilot").json(plan).await.is(200);
    let original = app.manage("PUT", "/products/launch/launch").await.is(200).json();

    let twin = copy(&app).await;
    for name in ["boost", "consent", "launchUrl", "rewards", "questions", "wordings"] {
        assert!(!twin[name].is_null() && twin[name] == original[name], "{name}");
    }
    assert_eq!(
        json!([twin["slug"], twin["open"], twin["launched"], twin["home"], twin["autopilot"]]),
        json!(["twin", true, false, false, null])
    );
    let joined = app.member_with(json!({"email": "bo@example.com", "product": "twin"})).await;
    assert_eq!(app.status(&joined).await["position"], 1);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_copy_keeps_its_pictures_and_its_draft_when_the_original_is_deleted() {
    let app = TestApp::start().await;
    app.manage("PUT", "/products/launch/logo").body("image/png", PNG).await.is(200);
    let upload = app.manage("POST", "/products/launch/pictures").body("image/png", PNG);
    let text = format!("![Us]({})", upload.await.is(201).json()["url"].as_str().unwrap());
    let page = json!({"sections": [{"kind": "text", "text": text}]});
    app.manage("PUT", "/products/launch/page").json(page).await.is(200);
    app.patch(json!({"wordings": {"welcome": {"text": text}}})).await.is(200);
    let step = json!({"after": "confirmed", "delay": "1d", "subject": "Hi", "markdown": text});
    app.manage("POST", "/products/launch/sequence").json(step).await.is(201);
    app.execute(r#"UPDATE pages SET draft = '{"headline": "Half-written"}'"#).await;

    copy(&app).await;
    app.manage("DELETE", "/products/launch").await.is(204);
    while products::removal_step(&app.node).await.unwrap() {}
    assert!(!app.everything_stored().await.contains("/launch/pictures/"));
    let page = app.get("/waitlist/twin").await.has("/twin/logo/").has("/twin/pictures/");
    for source in page.lacks("Half-written").attributes("src") {
        app.get(&source).await.is(200);
    }
    app.owner().await.get("/admin/products/twin/page").await.has("Half-written");
    assert_eq!(app.texts("SELECT state FROM sequence_steps").await, ["paused"]);
}

#[tokio::test]
async fn a_logo_in_the_draft_is_copied_and_stays_unpublished() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let form = owner.open("/admin/products/launch/page").await.form("Save draft");
    form.with_file("logo.file", PNG).submit().await.is(200);
    assert!(copy(&app).await["logoUrl"].is_null());
    owner.open("/admin/products/twin/page").await.press("Publish").await.is(200);
    app.get(app.read("/products/twin").await["logoUrl"].as_str().unwrap()).await.is(200);
    assert!(app.read("/products/launch").await["logoUrl"].is_null());
}

#[tokio::test]
async fn the_console_copies_and_a_refused_copy_leaves_nothing_behind() {
    let app = TestApp::start().await;
    let page = app.owner().await.open("/admin/products/launch/settings/copy").await;
    let form = page.form("Create the copy");
    form.submit().await.is(400).says("cannot be empty");
    form.clone().with("name", "Launch").submit().await.is(400).says("Another product has this");
    assert_eq!(app.rows_in("products").await, 1);
    let done = form.with("name", "Twin").submit().await.says("Copied from Launch.");
    assert_eq!(done.url.path(), "/admin/products/twin/settings");
}

#[tokio::test]
async fn a_copied_step_names_no_code_and_no_search() {
    let app = TestApp::start().await;
    let code = json!({"code": "ZEBRA-42", "uses": 5});
    app.manage("POST", "/products/launch/codes").json(code).await.is(201);
    for filter in
        [json!({"tag": ["zebra-42"]}), json!({"search": "zelda"}), json!({"tag": ["vip"]})]
    {
        app.add_step("Hi", json!({"after": "confirmed", "delay": "1d", "filter": filter})).await;
    }
    copy(&app).await;
    let steps = app.manage("GET", "/products/twin/sequence").await.is(200);
    steps.lacks("zebra-42").lacks("zelda").has("vip");
}
