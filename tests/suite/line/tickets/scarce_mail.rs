//! Nobody is lost while mail is slow, and those who have not confirmed are asked once more.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::{ANN, BOB, CY};
use crate::support::*;

/// Makes the relay refuse as SES does once the returned quota is used up.
fn limit(app: &TestApp) -> Arc<AtomicUsize> {
    let quota = Arc::new(AtomicUsize::new(0));
    let left = quota.clone();
    app.relay.script(move |step| {
        let take_one =
            || left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |it| it.checked_sub(1));
        match step {
            Step::Message(_) if take_one().is_err() => {
                Act::Refuse("454 Throttling failure: Daily message quota exceeded")
            }
            _ => Act::Accept,
        }
    });
    quota
}

#[tokio::test]
async fn a_pending_entry_is_kept_while_its_mail_waits_and_then_while_its_link_works() {
    let app = TestApp::start().await;
    let quota = limit(&app);
    app.join_all(&[ANN.into(), BOB.into()]).await;
    for _ in 0..10 {
        assert_eq!(app.deliver().await.len(), 0);
        app.clock.advance(days(5));
        app.purge().await;
    }
    quota.store(9, Ordering::Relaxed);
    assert_eq!(recipients(&app.deliver().await), [ANN, BOB]);
    app.clock.advance(days(7) - MINUTE);
    app.purge().await;
    app.confirm_by_mail(ANN).await;
    app.clock.advance(MINUTE);
    app.purge().await;
    assert_eq!(app.texts("SELECT email FROM entries").await, [ANN]);
}

#[tokio::test]
async fn those_whose_ticket_has_brought_a_confirmed_friend_are_mailed_first() {
    let app = TestApp::with(&[("MAIL_SENDERS", "1")]).await;
    let quota = limit(&app);
    app.join_all(&addresses(20)).await;
    let ann = app.ticket(ANN).await;
    app.deliver().await;
    let friend = json!({"email": BOB, "ref": ann.code, "confirmed": true});
    app.manage("POST", "/products/launch/entries").json(friend).await.is(201);
    app.clock.advance(HOUR);
    quota.store(1, Ordering::Relaxed);
    assert_eq!(recipients(&app.deliver().await), [ANN]);
}

#[tokio::test]
async fn one_reminder_goes_a_day_after_the_mail_to_those_who_have_not_confirmed() {
    let app = TestApp::start().await;
    app.join_all(&[ANN.into(), BOB.into()]).await;
    app.clock.advance(days(2));
    assert_eq!(recipients(&app.remind().await), [ANN, BOB], "their first mails");
    app.confirm_by_mail(BOB).await;
    app.clock.advance(DAY - SECOND);
    assert_eq!(app.remind().await.len(), 0);
    app.clock.advance(SECOND);
    app.join(CY).await.is(202);
    assert_eq!(recipients(&app.remind().await), [CY], "other mail was waiting");
    let reminder = only(app.remind().await);
    assert_eq!((&*reminder.to, reminder.header("List-Unsubscribe").is_empty()), (ANN, false));

    app.confirm_by_mail(CY).await;
    app.join(ANN).await.is(202);
    app.deliver().await;
    app.clock.advance(days(2));
    assert_eq!(app.remind().await.len(), 0);
    app.confirm(ANN, &reminder.link("/confirm/")).await;
}

#[tokio::test]
async fn a_product_without_reminders_sends_none_until_its_owner_asks() {
    let app = TestApp::start().await;
    app.patch(json!({"order": "confirmed", "remindUnconfirmed": false})).await.is(200);
    app.pending(ANN).await;
    app.member("member@example.com").await;
    app.clock.advance(DAY);
    assert_eq!(app.remind().await.len(), 0);

    app.pending(BOB).await;
    app.join(CY).await.is(202);
    let owner = app.owner().await;
    for page in ["invites", "invites/wave?people=1"] {
        let page = owner
            .open(&format!("/admin/products/launch/{page}"))
            .await
            .says("3 people have joined but not confirmed");
        let link = page
            .reply
            .attributes("href")
            .into_iter()
            .find(|link| link.contains("action=ask"))
            .unwrap();
        owner.open(&link.replace("&amp;", "&")).await.press("Apply to 3").await.says("done");
    }
    let asked = app.deliver().await.into_iter().filter(|it| it.subject().starts_with("Still want"));
    assert_eq!(recipients(&Vec::from_iter(asked)), [ANN]);
}

struct Person {
    email: String,
    ticket: Ticket,
    referrer: Option<usize>,
}

