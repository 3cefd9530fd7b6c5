//! Waves, and an invite's life.

use std::collections::HashSet;

use crate::support::*;

const ANN: &str = "ann@example.com";
const APP: &str = "https://app.example.com/sign-up?plan=free";

/// Ann, invited, with her invite's link and code.
async fn invited(app: &TestApp) -> (Member, String, Value) {
    let ann = app.member(ANN).await;
    assert_eq!(app.wave(1).await["invited"], 1);
    let letter = app.letter_to(ANN).await;
    let code = app.looked_up(ANN).await["inviteCode"].clone();
    assert!(letter.text().lines().any(|line| line == code));
    (ann, letter.link("/invite/"), json!({"code": code}))
}

async fn entry_route(app: &TestApp) -> String {
    format!("/entries/{}", app.entry_id(ANN).await)
}

#[tokio::test]
async fn a_wave_invites_in_rank_order_and_those_behind_move_up_at_once() {
    let app = TestApp::start().await;
    let people = app.members(5).await;
    app.friend_of(&people[3], "friend@example.com").await;
    assert_eq!(app.wave(2).await["invited"], 2);
    assert_eq!(recipients(&app.deliver().await), [&people[0].email, &people[3].email]);
    let (first, next) = (app.status(&people[3]).await, app.status(&people[1]).await);
    assert_eq!((&first["status"], &first["rank"]), (&json!("invited"), &Value::Null));
    assert_eq!((&next["rank"], &next["waiting"]), (&json!(1), &json!(4)));
    assert_eq!(app.wave(100).await["invited"], 4);
    assert_eq!(app.wave(1).await["invited"], 0);
    app.assert_consistent().await;
}

