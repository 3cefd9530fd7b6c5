//! The owner's moves, held against a plain list.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::import::import;
use crate::support::*;

async fn imported_line(length: usize) -> (TestApp, Vec<String>) {
    let app = TestApp::start().await;
    import(&app, format!("email\n{}", addresses(length).join("\n"))).await;
    let line = app.line().await;
    (app, line)
}

async fn change(app: &TestApp, who: &[String], mut change: Value) -> Value {
    change["ids"] = join_all(who.iter().map(|email| app.entry_id(email))).await.into();
    app.manage("POST", "/products/launch/entries/changes").json(change).await.is(200).json()
}

/// Gives the ranks that the answer reports, from the front.
async fn move_up(app: &TestApp, who: &[String], places: i64) -> Vec<i64> {
    let answer = change(app, who, json!({"action": "bump", "places": places})).await;
    let moves = answer["moves"].as_array().unwrap();
    let mut ranks = Vec::from_iter(moves.iter().map(|it| it["to"].as_i64().unwrap()));
    ranks.sort_unstable();
    ranks
}

/// What a move does to a plain list. Nobody passes another who is moved.
fn move_in_list(line: &mut Vec<String>, who: &[String], places: i64) {
    if places < 0 {
        line.reverse();
        move_in_list(line, who, -places);
        return line.reverse();
    }
    let mut moved = 0;
    for index in 0..line.len() {
        if who.contains(&line[index]) {
            let person = line.remove(index);
            line.insert(index.saturating_sub(places as usize).max(moved), person);
            moved += 1;
        }
    }
}

#[tokio::test]
async fn neighbours_who_are_moved_together_or_in_turn_each_land_where_they_were_sent() {
    let (app, line) = imported_line(32).await;
    assert_eq!(move_up(&app, &line[9..12], 2).await, [8, 9, 10]);
    assert_eq!(app.line().await[7..12], [9, 10, 11, 7, 8].map(|index| line[index].clone()));
    assert_eq!(move_up(&app, &line[28..29], 1).await, [28]);
    assert_eq!(move_up(&app, &line[29..30], 1).await, [29]);
    app.assert_consistent().await;
}

#[tokio::test]
async fn any_mix_of_moves_referrals_and_newcomers_agrees_with_a_plain_list() {
    let mut ties = 0;
    for seed in 0..4 {
        let mut random = StdRng::seed_from_u64(seed);
        let app = TestApp::start().await;
        let mut members = app.members(12).await;
        let mut line = app.line().await;
        for step in 0..30 {
            let newcomer = format!("new{step}@example.com");
            match random.random_range(0..6) {
                0 => {
                    let referrer = members.choose(&mut random).unwrap().clone();
                    members.push(app.friend_of(&referrer, &newcomer).await);
                    // Where a referral takes someone is the score's business.
                    line.retain(|email| *email != referrer.email);
                    line.push(newcomer);
                    let rank = app.status(&referrer).await["rank"].as_u64().unwrap();
                    line.insert(rank as usize - 1, referrer.email);
                }
                1 => {
                    members.push(app.member(&newcomer).await);
                    line.push(newcomer);
                }
                _ => {
                    let share = *[0.1, 0.3, 0.7].choose(&mut random).unwrap();
                    let mut who = line.clone();
                    who.retain(|_| random.random_bool(share));
                    who.push(line.choose(&mut random).unwrap().clone());
                    let places = *[1, 1, 2, 3, 7, 40].choose(&mut random).unwrap();
                    let places = if random.random() { places } else { -places };
                    move_up(&app, &who, places).await;
                    move_in_list(&mut line, &who, places);
                }
            }
            assert_eq!(app.line().await, line, "seed {seed}, step {step}");
            ties +=
                app.rows_in("(SELECT 1 FROM entries GROUP BY score HAVING COUNT(*) > 1) t").await;
        }
        app.assert_consistent().await;
    }
    assert!(ties > 100, "the seeds make few ties");
}

#[tokio::test]
async fn a_far_move_is_exact_too_and_leaves_those_who_are_passed_as_they_are() {
    for (movers, places) in [(520..640, 400), (20..140, -400)] {
        let (app, mut line) = imported_line(700).await;
        let who = line[movers].to_vec();
        for some in who.chunks(100) {
            change(&app, some, json!({"action": "tag", "tag": "vip"})).await;
        }
        app.change_all(json!({"tag": ["vip"]}), json!({"action": "bump", "places": places})).await;
        move_in_list(&mut line, &who, places);
        assert!(app.line().await == line, "{places}");
        assert!(app.rows_in("entries WHERE bump <> 0").await < 130);
        app.assert_consistent().await;
    }
}

#[tokio::test]
async fn the_order_that_moves_have_made_outlasts_the_closing_of_gaps() {
    let app = TestApp::start().await;
    app.patch(json!({"order": "joined"})).await.is(200);
    for (index, email) in addresses(6).iter().enumerate() {
        app.member(email).await;
        app.join_all(&[0, 1, 2].map(|it| format!("{index}.{it}@junk.example"))).await;
    }
    let mut line = app.line().await;
    let who = line[3..5].to_vec();
    move_up(&app, &who, 2).await;
    move_in_list(&mut line, &who, 2);
    app.change_all(json!({"status": "pending"}), json!({"action": "remove"})).await;
    assert_eq!(app.line().await, line);
    app.assert_consistent().await;
}
