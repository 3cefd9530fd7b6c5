//! Providers' reports, with bodies written from their documentation, and the brake that acts on them.

use data_encoding::BASE64;

use super::{ANN, news};
use crate::support::*;

const SECRET: Settings = &[("MAIL_FEEDBACK_SECRET", "the secret")];

async fn report_as(app: &TestApp, password: &str, source: &str, body: &str) -> Reply {
    let login = format!("Basic {}", BASE64.encode(format!("anyone:{password}").as_bytes()));
    app.post(&format!("/v1/waitlist/webhooks/{source}"))
        .header("authorization", &login)
        .body("text/plain", body)
        .await
}

async fn report(app: &TestApp, source: &str, body: Value) -> Reply {
    report_as(app, "the secret", source, &body.to_string()).await
}

fn sns(event: Value) -> Value {
    json!({"Type": "Notification", "Message": event.to_string()})
}

async fn complain(app: &TestApp, kind: &str, letters: &[Letter]) {
    let events = letters.iter().map(|letter| json!({"event": kind, "email": letter.to}));
    report(app, "sendgrid", events.collect()).await.is(200);
}

#[tokio::test]
async fn a_complaint_outlasts_undoing_the_import_that_had_suppressed_its_address() {
    let app = TestApp::with(SECRET).await;
    crate::import::import(&app, format!("email,status\n{ANN},bounced")).await;
    report(&app, "postmark", json!({"RecordType": "SpamComplaint", "Email": ANN})).await.is(200);
    let run = only(app.texts("SELECT id FROM import_runs").await);
    let page = app.owner().await.open(&format!("/admin/products/launch/import/{run}/undo")).await;
    page.press("Undo the import").await;
    app.catch_up().await;
    assert_eq!(app.texts("SELECT reason FROM suppressions").await, ["complaint"]);
}

#[tokio::test]
async fn only_evidence_about_a_mailbox_suppresses_it() {
    let (bounce, complaint) = (Some("bounce"), Some("complaint"));
    let to = json!([{"emailAddress": "Ann <ann@example.com>"}]);
    let mailgun = |severity, reason| json!({"event-data": {"event": "failed", "severity": severity, "reason": reason, "recipient": ANN}});
    let app = TestApp::with(SECRET).await;
    for (source, body, reason) in [
        (
            "ses",
            sns(
                json!({"notificationType": "Bounce", "bounce": {"bounceType": "Permanent", "bouncedRecipients": to}}),
            ),
            bounce,
        ),
        (
            "ses",
            sns(
                json!({"eventType": "Bounce", "bounce": {"bounceType": "Transient", "bouncedRecipients": to}}),
            ),
            None,
        ),
        (
            "ses",
            sns(json!({"eventType": "Complaint", "complaint": {"complainedRecipients": to}})),
            complaint,
        ),
        (
            "ses",
            sns(
                json!({"eventType": "Complaint", "complaint": {"complainedRecipients": to, "complaintFeedbackType": "not-spam"}}),
            ),
            None,
        ),
        ("ses", sns(json!({"eventType": "Open"})), None),
        ("postmark", json!({"RecordType": "Bounce", "Type": "HardBounce", "Email": ANN}), bounce),
        ("postmark", json!({"RecordType": "Bounce", "Type": "SoftBounce", "Email": ANN}), None),
        ("postmark", json!({"RecordType": "SpamComplaint", "Email": ANN}), complaint),
        ("postmark", json!({"RecordType": "SomethingNew"}), None),
        ("mailgun", mailgun("permanent", "bounce"), bounce),
        ("mailgun", mailgun("permanent", "espblock"), None),
        ("mailgun", mailgun("permanent", "old"), None),
        ("mailgun", mailgun("temporary", "generic"), None),
        ("mailgun", json!({"event-data": {"event": "complained", "recipient": ANN}}), complaint),
        (
            "sendgrid",
            json!([{"event": "open"}, {"event": "bounce", "type": "bounce", "email": ANN}]),
            bounce,
        ),
        ("sendgrid", json!([{"event": "bounce", "type": "blocked", "email": ANN}]), None),
        ("sendgrid", json!([{"event": "spamreport", "email": ANN}]), complaint),
        ("brevo", json!({"event": "hard_bounce", "email": "ANN@example.com"}), bounce),
        ("brevo", json!({"event": "soft_bounce", "email": ANN}), None),
        ("brevo", json!({"event": "spam", "email": ANN}), complaint),
    ] {
        report(&app, source, body.clone()).await.is(200);
        assert_eq!(
            app.read("/suppressions").await["suppressions"][0]["reason"].as_str(),
            reason,
            "{body}"
        );
        app.manage("POST", "/suppressions/lift").json(json!({"email": ANN})).await;
        report(&app, source, body.clone()).await.is(200);
        assert_eq!(app.rows_in("suppressions").await, 0, "a repeat of {body} undid the lifting");
    }
    assert!(!app.everything_stored().await.contains(ANN));
}

