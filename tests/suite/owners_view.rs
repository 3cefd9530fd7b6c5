//! What the console and the management API say is so at that moment.

use crate::import::import;
use crate::support::*;

const ANN: &str = "ann@example.com";
const PRODUCT: &str = "/admin/products/launch";

async fn erase(app: &TestApp, email: &str) {
    app.manage("DELETE", &format!("/entries/{}", app.entry_id(email).await)).await.is(204);
}

#[tokio::test]
async fn the_outbox_counts_a_retried_mail_where_it_now_is() {
    let app = TestApp::start().await;
    app.relay.when(|step| matches!(step, Step::Message(_)), Act::Refuse("552 5.2.2 mailbox full"));
    app.join_all(&addresses(2)).await;
    app.deliver().await;
    let page = app.owner().await.open("/admin/outbox?state=failed").await.says("Failed 2");
    page.press("Retry all now").await.says("Queued again: 2.");
    page.reload().await.says("Failed 0").says("No email has failed");
}

#[tokio::test]
async fn a_cancelled_broadcasts_mail_is_cancelled_even_while_nothing_is_sent() {
    let app = TestApp::start().await;
    app.fill(5).await;
    let route = app.broadcast(json!({"subject": "News", "markdown": "Soon."})).await;
    app.catch_up().await;
    app.manage("POST", &format!("{route}/command")).json(json!({"order": "cancel"})).await.is(200);
    let states = app.texts("SELECT DISTINCT state FROM outbox WHERE kind = 'broadcast'").await;
    assert_eq!(states, ["cancelled"]);
}

#[tokio::test]
async fn no_mail_is_promised_to_a_suppressed_address() {
    let app = TestApp::start().await;
    let (ann, owner) = (app.member(ANN).await, app.owner().await);
    app.relay.when(|step| step == Step::Recipient(ANN), Act::Refuse("550 5.1.1 unknown"));
    app.wave(1).await;
    app.settle().await;
    let entry = owner.open(&format!("{PRODUCT}/entries/{}", app.entry_id(ANN).await)).await;
    let invited = entry.press("Resend invite").await.never_says("is queued");
    assert!(invited.all(".note[role=status]").concat().contains("No email can be sent"));
    let resent = entry.press("Resend their link").await;
    assert!(resent.all(".note[role=status]").concat().contains("1 address is suppressed"));
    for action in ["replace-links", "data-link", "invite-again"] {
        app.act(&ann, action).await.is(409).has("We cannot send email to your address");
    }
    app.status_page(&ann).await.is(200);
}

#[tokio::test]
async fn a_message_that_has_nowhere_to_go_is_not_said_to_be_on_its_way() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    app.status_page(&ann).await.lacks("Write to us");
    let message = app.post("/status/message").form(&[("token", &ann.token), ("message", "When?")]);
    message.await.is(409).has("was not sent");
}

#[tokio::test]
async fn the_dashboard_and_the_review_agree_once_a_flagged_friend_is_erased() {
    let app = TestApp::start().await;
    let (ann, owner) = (app.member(ANN).await, app.owner().await);
    for email in addresses(3) {
        app.friend_of(&ann, &email).await;
    }
    erase(&app, "person0@example.com").await;
    owner.open(PRODUCT).await.says("3 referrals look unusual");
    owner.open(&format!("{PRODUCT}/referrals")).await.says("Withdraw 3");
}

#[tokio::test]
async fn imported_referrals_count_as_people_who_came_by_referral() {
    let app = TestApp::start().await;
    import(&app, "email,referrals\na@x.org,2\nb@x.org,0\nc@x.org,0\nd@x.org,0\n").await;
    app.owner().await.open(PRODUCT).await.says("Came by referral50%");
}

#[tokio::test]
async fn a_new_question_never_takes_over_answers_and_a_renamed_choice_keeps_its_count() {
    let app = TestApp::start().await;
    let ask = async |label, choice| {
        let questions = json!([{"label": label, "kind": "one_choice", "choices": [choice]}]);
        let product = app.patch(json!({"questions": questions})).await.is(200).json();
        product["questions"][0]["key"].as_str().unwrap().to_owned()
    };
    let mut keys = Vec::new();
    for (label, email) in ["Роль", "Город", "1?", "2?"].into_iter().zip(addresses(4)) {
        let key = ask(label, "Old").await;
        app.join_with(json!({"email": email, "answers": {&key: "Old"}})).await.is(202);
        keys.push(key);
    }
    assert_eq!(keys, ["rol", "gorod", "question_1", "question_2"]);
    assert_eq!(ask("2?", "New").await, "question_2");
    app.owner().await.open(&format!("{PRODUCT}?by=answer")).await.says("Old (no longer offered) 1");
}

#[tokio::test]
async fn a_search_finds_both_whoever_has_that_code_and_whoever_has_it_in_their_address() {
    let app = TestApp::start().await;
    import(&app, "email,referral code\nann@x.org,john\njohn@x.org,\nbo@x.org,\n").await;
    assert_eq!(app.listed("search=john").await.len(), 2);
}

#[tokio::test]
async fn a_whole_address_in_a_filter_never_comes_to_match_others() {
    let app = TestApp::start().await;
    for email in [ANN, "joann@example.com"] {
        app.member(email).await;
    }
    let (filter, at) = (json!({"search": ANN}), (app.clock.now() + HOUR).to_string());
    app.broadcast(json!({"subject": "Hi", "markdown": "Soon.", "filter": filter, "sendAt": at}))
        .await;
    erase(&app, ANN).await;
    let wave =
        app.manage("POST", "/products/launch/waves").json(json!({"size": 5, "filter": filter}));
    assert_eq!(wave.await.is(201).json()["invited"], 0);
    app.clock.advance(HOUR);
    assert!(app.settle().await.is_empty());
}

