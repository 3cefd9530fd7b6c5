//! What an owner does under Email delivery.

use super::ANN;
use crate::support::*;

const PASSWORD: &str = "p@ss/w:rd?#%";

async fn connecting(app: &TestApp, preset: &str) -> Form {
    let page = app.owner().await.open(&format!("/admin/mail/providers/new?preset={preset}")).await;
    let form = page.form("Connect").with("host", "127.0.0.1").with("security", "plain");
    form.with("port", &app.relay.address.port().to_string())
        .with("user", "mailer-login")
        .with("password", PASSWORD)
}

#[tokio::test]
async fn an_invite_that_was_only_printed_is_not_called_sent_until_a_provider_has_taken_it() {
    let app = TestApp::with(&[("SMTP_URL", "")]).await;
    app.join(ANN).await.is(202);
    let owner = app.owner().await;
    let path = format!("/admin/products/launch/entries/{}", app.entry_id(ANN).await);
    owner.open(&path).await.says("reaches nobody").press("Confirm for them").await;
    owner.open(&path).await.press("Invite").await;
    assert!(app.deliver().await.is_empty());

    connecting(&app, "smtp").await.submit().await.says("is connected");
    let page = owner.open(&path).await.says("has not reached them").never_says("reaches nobody");
    assert!(page.all(".timeline .tag.sent").is_empty());
    app.clock.advance(HOUR);
    page.says("Email: Invite not sent").press("Resend invite").await;
    app.letter_to(ANN).await;
    owner.open(&path).await.says("Has not used their invite");
}

#[tokio::test]
async fn from_nothing_to_a_test_mail_that_has_left() {
    let app = TestApp::with(&[
        ("SMTP_URL", ""),
        ("MAIL_FROM", ""),
        ("WAITLIST_BASE_URL", "https://list.example"),
    ])
    .await;
    let start = app.owner().await.open("/admin/mail").await.never_says("Send test email");
    assert_eq!(start.all("main .primary"), ["Connect a provider"]);
    let form = connecting(&app, "brevo").await.with("from", "Example, Inc. <hello@example.com>");
    let refused = form.submit().await.is(400).says("in double quotes");

    app.relay.when(|step| step == Step::Login, Act::Refuse("535 5.7.8 Bad credentials"));
    let form = refused.form("Connect").with("from", "hello@example.com").with("password", PASSWORD);
    let refused = form
        .submit()
        .await
        .is(409)
        .says("The mail server refused the login. Check the user name and the password.");
    assert_eq!((app.rows_in("mail_providers").await, &*refused.value_of("password")), (0, ""));
    assert_eq!(refused.all("#advanced[open] label[for=port]"), ["Port"]);

    app.relay.accept_everything();
    let form = refused.form("Connect").with("password", PASSWORD);
    let page = form.double_click().await.says("Brevo is connected").says("300 a day");
    assert_eq!(page.value_of("email"), OWNER);
    assert_eq!(page.all("main .primary"), ["Send test email"]);
    let queued = page
        .form("Send test email")
        .with("email", ANN)
        .submit()
        .await
        .says("The test email is queued");
    assert!(app.letter_to(ANN).await.header("From").contains("hello@example.com"));
    let page = queued
        .reload()
        .await
        .says("has taken the test email")
        .says("1 used")
        .says("Email is working");

    let id = only(app.texts("SELECT id FROM mail_providers").await);
    for route in
        ["/admin/mail".to_owned(), format!("/admin/mail/providers/{id}"), "/admin/audit".into()]
    {
        app.owner().await.get(&route).await.is(200).lacks("p@ss").lacks("mailer-login");
    }
    for jargon in ["transport", "token", "capped", "smtp_url", "mail_"] {
        assert!(!page.text().to_lowercase().contains(jargon), "{jargon}");
    }
}

#[tokio::test]
async fn a_stored_password_stays_through_a_change_but_follows_to_no_other_server() {
    let app = TestApp::with(&[("SMTP_URL", "")]).await;
    connecting(&app, "smtp").await.submit().await.says("127.0.0.1 is connected");
    let id = only(app.texts("SELECT id FROM mail_providers").await);
    let page = app.owner().await.open(&format!("/admin/mail/providers/{id}")).await;

    page.form("Save").with("host", "localhost").submit().await.is(400).says("Enter it again");
    app.relay.script(|_| Act::Refuse("421 Going down"));
    page.form("Save")
        .with("quota", "1,000 a day")
        .submit()
        .await
        .says("Saved.")
        .says("1,000 a day");
    assert!(only(app.texts("SELECT settings FROM mail_providers").await).contains(PASSWORD));

    app.manage("DELETE", &format!("/mail-providers/{id}")).await.is(204);
    page.press("Save").await.is(409).says("was removed since");
    page.reload().await.says("That provider is not connected.");
}

