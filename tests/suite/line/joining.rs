//! Joining, by the API and by the form.

use crate::support::*;

const ANN: &str = "ann@example.com";

#[tokio::test]
async fn a_visitor_joins_confirms_with_one_click_and_is_in_the_owners_export() {
    let app = TestApp::start().await;
    let browser = app.browser();
    browser.get("/").await.is(200).has("Join the waitlist for Launch");
    browser.post("/waitlist/launch").form(&[("email", ANN)]).await.is(200).has("Check your inbox");

    let link = app.letter_to(ANN).await.link("/confirm/");
    browser.follow(browser.get(&link).await).await.is(200).has("<strong>#1</strong>");
    assert!(app.letter_to(ANN).await.subject().starts_with("You are number 1 "));

    let row = only(app.owner().await.get("/admin/export.csv").await.is(200).rows());
    assert_eq!([&row["email"], &row["status"], &row["position"]], [ANN, "confirmed", "1"]);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_join_is_answered_with_fixed_bytes_before_any_mail_leaves() {
    let app = TestApp::start().await;
    let reply = app.join_with(json!({"email": ANN, "unheardOf": [1]})).await.is(202);
    assert_eq!(reply.body, r#"{"ok":true}"#);
    assert_eq!(reply.header("set-cookie"), "");
    assert_eq!(app.relay.connections(), 0);
    assert_eq!(app.outbox().await, ["queued"]);
}

#[tokio::test]
async fn a_bad_request_gets_the_problem_that_names_it_and_stores_nothing() {
    let app = TestApp::start().await;
    for email in ["", "ann", "ann@localhost", "\"ann\"@example.com", "a@example.com\r\nBcc: b@c.de"]
    {
        app.join(email).await.is_problem(400, "validation-failed").has("email");
    }
    for body in ["", "{", "[]", r#"["ann@example.com","launch"]"#, r#"{"email":1}"#, "{}"] {
        let call = app.post("/v1/waitlist").body("application/json", body);
        call.await.is_problem(400, "validation-failed");
    }
    for product in ["other", "", "no such\0thing"] {
        let reply = app.join_with(json!({"email": ANN, "product": product})).await;
        reply.is_problem(400, "unknown-product");
    }
    let large = json!({"email": ANN, "answers": "x".repeat(64 * 1024)});
    app.join_with(large).await.is_problem(413, "request-too-large");
    app.get("/v1/waitlist/nothing").await.is_problem(404, "not-found");
    app.get("/v1/waitlist").await.is_problem(405, "method-not-allowed");
    assert_eq!((app.rows_in("entries").await, app.rows_in("outbox").await), (0, 0));
}

#[tokio::test]
async fn a_malformed_referral_or_locale_is_ignored() {
    let app = TestApp::start().await;
    let oddities = [json!("zzzzzzzz"), json!("?\0"), json!(7), json!({"a": 1}), Value::Null];
    for (email, odd) in addresses(5).iter().zip(oddities) {
        app.join_with(json!({"email": email, "ref": odd, "locale": odd, "source": odd}))
            .await
            .is(202);
        assert!(app.letter_to(email).await.subject().contains("Confirm your place"));
    }
    assert!(app.export().await.iter().all(|row| row["referred_by"].is_empty()));
}

#[tokio::test]
async fn a_refused_form_keeps_what_was_typed_and_says_what_to_change() {
    let app = TestApp::start().await;
    let form = [("email", "<b>ann.example.com"), ("ref", "ab3d1k9z")];
    let page = app.post("/waitlist/launch").form(&form).await.is(400);
    let page = page.has("needs an @").has("aria-invalid").has("ann.example.com\"").lacks("<b>");
    assert!(page.attributes("value").contains(&"ab3d1k9z".into()));
}

#[tokio::test]
async fn joining_again_changes_neither_status_nor_place_nor_answers_nor_referrer() {
    let app = TestApp::start().await;
    let (bob, eve) = (app.member("bob@example.com").await, app.member("eve@example.com").await);
    app.member_with(json!({"email": ANN, "ref": bob.code, "answers": {"name": "Ann"}})).await;
    app.join_with(json!({"email": "pat@example.com", "answers": {"name": "Pat"}})).await.is(202);
    let before = app.export().await;

    for wait in [MINUTE, HOUR] {
        app.clock.advance(wait);
        for email in [ANN, "pat@example.com"] {
            let again = json!({"email": email, "ref": eve.code, "answers": {"name": "Eve"}});
            app.join_with(again).await.is(202);
        }
        assert_eq!(app.export().await, before);
    }
}

#[tokio::test]
async fn every_public_form_answers_alike_whatever_is_known_of_the_address() {
    let app = TestApp::start().await;
    let ask = async || {
        // Past the cooldown, and then within it.
        app.clock.advance(DAY);
        let form = [("email", ANN), ("product", "launch")];
        let mut answers = Vec::new();
        for route in
            ["/waitlist/launch/find", "/waitlist/launch", "/waitlist/launch/embed", "/expired"]
        {
            answers.push(app.post(route).form(&form).await.is(200).fingerprint());
        }
        answers.push(app.join(ANN).await.is(202).fingerprint());
        answers
    };
    let when_new = ask().await;
    let link = app.letter_to(ANN).await.link("/confirm/");
    assert_eq!(ask().await, when_new, "pending");
    let ann = app.confirm(ANN, &link).await;
    assert_eq!(ask().await, when_new, "confirmed");
    app.act(&ann, "stop-updates").await.is(303);
    assert_eq!(ask().await, when_new, "unsubscribed");
    app.act(&ann, "leave").await.is(303);
    assert_eq!(ask().await, when_new, "left");
    app.relay.when(|step| step == Step::Recipient(ANN), Act::Refuse("550 5.1.1 unknown"));
    app.deliver().await;
    assert_eq!(app.rows_in("suppressions").await, 1);
    assert_eq!(ask().await, when_new, "suppressed");
}

#[tokio::test]
async fn spellings_of_one_address_are_one_entry_and_one_mail_to_the_ascii_domain() {
    let app = TestApp::start().await;
    for email in
        [" Ann@example.com ", "ann@Example.COM", "a@bücher.example", "a@xn--bcher-kva.example"]
    {
        app.join(email).await.is(202);
    }
    let emails: Vec<_> = app.export().await.iter().map(|row| row["email"].clone()).collect();
    assert_eq!(emails, ["Ann@example.com", "a@bücher.example"]);
    assert_eq!(recipients(&app.deliver().await), ["Ann@example.com", "a@xn--bcher-kva.example"]);

    app.clock.advance(HOUR);
    app.post("/waitlist/launch/find").form(&[("email", "ANN@EXAMPLE.COM")]).await.is(200);
    assert_eq!(recipients(&app.deliver().await), ["Ann@example.com"]);
}

#[tokio::test]
async fn every_character_that_an_address_may_hold_reaches_mail_and_export_unaltered() {
    let app = TestApp::start().await;
    let (by_api, by_form) = ("a!#$%&'*+-/=?^_`{|}~@example.com", "o'neil@example.com");
    app.join(by_api).await.is(202);
    app.post("/waitlist/launch").form(&[("email", by_form)]).await.is(200);
    let letters = app.deliver().await;
    assert_eq!(recipients(&letters), [by_api, by_form]);
    assert!(letters.iter().all(|letter| letter.header("To") == letter.to), "{letters:?}");
    let rows = app.export().await;
    assert_eq!([&rows[0]["email"], &rows[1]["email"]], [by_api, by_form]);
}

#[tokio::test]
async fn mail_to_an_unconfirmed_address_holds_nothing_that_the_visitor_typed() {
    let app = TestApp::start().await;
    let spam = "Cheap pills at spam.example";
    let body = json!({"email": ANN, "name": spam, "answers": {"name": spam}, "source": {"utm_source": spam}});
    app.join_with(body).await.is(202);
    let letter = app.letter_to(ANN).await;
    assert!(![letter.text(), letter.html(), letter.raw].concat().contains("pills"));
}

#[tokio::test]
async fn a_product_without_questions_keeps_any_json_as_answers() {
    let app = TestApp::start().await;
    let all = [
        r#"{"z":1.10,"a":[null,"\u0000 é 😀 \\"]}"#,
        "[1,2]",
        "\"text\"",
        "12345678901234567890123",
    ];
    for (email, answers) in addresses(4).iter().zip(all) {
        let body = format!(r#"{{"email":"{email}","product":"launch","answers":{answers}}}"#);
        app.post("/v1/waitlist").body("text/plain", body).await.is(202);
    }
    let stored: Vec<_> = app.export().await.iter().map(|row| row["answers"].clone()).collect();
    assert_eq!(stored, all);
}

#[tokio::test]
async fn each_product_has_a_line_of_its_own() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,beta")]).await;
    app.get("/").await.is(200).has("/waitlist/launch").has("/waitlist/beta");
    app.member("bob@example.com").await;
    let on_launch = app.member(ANN).await;
    let on_beta = app.member_with(json!({"email": ANN, "product": "beta"})).await;
    assert_eq!(app.status(&on_launch).await["position"], 2);
    let status = app.status(&on_beta).await;
    assert_eq!(
        json!([status["product"], status["position"], status["waiting"]]),
        json!(["beta", 1, 1])
    );
}

#[tokio::test]
async fn a_star_creates_products_on_their_first_join_up_to_a_cap() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "*")]).await;
    app.get("/waitlist/only-looked-at").await.is(200);
    app.join_with(json!({"email": "bad", "product": "refused"})).await.is(400);
    assert_eq!(app.rows_in("products").await, 0);
    for number in 0..100 {
        app.join_with(json!({"email": ANN, "product": format!("p{number}")})).await.is(202);
    }
    app.join_with(json!({"email": ANN, "product": "more"}))
        .await
        .is_problem(400, "unknown-product");
    app.join_with(json!({"email": "bob@example.com", "product": "p7"})).await.is(202);
}

