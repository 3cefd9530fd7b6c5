//! Rewards, coupons and queued mail that were stored before rewards had IDs.

use actions::hosting::doctor;
use db::engine::migrate;

use crate::support::*;

const BOB: &str = "bob@example.com";
const SETTINGS: &str = r#"{"name": "Launch", "hold_rewards": false,
    "rewards": [{"referrals": 1, "title": "Tea"}, {"referrals": 4, "title": "Mug"}, {"referrals": 6, "title": "Cap"}],
    "reward_mails": {"4": {"subject": null, "text": "Bottoms up."}}}"#;

fn id(number: usize) -> String {
    format!("01K{number:023}")
}

/// Builds schema 8 with these people, each with their referrals and highest reward. Then runs each
/// statement at its schema, and upgrades.
async fn upgraded(people: &[(&str, i64, i64)], statements: &[(i64, String)]) -> TestApp {
    let app = TestApp::start().await;
    let (now, count) = (app.clock.now().millis(), people.len());
    let mut first = format!(
        "INSERT INTO products (slug, settings, last_position, created_at) VALUES ('launch', '{SETTINGS}', {count}, 0);"
    );
    for ((name, referrals, rewarded), position) in people.iter().zip(1..) {
        first += &format!(
            "INSERT INTO entries (id, product, email, email_key, status, generation, position, referral_code,
                referrals, opening_referrals, rewarded, bump, setback, score, answers, consent_id,
                created_at, joined_at, cooldown_until, confirmed_at)
             VALUES ('{}', 'launch', '{name}@example.com', '{name}@example.com', 'confirmed', 0, {position},
                'c0de000{position}', {referrals}, 0, {rewarded}, 0, 0, {position}, '{{}}', 'ours', {now}, {now}, 0, {now});",
            id(position)
        );
    }
    let db = &app.node.db;
    let mut tx = db.write_whole_tables().await.unwrap();
    migrate::undo_all(&mut tx).await.unwrap();
    for (schema, sql) in [(8, first)].iter().chain(statements) {
        migrate::run(&mut tx, Some(*schema)).await.unwrap();
        sqlx::raw_sql(sqlx::AssertSqlSafe(sql.as_str())).execute(&mut *tx).await.unwrap();
    }
    tx.commit().await.unwrap();
    let app = app.restart(&[]).await;
    let mut violations = doctor::violations(&app.node).await.unwrap();
    violations.retain(|it| it.contains("coupon") || it.contains("reward"));
    assert_eq!(violations, [""; 0]);
    app
}

fn mail(number: usize, entry: usize, detail: &str, state: &str) -> String {
    format!(
        "INSERT INTO outbox (id, entry_id, kind, priority, detail, state, due_at)
         VALUES ('{}', '{}', 'reward', 2, '{detail}', '{state}', 0);",
        id(number),
        id(entry)
    )
}

#[tokio::test]
async fn the_first_releases_rewards_are_not_mailed_again_and_its_queued_mail_leaves() {
    let people = [("ann", 4, 4), ("bob", 1, 1), ("cy", 1, 0)];
    let app = upgraded(&people, &[(8, mail(1, 2, "Tea", "queued"))]).await;
    assert_eq!(app.told_of("Tea").await, [BOB, "cy@example.com"]);
    let rewards = json!([{"referrals": 1, "title": "Tea"}, {"referrals": 3, "title": "Mug"}]);
    app.patch(json!({"rewards": rewards})).await.is(200);
    app.manage("POST", "/products/launch/rewards/3/coupons")
        .json(json!({"codes": ["MUG-1"]}))
        .await
        .is(200);
    assert_eq!(app.told_of("Mug").await, [""; 0]);
}

#[tokio::test]
async fn stored_coupons_stay_in_their_pools_and_an_orphaned_pool_is_set_aside() {
    // The mug was for 3 when Ann, Bob and Cy reached it. The pool at 2 has lost its reward.
    let people = [("ann", 4, 3), ("bob", 3, 3), ("cy", 3, 3), ("di", 4, 4), ("ed", 5, 3)];
    let coupons = [
        (4, "'MUG-1'", Some(1)),
        (4, "'MUG-2'", Some(2)),
        (4, "'MUG-3'", Some(3)),
        (4, "'MUG-4'", Some(5)),
        (4, "NULL", Some(4)),
        (6, "'CAP-1'", None),
        (2, "'PEN-1'", Some(1)),
        (2, "'PEN-2'", None),
    ];
    let mut sql = mail(1, 2, "3\tMug", "queued") + &mail(2, 3, "3\tMug", "cancelled");
    sql += &mail(3, 1, "2\tPen \"A\\B\"", "sent");
    for (number, (reward, code, entry)) in coupons.into_iter().enumerate() {
        let entry = entry.map_or("NULL".into(), |entry| format!("'{}'", id(entry)));
        sql += &format!(
            "INSERT INTO coupons VALUES ('{}', 'launch', {reward}, {code}, {entry});",
            id(number)
        );
    }
    sql += &format!(
        "INSERT INTO sequence_steps (id, product, cause, reward, delay, repeats, subject, markdown, filter, state)
         VALUES ('{}', 'launch', 'reward', 4, 0, 0, 'Hi', 'Hi.', '{{}}', 'on');",
        id(1)
    );
    let app = upgraded(&people, &[(19, sql)]).await;
    assert_eq!((app.pool_of(4).await, app.pool_of(6).await), ([0, 4, 1], [1, 0, 0]));
    assert_eq!(app.read("/products/launch/sequence").await["steps"][0]["reward"], 4);
    let mut mailed = app.told_of("Bottoms up.").await;
    mailed.sort();
    assert_eq!(mailed, [BOB, "cy@example.com"]);
    assert_eq!(
        [app.told_of("MUG-2").await, app.told_of("MUG-3").await],
        [[BOB], ["cy@example.com"]]
    );
    assert_eq!(app.relay.accepted().len(), 2);

    let mut product = app.read("/products/launch").await;
    assert_eq!(product["removedRewards"][0]["title"], r#"Pen "A\B""#);
    let orphan = product["removedRewards"][0]["id"].as_str().unwrap().to_owned();
    product["rewards"].as_array_mut().unwrap().push(json!({"referrals": 2, "title": "Pin"}));
    app.patch(json!({"rewards": product["rewards"]})).await.is(200);
    assert_eq!((app.pool_of(2).await, app.pool_of(&orphan).await), ([0, 0, 0], [1, 1, 0]));
    let route = format!("/products/launch/rewards/{orphan}/coupons/move");
    app.manage("POST", &route).json(json!({"to": product["rewards"][1]["id"]})).await.is(200);
    assert_eq!(app.told_of("PEN-").await, ["di@example.com"]);
}
