//! A thousand people through a month, against a recount that knows only who did what on which day.

use std::collections::BTreeMap;

use crate::support::*;

const PEOPLE: usize = 1000;
const A_DAY: usize = 100;
const CONTEST_DAYS: std::ops::Range<usize> = 3..8;
const LAST_DAY: usize = 32;

fn day_of(person: usize) -> usize {
    person / A_DAY
}

/// Always someone from an earlier day, and often the same few.
fn referrer_of(person: usize) -> Option<usize> {
    let earlier = day_of(person) * A_DAY;
    (earlier > 0 && person.is_multiple_of(3))
        .then(|| person * person % 97 * (1 + person % 2 * 7) % earlier)
}

/// On day 12.
fn unsubscribes(person: usize) -> bool {
    person % 10 == 7
}

fn friends_of(person: usize) -> Vec<usize> {
    (0..PEOPLE).filter(|friend| referrer_of(*friend) == Some(person)).collect()
}

/// The day and subject of each step. Each day's mail leaves before that day's people come.
fn steps_of(person: usize) -> Vec<(usize, String)> {
    let (joined, first_friend) = (day_of(person), friends_of(person).first().copied().map(day_of));
    let nudge = Some(joined + 2).filter(|due| first_friend.is_none_or(|day| day >= *due));
    let check_in = Some(joined + 20).filter(|_| !unsubscribes(person));
    let steps =
        [(nudge, "Nudge"), (first_friend.map(|day| day + 1), "Friend"), (check_in, "Check-in")];
    steps.into_iter().filter_map(|(day, subject)| Some((day?, subject.into()))).collect()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn each_mail_and_prize_of_a_month_on_two_nodes_equals_a_recount() {
    let relay = relay_of(SIGNATURE).await;
    let mut app = before_the_round(days(9), &relay).await;
    let other = app.another_node(&[]).await;
    app.add_step(
        "Nudge",
        json!({"after": "confirmed", "delay": "2d", "filter": {"maxReferrals": 0}}),
    )
    .await;
    app.add_step("Friend", json!({"after": "friend", "delay": "1d"})).await;
    app.add_step("Check-in", json!({"after": "confirmed", "delay": "20d"})).await;
    let (mut members, mut contest) = (Vec::<Member>::new(), String::new());
    let (mut steps, mut prizes) = (BTreeMap::<String, Vec<_>>::new(), Vec::new());

    for day in 0..=LAST_DAY {
        if day == 5 {
            // With that day's steps queued, and not yet sent.
            app.catch_up().await;
            app = app.restart(&[]).await;
        }
        let before = app.relay.accepted().len();
        tokio::join!(app.settle(), other.settle());
        for letter in app.relay.accepted().split_off(before) {
            match letter.subject().as_str() {
                subject @ ("Nudge" | "Friend" | "Check-in") => {
                    steps.entry(letter.to).or_default().push((day, subject.to_owned()))
                }
                _ => prizes.push(letter),
            }
        }
        if day == CONTEST_DAYS.start {
            contest = app
                .contest(days(CONTEST_DAYS.len() as u64), &["Gold", "Silver"], &["Hat", "Cap"])
                .await;
        } else if day == 9 {
            app.accept_flags().await;
            other.command(&contest, json!({"order": "publish"})).await.is(200);
        } else if day == 12 {
            for (_, member) in
                members.iter().enumerate().filter(|(person, _)| unsubscribes(*person))
            {
                app.act(member, "stop-updates").await.is(303);
            }
        }
        arrive([&app, &other], day, &mut members).await;
        app.clock.advance(DAY);
    }

    for person in 0..PEOPLE {
        assert_eq!(
            steps.remove(&plain_address(person)).unwrap_or_default(),
            steps_of(person),
            "{person}"
        );
    }
    let sent =
        (0..PEOPLE).flat_map(steps_of).filter(|(_, subject)| subject == "Nudge").count() as i64;
    assert_eq!(app.figures_of("Nudge").await[..2], [sent, PEOPLE as i64 - sent]);
    assert_prizes(&app, &contest, &prizes).await;
    app.assert_consistent().await;
}

/// The day's people join and confirm, in order, at each node in turn.
async fn arrive(nodes: [&TestApp; 2], day: usize, members: &mut Vec<Member>) {
    let people = Vec::from_iter((0..PEOPLE).filter(|person| day_of(*person) == day));
    let joins = people.iter().map(|&person| {
        let code = referrer_of(person).map(|referrer| &members[referrer].code);
        nodes[person % 2].join_with(json!({"email": plain_address(person), "ref": code}))
    });
    join_all(joins).await;
    let letters = nodes[0].deliver().await;
    for person in people {
        let (app, email) = (nodes[person % 2], plain_address(person));
        let link = letters.iter().find(|letter| letter.to == email).unwrap().link("/confirm/");
        let token = token_in(app.post(&link).await.location()).into();
        let mut member = Member { email, token, code: String::new() };
        member.code = app.status(&member).await["referralCode"].as_str().unwrap().into();
        members.push(member);
    }
    nodes[0].deliver().await;
}

async fn assert_prizes(app: &TestApp, contest: &str, prizes: &[Letter]) {
    let counted = |person| {
        let friends = Vec::from_iter(
            friends_of(person).into_iter().filter(|it| CONTEST_DAYS.contains(&day_of(*it))),
        );
        Some((std::cmp::Reverse(friends.len()), *friends.last()?, plain_address(person)))
    };
    let mut standings = Vec::from_iter((0..PEOPLE).filter_map(counted));
    standings.sort();
    let entrants = app.entrants(contest).await;
    assert_eq!(
        Vec::from_iter(entrants.iter().map(|it| json!([it["email"], it["friends"]]))),
        Vec::from_iter(standings.iter().map(|(friends, _, email)| json!([email, friends.0])))
    );

    let results = app.get(&format!("{}/results.json", app.public_page(contest).await)).await.json();
    let list = String::from_iter(
        entrants.iter().map(|it| format!("{},{}\n", it["code"].as_str().unwrap(), it["friends"])),
    );
    assert_eq!(results["list"], list);
    assert_eq!(
        [&results["winners"][0], &results["winners"][1]],
        [&entrants[0]["code"], &entrants[1]["code"]]
    );
    assert_eq!(prizes.len(), 4, "{:?}", subjects(prizes));
    for (prize, code) in
        ["Gold", "Silver", "Hat", "Cap"].into_iter().zip(results["winners"].as_array().unwrap())
    {
        let winner = entrants.iter().find(|it| it["code"] == *code).unwrap();
        assert!(
            prizes.iter().any(|it| winner["email"] == it.to && it.text().contains(prize)),
            "{prize}"
        );
    }
}