#[tokio::test]
async fn a_closed_product_takes_no_joins_on_any_node_but_still_confirms_and_finds() {
    let app = TestApp::start().await;
    let other = app.another_node(&[]).await;
    let link = other.pending(ANN).await;
    app.patch(json!({"open": false})).await.is(200);

    for node in [&app, &other] {
        node.join("bob@example.com").await.is_problem(403, "waitlist-closed");
    }
    app.post("/waitlist/launch").form(&[("email", "bob@example.com")]).await.is(403);
    app.get("/").await.has("is closed").lacks("name=\"email\"");
    app.confirm(ANN, &link).await;
    app.clock.advance(HOUR);
    app.post("/expired").form(&[("email", ANN), ("product", "launch")]).await.is(200);
    assert!(app.letter_to(ANN).await.subject().contains("again"));
    assert_eq!(app.rows_in("entries").await, 1);
}

#[tokio::test]
async fn a_likely_typo_is_suggested_but_joins_as_typed() {
    let app = TestApp::start().await;
    let suggestion = app.get("/v1/waitlist/suggestion?domain=Example.con").await.json();
    assert_eq!(suggestion, json!({"domain": "example.com"}));
    let page = app.post("/waitlist/launch").form(&[("email", "ann@example.con")]).await;
    page.is(200).has("Did you mean example.com?");
    assert_eq!(recipients(&app.deliver().await), ["ann@example.con"]);
}

#[tokio::test]
async fn the_source_of_a_join_is_kept_with_only_the_host_of_the_referring_site() {
    let app = TestApp::start().await;
    let arrival = app.get("/waitlist/launch?utm_source=podcast");
    let page = arrival.header("referer", "https://news.example/secret?page=1").await;
    page.has(r#"name="utm_source" value="podcast""#).has(r#"name="referrer" value="news.example""#);

    let form = [("email", ANN), ("utm_source", "podcast")];
    let call = app.post("/waitlist/launch").header("referer", "https://shop.example/a/b");
    call.form(&form).await.is(200);
    app.join_with(json!({"email": "bob@example.com", "source": {"utm_campaign": "x\0y"}}))
        .await
        .is(202);
    assert_eq!(
        app.texts("SELECT source FROM entries ORDER BY id").await,
        [r#"{"referrer":"shop.example","utm_source":"podcast"}"#, r#"{"utm_campaign":"xy"}"#]
    );
}
