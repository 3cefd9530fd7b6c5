//! The live rank, held against a plain sort, and the doctor's recount of it.

use std::cmp::Reverse;

use actions::hosting::doctor;
use actions::line::entries::rerank;
use actions::products::demo;
use actions::referrals::review;
use app::UnitOfWork;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::support::*;

async fn bump(app: &TestApp, email: &str, places: i64) {
    let id = app.entry_id(email).await.parse().unwrap();
    let mut work = UnitOfWork::on_entries(&app.node, &[id]).await.unwrap();
    work.locked.change_standing(id).unwrap().bump += places;
    work.commit().await.unwrap();
}

async fn ranks(app: &TestApp, members: &[Member]) -> Value {
    join_all(members.iter().map(async |member| app.status(member).await["rank"].clone()))
        .await
        .into()
}

#[tokio::test]
async fn the_tenth_person_with_one_referral_and_a_boost_of_three_is_seventh() {
    let app = TestApp::start().await;
    app.patch(json!({"order": "confirmed"})).await.is(200);
    let members = app.members(10).await;
    app.status_page(&members[9]).await.has("one more friend would take you to number 7.");
    app.friend_of(&members[9], "friend@example.com").await;
    assert_eq!(ranks(&app, &members).await, json!([1, 2, 3, 4, 5, 6, 8, 9, 10, 7]));
    assert_eq!(app.status(&members[9]).await["position"], 10);

    (app.status_page(&members[9]).await.has("#7").has("of 11 people waiting"))
        .has("You joined as number 10.")
        .has("you have moved up 3 places.")
        .has("1 friend counts for you")
        .has("one more friend would take you to number 4.");
    app.status_page(&members[6]).await.has("moved back 1 place");
    app.status_page(&members[0]).await.has("Nobody is ahead of you.").lacks("one more friend");

    app.patch(json!({"boost": 0})).await.is(200);
    assert_eq!(ranks(&app, &members).await, json!([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]));
    app.status_page(&members[9]).await.lacks("moved up").lacks("one more friend");
}

#[tokio::test]
async fn a_new_boost_reranks_a_long_line_in_steps_while_joins_go_on() {
    let app = TestApp::start().await;
    demo::fill(&app.node, &"launch".parse().unwrap(), 4200, |_| ()).await.unwrap();
    let ann = app.member("ann@example.com").await;
    app.friend_of(&ann, "bob@example.com").await;
    assert_eq!(app.patch(json!({"boost": 0})).await.is(200).json()["reranking"], true);
    app.status_page(&ann).await.has("being reordered");

    let mut steps = 0;
    while rerank::step(&app.node).await.unwrap() {
        steps += 1;
        app.friend_of(&ann, &format!("friend{steps}@example.com")).await;
        app.assert_consistent().await;
    }
    assert!(steps > 1);
    assert_eq!(app.status(&ann).await["rank"], 4201);
    assert_eq!(app.rows_in("entries WHERE score <> position").await, 0);
}

#[tokio::test]
async fn the_doctor_finds_each_kind_of_tampering() {
    let app = TestApp::start().await;
    let members = app.members(2).await;
    app.friend_of(&members[1], "friend@example.com").await;
    for (change, complaint) in [
        ("products SET last_position = last_position", "positions"),
        ("entry_counts SET entries = entries", "counts by status"),
        ("entries SET bump = bump", "scores"),
        ("rank_buckets SET entries = entries", "rank buckets"),
    ] {
        app.execute(&format!("UPDATE {change} + 1")).await;
        assert!(only(doctor::violations(&app.node).await.unwrap()).contains(complaint), "{change}");
        app.execute(&format!("UPDATE {change} - 1")).await;
        app.assert_consistent().await;
    }
    for (table, column, rows, complaint) in [
        ("funnel", "confirms", "name <> 'direct'", "differ from the positions"),
        ("funnel", "views", "name = ''", "all sources"),
        ("funnel", "joins", "span = 86400000", "funnel's longer spans"),
        ("figures", "total", "kind = 'confirm_way' AND name LIKE '3%'", "counts of confirming"),
    ] {
        app.execute(&format!("UPDATE {table} SET {column} = {column} + 1 WHERE {rows}")).await;
        assert!(only(doctor::violations(&app.node).await.unwrap()).contains(complaint), "{rows}");
        app.execute(&format!("UPDATE {table} SET {column} = {column} - 1 WHERE {rows}")).await;
        app.assert_consistent().await;
    }
    app.execute("DELETE FROM credits").await;
    assert!(only(doctor::violations(&app.node).await.unwrap()).contains("referral counts"));
}

/// What the rules say of one person, with no counter or bucket.
struct Person {
    member: Member,
    referrer: Option<usize>,
    counts: bool,
    /// False once their referrer has come back.
    moves_referrer: bool,
    turn: i64,
    bump: i64,
    waiting: bool,
}

