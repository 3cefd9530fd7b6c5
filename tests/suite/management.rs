//! The management API, where it does more than call what the console calls.

use crate::support::*;

const ANN: &str = "ann@example.com";

async fn add(app: &TestApp, body: Value) -> Reply {
    app.manage("POST", "/products/launch/entries").json(body).await
}

#[tokio::test]
async fn a_trusted_server_joins_without_a_captcha_under_the_same_rules() {
    let app = TestApp::with(&[("CAPTCHA", "builtin")]).await;
    app.patch(json!({"questions": [{"label": "Role", "kind": "short_text", "required": true}]}))
        .await
        .is(200);
    add(&app, json!({"email": ANN})).await.is(400).has("role");
    let body = json!({"email": ANN, "answers": {"role": "CTO"}});
    let first = add(&app, body.clone()).await.is(201).json();
    assert_eq!(first["status"], "pending");
    assert_eq!(add(&app, body).await.is(201).json(), first);
    assert!(only(app.deliver().await).subject().contains("Confirm your"));
    assert_eq!(app.looked_up("ANN@example.com").await["answers"], json!({"role": "CTO"}));
}

#[tokio::test]
async fn a_verified_address_is_in_line_at_once_and_credits_its_referrer() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    let bob = add(&app, json!({"email": "bob@example.com", "ref": ann.code, "confirmed": true}))
        .await
        .is(201)
        .json();
    assert_eq!((&bob["status"], &bob["position"]), (&json!("confirmed"), &json!(2)));
    assert!(only(app.deliver().await).subject().contains("number 2"));
    assert_eq!(app.status(&ann).await["referrals"], 1);

    let review = json!({"friends": [bob["id"]], "verdict": "withdraw"});
    app.manage("POST", "/products/launch/credits").json(review).await.is(200);
    assert_eq!(app.status(&ann).await["referrals"], 0);
    app.assert_consistent().await;
}

#[tokio::test]
async fn pages_give_every_entry_once_and_end_with_no_cursor() {
    let app = TestApp::start().await;
    app.fill(30).await;
    for sort in ["", "newest", "rank"] {
        let (mut seen, mut cursor) = (Vec::new(), json!(""));
        while let Some(after) = cursor.as_str() {
            let page = app
                .read(&format!("/products/launch/entries?limit=10&sort={sort}&cursor={after}"))
                .await;
            assert_eq!(page["entries"].as_array().unwrap().len(), 10);
            seen.extend(page["entries"].as_array().unwrap().clone());
            cursor = page["nextCursor"].clone();
        }
        assert_eq!(seen, app.listed(&format!("sort={sort}")).await);
    }
    for bad in ["limit=0", "limit=1001", "cursor=x", "status=waiting"] {
        app.manage("GET", &format!("/products/launch/entries?{bad}"))
            .await
            .is_problem(400, "validation-failed");
    }
}

#[tokio::test]
async fn a_misspelt_parameter_is_refused_rather_than_skipped() {
    let app = TestApp::start().await;
    for (route, name) in [
        ("/products/launch/entries", "staus"),
        ("/products/launch/waves", "status"),
        ("/suppressions", "nextCursor"),
        ("/export.csv", "formt"),
    ] {
        let reply = app.manage("GET", &format!("{route}?limit=1&{name}=x")).await.is(400);
        assert!(reply.body.contains(name) && reply.body.contains("no such parameter"));
    }
}

#[tokio::test]
async fn a_repeated_idempotency_key_sends_nothing_more() {
    let app = TestApp::start().await;
    app.members(5).await;
    let post = async |route: &str, key, body| {
        app.manage("POST", &format!("/products/launch/{route}"))
            .header("idempotency-key", key)
            .json(body)
            .await
    };
    let racing = join_all((0..5).map(|_| post("waves", "a", json!({"size": 2})))).await;
    assert!(racing.iter().all(|reply| matches!(reply.status, 201 | 409)));
    assert_eq!(post("waves", "a", json!({"size": 2})).await.is(201).json()["invited"], 2);
    post("waves", "a", json!({"size": 3})).await.is_problem(409, "conflict");
    assert_eq!(app.settle().await.len(), 2);

    post("broadcasts", "b", json!({"subject": "Hi", "markdown": "{{ typo }}"})).await.is(400);
    let body = json!({"subject": "Hi", "markdown": "Hello"});
    let id = post("broadcasts", "b", body.clone()).await.is(201).json()["id"].clone();
    // As if the server had died between starting the broadcast and noting that it had.
    app.execute("UPDATE keyed_calls SET result = NULL").await;
    app.clock.advance(MINUTE);
    assert_eq!(post("broadcasts", "b", body).await.is(201).json()["id"], id);
    post("waves", "a", json!({"size": 2})).await.is(201);
    assert_eq!(app.settle().await.len(), 5);
}

