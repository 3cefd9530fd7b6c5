//! Waves that run themselves.

use std::collections::{BTreeMap, HashSet};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::support::*;

/// Sets the clock to midnight UTC, which is 05:30 in the zone that these tests use.
async fn at_midnight() -> TestApp {
    let app = TestApp::start().await;
    app.clock.advance((app.clock.now().start_of_day() + DAY).since(app.clock.now()));
    app
}

fn daily(size: i64) -> Value {
    json!({"kind": "daily", "size": size, "at": "09:30", "zone": "Asia/Kolkata"})
}

async fn set(app: &TestApp, plan: Value, paused: bool) -> Reply {
    app.manage("PUT", "/products/launch/autopilot")
        .json(json!({"plan": plan, "paused": paused}))
        .await
}

async fn invited_after(app: &TestApp, wait: Duration) -> i64 {
    app.clock.advance(wait);
    app.catch_up().await;
    app.count("invited").await
}

#[tokio::test]
async fn a_daily_wave_runs_once_at_its_local_time_however_many_nodes_there_are() {
    let app = at_midnight().await;
    let other = app.another_node(&[]).await;
    app.fill(30).await;
    set(&app, daily(5), false).await.is(200);
    assert_eq!(invited_after(&app, 4 * HOUR - SECOND).await, 0);
    app.clock.advance(SECOND);
    tokio::join!(app.catch_up(), other.catch_up(), app.catch_up());
    assert_eq!(invited_after(&app, DAY - SECOND).await, 5);
    assert_eq!(invited_after(&app, SECOND).await, 10);
}

#[tokio::test]
async fn neither_downtime_nor_a_pause_piles_waves_up() {
    let app = at_midnight().await;
    app.fill(30).await;
    set(&app, daily(5), false).await.is(200);
    assert_eq!(invited_after(&app, days(3) + 5 * HOUR).await, 5);
    set(&app, daily(5), true).await.is(200);
    assert_eq!(invited_after(&app, days(2)).await, 5);
    set(&app, daily(5), false).await.is(200);
    assert_eq!(invited_after(&app, HOUR).await, 5);
    assert_eq!(invited_after(&app, 22 * HOUR).await, 10);
}

#[tokio::test]
async fn a_plan_that_makes_no_sense_is_refused_by_its_field() {
    let app = TestApp::start().await;
    for (field, value) in [("size", json!(0)), ("at", json!("noonish")), ("zone", json!("Berlin"))]
    {
        let mut plan = daily(5);
        plan[field] = value;
        assert_eq!(set(&app, plan, false).await.is(400).json()["errors"][0]["field"], field);
    }
}

#[tokio::test]
async fn the_status_page_estimates_only_from_a_schedule_and_the_estimate_holds() {
    let app = at_midnight().await;
    let last = app.members(5).await.pop().unwrap();
    app.status_page(&last).await.lacks("your turn comes");
    set(&app, daily(2), true).await.is(200);
    app.status_page(&last).await.lacks("your turn comes");
    set(&app, daily(2), false).await.is(200);
    app.status_page(&last).await.has("2 a day").has("in about 2 days");
    invited_after(&app, 4 * HOUR).await;
    invited_after(&app, DAY + 4 * HOUR).await;
    app.status_page(&last).await.has("in about 20 hours");
    assert_eq!(invited_after(&app, 20 * HOUR).await, 5);
}

#[tokio::test]
async fn the_estimate_passes_over_those_whom_the_wave_does() {
    let app = at_midnight().await;
    let people = app.members(4).await;
    app.wave(2).await;
    for person in &people[..2] {
        let invite = format!("/entries/{}/invite", app.entry_id(&person.email).await);
        app.manage("DELETE", &invite).await.is(200);
    }
    set(&app, daily(1), false).await.is(200);
    app.status_page(&people[1]).await.lacks("your turn comes");
    app.status_page(&people[2]).await.has("#3").has("in about 4 hours");
    app.status_page(&people[3]).await.has("in about 28 hours");
    invited_after(&app, 4 * HOUR).await;
    assert_eq!(only(app.listed("status=invited").await)["email"], *people[2].email);
    assert_eq!(invited_after(&app, DAY).await, 2);
}

#[tokio::test]
async fn the_estimate_rounds_to_the_nearest() {
    let app = at_midnight().await;
    let people = app.members(4).await;
    set(&app, daily(1), false).await.is(200);
    app.clock.advance(HOUR - 10 * MINUTE);
    app.status_page(&people[0]).await.has("in about 3 hours");
    app.clock.advance(2 * HOUR + 10 * MINUTE);
    // 49 hours, and then 62.
    app.status_page(&people[2]).await.has("in about 2 days");
    invited_after(&app, 11 * HOUR).await;
    app.status_page(&people[3]).await.has("in about 3 days");
}

