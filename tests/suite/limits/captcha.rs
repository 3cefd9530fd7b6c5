//! What keeps scripts from making us mail strangers: captchas, the honeypot and blocked domains.

use std::collections::HashMap;

use data_encoding::BASE64;

use crate::support::*;

const ANN: &str = "ann@example.com";
const BUILTIN: Settings = &[("CAPTCHA", "builtin"), ("CAPTCHA_DIFFICULTY", "3")];

async fn solved(app: &TestApp) -> Value {
    let challenge = app.get("/v1/waitlist/challenge").await.is(200).json();
    let parsed = serde_json::from_value(challenge.clone()).unwrap();
    let solution = altcha::solve_challenge(altcha::SolveChallengeOptions::new(&parsed)).unwrap();
    json!({"challenge": challenge, "solution": solution.unwrap()})
}

fn token(payload: &Value) -> String {
    BASE64.encode(payload.to_string().as_bytes())
}

async fn join(app: &TestApp, email: &str, token: &str) -> Reply {
    app.join_with(json!({"email": email, "captchaToken": token})).await
}

#[tokio::test]
async fn every_door_that_causes_mail_refuses_a_missing_captcha_and_takes_a_solved_one() {
    let app = TestApp::with(BUILTIN).await;
    let forms = ["/waitlist/launch", "/waitlist/launch/embed", "/expired", "/waitlist/launch/find"];
    app.join(ANN).await.is_problem(400, "captcha-failed");
    for route in forms {
        app.post(route).form(&[("email", ANN), ("product", "launch")]).await.is(400).has("captcha");
    }
    assert_eq!((app.rows_in("entries").await, app.rows_in("outbox").await), (0, 0));

    join(&app, ANN, &token(&solved(&app).await)).await.is(202);
    for (email, route) in addresses(4).iter().zip(forms) {
        let token = token(&solved(&app).await);
        let form = [("email", &**email), ("product", "launch"), ("captchaToken", &token)];
        app.post(route).form(&form).await.is(200).has("Check your inbox");
    }
    // The last two forms only find an address that is on the list.
    assert_eq!(app.deliver().await.len(), 3);
}

#[tokio::test]
async fn a_plain_form_on_another_site_passes_through_the_captcha_with_its_input_kept() {
    let app = TestApp::with(BUILTIN).await;
    let form = [("email", ANN), ("ref", "ab3d1k9z"), ("utm_source", "podcast")];
    let call = app.post("/waitlist/launch").header("origin", "https://site.example");
    let page = call.header("sec-fetch-site", "cross-site").form(&form).await;
    let page = page
        .has("One more step")
        .has("data-challenge")
        .has("<noscript>")
        .has("only runs over https");
    assert!(form.iter().all(|(_, value)| page.attributes("value").contains(&value.to_string())));
}

#[tokio::test]
async fn a_solution_is_good_once_however_many_nodes_it_races_to() {
    let app = TestApp::with(BUILTIN).await;
    let nodes = [&app, &app.another_node(&[]).await];
    let (token, emails) = (token(&solved(&app).await), addresses(10));
    let replies =
        join_all((0..10).map(|number| join(nodes[number % 2], &emails[number], &token))).await;
    assert_eq!(replies.iter().filter(|reply| reply.status == 202).count(), 1);

    app.clock.advance(10 * MINUTE);
    actions::privacy::purge::step(&app.node).await.unwrap();
    join(&app, ANN, &token).await.is_problem(400, "captcha-failed");
    assert_eq!(app.rows_in("entries").await, 1);
}

#[tokio::test]
async fn a_solution_that_is_wrong_altered_foreign_or_old_is_refused() {
    let app = TestApp::with(BUILTIN).await;
    let good = solved(&app).await;
    let altered = |pointer, value| {
        let mut payload = good.clone();
        *payload.pointer_mut(pointer).expect(pointer) = value;
        token(&payload)
    };
    for bad in [
        "not base64".into(),
        token(&json!({})),
        altered("/solution/derivedKey", json!("00".repeat(32))),
        altered("/challenge/parameters/nonce", json!("00".repeat(16))),
        altered("/challenge/parameters/expiresAt", json!(i64::MAX)),
        altered("/challenge/signature", Value::Null),
        token(&solved(&TestApp::with(BUILTIN).await).await),
    ] {
        join(&app, ANN, &bad).await.is_problem(400, "captcha-failed");
    }
    app.clock.advance(HOUR);
    join(&app, ANN, &token(&good)).await.is_problem(400, "captcha-failed");
}

#[tokio::test]
async fn a_mistyped_address_does_not_use_up_the_solution() {
    let app = TestApp::with(BUILTIN).await;
    let token = token(&solved(&app).await);
    join(&app, "ann", &token).await.is_problem(400, "validation-failed");
    join(&app, ANN, &token).await.is(202);
}

fn fields(request: &Received) -> HashMap<String, String> {
    url::form_urlencoded::parse(request.body.as_bytes()).into_owned().collect()
}