async fn join_a_crowd(app: &TestApp, chance: &mut StdRng) -> Vec<Person> {
    let mut people: Vec<Person> = Vec::new();
    for emails in addresses(5000).chunks(200) {
        let earlier = people.len();
        let joins = emails.iter().zip(earlier..).map(|(email, index)| {
            let referrer = (earlier > 0 && index % 3 == 0).then(|| chance.random_range(0..earlier));
            let code = referrer.map(|it| &people[it].ticket.code);
            let body = json!({"email": email, "product": "launch", "ticket": true, "ref": code});
            let call = app
                .post("/v1/waitlist")
                .peer(&format!("192.0.{}.{}", index / 200, index % 200))
                .json(body);
            async move {
                Person {
                    email: email.clone(),
                    ticket: Ticket::of(&call.await.is(202).json()),
                    referrer,
                }
            }
        });
        let mut joined = join_all(joins).await;
        joined.sort_by_key(|person| person.ticket.number);
        people.extend(joined);
    }
    people
}

#[tokio::test]
async fn five_thousand_join_through_a_provider_that_takes_a_hundred_mails_a_day() {
    let (provider, mut chance) = (Provider::start().await, StdRng::seed_from_u64(12));
    let app = provider.app(&[]).await;
    app.patch(json!({"order": "joined", "remindUnconfirmed": false})).await.is(200);
    let quota = limit(&app);
    let people = join_a_crowd(&app, &mut chance).await;
    assert!(people.iter().map(|it| it.ticket.number).eq(1..=5000));
    assert_eq!(HashSet::<&String>::from_iter(people.iter().map(|it| &it.ticket.code)).len(), 5000);
    let index: HashMap<_, _> =
        people.iter().enumerate().map(|(index, it)| (&it.email, index)).collect();

    // Who keeps the turn that they joined with, and who takes a new one, in order.
    let (mut in_time, mut late) = (Vec::new(), Vec::new());
    for (at, person) in people.iter().enumerate().step_by(50) {
        let browser = app.browser();
        let form = browser.open("/waitlist/launch").await.form("Continue with Acme");
        provider
            .sign_in(&browser, form, Provider::verified(&person.email))
            .await
            .says("Your place in line");
        in_time.push(at);
    }
    let (mut mailed, mut plans) = (HashSet::<usize>::from_iter(in_time.clone()), Vec::new());
    for day in 0.. {
        quota.store(100, Ordering::Relaxed);
        let letters = app.deliver().await;
        assert!(letters.len() <= 100);
        for letter in letters.iter().filter(|it| it.subject().contains("Confirm your")) {
            assert!(mailed.insert(index[&letter.to]), "{} was mailed twice", letter.to);
            let wait = [0, 0, 2, 5].get(chance.random_range(0..40));
            plans.extend(
                wait.map(|wait| {
                    (day + wait, *wait < 3, index[&letter.to], letter.link("/confirm/"))
                }),
            );
        }
        for (_, is_in_time, who, link) in plans.extract_if(.., |(due, ..)| *due == day) {
            assert!(app.post(&link).await.location().contains("/status"));
            if is_in_time { &mut in_time } else { &mut late }.push(who);
        }
        app.clock.advance(DAY);
        app.catch_up().await;
        app.purge().await;
        if letters.is_empty() && plans.is_empty() {
            break;
        }
    }
    assert_eq!(mailed.len(), 5000, "someone was purged unmailed");
    assert!(app.count("pending").await < 1000 && late.len() > 50);

    in_time.sort_unstable();
    let by_turn = [in_time, late].concat();
    let turns = app.texts("SELECT email, CAST(turn AS TEXT) FROM entries WHERE position IS NOT NULL ORDER BY entries.turn").await;
    assert!(turns.iter().step_by(2).eq(by_turn.iter().map(|who| &people[*who].email)));
    let credits = |who: usize| {
        by_turn.iter().filter(|friend| people[**friend].referrer == Some(who)).count() as i64
    };
    let turns = turns.iter().skip(1).step_by(2).map(|turn| turn.parse::<i64>().unwrap());
    let mut recount: Vec<_> = by_turn
        .iter()
        .zip(turns)
        .map(|(who, turn)| (turn - 3 * credits(*who), Reverse(turn), *who))
        .collect();
    recount.sort_unstable();
    let recount: Vec<_> = recount
        .iter()
        .zip(1..)
        .map(|((.., who), rank)| json!([rank, people[*who].email, credits(*who)]))
        .collect();
    let line: Vec<_> = app
        .listed("sort=rank")
        .await
        .iter()
        .map(|it| json!([it["rank"], it["email"], it["referrals"]]))
        .collect();
    assert_eq!(line, recount);
    assert!(by_turn.iter().map(|who| credits(*who)).sum::<i64>() > 10);
    app.assert_consistent().await;
}