#[tokio::test]
async fn a_test_of_one_provider_goes_through_no_other() {
    let app = TestApp::start().await;
    let (spare, route) = app.connect_relay(json!({})).await;
    let test = json!({"email": ANN, "provider": token_in(&route)});
    app.manage("POST", "/outbox/test").json(test.clone()).await.is(202);
    assert_eq!((app.deliver().await.len(), spare.accepted().len()), (0, 1));

    spare.script(|_| Act::Refuse("421 Going down"));
    app.manage("POST", "/outbox/test").json(test).await.is(202);
    app.send_for(3, SECOND).await;
    app.manage("DELETE", &route).await.is(204);
    app.send_for(2, MINUTE).await;
    assert_eq!(
        (app.outbox().await, app.relay.accepted().len()),
        (vec!["sent".into(), "cancelled".into()], 0)
    );
}

#[tokio::test]
async fn waiting_mail_is_cancelled_one_by_one_or_by_kind_but_not_what_came_after_the_question() {
    let app = TestApp::start().await;
    app.fill(2).await;
    app.wave(2).await;
    app.join_all(&addresses(5)).await;
    let owner = app.owner().await;
    owner.open("/admin/outbox").await.press("Cancel").await.says("Cancelled: 1.");

    let question =
        owner.open("/admin/outbox/cancel?kind=confirmation").await.says("Cancel 4 waiting emails");
    app.join(ANN).await.is(202);
    question.press("Cancel them").await.says("Cancelled: 4.");
    let cancelled =
        app.manage("POST", "/outbox/cancel").json(json!({"kind": "invite"})).await.is(200);
    assert_eq!(cancelled.json(), json!({"cancelled": 2, "more": false}));
    assert_eq!(only(app.deliver().await).to, ANN);
    owner.open("/admin/products/launch/invites").await.says("These invites were not delivered");
}

#[tokio::test]
async fn suppressions_are_searched_and_lifted_together_but_complaints_stay() {
    let app = TestApp::start().await;
    let emails =
        ["a@one.example", "b@one.example", "c@one.example", "d@two.example"].map(String::from);
    app.relay.when(super::at_recipient, Act::Refuse("550 5.1.1 User unknown"));
    app.join_all(&emails).await;
    app.deliver().await;
    app.execute("UPDATE suppressions SET reason = 'complaint' WHERE hint LIKE 'c%'").await;

    let (owner, tomorrow) = (app.owner().await, (app.clock.now() + DAY).date());
    for (query, found) in [
        ("search=ONE.example", 3),
        ("search=D@two.example", 1),
        ("search=%25", 0),
        ("reason=bounce", 3),
        (&format!("since={tomorrow}"), 0),
    ] {
        assert_eq!(
            owner.open(&format!("/admin/suppressions?{query}")).await.all("tbody tr").len(),
            found,
            "{query}"
        );
        assert_eq!(
            app.read(&format!("/suppressions?{query}")).await["suppressions"]
                .as_array()
                .unwrap()
                .len(),
            found
        );
    }
    owner.open("/admin/suppressions?since=soon").await.is(400);
    let question = owner
        .open("/admin/suppressions/lift-all?search=one.example")
        .await
        .says("Lift 2 suppressions?");
    question.press("Lift them").await.says("Lifted: 2.");
    app.manage("POST", "/suppressions/lift-all").json(json!({"search": ""})).await.is(400);
    assert_eq!(
        app.manage("POST", "/suppressions/lift-all").json(json!({})).await.json()["lifted"],
        1
    );
    assert_eq!(app.texts("SELECT reason FROM suppressions").await, ["complaint"]);
}

#[tokio::test]
async fn each_product_has_its_own_test_mails() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,other")]).await;
    let step = json!({"after": "confirmed", "delay": "1d", "subject": "Hi", "markdown": "Hi"});
    for product in ["launch", "other"] {
        let route = format!("/products/{product}/sequence");
        let added = app.manage("POST", &route).json(step.clone()).await.is(201).json();
        let route = format!("{route}/{}/test", added["id"].as_str().unwrap());
        for sent in 0..=50 {
            let reply = app.manage("POST", &route).json(json!({"email": ANN})).await;
            reply.is(if sent < 50 { 202 } else { 429 });
        }
    }
}