async fn app_with_provider(name: &str, verify_url: &str) -> TestApp {
    TestApp::with(&[
        ("CAPTCHA", name),
        ("CAPTCHA_SITE_KEY", "the-site-key"),
        ("CAPTCHA_SECRET", "the-secret"),
        ("CAPTCHA_VERIFY_URL", verify_url),
    ])
    .await
}

#[tokio::test]
async fn a_hosted_captcha_is_verified_with_its_provider() {
    for (name, widget_field) in
        [("turnstile", "cf-turnstile-response"), ("hcaptcha", "h-captcha-response")]
    {
        let provider = StandIn::start(|request| {
            respond(200, json!({"success": fields(request)["response"] == "good"}))
        })
        .await;
        let app = app_with_provider(name, &provider.url).await;
        let page = app.get("/").await.has("data-sitekey=\"the-site-key\"").lacks("the-secret");
        let script = page.attributes("data-script").into_iter().next().unwrap();
        let site = script.split('/').nth(2).unwrap().split_once('.').unwrap().1;
        assert!(page.header("content-security-policy").contains(site));

        app.join(ANN).await.is_problem(400, "captcha-failed");
        join(&app, ANN, "bad").await.is_problem(400, "captcha-failed");
        join(&app, ANN, "good").await.is(202);
        let form = [("email", "bob@example.com"), (widget_field, "good")];
        app.post("/waitlist/launch").peer("192.0.2.7").form(&form).await.is(200);
        assert_eq!(app.rows_in("entries").await, 2);

        let request = &provider.received()[2];
        assert_eq!(request.header("content-type"), "application/x-www-form-urlencoded");
        assert_eq!(
            [&fields(request)["secret"], &fields(request)["remoteip"]],
            ["the-secret", "192.0.2.7"]
        );
    }
}

#[tokio::test]
async fn a_provider_that_fails_or_never_answers_refuses_the_join() {
    let broken = StandIn::start(|_| respond(500, json!("oops"))).await;
    let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    for url in [broken.url.clone(), format!("http://{}", silent.local_addr().unwrap())] {
        let app = app_with_provider("turnstile", &url).await;
        join(&app, ANN, "good").await.is_problem(400, "captcha-failed").has("could not reach");
        assert_eq!(app.rows_in("entries").await, 0);
    }
}

#[tokio::test]
async fn a_public_server_has_the_captcha_on_and_its_console_says_when_it_is_off() {
    let app =
        TestApp::with(&[("WAITLIST_BASE_URL", "https://list.example"), ("CAPTCHA", "")]).await;
    app.join(ANN).await.is_problem(400, "captcha-failed");
    app.owner().await.get("/admin").followed().await.is(200).lacks("CAPTCHA=none");
    let app = app.restart(&[("CAPTCHA", "none")]).await;
    app.owner().await.get("/admin").followed().await.has("CAPTCHA=none");
    app.get("/v1/waitlist/challenge").await.is(204);
}

#[tokio::test]
async fn a_filled_honeypot_gets_the_usual_answer_and_no_entry() {
    let app = TestApp::start().await;
    app.get("/").await.has("name=\"leave_empty\"");
    let post = |trap| app.post("/waitlist/launch").form(&[("email", ANN), ("leave_empty", trap)]);
    let for_a_script = post("spam").await.fingerprint();
    assert_eq!(app.rows_in("entries").await, 0);
    assert_eq!(post("").await.fingerprint(), for_a_script);
    assert_eq!(app.rows_in("entries").await, 1);
}

#[tokio::test]
async fn a_blocked_domain_and_its_subdomains_cannot_join_by_any_door() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let block = |list| owner.post("/admin/blocked-domains").form(&[("domains", list)]);
    block("fine.example\nnot a domain").await.is(400).has("Line 2");
    block("@Spam.example, spam.example # twice\r\n*.bücher.example").await.is(303);

    for email in ["a@spam.example", "a@mail.SPAM.example", "a@xn--bcher-kva.example"] {
        app.join(email).await.is_problem(400, "validation-failed").has("cannot join");
        app.post("/waitlist/launch").form(&[("email", email)]).await.is(400).has("cannot join");
    }
    app.join("a@notspam.example").await.is(202);
    block("").await.is(303);
    app.join("a@spam.example").await.is(202);
}

#[tokio::test]
async fn a_spent_solution_uses_up_nothing_of_the_address_that_it_names() {
    let app = TestApp::with(&[BUILTIN, &[("RATE_LIMIT_WRITE", "5/1m")]].concat()).await;
    let attempt = |email: &str, token: &str, peer: usize| {
        let body = json!({"email": email, "product": "launch", "captchaToken": token});
        app.post("/v1/waitlist").peer(&format!("203.0.113.{peer}")).json(body)
    };
    let spent = token(&solved(&app).await);
    attempt("bob@example.com", &spent, 0).await.is(202);
    for peer in 1..=30 {
        attempt(ANN, &spent, peer).await.is_problem(400, "captcha-failed");
    }
    attempt(ANN, &token(&solved(&app).await), 31).await.is(202);
}