#[tokio::test]
async fn a_product_is_created_changed_and_deleted() {
    let app = TestApp::start().await;
    let created =
        app.manage("POST", "/products").json(json!({"name": "My app"})).await.is(201).json();
    assert_eq!(created["joinUrl"], format!("{BASE_URL}/waitlist/my-app"));
    let patch = async |body| app.manage("PATCH", "/products/my-app").json(body).await;
    let changed = patch(json!({"replyTo": OWNER, "rewards": [{"referrals": 3, "title": "A hat"}]}))
        .await
        .is(200)
        .json();
    assert_eq!((&changed["replyTo"], &changed["name"]), (&json!(OWNER), &json!("My app")));
    assert_eq!(app.read("/products/my-app").await, changed);
    assert!(patch(json!({"replyTo": ""})).await.json()["replyTo"].is_null());
    patch(json!({"bost": 1})).await.is(400).has("bost");
    let refused = patch(json!({"launchUrl": "nowhere"})).await.is(400).json();
    assert_eq!(refused["errors"][0]["field"], "launchUrl");
    app.manage("DELETE", "/products/my-app").await.is(204);
    app.manage("GET", "/products/my-app").await.is(404);
}

#[tokio::test]
async fn erasing_by_id_leaves_the_address_nowhere() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    let filter = json!({"search": ANN});
    app.manage("POST", "/products/launch/waves")
        .header("idempotency-key", "a")
        .json(json!({"size": 1, "filter": filter}))
        .await
        .is(201);
    app.broadcast(json!({"subject": "Hi", "markdown": "Hello", "filter": filter})).await;
    assert_eq!(app.settle().await.len(), 2);
    app.manage("DELETE", &format!("/entries/{}", app.entry_id(ANN).await)).await.is(204);
    assert!(!app.everything_stored().await.contains(ANN));
}

#[tokio::test]
async fn a_suppression_is_listed_and_lifted() {
    let app = TestApp::start().await;
    app.relay
        .when(|step| matches!(step, Step::Recipient(_)), Act::Refuse("550 5.1.1 No such user"));
    app.join(ANN).await.is(202);
    app.deliver().await;
    assert_eq!(app.read("/suppressions").await["suppressions"][0]["reason"], "bounce");
    app.manage("POST", "/suppressions/lift").json(json!({"email": ANN})).await.is(204);
    assert_eq!(app.read("/suppressions").await["suppressions"], json!([]));
}

#[tokio::test]
async fn a_webhook_shows_its_secret_once_and_hears_of_invites_and_admissions() {
    let receiver = StandIn::start(|_| respond(200, json!({}))).await;
    let body = json!({"url": receiver.url, "events": ["waitlist.invited", "waitlist.admitted"]});
    TestApp::start()
        .await
        .manage("POST", "/webhooks")
        .json(body.clone())
        .await
        .is_problem(400, "validation-failed");

    let app = TestApp::with(&[("WEBHOOK_ALLOW_PRIVATE", "true")]).await;
    let created = app.manage("POST", "/webhooks").json(body).await.is(201).json();
    let route = format!("/webhooks/{}", created["id"].as_str().unwrap());
    assert!(
        created["secret"].as_str().unwrap().starts_with("whsec_")
            && app.read(&route).await["secret"].is_null()
    );
    app.member(ANN).await;
    app.wave(1).await;
    app.redeem(json!({"email": ANN})).await.is(200);
    let log = app.read(&format!("{route}/deliveries")).await;
    let events: Vec<_> =
        log["deliveries"].as_array().unwrap().iter().map(|delivery| &delivery["event"]).collect();
    assert_eq!(events, ["waitlist.admitted", "waitlist.invited"]);
    assert_eq!(
        app.manage("POST", &format!("{route}/test")).await.is(200).json()["state"],
        "delivered"
    );
    assert!(
        app.manage("PATCH", &route).json(json!({"on": false})).await.is(200).json()["offReason"]
            .is_string()
    );
}