#[tokio::test]
async fn neither_door_adds_someone_who_was_erased_or_whose_domain_is_blocked() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let add = |email, rejoin: bool| {
        let body = json!({"email": email, "confirmed": true, "rejoin": rejoin});
        app.manage("POST", "/products/launch/entries").json(body)
    };
    let by_hand = |email| owner.post(&format!("{PRODUCT}/entries/new")).form(&[("email", email)]);
    add(ANN, false).await.is(201);
    add(ANN, false).await.is(201);
    erase(&app, ANN).await;
    add(ANN, false).await.is_problem(409, "conflict").has("rejoin");
    by_hand(ANN).await.is(400);
    assert!(app.deliver().await.is_empty());
    assert_eq!(add(ANN, true).await.is(201).json()["status"], "confirmed");

    app.manage("PUT", "/blocked-domains").json(json!({"domains": ["junk.example"]})).await.is(200);
    add("bo@junk.example", false).await.is(400).has("cannot join");
    by_hand("bo@junk.example").await.is(400).has("cannot join");
}

#[tokio::test]
async fn the_audit_log_links_to_no_deleted_entry_and_quotes_no_tag() {
    let app = TestApp::start().await;
    app.join(ANN).await.is(202);
    let id = app.entry_id(ANN).await;
    let removal = json!({"ids": [id], "action": "remove"});
    app.manage("POST", "/products/launch/entries/changes").json(removal).await.is(200);
    app.manage("GET", "/export.csv?product=launch&tag=anns-family").await.is(200);
    let log = app.owner().await.get("/admin/audit").await.has(&id).has("Exported");
    log.lacks(&format!("/entries/{id}")).lacks("anns-family");
}

#[tokio::test]
async fn a_list_that_just_fills_its_page_offers_no_empty_next_one() {
    let app = TestApp::start().await;
    let (ann, owner) = (app.member(ANN).await, app.owner().await);
    let entry = format!("{PRODUCT}/entries/{}", app.entry_id(ANN).await);
    for (email, friends) in addresses(51).iter().zip(1..) {
        app.friend_of(&ann, email).await;
        let page = match friends {
            25 | 26 => owner.get(&entry).await,
            50 | 51 => app.status_page(&ann).await,
            _ => continue,
        };
        assert_eq!(page.body.contains("Earlier friends"), friends % 25 == 1, "{friends}");
    }
}

#[tokio::test]
async fn a_laptop_with_no_provider_says_that_email_reaches_nobody_wherever_it_is_sent() {
    let app = TestApp::start().await;
    app.member("ann@example.com").await;
    let app = app.restart(&[("SMTP_URL", "")]).await;
    let owner = app.owner().await;
    let product = "/admin/products/launch";
    let draft = owner.open(&format!("{product}/broadcasts/new")).await.form("Send…");
    draft.with("subject", "News").with("markdown", "Soon.").submit().await.says("reaches nobody");
    owner.open(&format!("{product}/invites/wave?people=1")).await.says("reaches nobody");

    let ann = format!("{product}/entries/{}", app.entry_id("ann@example.com").await);
    let (tab, older_tab) = (owner.open(&ann).await, owner.open(&ann).await);
    let invited = tab.press("Invite").await;
    assert!(invited.all(".note[role=status]").concat().contains("reaches nobody"));
    older_tab.press("Invite").await.says("invited already");
    let resent = owner.open(&ann).await.press("Resend their link").await;
    assert!(resent.all(".note[role=status]").concat().contains("reaches nobody"));

    app.settle().await;
    let url = app.relay.url();
    let app = app.restart(&[("SMTP_URL", &url)]).await;
    app.clock.advance(HOUR);
    let page = app.owner().await.open(&ann).await.says("No, only printed");
    page.press("Resend invite").await.says("is queued").says("No, only printed");
    app.settle().await;
    page.reload().await.never_says("No, only printed");
}

#[tokio::test]
async fn a_printed_broadcast_says_so_under_each_outcome_after_a_provider_is_connected() {
    let app = TestApp::start().await;
    app.member("ann@example.com").await;
    let news = json!({"subject": "News", "markdown": "Soon."});
    let app = app.restart(&[("SMTP_URL", "")]).await;
    let printed = app.broadcast(news.clone()).await;
    app.settle().await;

    let url = app.relay.url();
    let app = app.restart(&[("SMTP_URL", &url)]).await;
    let sent = app.broadcast(news).await;
    assert_eq!(app.settle().await.len(), 1);
    let owner = app.owner().await;
    for outcome in ["sent", "failed"] {
        owner.open(&format!("/admin{printed}?outcome={outcome}")).await.says("reached nobody");
        owner.open(&format!("/admin{sent}?outcome={outcome}")).await.never_says("reached nobody");
    }
    let list = owner.open(&format!("{PRODUCT}/emails/broadcasts")).await;
    assert_eq!(list.all("main .tag"), ["Sent", "Printed"]);
}

#[tokio::test]
async fn a_client_is_not_told_which_recipients_of_a_broadcast_are_suppressed() {
    let app = TestApp::start().await;
    app.member("ann@example.com").await;
    let route = app.broadcast(json!({"subject": "News", "markdown": "Soon."})).await;
    app.settle().await;
    app.execute("UPDATE outbox SET state = 'suppressed' WHERE campaign_id IS NOT NULL").await;
    let owner = app.owner().await;
    let client = crate::team::client(&app, &owner, "ed@example.com", "editor", &["launch"]).await;
    let page = format!("/admin{route}?outcome=suppressed");
    owner.open(&page).await.says("ann@example.com");
    client.open(&page).await.never_says("ann@example.com").never_says("Suppressed");
}
