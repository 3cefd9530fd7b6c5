//! A contest, from its terms to its prizes.

use crate::support::*;

const ANN: &str = "ann@example.com";
const BOB: &str = "bob@example.com";

/// The true one with its sign flipped, which is still a point of the curve.
const FORGED: &str = "975c69d0b72a5d906e854e808ba7e2accb1542ac355ae486d591aa9d43765482e26cd02df835d3546d23c4b13e0dfc92";

/// Four entrants with 2, 2, 1 and 1 friends, of whom the second got to two first. It has just ended.
async fn ended(relay: &StandIn) -> (TestApp, String, Vec<Member>) {
    let app = before_the_round(DAY, relay).await;
    let people = app.members(4).await;
    app.friend_of(&people[3], "early@gmail.com").await;
    let contest = app.contest(DAY, &["Gold"], &["Hat"]).await;
    for (number, referrer) in [0, 1, 1, 0, 2, 3].into_iter().enumerate() {
        app.friend_of(&people[referrer], &plain_address(number)).await;
    }
    app.status_page(&people[0]).await.has("You are in place 2.").has("Gold");
    app.command(&contest, json!({"order": "publish"})).await.is(409);
    app.after(DAY).await;
    app.friend_of(&people[3], "late@gmail.com").await;
    app.accept_flags().await;
    (app, contest, people)
}

async fn verify(results: &Value) -> std::process::Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, results.to_string()).unwrap();
    let mut command = tokio::process::Command::new(env!("CARGO_BIN_EXE_waitlist"));
    command.arg("verify-draw").arg(file.path()).env("DATABASE_URL", "none").output().await.unwrap()
}

#[tokio::test]
async fn the_draw_takes_a_published_round_and_anyone_can_check_it_after_an_erasure() {
    let relay = relay_of(SIGNATURE).await;
    let (app, contest, people) = ended(&relay).await;
    let entrants = app.entrants(&contest).await;
    let weights = Vec::from_iter(entrants.iter().map(|it| json!([it["email"], it["friends"]])));
    assert_eq!(
        weights,
        [(1, 2), (0, 2), (2, 1), (3, 1)].map(|(who, count)| json!([people[who].email, count]))
    );
    assert_eq!(
        app.command(&contest, json!({"order": "publish"})).await.is(200).json()["round"],
        ROUND
    );
    app.command(&contest, json!({"order": "cancel", "reason": "No"})).await.is(409);
    let page = app.public_page(&contest).await;
    app.get(&format!("{page}/list.csv")).await.is(200).lacks("@");
    app.status_page(&people[0]).await.has(entrants[1]["code"].as_str().unwrap());
    assert!(app.after(HOUR - SECOND).await.is_empty() && relay.received().is_empty());

    let letters = app.after(SECOND).await;
    assert!(only(relay.received()).path.ends_with("/public/123"));
    assert_eq!(letters.len(), 2);
    assert!(letters.iter().any(|it| it.to == people[1].email && it.text().contains("Gold")));
    app.command(&contest, json!({"order": "draw", "signature": SIGNATURE})).await.is(409);

    let first = app.read(&contest).await["winners"][1].take();
    let after =
        app.command(&contest, json!({"order": "decline", "code": first})).await.is(200).json();
    assert!(after["winners"][1].is_string() && after["winners"][1] != first);
    assert_eq!(app.settle().await.len(), 2);
    app.erase(&people[1]).await;

    let mut results = app.get(&format!("{page}/results.json")).await.is(200).lacks("@").json();
    assert!(String::from_utf8_lossy(&verify(&results).await.stdout).contains("checks out"));
    results["winners"][1] = first;
    assert!(
        String::from_utf8_lossy(&verify(&results).await.stderr)
            .contains("not those that the rule gives")
    );
    app.assert_consistent().await;
}

#[tokio::test]
async fn after_a_restore_the_draw_waits_for_the_owner() {
    let relay = relay_of(SIGNATURE).await;
    let (app, contest, _) = ended(&relay).await;
    app.command(&contest, json!({"order": "publish"})).await.is(200);
    let file = tempfile::NamedTempFile::new().unwrap();
    app.back_up(file.path()).await.unwrap();

    let new = TestApp::at(app.clock.now().millis(), &[("DRAND_URL", &relay.url)]).await;
    actions::backup::restore(&new.node.config, &new.clock, file.path()).await.unwrap();
    let new = new.restart(&[]).await;
    assert!(new.after(HOUR).await.is_empty() && relay.received().is_empty());
    new.manage("POST", "/outbox/resume").await.is(200);
    assert_eq!(new.settle().await.len(), 2);
}

#[tokio::test]
async fn a_forged_round_is_refused_from_the_relay_and_from_the_owner() {
    let relay = relay_of(FORGED).await;
    let (app, contest, _) = ended(&relay).await;
    app.command(&contest, json!({"order": "publish"})).await.is(200);
    assert!(app.after(HOUR).await.is_empty());

    let page =
        app.owner().await.open(&format!("/admin{contest}")).await.says("signature of round 123");
    let form = page.form("Draw the winners");
    for wrong in [FORGED, "", "zz", &SIGNATURE[2..]] {
        form.clone().with("signature", wrong).submit().await.is(400);
    }
    let pasted = json!({"round": ROUND, "signature": SIGNATURE}).to_string();
    form.with("signature", &pasted).double_click().await.says("They declined");
    assert_eq!(app.settle().await.len(), 2);
}

