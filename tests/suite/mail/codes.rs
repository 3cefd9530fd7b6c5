//! The six digits in a mail.

use super::ANN;
use crate::support::*;

const TOLD: &str = " is your verification code.";

/// The code that starts the text, once it is seen to lead the preview and to stand alone in both parts.
#[track_caller]
fn code_in(letter: &Letter) -> String {
    let (text, html) = (letter.text(), letter.html());
    let (code, _) = text.split_once(TOLD).expect(&text);
    assert!(code.len() == 6 && code.chars().all(|c| c.is_ascii_digit()), "{text}");
    assert!(text.lines().any(|line| line == code), "{text}");
    assert!(html.contains(&format!(">{code}</p>")), "{html}");
    let body = scraper::Html::parse_fragment(&html[html.find("<body").unwrap()..]);
    let words = String::from_iter(body.root_element().text());
    assert!(words.trim_start().starts_with(&format!("{code}{TOLD}")), "{words}");
    assert!(text.contains("Do not pass it on"), "{text}");
    code.into()
}

#[tokio::test]
async fn each_mail_that_a_join_can_cause_leads_with_its_code_and_keeps_its_link() {
    let app = TestApp::start().await;
    let join = async |body: Value, subject: &str, link: &str| {
        app.clock.advance(HOUR);
        app.join_with(body).await.is(202);
        let letter = app.letter_to(ANN).await;
        let expected = format!("{}{TOLD} {subject}", code_in(&letter));
        assert!(letter.subject().starts_with(&expected), "{}", letter.subject());
        letter.link(link)
    };
    let link = join(json!({"email": ANN}), "Confirm your place", "/confirm/").await;
    app.confirm(ANN, &link).await;
    assert!(!app.relay.accepted().last().unwrap().text().contains(TOLD));
    join(json!({"email": ANN}), "Here is your link", "/status").await;

    app.wave(1).await;
    assert!(only(app.settle().await).subject().starts_with("You are invited"));
    join(json!({"email": ANN}), "You are invited", "/invite/").await;

    let press = json!({"code": "PRESS", "uses": 1});
    app.manage("POST", "/products/launch/codes").json(press).await.is(201);
    app.member(super::BOB).await;
    app.clock.advance(HOUR);
    app.join_with(json!({"email": super::BOB, "accessCode": "PRESS"})).await.is(202);
    let letter = app.letter_to(super::BOB).await;
    assert!(letter.subject().starts_with(&format!("{}{TOLD} Confirm your addr", code_in(&letter))));
}

#[tokio::test]
async fn an_owners_subject_keeps_its_words_and_the_code_in_the_preview_text_confirms() {
    let app = TestApp::start().await;
    let wording = json!({"subject": "Hello from {{ product }}", "text": "One more step."});
    app.patch(json!({"wordings": {"confirmation": wording}})).await.is(200);
    let ticket = app.ticket(ANN).await;
    let letter = app.letter_to(ANN).await;
    assert_eq!(letter.subject(), "Hello from Launch");

    let typed = json!({"token": ticket.token, "code": code_in(&letter)});
    app.post("/v1/waitlist/ticket/confirm").json(typed).await.is(200);
    assert_eq!(app.count("confirmed").await, 1);
}

#[tokio::test]
async fn the_consoles_preview_shows_a_sample_code_where_the_mail_has_one() {
    let app = TestApp::start().await;
    let preview = async |kind: &str| {
        let route = format!("/admin/products/launch/mails/preview?kind={kind}");
        app.owner().await.get(&route).await.is(200)
    };
    preview("confirmation").await.has(">123456</p>");
    preview("welcome").await.lacks("123456");
}

#[tokio::test]
async fn a_retry_has_the_same_code_and_a_refusal_that_quotes_it_shows_it_to_nobody() {
    let app = TestApp::start().await;
    let at_message = |step: Step| matches!(step, Step::Message(_));
    app.relay.when(at_message, Act::Refuse("451 Try again later"));
    app.join(ANN).await.is(202);
    app.deliver().await;
    let first = only(app.relay.offered());
    let code = code_in(&first);

    let quoting = format!("451 Suspicious subject: \"{}\"", first.subject());
    app.relay.when(at_message, Act::Refuse(quoting.leak()));
    app.clock.advance(HOUR);
    app.deliver().await;
    assert_eq!(app.relay.offered()[1].raw, first.raw);

    let outbox = app.owner().await.get("/admin/outbox").await.is(200).has("Suspicious subject");
    for shown in [outbox.body, app.everything_stored().await] {
        assert!(shown.split(|c: char| !c.is_ascii_alphanumeric()).all(|word| word != code));
    }
}
