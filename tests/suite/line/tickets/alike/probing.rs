//! The stranger tries all that a ticket offers, with as many mailboxes of their own as they like.
//! The address's owner does nothing, so nothing at all may differ.

use super::{List, NEW, Stranger, address_in, differences, states};
use crate::line::tickets::{JOIN, STRANGER, join_at};
use crate::support::*;

/// What differs between any two people.
const DRAWN_AT_RANDOM: [&str; 3] = ["id", "referralCode", "cameByLink"];

impl Stranger {
    async fn type_target(&self) -> Ticket {
        self.app.ticket_from(STRANGER, json!({"email": self.target})).await
    }

    async fn join_and_confirm(&self, email: &str, through: &str) -> Member {
        let ticket = self.app.ticket_from(STRANGER, json!({"email": email, "ref": through})).await;
        self.app.confirm_by_code(&ticket, email).await
    }

    /// The member's own page, and what the API says of them.
    async fn look_at(&mut self, what: &str, member: &Member) {
        let page = self.app.browser().open(&format!("/status?token={}", member.token)).await;
        self.note(what, page.text().replace(&member.code, "").replace(". ", ".\n"));
        let status = self.app.status(member).await;
        for field in ["position", "rank", "referrals", "waiting"] {
            self.note(&format!("{what}, {field}"), &status[field]);
        }
    }

    async fn download(&mut self, what: &str, member: &Member) -> Value {
        let link = self.app.data_link(member).await;
        let data = self.app.get(&format!("{link}/download")).await.is(200).json();
        for (field, value) in data.as_object().unwrap() {
            if !DRAWN_AT_RANDOM.contains(&field.as_str()) {
                self.note(&format!("{what}, {field} in the download"), value);
            }
        }
        data
    }

    /// Moves a ticket to a mailbox of their own, and sees what it has brought along.
    async fn take_home(&mut self, what: &str, ticket: &Ticket, email: &str) -> Value {
        let moved = self.app.correct_ticket(ticket, email).await;
        self.read(what, &moved).await;
        let member = self.app.confirm_by_code(&moved, email).await;
        self.look_at(what, &member).await;
        self.download(what, &member).await
    }

    async fn take_a_number(&mut self, what: &str) {
        let number = self.app.ticket("next@own.example").await.number;
        self.note(&format!("{what}, the next number"), number);
    }

    async fn use_the_pages(&mut self) {
        let (target, route) = (self.target.clone(), format!("{JOIN}?ref={}", self.own.code));
        let ticket = join_at(&self.browser, &route, &target).await;
        let find = self.app.browser().at(STRANGER).open(&format!("{JOIN}/find")).await;
        let found = find.forms().remove(0).with("email", &target).submit().await;
        let letters = self.app.deliver().await;
        let wrong = other_than(&letters.iter().find_map(Letter::code).unwrap_or("000000".into()));
        for (what, page) in [("the ticket", ticket), ("Find my place", found)] {
            let guessed = page.enter_code(&wrong).await.is(400);
            let sent_again = guessed.press("Send it again").await.is(200);
            self.note_reply(what, page.reply);
            self.note_reply(&format!("{what}, after a guess"), guessed.reply);
            self.note_reply(&format!("{what}, after Send it again"), sent_again.reply);
        }

        let ticket = self.type_target().await;
        for guess in 3..=12 {
            let reply = self.app.enter_code(&ticket, &wrong).await.is(400);
            self.note_reply(&format!("guess {guess}"), reply);
        }
        self.read("after twelve guesses", &ticket).await;
    }

    async fn bring_friends(&mut self, ticket: &Ticket, later: &Member) {
        let friend = self.join_and_confirm("friend@own.example", &ticket.code).await;
        self.look_at("a friend", &friend).await;
        let data = self.download("a friend", &friend).await;
        assert_eq!(data["cameByLink"], ticket.code);
        self.read("with a friend", ticket).await;

        // A mailbox counts once. Whether this one has would tell what the ticket's link had earned.
        self.join_and_confirm("friend+again@own.example", &later.code).await;
        self.look_at("after the friend's mailbox came again", later).await;
        // So would the count of friends, if it left out an address for being on the list.
        let other = self.app.ticket("other@own.example").await;
        self.app.ticket_through(&other, &self.target).await;
        self.read("a link that the address came through", &other).await;
    }

    /// Tickets that name different referrers put a credit in doubt, and two for one address must not.
    async fn bring_a_friend_through_two_tickets(&mut self) {
        let (email, tickets) =
            ("twice@home.example", [self.type_target().await, self.type_target().await]);
        for ticket in &tickets {
            self.app.ticket_through(ticket, email).await;
        }
        self.app.confirm_by_mail(email).await;
        let what = "corrected with a friend who came twice";
        self.take_home(what, &tickets[1], "second@own.example").await;
    }

    async fn probe(&mut self) {
        self.use_the_pages().await;
        let mut tickets = Vec::new();
        for _ in 0..3 {
            tickets.push(self.type_target().await);
        }
        let later = self.join_and_confirm("later@own.example", "").await;
        self.download("joining after the tickets", &later).await;
        self.bring_friends(&tickets[0], &later).await;

        let own = self.app.ticket("first@own.example").await;
        let there = self.app.correct_ticket(&own, &self.target).await;
        self.read("corrected to the address", &there).await;
        self.take_a_number("corrected to the address").await;
        self.app.deliver().await;
        self.take_home("corrected to the address and back", &there, "back@own.example").await;
        let data = self.take_home("corrected with a friend", &tickets[0], "now@own.example").await;
        assert_eq!(data["referrals"], 1);
        self.bring_a_friend_through_two_tickets().await;

        // A mail that has waited for a cooldown leaves, as it would with the worker running.
        self.app.clock.advance(HOUR);
        self.app.deliver().await;
        // The first wait is within any hold, and the second past it, so that turns are renumbered.
        for (ticket, days_so_far) in tickets[1..].iter().zip([2, 4]) {
            let what = format!("on day {days_so_far}");
            self.app.clock.advance(days(2));
            self.app.settle().await;
            self.join_and_confirm(&format!("friend{days_so_far}@own.example"), &later.code).await;
            self.look_at(&format!("{what}, after a referral"), &later).await;
            self.download(&what, &later).await;
            self.take_home(&what, ticket, &format!("day{days_so_far}@own.example")).await;
            self.take_a_number(&what).await;
        }

        self.app.clock.advance(days(7));
        self.app.purge().await;
        self.app.settle().await;
        self.take_a_number("once the tickets' time is up").await;
        self.download("once the tickets' time is up", &later).await;
        self.look_at("the referrer that the first join named", &self.own.clone()).await;
        self.app.assert_consistent().await;
    }
}

async fn seen_by_probing(list: &List, state: &str) -> Vec<(String, String)> {
    let mut stranger = list.copy_for_typing(address_in(state)).await;
    stranger.probe().await;
    stranger.seen
}

#[tokio::test]
async fn guesses_corrections_friends_downloads_and_referrals_tell_nothing() {
    let list = List::with_every_state("joined").await;
    let when_new = seen_by_probing(&list, NEW).await;
    let mut found = Vec::new();
    for state in states() {
        found.extend(differences(state, &seen_by_probing(&list, state).await, &when_new));
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}