#[tokio::test]
async fn racing_waves_invite_nobody_twice_and_skip_nobody() {
    let app = TestApp::start().await;
    let other = app.another_node(&[]).await;
    app.fill(1500).await;
    let line: Vec<_> =
        app.listed("sort=rank").await.iter().map(|entry| entry["id"].clone()).collect();
    let waves = join_all(
        [(&app, 600), (&other, 100), (&app, 100), (&other, 150)]
            .map(|(node, size)| node.wave(size)),
    )
    .await;
    assert_eq!(
        waves.iter().map(|wave| wave["invited"].as_i64().unwrap()).collect::<Vec<_>>(),
        [600, 100, 100, 150]
    );
    let invited: HashSet<_> =
        app.listed("status=invited").await.iter().map(|entry| entry["id"].clone()).collect();
    assert_eq!(invited, line[..950].iter().cloned().collect());
    assert_eq!(app.rows_in("outbox").await, 950);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_wave_waits_for_an_unfinished_rerank() {
    let app = TestApp::start().await;
    app.fill(4500).await;
    assert_eq!(app.patch(json!({"boost": 100_000})).await.is(200).json()["reranking"], true);
    let best =
        "SELECT id FROM entries ORDER BY position - 100000 * referrals, position DESC LIMIT 30";
    app.wave(30).await;
    let invited = app.texts("SELECT id FROM entries WHERE status = 'invited'").await;
    assert_eq!(HashSet::<String>::from_iter(invited), HashSet::from_iter(app.texts(best).await));
}

#[tokio::test]
async fn a_wave_takes_a_filter_or_chosen_people() {
    let app = TestApp::start().await;
    let people = app.members(4).await;
    app.pending(ANN).await;
    let ids: Vec<_> = app.listed("").await.iter().map(|entry| entry["id"].clone()).collect();
    let tag = json!({"ids": ids[1..], "action": "tag", "tag": "VIP"});
    app.manage("POST", "/products/launch/entries/changes").json(tag).await.is(200);
    let wave = async |body| app.manage("POST", "/products/launch/waves").json(body).await;

    wave(json!({"size": 2, "filter": {"tag": ["vip"]}})).await.is(201);
    assert_eq!(recipients(&app.deliver().await), [&people[1].email, &people[2].email]);
    assert_eq!(wave(json!({"entries": ids[2..]})).await.is(201).json()["invited"], 1);
    assert_eq!(recipients(&app.deliver().await), [&people[3].email]);
    for senseless in [json!({}), json!({"size": 0}), json!({"size": 1, "filter": {"tag": [""]}})] {
        wave(senseless).await.is_problem(400, "validation-failed");
    }
}

#[tokio::test]
async fn opening_the_link_uses_nothing_up_and_with_no_app_its_button_admits() {
    let app = TestApp::start().await;
    let (ann, link, code) = invited(&app).await;
    let before = app.everything_stored().await;
    app.browser().call("HEAD", &link).await.is(200);
    app.get(&link).await.is(200).has("Accept my invite").lacks("http-equiv");
    assert_eq!(app.everything_stored().await, before);

    app.clock.advance(4 * MINUTE);
    for _ in 0..2 {
        app.post(&link).followed().await.has("You are in");
    }
    app.status_page(&ann).await.has("You are in");
    app.redeem(code).await.is_problem(409, "invite-redeemed");
    app.assert_consistent().await;
}

#[tokio::test]
async fn the_button_leads_to_the_app_and_one_of_ten_racing_redemptions_succeeds() {
    let app = TestApp::start().await;
    app.patch(json!({"launchUrl": APP})).await.is(200);
    let (ann, link, code) = invited(&app).await;
    let pressed = app.post(&link).await.is(303);
    assert_eq!(pressed.location(), format!("{APP}&invite={}", code["code"].as_str().unwrap()));
    let checked = app.manage("POST", "/invites/check").json(code.clone()).await.is(200).json();
    assert_eq!((&checked["state"], &checked["email"]), (&json!("open"), &json!(ANN)));
    assert_eq!(app.status(&ann).await["status"], "invited");

    let other = app.another_node(&[]).await;
    let mut replies =
        join_all((0..10).map(|turn| [&app, &other][turn % 2].redeem(code.clone()))).await;
    replies.sort_by_key(|reply| reply.status);
    assert_eq!(replies[0].json(), json!({"email": ANN, "product": "launch"}));
    assert!(replies[1..].iter().all(|reply| reply.status == 409));
    assert_eq!(app.status(&ann).await["status"], "admitted");
    assert_eq!(app.read("/products/launch/waves").await["waves"][0]["redeemed"], 1);
    app.redeem(json!({"code": "000000000000"})).await.is_problem(404, "not-found");
}

#[tokio::test]
async fn a_redemption_repeats_only_under_its_own_idempotency_key() {
    let app = TestApp::start().await;
    let (_, _, code) = invited(&app).await;
    let typed = json!({"code": format!(" {} ", code["code"].as_str().unwrap().to_uppercase())});
    for (key, status) in [("one", 200), ("one", 200), ("two", 409)] {
        app.manage("POST", "/invites/redeem")
            .header("idempotency-key", key)
            .json(typed.clone())
            .await
            .is(status);
    }
}

#[tokio::test]
async fn a_verified_address_redeems_only_if_it_is_invited() {
    let app = TestApp::start().await;
    let (_, _, code) = invited(&app).await;
    app.member("bob@example.com").await;
    for stranger in ["bob@example.com", "nobody@example.com"] {
        app.redeem(json!({"email": stranger})).await.is(404);
    }
    app.redeem(json!({"email": "ANN@example.com", "product": "launch"})).await.is(200);
    app.redeem(code).await.is(409);
}

#[tokio::test]
async fn its_time_runs_from_the_mail_and_it_has_one_reminder_and_then_expires() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    let bob = app.member("bob@example.com").await;
    app.wave(1).await;
    app.clock.advance(days(20));
    let link = only(app.settle().await).link("/invite/");
    let code = json!({"code": app.looked_up(ANN).await["inviteCode"]});

    app.clock.advance(days(4));
    assert!(app.settle().await.is_empty());
    app.clock.advance(DAY);
    let reminder = only(app.settle().await);
    assert!(reminder.subject().contains("runs out soon") && reminder.text().contains("for 2 days"));
    app.clock.advance(days(2) - SECOND);
    assert!(app.settle().await.is_empty());
    assert_eq!(app.status(&ann).await["status"], "invited");

    app.clock.advance(SECOND);
    app.redeem(code.clone()).await.is_problem(410, "invite-expired");
    app.post(&link).followed().await.has("has expired");
    app.post(&format!("{link}/come-back")).await.is(303);
    let ranks = (app.status(&bob).await["rank"].clone(), app.status(&ann).await["rank"].clone());
    assert_eq!(ranks, (json!(1), json!(2)));
    app.redeem(code).await.is(410);
    app.get(&link).await.has("no longer open");
    app.assert_consistent().await;
}

#[tokio::test]
async fn sending_again_keeps_the_code_and_starts_its_time_afresh() {
    let app = TestApp::start().await;
    let (_, _, code) = invited(&app).await;
    app.clock.advance(days(4));
    let route = format!("{}/invite", entry_route(&app).await);
    for _ in 0..2 {
        app.manage("POST", &route).await.is(200);
    }
    assert!(only(app.settle().await).text().contains(code["code"].as_str().unwrap()));
    app.clock.advance(days(6));
    app.redeem(code).await.is(200);
    app.manage("POST", &route).await.is_problem(409, "conflict");
}