#[tokio::test]
async fn the_list_waits_for_the_flags_and_says_how_many_were_disqualified() {
    let app = TestApp::start().await;
    let (ann, bob) = (app.member(ANN).await, app.member(BOB).await);
    let contest = app.contest(DAY, &["Gold"], &[]).await;
    for friend in addresses(3) {
        app.friend_of(&ann, &friend).await;
    }
    app.friend_of(&bob, "cy@gmail.com").await;
    let terms = json!({"title": "Other", "rules": "None.", "endsAt": (app.clock.now() + HOUR).to_string(), "topPrizes": ["Tin"]});
    app.manage("PUT", &contest).json(terms).await.is(409);
    app.manage("DELETE", &contest).await.is(409);
    app.after(DAY).await;

    app.command(&contest, json!({"order": "publish"})).await.is(409).has("Left to review: 4");
    app.accept_flags().await;
    let out = json!({"order": "disqualify", "entry": app.entry_id(ANN).await, "reason": "Bought friends"});
    app.command(&contest, out).await.is(200);
    app.command(&contest, json!({"order": "publish"})).await.is(200);
    assert_eq!(recipients(&app.settle().await), [BOB]);
    app.get(&app.public_page(&contest).await)
        .await
        .has("Entrants: 1. Disqualified: 1.")
        .lacks("Bought");
    app.status_page(&ann).await.has("disqualified you");
    app.assert_consistent().await;
}

#[tokio::test]
async fn neither_an_erasure_nor_a_silent_rejection_shows_or_hides_a_decision() {
    let app = TestApp::start().await;
    let (ann, bob) = (app.member(ANN).await, app.member(BOB).await);
    let contest = app.contest(DAY, &["Gold"], &[]).await;
    app.friend_of(&ann, "al@gmail.com").await;
    app.friend_of(&bob, "cy@gmail.com").await;
    app.change_entry(BOB, json!({"action": "reject"})).await;
    app.status_page(&bob).await.has("Gold").lacks("do not take part").lacks("no updates");

    app.after(DAY).await;
    app.accept_flags().await;
    let out = json!({"order": "disqualify", "entry": app.entry_id(ANN).await, "reason": "Bots"});
    app.command(&contest, out).await.is(200);
    app.erase(&ann).await;
    app.command(&contest, json!({"order": "publish"})).await.is(200);
    app.get(&app.public_page(&contest).await).await.has("Entrants: 0. Disqualified: 1.");
}

#[tokio::test]
async fn nobody_is_urged_to_bring_friends_while_none_can_count() {
    let app = TestApp::start().await;
    let contest = app.contest(DAY, &["Gold"], &[]).await;
    app.get("/waitlist/launch").await.has("Bring friends to win");
    app.patch(json!({"open": false})).await.is(200);
    for page in ["/waitlist/launch".into(), app.public_page(&contest).await] {
        app.get(&page).await.has("The contest ends in").lacks("Bring friends to win");
    }
    app.owner().await.open(&format!("/admin{contest}")).await.says("No new friend can count");
}

#[tokio::test]
async fn a_cancelled_contest_says_so_in_public() {
    let app = TestApp::start().await;
    let contest = app.contest(DAY, &["<b>Gold</b>"], &[]).await;
    app.get("/waitlist/launch").await.has("Gold").lacks("<b>Gold").has("The contest ends in");
    app.command(&contest, json!({"order": "cancel", "reason": "No sponsor"})).await.is(200);
    app.get("/waitlist/launch").await.has("No sponsor");
    app.clock.advance(days(31));
    app.get("/waitlist/launch").await.lacks("No sponsor");
    app.get(&app.public_page(&contest).await).await.has("No sponsor");
}

/// The manual's own script, which shares no code with the product.
#[tokio::test]
#[ignore = "needs Node.js"]
async fn the_script_in_the_manual_names_the_same_winners() {
    let relay = relay_of(SIGNATURE).await;
    let (app, contest, _) = ended(&relay).await;
    app.command(&contest, json!({"order": "publish"})).await.is(200);
    app.after(HOUR).await;
    let link = format!("{}/results.json", app.public_page(&contest).await);
    for prize in [1, 0, 1] {
        let results = app.get(&link).await;
        assert_eq!(winners_by_script(&results.body).await, results.json()["winners"]);
        let code = &results.json()["winners"][prize];
        app.command(&contest, json!({"order": "decline", "code": code})).await.is(200);
    }
}

async fn winners_by_script(results: &str) -> Value {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, results).unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/check-draw.js");
    let output = tokio::process::Command::new("node").arg(script).arg(file.path()).output().await;
    serde_json::from_slice(&output.unwrap().stdout).unwrap()
}
