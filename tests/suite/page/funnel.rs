//! What counts as a view, and the funnel by source, campaign, language and device.

use std::path::Path;

use sqlx::{AnyConnection, Connection};
use tempfile::TempDir;

use actions::page::funnel::save_views;
use db::line::search::Search;
use domain::line::filter::Filter;
use domain::line::label::{Label, LabelKind};
use domain::line::paging::Sort;

use super::{ANN, PAGE};
use crate::support::*;

const PHONE: &str = "Mozilla/5.0 (iPhone) AppleWebKit/605.1.15 Mobile/15E148 Safari/604.1";
const DESKTOP: &str = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";

/// A person opens a link on the page at `referer`.
async fn visit(app: &TestApp, route: &str, referer: &str) -> Reply {
    app.get(route).header("user-agent", DESKTOP).header("referer", referer).await.is(200)
}

/// The first link whose address has this part.
fn link_with(page: &Reply, part: &str) -> String {
    let link = page.attributes("href").into_iter().find(|link| link.contains(part));
    link.unwrap_or_else(|| panic!("no link with {part}"))
}

/// The names before the `@` of those whom a filter gives.
async fn people(app: &TestApp, filter: &str) -> Vec<String> {
    let found = app.read(&format!("/products/launch/entries?sort=oldest&{filter}")).await;
    let name = |it: &Value| it["email"].as_str().unwrap().split('@').next().unwrap().to_owned();
    found["entries"].as_array().unwrap().iter().map(name).collect()
}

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
        let person = || app.get(route).header("user-agent", DESKTOP);
        person().await.is(200);
        person().header("sec-purpose", "prefetch").await.is(200);
        app.get(route).await.is(200);
        let headless = "Mozilla/5.0 AppleWebKit/537.36 HeadlessChrome/131.0 Safari/537.36";
        for program in ["Googlebot/2.1", "curl/8.5.0", "kube-probe/1.30", headless] {
            app.get(route).header("user-agent", program).await.is(200);
        }
    }
    let frame = visit(&app, &format!("{PAGE}/embed?views=script"), "").await;
    assert_eq!(frame.header("set-cookie"), "");
    let report = app.post(&format!("{PAGE}/view")).header("user-agent", DESKTOP);
    report.form(&[("referrer", "ads.example")]).await.is(204);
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
    let overview = app.owner().await.open("/admin/products/launch").await;
    assert_eq!(overview.says("Last 24 hours").all(".measures strong")[0], "6");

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
            .header("user-agent", DESKTOP)
            .form(&[("utm_source", &number.to_string()), ("utm_campaign", &number.to_string())])
            .await
            .is(204);
    }
    let sources = funnel(&app, "").await;
    assert_eq!((sources.len(), &*sources[0]), (101, "other 30 0 0 0"));
    assert_eq!(app.rows_in("funnel_sources WHERE kind = 'campaign'").await, 100);
    app.member_with(json!({"email": ANN, "source": {"utm_source": "real"}})).await;
    assert_eq!(funnel(&app, "").await[0], "real 0 1 1 0");
}

#[tokio::test]
async fn a_site_is_one_source_whichever_host_or_app_sends_people() {
    let app = TestApp::start().await;
    for referer in [
        "https://www.facebook.com/",
        "https://m.facebook.com/",
        "https://l.facebook.com/",
        "https://lm.facebook.com/",
        "android-app://com.linkedin.android/",
        "android-app://org.example.reader/",
    ] {
        visit(&app, PAGE, referer).await;
    }
    app.join_with(json!({"email": ANN, "source": {"referrer": "https://l.facebook.com/x"}})).await;
    let sources = ["facebook.com 4 1 0 0", "linkedin.com 1 0 0 0", "org.example.reader 1 0 0 0"];
    assert_eq!(funnel(&app, "").await, sources);
    for filter in ["source=facebook.com", "source=www.facebook.com"] {
        assert_eq!(people(&app, filter).await, ["ann"]);
    }
}

