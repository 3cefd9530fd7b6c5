//! API keys: their scopes, their product and their quota.

use crate::support::*;

async fn key(app: &TestApp, fields: &[(&str, &str)]) -> String {
    let fields = [fields, &[("name", "Backend")]].concat();
    let page = app.owner().await.post("/admin/api-keys").form(&fields).followed().await.is(200);
    page.attributes("value").into_iter().find(|value| value.starts_with("wlk_")).unwrap()
}

async fn call(app: &TestApp, key: &str, method: &str, route: &str, body: Value) -> Reply {
    app.browser().call(method, &format!("/v1/waitlist/admin{route}")).bearer(key).json(body).await
}

#[tokio::test]
async fn a_key_is_shown_once_stored_as_a_hash_named_in_the_audit_log_and_revocable() {
    let app = TestApp::with(&[("ADMIN_TOKEN", "")]).await;
    let key = key(&app, &[("scope", "write")]).await;
    let owner = app.owner().await;
    owner.get("/admin/api-keys").await.has("Backend").lacks(&key);
    assert!(!app.everything_stored().await.contains(&key));
    call(&app, &key, "PATCH", "/products/launch", json!({"boost": 5})).await.is(200);
    assert_eq!(
        app.texts("SELECT actor FROM audit_log WHERE deed = 'Changed boost'").await,
        ["the API key “Backend”"]
    );

    let id = only(app.texts("SELECT id FROM api_keys").await);
    owner.post("/admin/api-keys/revoke").form(&[("id", &id), ("sure", "yes")]).await.is(303);
    call(&app, &key, "PATCH", "/products/launch", json!({}))
        .await
        .is_problem(403, "admin-forbidden");
}

#[tokio::test]
async fn each_scope_opens_only_its_own_routes() {
    let app = TestApp::start().await;
    let routes = [
        ("read", "GET", "/products/launch/entries", json!({})),
        ("read", "POST", "/products/launch/entries/lookup", json!({"email": "ann@example.com"})),
        ("write", "POST", "/products/launch/waves", json!({"size": 1})),
        ("redeem", "POST", "/invites/redeem", json!({"code": "000000000000"})),
    ];
    for held in ["read", "write", "redeem"] {
        let key = key(&app, &[("scope", held)]).await;
        for (needed, method, route, body) in routes.clone() {
            let status = call(&app, &key, method, route, body).await.status;
            assert_eq!(status == 403, held != needed, "{held} on {route}");
        }
    }
}

/// Walks every operation in `/openapi.json`, so that a new route is covered by itself.
#[tokio::test]
async fn no_route_serves_a_stranger_or_a_key_for_another_product() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,other")]).await;
    app.member("ann@example.com").await;
    app.wave(1).await;
    let ann = app.looked_up("ann@example.com").await;
    let key = key(
        &app,
        &[("scope", "read"), ("scope", "write"), ("scope", "redeem"), ("product", "other")],
    )
    .await;
    let id = ann["id"].as_str().unwrap();
    let description = app.get("/openapi.json").await.is(200).json();
    let mut walked = 0;
    for (path, item) in description["paths"].as_object().unwrap() {
        for (method, _) in item
            .as_object()
            .unwrap()
            .iter()
            .filter(|(_, operation)| operation["security"] == json!([{"bearer": []}]))
        {
            let (method, target) = (
                method.to_uppercase(),
                path.replace("{slug}", "launch").replace("{id}", id).replace("{delivery}", id),
            );
            let body = if path.contains("/invites/") {
                json!({"code": ann["inviteCode"]})
            } else if path.ends_with("/gate") {
                json!({"email": "bob@example.com", "product": "launch"})
            } else {
                json!({"email": "bob@example.com"})
            };
            app.browser().call(&method, &target).json(body.clone()).await.is(401);
            let reply = app.browser().call(&method, &target).bearer(&key).json(body).await;
            match (&*method, path.ends_with("/admin/products")) {
                ("GET", true) => assert_eq!(
                    only(reply.json()["products"].as_array().unwrap().clone())["slug"],
                    "other"
                ),
                _ => {
                    assert!(matches!(reply.status, 403 | 404), "{method} {path}: {}", reply.status)
                }
            }
            walked += 1;
        }
    }
    assert!(walked > 45, "{walked}");
    assert_eq!(app.looked_up("ann@example.com").await, ann);
    call(&app, &key, "GET", "/export.csv?product=other", json!({})).await.is(200);
    call(&app, &key, "GET", "/export.csv?product=launch&product=other", json!({})).await.is(403);
}

