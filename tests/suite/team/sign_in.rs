//! Becoming the owner, and getting into the console.

use actions::team::admins;

use crate::support::*;

const SESSION: &str = "waitlist_session";
const RIGHT: Settings = &[("email", OWNER), ("password", PASSWORD)];
const WRONG: Settings = &[("email", OWNER), ("password", "not the password")];

async fn set_up_link(app: &TestApp) -> String {
    admins::set_up_link(&app.node).await.unwrap().unwrap()
}

#[tokio::test]
async fn the_set_up_link_creates_one_admin_however_many_race_for_it() {
    let app = TestApp::start().await;
    let link = set_up_link(&app).await;
    app.get(&link).await.is(200).has("Create your admin account");
    app.post(&link).form(&[("email", OWNER), ("password", "short")]).await.is(400).has(OWNER);

    let (other, emails) = (app.another_node(&[]).await, addresses(4));
    let attempts = emails.iter().zip([&app, &other, &app, &other]).map(|(email, node)| {
        node.post(&link).form(&[("email", email), ("password", PASSWORD)]).into_future()
    });
    assert_eq!(join_all(attempts).await.iter().filter(|reply| reply.status == 303).count(), 1);
    assert!(only(app.texts("SELECT password_hash FROM admins").await).starts_with("$argon2id$"));
    app.get(&link).await.is(400).has("has been used");
    assert_eq!(admins::set_up_link(&app.node).await.unwrap(), None);
}

#[tokio::test]
async fn the_set_up_link_lasts_half_an_hour() {
    let app = TestApp::start().await;
    let link = set_up_link(&app).await;
    app.clock.advance(30 * MINUTE);
    app.post(&link).form(RIGHT).await.is(400);
    assert_eq!(app.rows_in("admins").await, 0);
}

#[tokio::test]
async fn every_console_page_needs_a_session_and_renders_with_one() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let product = ["settings", "questions", "referrals", "share"]
        .map(|page| format!("/products/launch/{page}"));
    let general =
        ["?all=1", "/export.csv", "/outbox", "/suppressions", "/rate-limits"].map(String::from);
    for route in general.iter().chain(&product).map(|route| format!("/admin{route}")) {
        assert_eq!(app.get(&route).await.is(303).location(), "/admin/sign-in");
        owner.get(&route).await.is(200);
    }
    let actions = ["/outbox", "/outbox/retry", "/suppressions", "/blocked-domains", "/rate-limits"];
    for route in actions.into_iter().chain(product[..3].iter().map(String::as_str)) {
        assert_eq!(app.post(&format!("/admin{route}")).await.location(), "/admin/sign-in");
    }
    owner.get("/admin/products/other/settings").await.is(404);
}

#[tokio::test]
async fn a_session_works_on_every_node_is_renewed_at_sign_in_and_ends_at_sign_out() {
    let app = TestApp::start().await;
    let other = app.another_node(&[]).await;
    let owner = app.owner().await;
    let session = || owner.cookie(SESSION).unwrap();
    let status_with = async |cookie: &cookie::Cookie<'_>| {
        other.get("/admin/account").header("cookie", &cookie.stripped().to_string()).await.status
    };
    let first = session();
    assert_eq!(status_with(&first).await, 200);
    assert!(!app.everything_stored().await.contains(&first.value().to_lowercase()));

    owner.post("/admin/sign-in").form(RIGHT).await.is(303);
    let second = session();
    assert_eq!([status_with(&first).await, status_with(&second).await], [303, 200]);
    owner.post("/admin/sign-out").await.is(303);
    assert_eq!(status_with(&second).await, 303);
}

#[tokio::test]
async fn a_session_runs_out() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    app.clock.advance(days(15));
    owner.get("/admin/account").await.is(303);
}

#[tokio::test]
async fn a_form_from_another_site_changes_nothing_in_the_console() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let test_mail = || owner.post("/admin/outbox").form(&[("email", OWNER)]);
    for (name, value) in
        [("origin", "https://other.example"), ("origin", "null"), ("sec-fetch-site", "same-site")]
    {
        test_mail().header(name, value).await.is(403).has("WAITLIST_BASE_URL");
        app.post("/admin/sign-in").header(name, value).form(RIGHT).await.is(403);
    }
    assert_eq!(app.rows_in("outbox").await, 0);
    test_mail().header("origin", BASE_URL).await.is(303);
}