#[tokio::test]
async fn a_wrong_password_is_challenged_and_a_malformed_body_is_refused() {
    let app = TestApp::with(SECRET).await;
    for source in ["ses", "postmark", "mailgun", "sendgrid", "brevo"] {
        for refused in [
            report_as(&app, "wrong", source, "{}").await,
            app.post(&format!("/v1/waitlist/webhooks/{source}")).await,
        ] {
            assert!(refused.is(401).header("www-authenticate").starts_with("Basic "));
        }
        for body in ["", "not json", "7", "{}"] {
            report_as(&app, "the secret", source, body).await.is_problem(400, "validation-failed");
        }
    }
    assert!(app.read("/mail-settings").await["lastReportAt"].is_null());
    let events =
        (0..3000).map(|_| json!({"event": "delivered", "email": ANN, "response": "x".repeat(200)}));
    report(&app, "sendgrid", events.collect()).await.is(200);
    report_as(&app, "the secret", "sendgrid", &" ".repeat(3 << 20)).await.is(413);
}

#[tokio::test]
async fn the_console_gives_the_urls_the_subscription_link_and_the_last_report() {
    let app = TestApp::start().await;
    let page = app.owner().await.open("/admin/mail-reports").await.says("No reports are connected");
    let url: url::Url = page.value_of("url-ses").parse().unwrap();
    assert_eq!(url.path(), "/v1/waitlist/webhooks/ses");
    let send = async |body: Value| {
        report_as(&app, url.password().unwrap(), "ses", &body.to_string()).await.is(200)
    };

    let bystander = StandIn::start(|_| respond(200, json!({}))).await;
    send(json!({"Type": "SubscriptionConfirmation", "SubscribeURL": bystander.url})).await;
    page.reload().await.says("does not lead to Amazon SNS").says(&bystander.url);
    assert!(bystander.received().is_empty());

    send(sns(json!({"eventType": "Delivery"}))).await;
    page.reload()
        .await
        .says("Last report")
        .says("Providers allow")
        .never_says("subscription has come");
    let viewer =
        crate::team::colleague(&app, &app.owner().await, "val@example.com", "viewer").await;
    viewer.get("/admin/mail-reports").await.is(200).lacks(url.password().unwrap());
}

#[tokio::test]
async fn the_brake_counts_bounces_and_complaints_apart_and_each_once() {
    for (kind, harmless, words) in [
        ("spamreport", 2, "3 of the last 300 bulk mails were reported as spam"),
        ("bounce", 9, "10 of the last 300 bulk mails bounced"),
    ] {
        let app = TestApp::with(SECRET).await;
        app.fill(300).await;
        app.broadcast(news()).await;
        let letters = app.settle().await;
        for _ in 0..3 {
            complain(&app, kind, &letters[..harmless]).await;
        }
        complain(&app, if kind == "bounce" { "spamreport" } else { "bounce" }, &letters[100..102])
            .await;
        assert!(app.read("/outbox").await["bulkPaused"].is_null());

        complain(&app, kind, &letters[..=harmless]).await;
        app.owner().await.open("/admin/mail").await.says(words).says("Too many");
        app.owner()
            .await
            .open("/admin/mail-reports")
            .await
            .says(&format!("{} of 300", harmless + 1));
        app.broadcast(news()).await;
        app.join(ANN).await.is(202);
        assert_eq!(only(app.settle().await).to, ANN);
    }
}

#[tokio::test]
async fn a_first_mailing_to_imported_people_waits_for_reports_after_its_first_part() {
    for (bounces, by_itself) in [(0, 250), (20, 0)] {
        let app = TestApp::with(SECRET).await;
        let owner = app.owner().await;
        let upload = owner.open("/admin/products/launch/import").await.form("Upload and preview");
        upload
            .with_file("file", format!("email\n{}\n", addresses(450).join("\n")).as_bytes())
            .submit()
            .await
            .press("Import")
            .await;
        while actions::import::step(&app.node).await.unwrap() {}
        app.clock.advance(SECOND);
        let blank =
            owner.open("/admin/products/launch/broadcasts/new").await.never_says("two parts");

        report(&app, "sendgrid", json!([{"event": "delivered"}])).await.is(200);
        let form = blank.reload().await.says("In two parts").form("Save draft");
        let draft = form.with("subject", "News").with("markdown", "Soon.").submit().await;
        let sending = draft.press("Send…").await.press("Send it now").await;
        let first_part = app.settle().await;
        assert_eq!(first_part.len(), 200);
        sending.reload().await.says("The rest follows in 1 hour").says("About 1 hour to go");

        complain(&app, "bounce", &first_part[..bounces]).await;
        app.clock.advance(59 * MINUTE);
        assert!(app.settle().await.is_empty());
        app.clock.advance(MINUTE);
        assert_eq!(app.settle().await.len(), by_itself);
        let next = owner.open("/admin/products/launch/broadcasts/new").await;
        assert_eq!(next.text().contains("two parts"), by_itself == 0);
    }
}

#[tokio::test]
async fn the_second_part_can_be_sent_early_and_a_short_list_has_none() {
    for (people, status) in [(200, 409), (230, 200)] {
        let app = TestApp::start().await;
        app.fill(people).await;
        app.execute("UPDATE entries SET consent_id = NULL").await;
        let route = app
            .broadcast(json!({"subject": "News", "markdown": "Soon.", "waitMinutes": 600}))
            .await;
        assert_eq!(app.settle().await.len(), 200);
        app.manage("POST", &format!("{route}/command"))
            .json(json!({"order": "send_rest"}))
            .await
            .is(status);
        assert_eq!(app.settle().await.len(), people as usize - 200);
        assert_eq!(app.read(&route).await["state"], "sent");
    }
}