struct Model {
    app: TestApp,
    /// In order of position.
    people: Vec<Person>,
    last_turn: i64,
    boost: i64,
}

/// Around the edges of the buckets at each level.
const DISTANCES: [i64; 10] = [0, 1, 3, 60, 64, 4090, 4096, 262_140, 262_144, 1_000_000];

impl Model {
    fn referrals(&self, index: usize) -> i64 {
        self.people.iter().filter(|friend| friend.referrer == Some(index) && friend.counts).count()
            as i64
    }

    fn score(&self, index: usize) -> i64 {
        let friends = self.people.iter().filter(|friend| friend.referrer == Some(index));
        let scored = friends.filter(|friend| friend.counts && friend.moves_referrer).count() as i64;
        self.people[index].turn - self.people[index].bump - self.boost * scored
    }

    async fn confirm(&mut self, referrer: Option<usize>) {
        let code = referrer.map(|index| &self.people[index].member.code);
        let email = format!("person{}@example.com", self.people.len());
        let member = self.app.member_with(json!({"email": email, "ref": code})).await;
        let referrer = referrer.filter(|index| self.people[*index].waiting);
        self.last_turn += 1;
        self.people.push(Person {
            member,
            referrer,
            counts: true,
            moves_referrer: true,
            turn: self.last_turn,
            bump: 0,
            waiting: true,
        });
    }

    async fn change_something(&mut self, random: &mut StdRng) {
        let index = random.random_range(0..self.people.len());
        let distance = DISTANCES[random.random_range(0..DISTANCES.len())];
        let (member, waiting) = (self.people[index].member.clone(), self.people[index].waiting);
        match random.random_range(0..8) {
            0 => self.confirm(None).await,
            1 | 2 => self.confirm(Some(index)).await,
            3 => {
                let (friend, counts) =
                    (self.app.entry_id(&member.email).await, random.random_bool(0.3));
                let (launch, friends) = ("launch".parse().unwrap(), [friend.parse().unwrap()]);
                let verdict =
                    if counts { review::Decision::Restore } else { review::Decision::Withdraw };
                let owner = app::Actor::named(OWNER);
                review::decide(&self.app.node, &owner, &launch, &friends, verdict).await.unwrap();
                self.people[index].counts = counts;
            }
            4 | 5 => {
                let places = if random.random() { distance } else { -distance };
                bump(&self.app, &member.email, places).await;
                self.people[index].bump += places;
            }
            6 if waiting => {
                self.people[index].member = self.app.leave(&member).await;
                self.people[index].waiting = false;
            }
            6 => {
                self.app.clock.advance(SECOND);
                self.app.act(&member, "come-back").await.is(303);
                self.last_turn += 1;
                (self.people[index].turn, self.people[index].bump) = (self.last_turn, 0);
                let friends = self.people.iter_mut().filter(|it| it.referrer == Some(index));
                friends.for_each(|friend| friend.moves_referrer = false);
                self.people[index].waiting = true;
            }
            _ => {
                self.app.patch(json!({"boost": distance})).await.is(200);
                self.boost = distance;
            }
        }
    }

    async fn check(&self, context: &str) {
        let mut line: Vec<_> =
            (0..self.people.len()).filter(|index| self.people[*index].waiting).collect();
        line.sort_by_key(|index| (self.score(*index), Reverse(self.people[*index].turn)));
        for (index, person) in self.people.iter().enumerate() {
            let rank = line.iter().position(|other| *other == index).map(|ahead| ahead + 1);
            let found = self.app.status(&person.member).await;
            assert_eq!(
                json!([found["position"], found["rank"], found["referrals"], found["waiting"]]),
                json!([index + 1, rank, self.referrals(index), line.len()]),
                "{context}"
            );
        }
        self.app.assert_consistent().await;
    }
}

#[tokio::test]
async fn ranks_and_counters_agree_with_a_plain_sort_through_any_mix_of_changes() {
    let (mut lowest, mut highest, mut returns) = (0, 0, 0);
    for seed in 0..6 {
        let mut random = StdRng::seed_from_u64(seed);
        let mut model =
            Model { app: TestApp::start().await, people: Vec::new(), last_turn: 0, boost: 3 };
        model.confirm(None).await;
        for step in 0..40 {
            model.change_something(&mut random).await;
            model.check(&format!("seed {seed}, step {step}")).await;
            for score in (0..model.people.len()).map(|index| model.score(index)) {
                (lowest, highest) = (lowest.min(score), highest.max(score));
            }
        }
        returns += model.app.rows_in("entries WHERE came_back_at IS NOT NULL").await;
    }
    assert!(lowest < -262_144 && highest > 262_144 && returns > 0, "the seeds miss a kind of case");
}