#[tokio::test]
async fn of_ten_racing_calls_against_five_remaining_exactly_five_pass() {
    let app = TestApp::with(&[("RATE_LIMIT_READ", "3/60s")]).await;
    app.clock.advance((app.clock.now().start_of_day() + DAY + HOUR).since(app.clock.now()));
    let key = key(&app, &[("scope", "read"), ("tier", "trial")]).await;
    let read = async |node: &TestApp| call(node, &key, "GET", "/webhooks", json!({})).await;
    for used in 1..=95 {
        assert_eq!(read(&app).await.is(200).header("x-quota-used"), used.to_string());
    }
    let other = app.another_node(&[]).await;
    let replies = join_all((0..10).map(|turn| read([&app, &other][turn % 2]))).await;
    let mut used: Vec<_> = replies
        .iter()
        .filter(|reply| reply.status == 200)
        .map(|reply| reply.header("x-quota-used"))
        .collect();
    used.sort_by_key(|text| text.parse::<u32>().unwrap());
    assert_eq!(used, ["96", "97", "98", "99", "100"]);

    let refused = read(&app).await.is_problem(429, "rate-limited");
    assert_eq!((refused.header("retry-after"), refused.header("x-quota-limit")), ("82800", "100"));
    app.clock.advance(23 * HOUR);
    assert_eq!(read(&app).await.is(200).header("x-quota-used"), "1");
}

#[tokio::test]
async fn joins_through_a_key_share_commits_and_end_as_they_would_in_a_row() {
    let app = TestApp::start().await;
    let key = key(&app, &[("scope", "write")]).await;
    app.erase(&app.member("gone@example.com").await).await;
    app.deliver().await;
    let revision = async || {
        only(app.texts("SELECT CAST(revision AS TEXT) FROM products").await).parse::<u32>().unwrap()
    };
    let (before, mut bodies) = (revision().await, vec![json!({"email": "gone@example.com"})]);
    for (number, email) in addresses(20).iter().enumerate() {
        bodies.extend(vec![json!({"email": email, "confirmed": number % 2 == 0}); 2]);
    }
    let add = |body| call(&app, &key, "POST", "/products/launch/entries", body);
    let replies = join_all(bodies.into_iter().map(add)).await;

    assert_eq!(replies[0].status, 409);
    for twice in replies[1..].chunks(2) {
        assert_eq!((twice[0].status, &twice[0].json()["id"]), (201, &twice[1].json()["id"]));
    }
    let used = replies.iter().map(|reply| reply.header("x-quota-used").parse().unwrap());
    assert!(std::collections::BTreeSet::<u32>::from_iter(used).into_iter().eq(1..=41));
    assert!(revision().await - before < 20);
    let queued = "SELECT kind FROM outbox WHERE state = 'queued' ORDER BY kind";
    assert_eq!(app.texts(queued).await, [["confirmation"; 10], ["welcome"; 10]].concat());
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_key_for_one_product_changes_nothing_that_concerns_the_others() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,other")]).await;
    let key = key(&app, &[("scope", "write"), ("product", "launch")]).await;
    let stored = app.patch(json!({"slug": "lantern"})).await.is(200).json();
    let patch = async |body| call(&app, &key, "PATCH", "/products/launch", body).await;
    for (name, value) in [
        ("home", json!(stored["home"] == false)),
        ("listed", json!(stored["listed"] == false)),
        ("slug", json!("other")),
        ("slug", json!("free")),
    ] {
        patch(json!({name: value})).await.is(403).has(&format!("Changing {name}"));
    }
    let same =
        json!({"home": stored["home"], "listed": stored["listed"], "slug": "lantern", "boost": 5});
    assert_eq!(patch(same).await.is(200).json()["boost"], 5);
    call(&app, &key, "POST", "/products/launch/copies", json!({"name": "Twin"})).await.is(403);
}