#[tokio::test]
async fn revoking_gives_the_place_back_and_stops_a_mail_that_has_not_left() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    app.member("bob@example.com").await;
    app.wave(1).await;
    let code = json!({"code": app.looked_up(ANN).await["inviteCode"]});
    app.manage("DELETE", &format!("{}/invite", entry_route(&app).await)).await.is(200);
    assert_eq!(app.status(&ann).await["rank"], 1);
    app.redeem(code.clone()).await.is(404);

    app.wave(1).await;
    assert!(!only(app.deliver().await).text().contains(code["code"].as_str().unwrap()));
    app.assert_consistent().await;
}

#[tokio::test]
async fn leaving_erasing_or_a_corrected_address_ends_the_code() {
    for way in ["leave", "erase", "correct"] {
        let app = TestApp::start().await;
        let (ann, link, code) = invited(&app).await;
        let route = entry_route(&app).await;
        match way {
            "leave" => drop(app.leave(&ann).await),
            "erase" => drop(app.manage("DELETE", &route).await.is(204)),
            _ => {
                app.manage("PATCH", &route)
                    .json(json!({"email": "anne@example.com"}))
                    .await
                    .is(200);
                let new = app
                    .deliver()
                    .await
                    .into_iter()
                    .find(|letter| letter.subject().contains("invited"))
                    .unwrap();
                app.get(&new.link("/invite/")).await.has("Accept my invite");
            }
        }
        app.redeem(code).await.is(404);
        app.post(&link).await.is(400);
        app.assert_consistent().await;
    }
}

#[tokio::test]
async fn the_status_page_never_shows_the_invite_but_mails_it_again_without_more_time() {
    let app = TestApp::start().await;
    let (ann, _, code) = invited(&app).await;
    app.status_page(&ann)
        .await
        .has("It is your turn")
        .lacks(code["code"].as_str().unwrap())
        .lacks("/invite/");
    app.clock.advance(days(3));
    app.act(&ann, "invite-again").await.is(303);
    app.act(&ann, "invite-again").await.is(409).has("nothing was sent");
    assert!(only(app.deliver().await).text().contains("for 4 days"));
    app.clock.advance(days(4));
    app.redeem(code).await.is(410);
}

#[tokio::test]
async fn someone_who_stopped_updates_gets_the_invite_but_no_reminder() {
    let app = TestApp::start().await;
    app.act(&app.member(ANN).await, "stop-updates").await.is(303);
    app.wave(1).await;
    assert_eq!(
        only(app.settle().await).header("List-Unsubscribe-Post"),
        "List-Unsubscribe=One-Click"
    );
    app.clock.advance(days(6));
    assert!(app.settle().await.is_empty());
}

#[tokio::test]
async fn admitting_everyone_ends_the_waitlist_also_for_those_who_confirm_late() {
    let app = TestApp::start().await;
    let (_, _, code) = invited(&app).await;
    app.member("bob@example.com").await;
    let late = app.pending("late@example.com").await;
    app.manage("PUT", "/products/launch/launch").await.is(400).has("launchUrl");
    app.patch(json!({"launchUrl": APP})).await.is(200);
    app.manage("PUT", "/products/launch/launch").await.is(200);
    let letter = only(app.settle().await);
    assert!(letter.to == "bob@example.com" && !letter.text().contains("works for"));
    assert_eq!(app.get("/waitlist/launch").await.is(307).location(), APP);
    app.join("new@example.com").await.is_problem(403, "waitlist-closed");

    app.post(&late).await.is(303);
    app.settle().await;
    let bobs = format!("/entries/{}/invite", app.entry_id("bob@example.com").await);
    app.manage("DELETE", &bobs).await.is_problem(409, "conflict");
    app.manage("POST", &bobs).await.is(200);
    assert_eq!(only(app.settle().await).text(), letter.text());
    app.clock.advance(days(30));
    assert!(app.settle().await.is_empty());
    assert_eq!(app.count("admitted").await, 3);
    app.redeem(code).await.is(200);
    app.redeem(json!({"email": "late@example.com"})).await.is(200);
    app.assert_consistent().await;
}

#[tokio::test]
async fn the_console_previews_a_wave_and_a_double_click_is_one_wave() {
    let app = TestApp::start().await;
    let people = app.members(5).await;
    let owner = app.owner().await;
    let route = "/admin/products/launch/invites/wave";
    let preview = owner
        .get(&format!("{route}?people=2"))
        .await
        .is(200)
        .has(&people[1].email)
        .lacks(&people[2].email);
    assert_eq!(app.count("invited").await, 0);
    let id = preview.attributes("value").into_iter().find(|value| value.len() == 26).unwrap();
    for _ in 0..2 {
        owner
            .follow(owner.post(route).form(&[("people", "2"), ("wave", &id)]).await)
            .await
            .has("Invited 2.");
    }
    assert_eq!(app.count("invited").await, 2);
    owner.get(&format!("{route}?people=none")).await.is(400).has("whole number");
}
