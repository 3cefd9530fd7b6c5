//! When a ticket says "Confirmed". That tells its holder only that their own request was answered.

use super::{
    ANN, BOB, ELEMENT, FRAME, HOME, JOIN, MOBILE, STRANGER, join_at, press_link, ticket_path,
};
use crate::support::*;

async fn say_confirmed(app: &TestApp, tickets: &[Ticket]) -> Vec<bool> {
    let mut answers = Vec::new();
    for ticket in tickets {
        answers.push(app.read_ticket(ticket).await["confirmed"].as_bool().unwrap());
    }
    answers
}

#[tokio::test]
async fn every_ticket_page_turns_to_confirmed_when_its_link_is_pressed_elsewhere() {
    let app = TestApp::start().await;
    for (route, email) in [JOIN, FRAME, ELEMENT].into_iter().zip(addresses(3)) {
        let browser = app.browser().at(HOME);
        let page = join_at(&browser, route, &email).await.says("One step left");
        let watched = only(page.reply.attributes("data-watch"));
        assert_eq!(app.get(&watched).await.json()["confirmed"], false);

        press_link(&app, &email, MOBILE).await;
        assert_eq!(app.get(&watched).await.json()["confirmed"], true);
        for target in [&*ticket_path(&page), route] {
            let page = browser.open(target).await.never_says("One step left");
            assert_eq!(page.all(".ticket.confirmed h1"), ["Confirmed"]);
            page.reply.lacks("data-watch").lacks("ticket-code").lacks("/status?token=");
        }
    }
}

#[tokio::test]
async fn a_ticket_says_so_if_it_both_spoke_and_caused_the_mail_or_did_either_from_that_network() {
    let app = TestApp::start().await;
    // The first ticket of each case causes the mail, since the others come within its cooldown.
    let cases: [(&[&str], &str, &[bool]); 5] = [
        (&[HOME], MOBILE, &[true]),
        (&[STRANGER, HOME], HOME, &[false, true]),
        (&[HOME, STRANGER], HOME, &[true, false]),
        (&[HOME, HOME, HOME], HOME, &[true, false, true]),
        (&[HOME, STRANGER], MOBILE, &[false, false]),
    ];
    for ((networks, pressed_at, expected), email) in cases.into_iter().zip(addresses(5)) {
        let mut tickets = Vec::new();
        for network in networks {
            tickets.push(app.ticket_from(network, json!({"email": email})).await);
        }
        press_link(&app, &email, pressed_at).await;
        assert_eq!(say_confirmed(&app, &tickets).await, expected, "{networks:?}, {pressed_at}");
    }
}

#[tokio::test]
async fn of_two_tickets_the_one_that_takes_the_code_says_so_and_a_strangers_does_not() {
    let app = TestApp::start().await;
    let strangers = app.ticket_from(STRANGER, json!({"email": ANN})).await;
    let own = app.ticket_from(HOME, json!({"email": ANN})).await;
    app.confirm_by_code(&own, ANN).await;
    assert_eq!(say_confirmed(&app, &[strangers, own]).await, [false, true]);
}

#[tokio::test]
async fn a_ticket_that_came_after_confirming_does_not_though_the_link_is_pressed_again() {
    let app = TestApp::start().await;
    app.ticket_from(HOME, json!({"email": ANN})).await;
    press_link(&app, ANN, HOME).await;
    let late = app.ticket_from(HOME, json!({"email": ANN})).await;
    press_link(&app, ANN, HOME).await;
    assert_eq!(say_confirmed(&app, &[late]).await, [false]);
}

#[tokio::test]
async fn nor_does_one_whose_entry_the_owner_has_confirmed() {
    let app = TestApp::start().await;
    let ticket = app.ticket(BOB).await;
    app.deliver().await;
    app.change_all(json!({"search": BOB}), json!({"action": "confirm"})).await;
    assert_eq!(app.looked_up(BOB).await["status"], "confirmed");
    assert_eq!(say_confirmed(&app, &[ticket]).await, [false]);
}
