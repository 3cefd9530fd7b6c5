//! Everyone who is invited or admitted can get into the owner's app, whatever became of their mail.

use crate::support::*;

const ANN: &str = "ann@example.com";
const APP: &str = "https://app.example.com/";

async fn admit_everyone(app: &TestApp) -> Vec<Letter> {
    app.patch(json!({"launchUrl": APP})).await.is(200);
    app.manage("PUT", "/products/launch/launch").await.is(200);
    app.settle().await
}

/// Presses the button behind a mail, and gives the code that the app is sent.
async fn code_from(app: &TestApp, letter: &Letter) -> Value {
    let arrival = app.browser().open(&letter.link("/invite/")).await.forms()[0].submit().await;
    let (_, code) = arrival.url.query_pairs().find(|(name, _)| name == "invite").unwrap();
    json!({"code": code})
}

fn refuse_messages(app: &TestApp, answer: &'static str) {
    app.relay.when(|step| matches!(step, Step::Message(_)), Act::Refuse(answer));
}

#[tokio::test]
async fn after_the_launch_each_person_has_a_code_that_the_app_can_redeem() {
    let app = TestApp::start().await;
    let members = app.members(4).await;
    let late = app.pending("late@example.com").await;
    // The first accepts before there is an app, and the second's invite is not delivered.
    app.wave(1).await;
    app.post(&only(app.settle().await).link("/invite/")).await;
    refuse_messages(&app, "552 5.2.2 mailbox full");
    app.wave(1).await;
    app.settle().await;
    app.relay.accept_everything();

    let join_page = app.browser().open("/waitlist/launch").await;
    let mut letters = admit_everyone(&app).await;
    join_page.form("Join the waitlist").with("email", ANN).submit().await.says("Go to Launch");
    let page = app.post(&late).followed().await;
    page.has("You are in").lacks("#1");
    letters.extend(app.settle().await);
    let mut everyone = Vec::from_iter(members.iter().map(|member| &*member.email));
    everyone.insert(0, "late@example.com");
    assert_eq!(recipients(&letters), everyone);
    for letter in &letters {
        app.redeem(code_from(&app, letter).await).await.is(200).has(&letter.to);
    }
    app.assert_consistent().await;
}

#[tokio::test]
async fn the_invite_can_be_had_again_from_ones_page_or_by_finding_ones_place() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    let code = code_from(&app, &only(admit_everyone(&app).await)).await;

    let page = app.browser().open(&format!("/status?token={}", ann.token)).await;
    page.press("Email me my invite").await.says("We are sending you your invite.");
    assert_eq!(code_from(&app, &only(app.deliver().await)).await, code);
    page.reload().await.press("Email me my invite").await.says("nothing was sent");

    for door in ["/waitlist/launch/find", "/expired"] {
        app.clock.advance(DAY);
        app.browser().open(door).await.forms().remove(0).with("email", ANN).submit().await.is(200);
        assert_eq!(code_from(&app, &only(app.deliver().await)).await, code, "{door}");
    }
    app.redeem(code).await.is(200);
}

#[tokio::test]
async fn an_invite_that_was_refused_shows_so_and_its_time_starts_only_when_it_is_accepted() {
    let app = TestApp::start().await;
    let (ann, owner) = (app.member(ANN).await, app.owner().await);
    refuse_messages(&app, "552 5.2.2 mailbox full");
    let wave = format!("/products/launch/waves/{}", app.wave(1).await["id"].as_str().unwrap());
    app.settle().await;
    app.clock.advance(days(8));
    app.settle().await;
    assert_eq!(app.status(&ann).await["status"], "invited");
    assert_eq!(app.read(&wave).await["undelivered"], 1);
    assert_eq!(app.looked_up(ANN).await["inviteUndelivered"], true);
    owner.open("/admin/products/launch/invites").await.says("1 not delivered").says(ANN);

    app.relay.accept_everything();
    let entry = format!("/admin/products/launch/entries/{}", app.entry_id(ANN).await);
    owner.open(&entry).await.says("Not delivered").press("Resend invite").await;
    assert!(only(app.settle().await).text().contains("for 7 days"));
    assert_eq!(app.read(&wave).await["undelivered"], 0);
    app.clock.advance(days(7));
    app.catch_up().await;
    assert_eq!(app.status(&ann).await["status"], "expired");
}

#[tokio::test]
async fn an_invite_that_is_deferred_while_links_are_replaced_arrives_and_works() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    refuse_messages(&app, "451 4.3.0 try later");
    app.wave(1).await;
    app.settle().await;
    app.act(&ann, "replace-links").await;
    app.relay.accept_everything();
    app.clock.advance(HOUR);
    let letters = app.settle().await;
    let invite = only(letters.iter().filter(|it| it.text().contains("/invite/")).collect());
    app.post(&invite.link("/invite/")).followed().await.has("You are in");
}

#[tokio::test]
async fn a_reminder_never_promises_more_time_than_is_left() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    app.wave(1).await;
    app.settle().await;
    app.clock.advance(days(7) - 56 * HOUR);
    assert!(only(app.settle().await).text().contains("for 2 days"));
}

#[tokio::test]
#[ignore = "needs PostgreSQL, since SQLite has one lock for all: set TEST_DATABASE_URL"]
async fn an_invites_clock_is_started_under_its_products_lock() {
    let app = TestApp::start().await;
    let other = app.another_node(&[]).await;
    app.member(ANN).await;
    app.wave(1).await;
    let launch = "launch".parse().unwrap();
    let held = app::UnitOfWork::on_product(&other.node, &launch).await.unwrap();
    let release = async {
        app.until_a_writer_waits().await;
        assert_eq!(app.rows_in("invites WHERE sent_at IS NULL").await, 1);
        held.commit().await.unwrap();
    };
    tokio::join!(app.deliver(), release);
    assert_eq!(app.rows_in("invites WHERE sent_at IS NULL").await, 0);
}

#[tokio::test]
async fn a_wrong_code_or_address_is_told_what_was_not_found_and_a_deleted_product_has_no_invites() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    app.wave(1).await;
    let check = |code| app.manage("POST", "/invites/check").json(json!({"code": code}));
    check(json!("0000-0000-0000")).await.is(404).has("no such invite");
    let lookup = app.manage("POST", "/products/launch/entries/lookup");
    lookup.json(json!({"email": "bob@example.com"})).await.is(404).lacks("nothing at this address");

    let code = app.looked_up(ANN).await["inviteCode"].clone();
    check(code.clone()).await.is(200);
    app.manage("DELETE", "/products/launch").await.is(204);
    check(code).await.is(404);
    assert!(app.export().await.is_empty());
}
