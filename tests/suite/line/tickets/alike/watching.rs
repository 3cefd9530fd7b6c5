//! The stranger keeps a ticket open, while others do things to its address.

use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::{List, NEW, Stranger, address_in, differences, states};
use crate::line::tickets::{FRAME, HOME, JOIN, ticket_path};
use crate::support::*;

const SCRIPT: &str = "typed by a script";

#[derive(Debug, Clone, Copy)]
enum Event {
    AFriendJoins,
    AFriendJoinsAndConfirms,
    TheAddressJoinsThroughAnotherLink,
    ItsOwnerJoinsAndTypesTheCode,
    TheOwnerClearsWhatIsPending,
    TheEntryIsErased,
    DaysPass(u64),
}

async fn watch(list: &List, state: &str, route: &str, events: &[Event]) -> Vec<(String, String)> {
    let mut stranger = list.copy_for_typing(address_in(state)).await;
    let control = stranger.app.ticket("control@example.com").await;
    let form = stranger.browser.open(route).await.form("Join the waitlist");
    let form = form.with("email", &stranger.target);
    let answer = form.with("leave_empty", if state == SCRIPT { "x" } else { "" }).submit().await;
    let (path, share_url) = (ticket_path(&answer), answer.value_of("share-url"));
    let ticket = Ticket::on(&answer);
    assert_eq!(
        [ticket.number, stranger.app.ticket("next@example.com").await.number],
        [control.number + 1, control.number + 1 + i64::from(state != SCRIPT)],
        "{state}"
    );
    stranger.note_reply("the answer", answer.reply);

    for (index, event) in events.iter().enumerate() {
        happen(&stranger, *event, &ticket, &control, &format!("friend{index}@example.com")).await;
        let what = format!("after {:?}", &events[..=index]);
        for call in
            [stranger.browser.get(&path), stranger.browser.get(route), stranger.app.get(&share_url)]
        {
            let mut reply = call.await;
            reply.body = without_head_count(&reply.body);
            stranger.note_reply(&what, reply);
        }
        stranger.read(&what, &ticket).await;
        stranger.read(&what, &control).await;
    }
    stranger.app.assert_consistent().await;
    stranger.seen
}

/// The join page says how many wait, which changes when anyone confirms or is erased.
fn without_head_count(page: &str) -> String {
    Vec::from_iter(page.lines().filter(|line| !line.contains(" waiting"))).join("\n")
}

async fn happen(
    stranger: &Stranger,
    event: Event,
    ticket: &Ticket,
    control: &Ticket,
    friend: &str,
) {
    let Stranger { app, target, .. } = stranger;
    match event {
        Event::AFriendJoins => drop(app.ticket_through(ticket, friend).await),
        Event::AFriendJoinsAndConfirms => {
            drop(app.member_with(json!({"email": friend, "ref": ticket.code})).await)
        }
        Event::TheAddressJoinsThroughAnotherLink => drop(app.ticket_through(control, target).await),
        Event::ItsOwnerJoinsAndTypesTheCode => {
            app.clock.advance(HOUR);
            let own = app.ticket_from(HOME, json!({"email": target})).await;
            for letter in app.deliver().await.iter().filter(|letter| letter.to == *target) {
                app.enter_code(&own, &letter.code().unwrap_or_default()).await;
            }
        }
        Event::TheOwnerClearsWhatIsPending => {
            drop(app.change_all(json!({"status": "pending"}), json!({"action": "remove"})).await)
        }
        Event::TheEntryIsErased => {
            drop(app.change_all(json!({"search": target}), json!({"action": "erase"})).await)
        }
        Event::DaysPass(count) => {
            app.deliver().await;
            app.clock.advance(days(count));
            app.purge().await;
        }
    }
    app.settle().await;
}

async fn holds_for(
    seed: u64,
    order: &str,
    route: &str,
    states: impl Iterator<Item = &'static str>,
) {
    let mut chance = StdRng::seed_from_u64(seed);
    let mut events = vec![
        Event::AFriendJoins,
        Event::AFriendJoinsAndConfirms,
        Event::TheAddressJoinsThroughAnotherLink,
        Event::TheAddressJoinsThroughAnotherLink,
        Event::ItsOwnerJoinsAndTypesTheCode,
        Event::TheOwnerClearsWhatIsPending,
        Event::TheEntryIsErased,
        Event::DaysPass(chance.random_range(1..10)),
    ];
    events.shuffle(&mut chance);
    events.push(Event::DaysPass(9));
    let list = List::with_every_state(order).await;
    let when_new = watch(&list, NEW, route, &events).await;
    let mut found = Vec::new();
    for state in states {
        found.extend(differences(state, &watch(&list, state, route, &events).await, &when_new));
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[tokio::test]
async fn on_our_page_where_a_ticket_holds_a_place() {
    holds_for(0, "joined", JOIN, states().chain([SCRIPT])).await;
}

#[tokio::test]
async fn in_a_frame_where_it_does_not() {
    let states = ["pending", "waiting", "waiting and suppressed", "invited", "left", SCRIPT];
    holds_for(1, "confirmed", FRAME, states.into_iter()).await;
}
