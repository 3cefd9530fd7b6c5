//! Links and addresses as other sites and people leave them.

use crate::import::import;
use crate::support::*;

const ANN: &str = "ann@example.com";
const BOB: &str = "bob@example.com";

/// Joins from an open page and confirms, and gives the entry.
async fn join_from(app: &TestApp, page: Tab, email: &str) -> Value {
    page.form("Join the waitlist").with("email", email).submit().await.says("Check your inbox");
    app.confirm(email, &app.letter_to(email).await.link("/confirm/")).await;
    app.looked_up(email).await
}

#[tokio::test]
async fn a_ref_that_names_nobody_is_a_source_and_leaves_a_friends_code_alone() {
    let app = TestApp::start().await;
    let (ann, browser) = (app.member(ANN).await, app.browser());
    let listed = "/waitlist/launch?ref=producthunt";
    let page = app.browser().open(listed).await.never_says("A friend invited you");
    assert_eq!(
        join_from(&app, page, "cy@example.com").await["source"]["utm_source"],
        "producthunt"
    );

    browser.open(&format!("/waitlist/launch?ref={}", ann.code)).await.says("A friend invited you");
    join_from(&app, browser.open(listed).await, BOB).await;
    assert_eq!(app.status(&ann).await["referrals"], 1);

    app.post("/waitlist/launch")
        .form(&[("email", "di@example.com"), ("ref", "betalist")])
        .await
        .is(200);
    assert_eq!(app.looked_up("di@example.com").await["source"]["utm_source"], "betalist");
}

#[tokio::test]
async fn a_second_question_mark_spoils_no_link() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    let page = app.browser().open(&format!("/waitlist/launch?ref={}?utm_source=x", ann.code)).await;
    assert_eq!(join_from(&app, page, BOB).await["source"]["utm_source"], "x");
    for route in ["/status", "/v1/waitlist/status"] {
        app.get(&format!("{route}?token={}?utm_source=x", ann.token)).await.is(200);
    }
    assert_eq!(app.status(&ann).await["referrals"], 1);
}

#[tokio::test]
async fn links_from_another_service_credit_the_person_whose_code_was_imported() {
    let app = TestApp::start().await;
    import(&app, format!("email,referral code\n{ANN},OLD123\n")).await;
    let names = ["ref_id", "kid", "r", "referralCode"];
    for (name, email) in names.into_iter().zip(addresses(4)) {
        let page = app.browser().open(&format!("/waitlist/launch?{name}=OLD123")).await;
        join_from(&app, page.says("A friend invited you"), &email).await;
    }
    assert_eq!(app.looked_up(ANN).await["referrals"], 4);
}

#[tokio::test]
async fn invisible_characters_around_an_address_are_no_part_of_it() {
    let app = TestApp::start().await;
    let file = "email,status\n\u{feff}bo@example.com,subscribed\n\u{200b}ann@example.com,unsubscribed\n\
                cy@example.com\u{200b},subscribed\n";
    import(&app, file).await;
    app.join("\u{200b} di@example.com\u{feff}").await.is(202);
    let stored = app.texts("SELECT email FROM entries ORDER BY email").await;
    assert_eq!(stored, ["bo@example.com", "cy@example.com", "di@example.com"]);
    assert_eq!(app.rows_in("opt_outs").await, 1);
}

#[tokio::test]
async fn a_form_on_the_owners_site_may_spell_its_field_otherwise_and_shows_what_was_typed() {
    let app = TestApp::start().await;
    let call = app.post("/waitlist/launch").header("sec-fetch-site", "cross-site");
    call.form(&[("Email", "ann@exmaple.org")]).await.is(200).has("ann@exmaple.org");
    assert_eq!(app.rows_in("entries").await, 1);
}

#[tokio::test]
async fn using_another_address_keeps_the_answers_and_the_referral() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    app.patch(json!({"questions": [{"label": "Role", "kind": "short_text"}]})).await.is(200);
    let page = app.browser().open(&format!("/waitlist/launch/embed?ref={}", ann.code)).await;
    let form =
        page.form("Join the waitlist").with("email", "typo@example.com").with("role", "Baker");
    form.submit().await.correct_to(BOB).await.is(200);
    app.confirm_by_mail(BOB).await;
    assert_eq!(app.looked_up(BOB).await["answers"]["role"], "Baker");
    assert_eq!(app.status(&ann).await["referrals"], 1);
}