/// Invites last two days. Each half day, some of the invited come in and some expired come back.
#[tokio::test]
async fn every_seat_adds_up_through_a_week_with_expiries_and_a_restart() {
    const PEOPLE: i64 = 1000;
    let mut app = at_midnight().await;
    let mut random = StdRng::seed_from_u64(6);
    // Sample people read several languages, and invites are known here by their English subject.
    app.patch(json!({"languages": ["en"]})).await.is(200);
    app.fill(PEOPLE as u64).await;
    app.patch(json!({"inviteDays": 2})).await.is(200);
    let (mut admitted, mut came_back) = (HashSet::new(), 0);
    let mut links = BTreeMap::new();

    for half_day in 0..14 {
        let seats = 200 + 100 * (half_day / 4);
        set(&app, json!({"kind": "seats", "seats": seats}), false).await.is(200);
        if half_day == 8 {
            // With a wave recorded, and none of it carried out.
            app = app.restart(&[]).await;
        }
        let mut invites = app.settle().await;
        invites.retain(|letter| letter.subject().starts_with("You are invited"));
        links.extend(invites.iter().map(|letter| (letter.to.clone(), letter.link("/invite/"))));
        assert_eq!(
            app.count("invited").await + admitted.len() as i64,
            seats,
            "half day {half_day}"
        );

        for entry in app.listed("status=invited").await.iter().filter(|_| random.random_bool(0.15))
        {
            app.redeem(json!({"code": entry["inviteCode"]})).await.is(200);
            assert!(admitted.insert(entry["id"].clone()));
        }
        for entry in app.listed("status=expired").await.iter().filter(|_| random.random_bool(0.05))
        {
            app.post(&format!("{}/come-back", links[entry["email"].as_str().unwrap()]))
                .await
                .is(303);
            came_back += 1;
        }
        app.clock.advance(12 * HOUR);
    }

    let waves = app.read("/products/launch/waves").await;
    let total = |name: &str| {
        waves["waves"]
            .as_array()
            .unwrap()
            .iter()
            .map(|wave| wave[name].as_i64().unwrap())
            .sum::<i64>()
    };
    let (invited, expired) = (app.count("invited").await, app.count("expired").await);
    assert!(came_back > 0 && expired > 0);
    assert_eq!(
        (app.count("admitted").await, total("redeemed")),
        (admitted.len() as i64, admitted.len() as i64)
    );
    assert_eq!(total("expired"), expired + came_back);
    assert_eq!(total("invited"), invited + total("redeemed") + total("expired"));
    assert_eq!(app.count("confirmed").await, PEOPLE - total("invited") + came_back);
    let mailed = app
        .relay
        .accepted()
        .into_iter()
        .filter(|letter| letter.subject().starts_with("You are invited"));
    assert_eq!(mailed.count() as i64, total("invited"));
    app.assert_consistent().await;
}

#[tokio::test]
async fn moving_the_daily_wave_later_gives_no_second_one_that_day() {
    let app = at_midnight().await;
    app.fill(30).await;
    set(&app, daily(5), false).await.is(200);
    assert_eq!(invited_after(&app, 4 * HOUR).await, 5);
    let mut later = daily(5);
    later["at"] = "15:30".into();
    set(&app, later, false).await.is(200);
    assert_eq!(invited_after(&app, 6 * HOUR).await, 5);
    assert_eq!(invited_after(&app, DAY).await, 10);
}

#[tokio::test]
async fn editing_a_paused_plan_leaves_it_paused() {
    let app = TestApp::start().await;
    app.fill(10).await;
    let seats = json!({"kind": "seats", "seats": 3});
    set(&app, daily(5), true).await.is(200);
    app.manage("PUT", "/products/launch/autopilot").json(json!({"plan": seats})).await.is(200);
    let form = app
        .owner()
        .await
        .open("/admin/products/launch/invites/autopilot")
        .await
        .form("Change the plan");
    form.with("seats", "4").submit().await.says("The autopilot is paused.");
    assert_eq!(invited_after(&app, HOUR).await, 0);
}

#[tokio::test]
async fn someone_whose_invite_was_revoked_is_passed_over() {
    let app = TestApp::start().await;
    let members = app.members(2).await;
    set(&app, json!({"kind": "seats", "seats": 1}), false).await.is(200);
    app.catch_up().await;
    let id = app.entry_id(&members[0].email).await;
    app.manage("DELETE", &format!("/entries/{id}/invite")).await.is(200);
    app.catch_up().await;
    assert_eq!(only(app.listed("status=invited").await)["email"], *members[1].email);
}
