//! What holds for every answer, and what an operator sets and watches.

mod overload;

use config::Config;

use crate::support::*;

const ANN: &str = "ann@example.com";

/// One of each of the visitor's pages, apart from the one for frames.
async fn visitor_pages(app: &TestApp) -> Vec<Reply> {
    app.patch(json!({"leaderboard": true})).await.is(200);
    let ann = app.member(ANN).await;
    let mut pages = vec![
        app.status_page(&ann).await,
        app.get(&app.data_link(&ann).await).await,
        app.get(&app.pending("bob@example.com").await).await,
        app.post("/waitlist/launch").form(&[("email", ANN)]).await,
    ];
    for route in ["/", "/expired", "/waitlist/launch/find", "/waitlist/launch/leaderboard"] {
        pages.push(app.get(route).await);
    }
    let mut pages: Vec<_> = pages.into_iter().map(|page| page.is(200)).collect();
    pages.push(app.get("/nothing").await.is(404));
    pages
}

#[tokio::test]
async fn every_page_has_strict_headers_and_loads_only_files_of_ours() {
    let app = TestApp::start().await;
    let mut pages = visitor_pages(&app).await;
    pages.extend([app.get("/admin/sign-in").await, app.owner().await.get("/admin?all=1").await]);
    for page in pages {
        let policy = page.header("content-security-policy");
        assert!(policy.contains("default-src 'none'") && policy.contains("frame-ancestors 'none'"));
        assert!(!policy.contains("unsafe") && !policy.contains("https:"), "{policy}");
        assert_eq!(
            ["cache-control", "referrer-policy", "x-content-type-options", "x-frame-options"]
                .map(|name| page.header(name)),
            ["no-store", "strict-origin", "nosniff", "DENY"]
        );
        assert_eq!(page.header("x-request-id").len(), 26);
        let linked = page.attributes("href").into_iter().filter(|link| link.contains("/static/"));
        let loaded = page.attributes("src").into_iter();
        for file in linked.chain(loaded.filter(|src| !src.starts_with("/waitlist/launch/qr/"))) {
            assert!(file.starts_with("/static/"), "{file}");
            assert!(app.get(&file).await.is(200).header("cache-control").contains("immutable"));
        }
        page.lacks(" style=").lacks("<style");
    }
}

#[tokio::test]
async fn under_a_sub_path_every_link_form_redirect_and_cookie_keeps_the_prefix() {
    let base = "https://example.com/waitlist";
    let app = TestApp::with(&[("WAITLIST_BASE_URL", &format!("{base}/"))]).await;
    let mut pages = visitor_pages(&app).await;
    let owner = app.owner().await;
    for route in ["?all=1", "/outbox", "/suppressions", "/rate-limits", "/products/launch/settings"]
    {
        pages.push(owner.get(&format!("/admin{route}")).await.is(200));
    }
    for page in pages {
        for link in
            ["href", "src", "action", "data-suggest"].iter().flat_map(|name| page.attributes(name))
        {
            let Some(path) = link.strip_prefix('/') else { continue };
            assert!(path.starts_with("waitlist/"), "{link}");
            assert_ne!(
                owner.get(&format!("https://example.com{link}")).await.status,
                404,
                "{link}"
            );
        }
    }
    assert_eq!(owner.cookie("waitlist_session").unwrap().path(), Some("/waitlist/admin"));
    assert_eq!(app.get("/admin").await.location(), "/waitlist/admin/sign-in");

    let browser = app.browser();
    browser.get(base).await.is(200);
    browser.post("/waitlist/launch").form(&[("email", "eve@example.com")]).await.is(200);
    let confirmed = browser.get(&app.letter_to("eve@example.com").await.link(base)).await;
    assert!(confirmed.location().starts_with(&format!("{base}/status?")));
    browser.follow(confirmed).await.has(&format!("{base}/waitlist/launch?ref="));
    app.join("bad").await.is_problem(400, "validation-failed");
    app.get("https://example.com/health").await.is(200);
}

#[tokio::test]
async fn links_never_come_from_the_host_header() {
    let app = TestApp::start().await;
    let call = app
        .post("http://forged.example/waitlist/launch")
        .header("x-forwarded-host", "forged.example");
    call.form(&[("email", ANN)]).await.is(200).lacks("forged");
    assert!(app.letter_to(ANN).await.link("/confirm/").starts_with(BASE_URL));
}

#[tokio::test]
async fn any_site_may_call_the_api_and_read_its_problems() {
    let app = TestApp::start().await;
    let call = |method| {
        app.browser().call(method, "/v1/waitlist").header("origin", "https://site.example")
    };
    let preflight = call("OPTIONS").header("access-control-request-method", "POST").await.is(200);
    assert!(preflight.header("access-control-allow-headers").contains("content-type"));
    let refused = call("POST").json(json!({})).await.is(400);
    assert!(refused.header("access-control-expose-headers").contains("retry-after"));
    for reply in [preflight, refused] {
        assert_eq!(reply.header("access-control-allow-origin"), "*");
    }
}