#[tokio::test]
async fn sign_in_works_on_plain_http_and_behind_an_https_proxy() {
    for (base_url, secure) in
        [("http://192.0.2.10:8080", None), ("https://list.example", Some(true))]
    {
        let app = TestApp::with(&[("WAITLIST_BASE_URL", base_url)]).await;
        app.owner().await;
        let browser = app.browser();
        // A proxy may pass on its own name for the server, in place of the browser's.
        let call = browser.post("http://127.0.0.1:8080/admin/sign-in").header("origin", base_url);
        call.form(RIGHT).followed().await.is(200).has("Sign out");
        let cookie = browser.cookie(SESSION).unwrap();
        assert_eq!((cookie.secure(), cookie.http_only()), (secure, Some(true)));
    }
}

#[tokio::test]
async fn signing_in_over_http_to_an_https_server_is_explained() {
    let app = TestApp::with(&[("WAITLIST_BASE_URL", "https://list.example")]).await;
    app.owner().await;
    let call =
        app.post("http://list.example/admin/sign-in").header("origin", "http://list.example");
    call.form(RIGHT).await.is(403).has("WAITLIST_BASE_URL").has("https://list.example/admin");
}

#[tokio::test]
async fn a_wrong_password_does_not_tell_who_is_an_admin() {
    let app = TestApp::start().await;
    app.owner().await;
    let known = app.post("/admin/sign-in").form(WRONG).await.is(400);
    let form = [("email", "other@example.com"), ("password", PASSWORD)];
    let unknown = app.post("/admin/sign-in").form(&form).await.is(400);
    assert_eq!(unknown.page().replace("other@", "owner@"), known.page());
}

#[tokio::test]
async fn ten_failures_lock_one_client_out_for_a_while_and_a_success_forgives_none() {
    let app = TestApp::start().await;
    app.owner().await;
    let sign_in = |peer, form| app.post("/admin/sign-in").peer(peer).form(form);
    for _ in 0..9 {
        sign_in("192.0.2.1", WRONG).await.is(400);
    }
    sign_in("192.0.2.1", RIGHT).await.is(303);
    sign_in("192.0.2.1", WRONG).await.is(400);

    app.clock.advance(5 * MINUTE);
    let refused = sign_in("192.0.2.1", RIGHT).await.is(429).has("10 of 10");
    assert_eq!(refused.header("retry-after"), "600");
    sign_in("192.0.2.2", RIGHT).await.is(303);
    app.clock.advance(10 * MINUTE);
    sign_in("192.0.2.1", RIGHT).await.is(303);
}

#[tokio::test]
async fn strangers_cannot_lock_the_owner_out_of_a_browser_that_has_signed_in_before() {
    let app = TestApp::start().await;
    let known = app.owner().await;
    known.post("/admin/sign-out").await.is(303);
    for number in 0..50 {
        app.post("/admin/sign-in").peer(&format!("192.0.2.{number}")).form(WRONG).await.is(400);
    }
    app.post("/admin/sign-in").form(RIGHT).await.is(429);
    known.post("/admin/sign-in").form(RIGHT).await.is(303);
    app.clock.advance(HOUR);
    app.post("/admin/sign-in").form(RIGHT).await.is(303);
}

#[tokio::test]
async fn set_up_takes_a_time_zone_and_needs_none() {
    for (zone, shown) in [("America/New_York", "New York time"), ("", "UTC")] {
        let app = TestApp::start().await;
        let browser = app.browser();
        let form = browser.open(&set_up_link(&app).await).await.form("Create account");
        let form = form.with("email", OWNER).with("password", PASSWORD);
        form.clone().with("zone", "Atlantis").submit().await.is(400).says("Use a time zone");
        assert_eq!(app.rows_in("admins").await, 0);
        form.with("zone", zone).submit().await.is(200);
        browser.open("/admin/time-zone").await.says(&format!("are in {shown}"));
    }
}
