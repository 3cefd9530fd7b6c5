//! Views, joins, confirmations and referrals by source.

use actions::page::funnel::save_views;

use super::{ANN, PAGE};
use crate::support::*;

async fn funnel(app: &TestApp, query: &str) -> Vec<String> {
    save_views(&app.node).await.unwrap();
    let sources = app.read(&format!("/products/launch/funnel{query}")).await["sources"].clone();
    let line = |it: &Value| {
        format!(
            "{} {} {} {} {}",
            it["source"].as_str().unwrap(),
            it["views"],
            it["joins"],
            it["confirms"],
            it["referrals"]
        )
    };
    sources.as_array().unwrap().iter().map(line).collect()
}

#[tokio::test]
async fn sources_are_ordered_by_people_confirmed_and_a_view_writes_nothing() {
    let app = TestApp::start().await;
    let ann = app.member_with(json!({"email": ANN, "source": {"utm_source": "Podcast"}})).await;
    for email in ["bob@example.com", "cy@example.com"] {
        app.friend_of(&ann, email).await;
    }
    for email in addresses(3) {
        app.join_with(json!({"email": email, "source": {"referrer": "https://ads.example/x"}}))
            .await;
    }
    let link = app.status(&ann).await["shareUrl"].as_str().unwrap().to_owned();
    let stored = app.everything_stored().await;
    for route in [
        PAGE,
        &format!("{PAGE}/embed"),
        &format!("{PAGE}?utm_source=podcast"),
        &link,
        &format!("{link}&utm_source=share-x"),
    ] {
        app.get(route).await.is(200);
        app.get(route).header("user-agent", "Googlebot/2.1").await.is(200);
        app.get(route).header("sec-purpose", "prefetch").await.is(200);
    }
    assert_eq!(app.get(&format!("{PAGE}/embed?views=script")).await.header("set-cookie"), "");
    app.post(&format!("{PAGE}/view")).form(&[("referrer", "ads.example")]).await.is(204);
    assert_eq!(app.everything_stored().await, stored);
    assert_eq!(
        funnel(&app, "").await,
        [
            "referral 1 2 2 0",
            "podcast 1 1 1 2",
            "ads.example 1 3 0 0",
            "direct 2 0 0 0",
            "share-x 1 0 0 0"
        ]
    );
    app.owner().await.open("/admin/products/launch").await.says("By hour").says("6 in 24 hours");

    // A source can say who someone was.
    app.erase(&ann).await;
    assert_eq!(funnel(&app, "").await[1], "other 1 1 1 2");
    app.clock.advance(days(3));
    assert_eq!(funnel(&app, "?days=2").await, [""; 0]);
    app.manage("GET", "/products/launch/funnel?days=0").await.is(400);
}

#[tokio::test]
async fn made_up_sources_leave_room_for_those_that_bring_people() {
    let app = TestApp::start().await;
    for number in 0..130 {
        app.post(&format!("{PAGE}/view"))
            .form(&[("utm_source", &number.to_string())])
            .await
            .is(204);
    }
    let sources = funnel(&app, "").await;
    assert_eq!((sources.len(), &*sources[0]), (101, "other 30 0 0 0"));
    app.member_with(json!({"email": ANN, "source": {"utm_source": "real"}})).await;
    assert_eq!(funnel(&app, "").await[0], "real 0 1 1 0");
}

#[tokio::test]
async fn days_and_times_are_in_the_owners_zone() {
    let app = TestApp::start().await;
    let evening = app.clock.now().start_of_day() + DAY + 20 * HOUR;
    app.clock.advance(evening.since(app.clock.now()));
    let date = &(evening + DAY).date();
    app.member(ANN).await;
    let owner = app.owner().await;
    let form = owner.open("/admin/time-zone").await.form("Save time zone");
    form.with("zone", "asia/kolkata").submit().await.says("Kolkata time");
    assert_eq!(app.read("/products/launch/funnel").await["sources"][0]["days"][0]["date"], *date);
    owner.open("/admin/products/launch/entries").await.says("Joined (Kolkata time)").says(date);
    owner.get(&format!("/admin/products/launch?day={date}")).await.has("<title>01:00: 1</title>");
}