#[tokio::test]
async fn metrics_count_requests_joins_confirms_refusals_and_mail() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    app.join(ANN).await.is(202);
    app.join("bob@example.com").await.is(202);
    app.clock.advance(90 * SECOND);

    let metrics = app.get("/metrics").bearer(ADMIN_TOKEN).await.is(200).lacks(&ann.token);
    for line in [
        r#"waitlist_requests_total{route="/v1/waitlist",status="202"} 3"#,
        r#"waitlist_requests_total{route="/confirm/{token}",status="303"} 1"#,
        r#"waitlist_refusals_total{limit="cooldown"} 1"#,
        r#"waitlist_mails_total{outcome="sent"} 2"#,
        "waitlist_joins_total 2",
        "waitlist_confirms_total 1",
        "waitlist_outbox_depth 1",
        "waitlist_outbox_age_seconds 90",
    ] {
        assert!(metrics.body.lines().any(|found| found == line), "no {line} in {}", metrics.body);
    }
}

fn read(settings: Settings) -> Result<Config, String> {
    let lookup = |name: &str| settings.iter().find(|pair| pair.0 == name).map(|pair| pair.1.into());
    Config::read(&lookup).map_err(|error| error.to_string())
}

#[test]
fn a_bad_setting_is_named_without_repeating_its_value() {
    for (name, value) in [
        ("DATABASE_URL", "mysql://user:hunter2@host/db"),
        ("DATABASE_URL", "sqlite::memory:"),
        ("WAITLIST_LISTEN", "eighty"),
        ("PORT", "65536"),
        ("WAITLIST_BASE_URL", "example.org/hunter2"),
        ("WAITLIST_BASE_URL", "https://example.org/?a=b"),
        ("WAITLIST_BASE_URL", "https://example.org/{a}"),
        ("WAITLIST_SECRET", "hunter2"),
        ("WAITLIST_SECRET_PREVIOUS", "hunter2"),
        ("WAITLIST_CONFIRM_TTL_DAYS", "-4"),
        ("WAITLIST_RETENTION_DAYS_PENDING", "a week"),
        ("WAITLIST_STATUS_REDIRECT", "javascript:x"),
        ("SMTP_URL", "smtp://user:hunter2@host?tls=requierd"),
        ("SMTP_URL", "http://host"),
        ("RESEND_API_KEY", "re hunter2"),
        ("RESEND_WEBHOOK_SECRET", "hunter2"),
        ("MAIL_FROM", "nobody"),
        ("MAIL_RATE", "0/5s"),
        ("MAIL_BURST", "-2"),
        ("MAIL_SENDERS", "999"),
        ("RATE_LIMIT_WRITE", "5 a fortnight"),
        ("RATE_LIMIT_READ", "5/0s"),
        ("RATE_LIMIT_BACKEND", "memcached"),
        ("TRUSTED_PROXIES", "10.0.0.0/33"),
        ("CLIENT_IP_HEADER", "two words"),
        ("CAPTCHA", "recaptcha"),
        ("WAITLIST_MAX_CONNECTIONS", "15"),
        ("WAITLIST_CLIENT_TIMEOUT_SECONDS", "1m"),
    ] {
        let error = read(&[(name, value)]).err().expect(value);
        assert!(error.starts_with(&format!("{name} must be ")), "{error}");
        assert!(!error.contains(value) && !error.contains("hunter2"), "{error}");
    }
}

#[test]
fn a_setting_that_needs_another_names_it() {
    let error = |settings| read(settings).err().unwrap();
    assert!(error(&[("PORT", "3000")]).starts_with("WAITLIST_BASE_URL"));
    assert!(error(&[("WAITLIST_LISTEN", "0.0.0.0:80")]).starts_with("WAITLIST_BASE_URL"));
    assert!(error(&[("CAPTCHA", "turnstile")]).starts_with("CAPTCHA_SITE_KEY"));
    assert!(error(&[("RATE_LIMIT_BACKEND", "redis"), ("REDIS_URL", "x")]).starts_with("REDIS_URL"));
}

#[test]
fn settings_that_are_valid_but_unwise_get_one_warning() {
    let warnings = |settings| read(settings).unwrap().warnings();
    assert_eq!(warnings(&[]), [""; 0]);
    assert_eq!(warnings(&[("WAITLIST_BASE_URL", "https://list.example")]), [""; 0]);
    assert!(only(warnings(&[("RATE_LIMIT_BACKEND", "redis")])).contains("REDIS_URL"));
    assert!(only(warnings(&[("WAITLIST_BASE_URL", "http://list.example")])).contains("plain http"));
}

#[test]
fn the_default_sender_is_at_the_host_of_the_base_url() {
    for (base_url, sender) in [
        ("https://list.example/a", "waitlist@list.example"),
        ("http://localhost:3000", "waitlist@localhost"),
        ("http://[::1]:3000", "waitlist@[::1]"),
    ] {
        assert_eq!(
            read(&[("WAITLIST_BASE_URL", base_url)]).unwrap().mail.default_from.to_string(),
            sender
        );
    }
}