#[tokio::test]
async fn the_logo_and_another_language_keep_the_source_and_are_no_new_view() {
    let app = TestApp::start().await;
    let own = &format!("{BASE_URL}/");
    let page = visit(&app, PAGE, "https://blog.example/post").await;
    for part in ["launch?referrer", "locale=de"] {
        visit(&app, &link_with(&page, part), own).await.has(r#"value="blog.example""#);
    }
    visit(&app, &format!("{PAGE}?locale=de"), "https://blog.example/de").await;
    assert_eq!(funnel(&app, "").await, ["blog.example 2 0 0 0"]);
}

#[tokio::test]
async fn the_list_of_products_passes_the_source_on() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,other")]).await;
    let list = visit(&app, "/?utm_campaign=spring", "https://blog.example/post").await;
    let page = visit(&app, &link_with(&list, PAGE), &format!("{BASE_URL}/")).await;
    page.has(r#"value="blog.example""#).has(r#"value="spring""#);
    assert_eq!(funnel(&app, "").await, ["blog.example 1 0 0 0"]);
}

#[tokio::test]
async fn someone_who_has_joined_is_no_view_of_the_owners_form() {
    let app = TestApp::start().await;
    let browser = app.browser();
    let report = || browser.post(&format!("{PAGE}/view")).header("user-agent", DESKTOP).form(&[]);
    report().await.is(204);
    join_form(&browser, "", ANN).await.submit().await;
    report().await.is(204);
    assert_eq!(funnel(&app, "").await, ["direct 1 1 0 0"]);
}

#[tokio::test]
async fn each_row_of_each_breakdown_has_a_filter_for_exactly_its_people() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    let on_facebook = json!({"referrer": "https://facebook.com/"});
    app.member_with(json!({"email": "bo@example.com", "source": on_facebook})).await;
    app.member_with(json!({"email": "cy@example.com", "source": on_facebook, "ref": ann.code}))
        .await;
    let route = &format!("{PAGE}?utm_campaign=Spring&locale=de");
    app.get(route).header("user-agent", PHONE).await.is(200);
    let form = [("email", "di@example.com"), ("utm_campaign", "Spring"), ("locale", "de")];
    app.post(PAGE).header("user-agent", PHONE).form(&form).await.is(200);
    let di = app
        .confirm("di@example.com", &app.letter_to("di@example.com").await.link("/confirm/"))
        .await;

    assert_eq!(
        funnel(&app, "").await,
        ["direct 1 2 2 1", "facebook.com 0 1 1 0", "referral 0 1 1 0"]
    );
    let read = app.read("/products/launch/funnel").await;
    for (list, member, name) in [
        ("campaigns", "campaign", "spring"),
        ("languages", "language", "de"),
        ("devices", "device", "phone"),
    ] {
        let row = json!({member: name, "views": 1, "joins": 1, "confirms": 1, "referrals": 0});
        assert_eq!(read[list], json!([row]));
        assert_eq!(people(&app, &format!("{member}={name}")).await, ["di"]);
    }
    assert_eq!(people(&app, "source=direct").await, ["ann", "di"]);
    assert_eq!(people(&app, "source=facebook.com").await, ["bo"]);
    assert_eq!(people(&app, "source=referral").await, ["cy"]);
    assert_eq!(people(&app, "anySource=referral&anySource=direct").await, ["ann", "cy", "di"]);

    app.erase(&di).await;
    assert_eq!(app.read("/products/launch/funnel").await["campaigns"][0]["campaign"], "other");
    assert!(!app.everything_stored().await.to_lowercase().contains("spring"));
    assert_eq!(people(&app, "source=direct").await, ["ann"]);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_friend_whose_referrer_is_removed_goes_back_to_their_site() {
    let app = TestApp::start().await;
    let first = app.ticket(ANN).await;
    let source = json!({"referrer": "blog.example"});
    app.join_with(json!({"email": "bo@example.com", "ref": first.code, "source": source})).await;
    assert_eq!(people(&app, "source=referral").await, ["bo"]);
    app.change_all(json!({"search": ANN}), json!({"action": "remove"})).await;
    assert_eq!(funnel(&app, "").await, ["blog.example 0 1 0 0"]);
    assert_eq!(people(&app, "source=blog.example").await, ["bo"]);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_confirmed_friend_takes_their_counts_along_to_their_site() {
    let app = TestApp::start().await;
    let first = app.ticket(ANN).await;
    let source = json!({"referrer": "blog.example"});
    let bo = json!({"email": "bo@example.com", "ref": first.code, "source": source});
    let bo = app.member_with(bo).await;
    app.member_with(json!({"email": "cy@example.com", "ref": bo.code})).await;
    app.change_all(json!({"search": ANN}), json!({"action": "remove"})).await;
    let mut rows = funnel(&app, "").await;
    rows.sort();
    assert_eq!(rows, ["blog.example 0 1 1 1", "referral 0 1 1 0"]);
    assert_eq!(people(&app, "source=blog.example").await, ["bo"]);
    app.assert_consistent().await;
}

#[tokio::test]
async fn the_counters_tell_when_nobody_came_directly() {
    let app = TestApp::start().await;
    let total = async || {
        let labels = vec![Label::new(LabelKind::Source, "direct")];
        let filter = Filter { labels, ..Filter::default() };
        let conn = &mut *app.node.db.read().await.unwrap();
        Search::plan(conn, &"launch".parse().unwrap(), filter, Sort::Rank).await.unwrap().total
    };
    app.member_with(json!({"email": "bo@example.com", "source": {"utm_source": "blog"}})).await;
    assert_eq!(total().await, Some(0));
    assert!(people(&app, "source=direct").await.is_empty());
    app.member(ANN).await;
    assert_eq!(people(&app, "source=direct").await, ["ann"]);
}

/// In the schema of version 0.2.0: one site under three names, and a join with a campaign.
const OLD_SOURCES: &str = r#"
    UPDATE entries SET source = '{"referrer":"m.facebook.com","utm_campaign":"Spring"}',
        referred_by = NULL WHERE email = 'pending@example.com';
    DELETE FROM labels WHERE kind = 'source';
    INSERT INTO labels SELECT product, 'source', 'm.facebook.com', created_at, id
        FROM entries WHERE email = 'pending@example.com';
    INSERT INTO figures VALUES ('launch', 'source', 'm.facebook.com', 1);
    INSERT INTO funnel_sources VALUES ('launch', 'm.facebook.com'), ('launch', 'www.m.facebook.com'),
        ('launch', 'com.facebook.katana'), ('launch', 'www.web.com.br');
    INSERT INTO funnel SELECT product, (SELECT MAX(slot) FROM funnel), name, 2, 0, 0, 0
        FROM funnel_sources WHERE name LIKE '%facebook%' OR name LIKE '%.br';
"#;

#[tokio::test]
async fn an_upgrade_merges_the_names_that_a_site_was_stored_under() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/0.2.0/waitlist.db");
    let folder = TempDir::new().unwrap();
    std::fs::copy(fixture, folder.path().join("old.db")).unwrap();
    let url = sqlite_in(&folder, "old.db");
    sqlx::any::install_default_drivers();
    let mut old = AnyConnection::connect(&url).await.unwrap();
    sqlx::raw_sql(OLD_SOURCES).execute(&mut old).await.unwrap();
    let made = sqlx::query_scalar("SELECT MAX(created_at) FROM entries");
    let millis: i64 = made.fetch_one(&mut old).await.unwrap();
    old.close().await.unwrap();

    let app = TestApp::at(millis + 60_000, &[("DATABASE_URL", &url)]).await;
    let mut sources = funnel(&app, "").await;
    assert!(sources.contains(&"web.com.br 2 0 0 0".into()), "{sources:?}");
    sources.retain(|source| source.contains("facebook"));
    assert_eq!(sources, ["facebook.com 6 0 0 0"]);
    assert_eq!(people(&app, "source=facebook.com&campaign=spring").await, ["pending"]);
    assert_eq!(app.read("/products/launch/funnel").await["campaigns"][0]["joins"], 1);
}

#[tokio::test]
async fn days_and_times_are_in_the_owners_zone() {
    // Noon in UTC on 1 January 2027.
    let app = TestApp::at(1_798_804_800_000, &[]).await;
    let evening = app.clock.now().start_of_day() + DAY + 20 * HOUR;
    app.clock.advance(evening.since(app.clock.now()));
    let date = &(evening + DAY).date();
    app.member(ANN).await;
    let owner = app.owner().await;
    let form = owner.open("/admin/time-zone").await.form("Save time zone");
    form.with("zone", "asia/kolkata").submit().await.says("Kolkata time");
    assert_eq!(app.read("/products/launch/funnel").await["sources"][0]["days"][0]["date"], *date);
    owner.get("/admin/products/launch/entries").await.has("3 Jan, 01:30 Kolkata time");
    owner.get(&format!("/admin/products/launch?day={date}")).await.has("<title>01:00: 1</title>");
}
