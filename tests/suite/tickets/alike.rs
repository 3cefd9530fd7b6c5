//! Nothing that a stranger can see through a ticket depends on what is known of its address.

use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::{ANN, ticket_path};
use crate::sentences::{STATUSES, arrange};
use crate::support::*;

#[derive(Debug, Clone, Copy)]
enum Event {
    AFriendJoins,
    AFriendJoinsAndConfirms,
    TheAddressJoinsThroughAnotherLink,
    ItsOwnerOpensTheirMail,
    TheOwnerClearsWhatIsPending,
    TheEntryIsErased,
    DaysPass(u64),
}

/// All that the stranger sees of Ann's address, who is in this state, as these things happen.
async fn observe(state: &str, order: &str, route: &str, events: &[Event]) -> Vec<String> {
    let app = TestApp::with(&[
        ("WAITLIST_RETENTION_DAYS_PENDING", "10"),
        ("WAITLIST_SECRET", "the same key in each of these worlds"),
    ])
    .await;
    app.patch(json!({"order": order})).await.is(200);
    if STATUSES.contains(&state) {
        arrange(&app, state).await;
    }
    let (stranger, control) = (app.browser(), app.ticket("control@example.com").await);
    let form = stranger.open(route).await.form("Join the waitlist").with("email", ANN);
    let answer = form
        .with("leave_empty", if state == "typed by a script" { "x" } else { "" })
        .submit()
        .await;
    let (path, share_url) = (ticket_path(&answer), answer.value_of("share-url"));
    let ticket =
        Ticket { token: token_in(&path).into(), number: 0, code: token_in(&share_url).into() };
    let number = app.read_ticket(&ticket).await["number"].as_i64().unwrap();
    let is_counted = i64::from(state != "typed by a script");
    assert_eq!(
        [number, app.ticket("next@example.com").await.number],
        [control.number + 1, control.number + 1 + is_counted],
        "{state}"
    );

    let mut seen = vec![format!("{:?}", answer.reply.fingerprint())];
    for (index, event) in events.iter().enumerate() {
        happen(&app, *event, &ticket, &control, &format!("friend{index}@example.com")).await;
        let api = |ticket: &Ticket| app.get(&format!("/v1/waitlist/ticket?token={}", ticket.token));
        for call in [
            stranger.get(&path),
            stranger.get(route),
            app.get(&share_url),
            api(&ticket),
            api(&control),
        ] {
            let reply = call.await;
            let is_problem = reply.header("content-type").contains("problem");
            seen.push(if is_problem {
                reply.status.to_string()
            } else {
                format!("{:?}", reply.fingerprint())
            });
        }
    }
    app.assert_consistent().await;
    seen
}

async fn happen(app: &TestApp, event: Event, ticket: &Ticket, control: &Ticket, friend: &str) {
    match event {
        Event::AFriendJoins => drop(app.ticket_through(ticket, friend).await),
        Event::AFriendJoinsAndConfirms => {
            drop(app.member_with(json!({"email": friend, "ref": ticket.code})).await)
        }
        Event::TheAddressJoinsThroughAnotherLink => drop(app.ticket_through(control, ANN).await),
        Event::ItsOwnerOpensTheirMail => {
            app.deliver().await;
            for letter in app
                .relay
                .accepted()
                .iter()
                .filter(|it| it.to == ANN && it.text().contains("/confirm/"))
            {
                app.post(&letter.link("/confirm/")).followed().await;
            }
        }
        Event::TheOwnerClearsWhatIsPending => {
            drop(app.change_all(json!({"status": "pending"}), json!({"action": "remove"})).await)
        }
        Event::TheEntryIsErased => {
            drop(app.change_all(json!({"search": ANN}), json!({"action": "erase"})).await)
        }
        Event::DaysPass(count) => {
            app.deliver().await;
            app.clock.advance(days(count));
            app.purge().await;
        }
    }
    app.settle().await;
}

async fn holds_for(seed: u64) {
    let mut chance = StdRng::seed_from_u64(seed);
    let mut events = vec![
        Event::AFriendJoins,
        Event::AFriendJoinsAndConfirms,
        Event::TheAddressJoinsThroughAnotherLink,
        Event::TheAddressJoinsThroughAnotherLink,
        Event::ItsOwnerOpensTheirMail,
        Event::TheOwnerClearsWhatIsPending,
        Event::TheEntryIsErased,
        Event::DaysPass(chance.random_range(1..10)),
    ];
    events.shuffle(&mut chance);
    events.push(Event::DaysPass(9));
    let (order, route) = [("joined", "/waitlist/launch"), ("confirmed", "/waitlist/launch/embed")]
        [seed as usize % 2];
    let when_new = observe("new", order, route, &events).await;
    for state in STATUSES.into_iter().chain(["typed by a script"]) {
        for (index, seen) in observe(state, order, route, &events).await.iter().enumerate() {
            assert_eq!(*seen, when_new[index], "{state}, after {:?}", &events[..index.div_ceil(5)]);
        }
    }
}

#[tokio::test]
async fn on_our_page_where_a_ticket_holds_a_place() {
    holds_for(0).await;
}

#[tokio::test]
async fn in_a_frame_where_it_does_not() {
    holds_for(1).await;
}
