//! A shared code lets people in, so only those who may make one can read one.

use std::collections::BTreeSet;

use super::*;

const ANN: &str = "ann@example.com";
const CODE: &str = "zebra-42";

/// Ann has come in with the code, which is also in the filter of a step, a draft, a broadcast, a
/// wave and a webhook's payload. It is Cy's source. Gives the code's ID.
async fn use_a_code_everywhere(app: &TestApp) -> String {
    let post = async |route: &str, body: Value| {
        let reply = app.manage("POST", route).json(body).await;
        assert!(reply.status < 300, "{route}: {}", reply.body);
        reply.json()
    };
    post(
        "/webhooks",
        json!({"url": app.relay.url().replace("smtp", "http"), "events": ["waitlist.admitted"]}),
    )
    .await;
    let code =
        post("/products/launch/codes", json!({"code": CODE.to_uppercase(), "uses": 5})).await;
    let page = app.browser().open(code["url"].as_str().unwrap()).await;
    page.form("Let me in").with("email", ANN).submit().await.is(200);
    app.post(&app.link_for(ANN, "/confirm/").await).await.is(303);
    app.member("bob@example.com").await;
    app.change_entry("bob@example.com", json!({"action": "tag", "tag": CODE})).await;
    app.change_entry(ANN, json!({"action": "tag", "tag": "vip"})).await;

    let (filter, any) = (json!({"tag": [CODE]}), json!({"anyTag": [CODE, "vip"]}));
    let step = json!({"after": "confirmed", "delay": "2d", "subject": "Hi", "markdown": "Hi", "filter": any});
    post("/products/launch/sequence", step).await;
    for draft in [true, false] {
        let mail = json!({"subject": "Hi", "markdown": "Hi", "filter": filter, "draft": draft});
        post("/products/launch/broadcasts", mail).await;
    }
    post("/products/launch/waves", json!({"size": 1, "filter": filter})).await;
    app.member_with(json!({"email": "cy@example.com", "source": {"utm_source": CODE}})).await;
    code["id"].as_str().unwrap().into()
}

/// The pages of the console that hold the code, of all that links lead to.
async fn pages_with_the_code(admin: &Browser, start: &[&str]) -> BTreeSet<String> {
    let mut waiting = Vec::from_iter(start.iter().map(|route| admin.url(route)));
    let (mut seen, mut found) = (BTreeSet::new(), BTreeSet::new());
    while let Some(url) = waiting.pop() {
        // Each route once for each set of parameters, whatever their values, but every export.
        let names =
            url.query_pairs().map(|(name, value)| if name == "format" { value } else { name });
        let key = (url.path().to_owned(), BTreeSet::from_iter(names.map(String::from)));
        if !url.as_str().starts_with(&format!("{BASE_URL}/admin"))
            || key.1.len() > 2
            || !seen.insert(key)
        {
            continue;
        }
        // This page asks the name servers.
        if url.path() == "/admin/mail-domain" {
            continue;
        }
        let reply = admin.get(url.as_str()).await;
        if reply.body.to_lowercase().contains(CODE) {
            found.insert(url.to_string());
        }
        let links = reply.attributes("href").into_iter();
        waiting.extend(links.filter_map(|link| url.join(&link.replace("&#38;", "&")).ok()));
    }
    found
}

#[tokio::test]
async fn a_viewer_finds_a_code_nowhere_until_it_has_ended() {
    let app = TestApp::with(&[("WEBHOOK_ALLOW_PRIVATE", "true")]).await;
    let code = use_a_code_everywhere(&app).await;
    let viewer = colleague(&app, &app.owner().await, VAL, "viewer").await;
    let start = [
        "/admin/audit",
        "/admin/products/launch/review",
        // A form leads to these, and no link.
        "/admin/products/launch/export/download?format=csv",
        "/admin/products/launch/export/download?format=jsonl",
        "/admin/products/launch/export/download?format=safe-to-mail",
        "/admin/products/launch/export/download?format=spreadsheet",
    ];
    assert_eq!(pages_with_the_code(&viewer, &start).await, BTreeSet::new());
    viewer.open("/admin/products/launch/entries").await.says("vip");

    app.manage("DELETE", &format!("/products/launch/codes/{code}")).await;
    let found = Vec::from_iter(pages_with_the_code(&viewer, &start).await).join(" ");
    for place in [
        "/audit",
        "/codes",
        "/entries/",
        "/review",
        "/sequence/",
        "/broadcasts/",
        "/invites",
        "/deliveries/",
        "jsonl",
        "spreadsheet",
    ] {
        assert!(found.contains(place), "the search never reached {place}: {found}");
    }
}

#[tokio::test]
async fn a_key_reads_a_code_only_if_it_may_write() {
    let app = TestApp::with(&[("WEBHOOK_ALLOW_PRIVATE", "true")]).await;
    use_a_code_everywhere(&app).await;
    let key = async |scopes: Settings<'_>| {
        let form = [&[("name", "Backend")], scopes].concat();
        let page = app.owner().await.post("/admin/api-keys").form(&form).followed().await.is(200);
        page.attributes("value").into_iter().find(|value| value.starts_with("wlk_")).unwrap()
    };
    let reader = key(&[("scope", "read")]).await;
    let writer = key(&[("scope", "read"), ("scope", "write")]).await;
    let entry = format!("/entries/{}", app.entry_id(ANN).await);
    let get = |route: &str, key| app.get(&format!("/v1/waitlist/admin{route}")).bearer(key);
    for route in [
        &entry,
        "/products/launch/entries",
        "/products/launch/codes",
        "/products/launch/sequence",
        "/products/launch/broadcasts",
        "/products/launch/waves",
        "/products/launch/funnel",
        "/export.csv?format=jsonl",
        "/export.csv?format=spreadsheet",
    ] {
        assert!(get(route, &writer).await.is(200).body.to_lowercase().contains(CODE), "{route}");
        assert!(!get(route, &reader).await.is(200).body.to_lowercase().contains(CODE), "{route}");
    }
    let ann = get(&entry, &reader).await.json();
    assert_eq!((&ann["email"], &ann["tags"]), (&json!(ANN), &json!(["vip"])));
}

#[tokio::test]
async fn a_code_that_is_a_common_word_hides_nothing_else() {
    let app = TestApp::start().await;
    app.manage("POST", "/products/launch/codes")
        .json(json!({"code": "LAUNCH", "uses": 1}))
        .await
        .is(201);
    app.member("launch@example.com").await;
    let viewer = colleague(&app, &app.owner().await, VAL, "viewer").await;
    let row = only(viewer.get("/admin/export.csv?format=spreadsheet").await.rows());
    assert_eq!((&*row["email"], &*row["product"]), ("launch@example.com", "launch"));
}
