//! Where people are lost: how they confirm, how soon, and how many at each mailbox provider.

use std::path::Path;

use actions::backup;
use clock::Clock;
use sqlx::{AnyConnection, Connection};
use tempfile::TempDir;

use crate::import::import;
use crate::support::*;

const DASHBOARD: &str = "/admin/products/launch";
const WARNING: &str = "Your email may be landing in spam";
/// Longer than anyone is given to confirm.
const A_WHILE: Duration = Duration::from_secs(2 * 60 * 60);

async fn figures(app: &TestApp) -> Value {
    app.read("/products/launch/funnel?days=365").await["confirming"].take()
}

/// Each provider's row, like `Gmail 1/2`.
async fn rates(app: &TestApp) -> Vec<String> {
    let row = |it: &Value| {
        format!("{} {}/{}", it["provider"].as_str().unwrap(), it["confirms"], it["joins"])
    };
    figures(app).await["providers"].as_array().unwrap().iter().map(row).collect()
}

/// Of the ways or the times, in their order.
async fn confirms(app: &TestApp, list: &str) -> Vec<i64> {
    let rows = figures(app).await[list].take();
    rows.as_array().unwrap().iter().map(|row| row["confirms"].as_i64().unwrap()).collect()
}

async fn dashboard(app: &TestApp) -> Tab {
    app.owner().await.open(DASHBOARD).await
}

/// So many join at addresses like `3.name@domain`, and the first of them open their link.
async fn cohort(app: &TestApp, address: &str, confirmed: usize, joined: usize) {
    app.join_all(&Vec::from_iter((0..joined).map(|number| format!("{number}.{address}")))).await;
    let mut letters = app.deliver().await;
    letters.retain(|letter| letter.to.ends_with(address));
    let links = letters[..confirmed].iter().map(|letter| letter.link("/confirm/"));
    for reply in join_all(links.map(|link| app.post(&link).into_future())).await {
        reply.is(303);
    }
}

async fn change(app: &TestApp, email: &str, action: &str) {
    app.change_all(json!({"search": email}), json!({"action": action})).await;
}

async fn correct(app: &TestApp, email: &str, to: &str) {
    let route = format!("/entries/{}", app.entry_id(email).await);
    app.manage("PATCH", &route).json(json!({"email": to})).await.is(200);
}

#[tokio::test]
async fn each_way_and_each_time_is_counted_and_shown_with_its_entry() {
    let provider = Provider::start().await;
    let app = provider.app(&[]).await;
    let ticket = app.ticket("code@gmail.com").await;
    let code: String = app.letter_to("code@gmail.com").await.subject().chars().take(6).collect();
    let typed = json!({"token": ticket.token, "code": code});
    app.post("/v1/waitlist/ticket/confirm").json(typed).await.is(200);

    let browser = app.browser();
    let signs_in = join_form(&browser, "", "sign@gmail.com").await.submit().await;
    let (soon, late) = (app.pending("soon@hotmail.fr").await, app.pending("late@live.com").await);
    app.pending("owner@gmail.com").await;
    app.clock.advance(2 * MINUTE);
    let form = signs_in.form("Continue with Acme");
    provider.sign_in(&browser, form, Provider::verified("sign@gmail.com")).await;
    let member = app.confirm("soon@hotmail.fr", &soon).await;
    change(&app, "owner@gmail.com", "confirm").await;
    app.clock.advance(DAY);
    app.confirm("late@live.com", &late).await;
    app.confirm("late@live.com", &late).await;

    let all = figures(&app).await;
    assert_eq!(
        all["ways"],
        json!([
            {"way": "code", "confirms": 1},
            {"way": "link", "confirms": 2},
            {"way": "sign_in", "confirms": 1},
            {"way": "owner", "confirms": 1},
        ])
    );
    assert_eq!(confirms(&app, "times").await, [1, 2, 0, 0, 1]);
    assert_eq!(all["times"][1]["underSeconds"], 300);
    assert_eq!(all["countedAfter"], Value::Null);
    assert_eq!(rates(&app).await, ["Outlook 2/2", "Gmail 1/1"]);
    let today = app.read("/products/launch/funnel?days=1").await["confirming"].take();
    assert_eq!((&today["ways"][1]["confirms"], &today["providers"]), (&json!(1), &json!([])));
    let page = dashboard(&app).await.says("Opened the link 2 40%").says("1 to 5 minutes 2 50%");
    page.says("Outlook 2 of 2 100%").never_says("begin after");

    assert_eq!(app.looked_up("code@gmail.com").await["confirmedBy"], "code");
    let entry = format!("{DASHBOARD}/entries/{}", app.entry_id("sign@gmail.com").await);
    app.owner().await.open(&entry).await.says("Signed in");
    let export = app.manage("GET", "/export.csv?format=jsonl&search=owner@gmail.com").await;
    assert_eq!(export.is(200).json()["confirmedBy"], "owner");
    let download = format!("{}/download", app.data_link(&member).await);
    assert_eq!(app.get(&download).await.is(200).json()["confirmedBy"], "link");
    app.assert_consistent().await;
}

#[tokio::test]
async fn nobody_counts_in_a_rate_until_their_mail_has_been_out_for_an_hour() {
    let app = TestApp::start().await;
    cohort(&app, "early@gmail.com", 1, 2).await;
    assert_eq!((rates(&app).await.len(), &figures(&app).await["tooSoon"]), (0, &json!(2)));
    dashboard(&app).await.says("too soon to tell for 2 people");

    app.deliver().await;
    app.join_all(&["ann@gmail.com".into(), "bo@gmail.com".into()]).await;
    app.clock.advance(DAY);
    assert_eq!(rates(&app).await, ["Gmail 1/2"], "the mail of two still waits");
    app.confirm_by_mail("ann@gmail.com").await;
    app.clock.advance(59 * MINUTE);
    assert_eq!(rates(&app).await, ["Gmail 1/2"]);
    assert_eq!(figures(&app).await["tooSoon"], 2);

    app.clock.advance(MINUTE);
    assert_eq!(rates(&app).await, ["Gmail 2/4"]);
    assert_eq!(figures(&app).await["tooSoon"], 0);
}

#[tokio::test]
async fn a_backlog_too_long_to_read_counts_nobody_in_it_as_lost() {
    let app = TestApp::start().await;
    cohort(&app, "early@gmail.com", 1, 2).await;
    app.clock.advance(A_WHILE);
    for part in 0..21 {
        app.join_all(&Vec::from_iter((0..100).map(|it| format!("{part}.{it}@gmail.com")))).await;
    }
    app.clock.advance(A_WHILE);
    assert_eq!(rates(&app).await, ["Gmail 1/2"]);
    assert_eq!(figures(&app).await["tooSoon"], 2100);
}

#[tokio::test]
async fn corrected_addresses_count_where_their_mail_went_and_cleared_junk_nowhere() {
    let app = TestApp::start().await;
    let typo = app.ticket("ann@gmial.com").await;
    app.deliver().await;
    let moved = json!({"token": typo.token, "email": "ann@gmail.com"});
    app.post("/v1/waitlist/ticket/correct").json(moved).await.is(202);
    app.confirm_by_mail("ann@gmail.com").await;
    app.pending("bo@yaho.com").await;
    app.member("cy@icloud.com").await;
    cohort(&app, "junk@gmail.com", 0, 3).await;
    app.clock.advance(A_WHILE);
    assert_eq!(rates(&app).await, ["Gmail 1/4", "iCloud Mail 1/1", "Other 0/1"]);

    correct(&app, "bo@yaho.com", "bo@yahoo.com").await;
    app.confirm_by_mail("bo@yahoo.com").await;
    correct(&app, "cy@icloud.com", "cy@example.com").await;
    change(&app, ".junk@", "remove").await;
    assert_eq!(rates(&app).await, ["Gmail 1/1", "Yahoo Mail 1/1", "iCloud Mail 1/1"]);
    assert_eq!(figures(&app).await["tooSoon"], 0);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_mistyped_entry_that_stays_for_the_owners_sake_is_not_counted_as_lost() {
    let app = TestApp::start().await;
    let typo = app.ticket("anm@gmail.com").await;
    app.change_all(json!({}), json!({"action": "tag", "tag": "press"})).await;
    let moved = json!({"token": typo.token, "email": "ann@gmail.com"});
    app.post("/v1/waitlist/ticket/correct").json(moved).await.is(202);
    app.confirm_by_mail("ann@gmail.com").await;
    app.clock.advance(A_WHILE);
    assert_eq!(app.count("pending").await, 1);
    assert_eq!(rates(&app).await, ["Gmail 1/1"]);
}

#[tokio::test]
async fn a_pending_entrys_page_tells_of_its_tickets_and_of_the_place_that_they_hold() {
    // 2020-01-06, at 09:00 UTC.
    let app = TestApp::at(1_578_301_200_000, &[]).await;
    app.patch(json!({"order": "joined"})).await.is(200);
    app.pending("ann@example.com").await;
    let route = format!("{DASHBOARD}/entries/{}", app.entry_id("ann@example.com").await);
    let page = async || app.owner().await.open(&route).await;
    let held_from = |page: Tab| page.all("dd").into_iter().find(|it| it.starts_with("Held from"));
    let first = page().await.says("Tickets1").never_says("can change at confirming");
    assert!(held_from(first).unwrap().contains("09:00"));

    app.clock.advance(DAY + HOUR);
    app.pending("ann@example.com").await;
    let both = page().await.says("Tickets2").says("can change at confirming");
    assert!(held_from(both).unwrap().contains("09:00"));
    app.clock.advance(days(2));
    assert!(held_from(page().await).unwrap().contains("10:00"), "the first hold has ended");
    app.clock.advance(days(2));
    page().await.says("None is held");
    app.confirm_by_mail("ann@example.com").await;
    page().await.never_says("None is held").says("Opened the link");
}

#[tokio::test]
async fn purging_erasing_and_restoring_change_no_figure() {
    let app = TestApp::start().await;
    cohort(&app, "some@gmail.com", 2, 4).await;
    app.pending("erased@gmail.com").await;
    let member = app.member("gone@gmail.com").await;
    app.clock.advance(A_WHILE);
    assert_eq!(rates(&app).await, ["Gmail 3/6"]);
    let before = figures(&app).await;

    change(&app, "erased@gmail.com", "erase").await;
    app.erase(&member).await;
    assert_eq!(app.rows_in("entries WHERE email = '' AND mailbox_provider IS NULL").await, 2);
    app.clock.advance(days(31));
    app.purge().await;
    assert_eq!(app.count("pending").await, 0);
    assert_eq!(figures(&app).await, before);

    let folder = TempDir::new().unwrap();
    let file = folder.path().join("backup");
    app.back_up(&file).await.unwrap();
    let target = TestApp::at(app.clock.now().millis(), &[]).await;
    backup::restore(&target.node.config, &target.clock, &file).await.unwrap();
    let restored = target.restart(&[]).await;
    assert_eq!(figures(&restored).await, before);
    restored.assert_consistent().await;
}

#[tokio::test]
async fn people_who_were_imported_or_added_are_in_no_rate_and_an_undo_takes_nothing_out() {
    let elsewhere = TestApp::start().await;
    cohort(&elsewhere, "copied@gmail.com", 1, 2).await;
    let own_export = elsewhere.manage("GET", "/export.csv?format=spreadsheet").await.is(200).body;

    let app = TestApp::start().await;
    cohort(&app, "joined@gmail.com", 1, 2).await;
    let added = json!({"email": "added@gmail.com", "confirmed": false});
    app.manage("POST", "/products/launch/entries").json(added).await;
    app.confirm_by_mail("added@gmail.com").await;
    assert_eq!(import(&app, "email\nold@gmail.com").await, "1 added");
    assert_eq!(import(&app, own_export).await, "2 added");
    app.clock.advance(A_WHILE);
    assert_eq!(rates(&app).await, ["Gmail 1/2"]);
    assert_eq!(confirms(&app, "ways").await, [0, 2, 0, 0]);
    assert_eq!(confirms(&app, "times").await, [1, 0, 0, 0, 0]);
    assert_eq!(app.looked_up("old@gmail.com").await["confirmedBy"], Value::Null);

    let before = figures(&app).await;
    let run = only(app.texts("SELECT MAX(id) FROM import_runs").await);
    let page = app.owner().await.open(&format!("{DASHBOARD}/import/{run}/undo")).await;
    page.press("Undo the import").await;
    app.catch_up().await;
    assert_eq!(app.rows_in("entries WHERE email LIKE '%copied%'").await, 0);
    assert_eq!(figures(&app).await, before);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_provider_far_below_the_rest_is_named_with_its_cure() {
    // The doctor goes by the real clock.
    let app = TestApp::at((Clock::default().now() - 2 * A_WHILE).millis(), &[]).await;
    cohort(&app, "a@outlook.com", 1, 8).await;
    cohort(&app, "b@hotmail.com", 0, 6).await;
    cohort(&app, "c@gmail.com", 24, 32).await;
    cohort(&app, "d@example.com", 6, 8).await;
    dashboard(&app).await.never_says(WARNING);

    app.clock.advance(A_WHILE);
    let words = "1 of 14 (7%) have confirmed at Outlook, against 30 of 40 (75%) elsewhere";
    dashboard(&app).await.says(WARNING).says(words);
    app.owner().await.get(DASHBOARD).await.has("/admin/mail-domain?check=yes");
    assert_eq!(
        figures(&app).await["warnings"],
        json!([{
            "provider": "Outlook", "days": 30, "joins": 14, "confirms": 1,
            "joinsElsewhere": 40, "confirmsElsewhere": 30,
        }])
    );
    let site = Installation::new().await;
    let doctor = site.run(&["doctor"], &[("DATABASE_URL", app.database_url())], "").await;
    let is_told = |line: &str| line.starts_with("warn") && line.contains(words);
    assert!(doctor.stdout.lines().any(is_told), "{doctor:?}");
}

#[tokio::test]
async fn neither_noise_nor_junk_at_other_domains_is_warned_of() {
    let app = TestApp::start().await;
    cohort(&app, "a@outlook.com", 1, 6).await;
    cohort(&app, "b@gmail.com", 20, 34).await;
    cohort(&app, "c@junk.example", 0, 20).await;
    app.clock.advance(A_WHILE);
    assert_eq!(rates(&app).await, ["Gmail 20/34", "Outlook 1/6", "Other 0/20"]);
    dashboard(&app).await.never_says(WARNING);
}

#[tokio::test]
async fn on_a_busy_list_the_warning_goes_once_the_newest_joiners_confirm() {
    let app = TestApp::start().await;
    cohort(&app, "before@yahoo.com", 0, 60).await;
    cohort(&app, "before@gmail.com", 15, 30).await;
    app.clock.advance(days(2));
    assert_eq!(figures(&app).await["warnings"][0]["days"], 7);
    cohort(&app, "after@yahoo.com", 13, 30).await;
    cohort(&app, "after@gmail.com", 15, 30).await;
    app.clock.advance(A_WHILE);
    assert_eq!(rates(&app).await, ["Yahoo Mail 13/90", "Gmail 30/60"]);
    assert_eq!(figures(&app).await["warnings"], json!([]));
}

#[tokio::test]
async fn sample_entries_confirm_in_several_ways_and_times() {
    let app = TestApp::start().await;
    app.fill(400).await;
    let (ways, times) = (confirms(&app, "ways").await, confirms(&app, "times").await);
    assert_eq!((ways.iter().sum::<i64>(), times.iter().sum::<i64>()), (400, 400));
    assert!(ways[..3].iter().chain(&times[..4]).all(|count| *count > 0), "{ways:?} {times:?}");
}

#[tokio::test]
async fn an_upgrade_keeps_the_times_that_are_known_and_says_when_the_rest_begins() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/0.2.0");
    let folder = TempDir::new().unwrap();
    std::fs::copy(fixture.join("waitlist.db"), folder.path().join("old.db")).unwrap();
    let url = sqlite_in(&folder, "old.db");
    sqlx::any::install_default_drivers();
    let mut old = AnyConnection::connect(&url).await.unwrap();
    let history = "
        UPDATE entries SET created_at = created_at - 600000 WHERE email = 'Ann@example.com';
        INSERT INTO audit_log (id, actor, product, entry_id, deed)
            SELECT id, 'owner', product, id, 'Confirmed an entry' FROM entries
            WHERE email NOT IN ('Ann@example.com', 'pending@example.com')";
    sqlx::raw_sql(history).execute(&mut old).await.unwrap();
    let made = sqlx::query_scalar("SELECT MAX(created_at) FROM entries");
    let millis: i64 = made.fetch_one(&mut old).await.unwrap();
    old.close().await.unwrap();

    let app = TestApp::at(millis + 60_000, &[("DATABASE_URL", &url)]).await;
    assert_eq!(confirms(&app, "times").await, [0, 0, 1, 0, 0]);
    assert_eq!(confirms(&app, "ways").await, [0, 0, 0, 0]);
    assert!(figures(&app).await["countedAfter"].is_string());

    change(&app, "pending@example.com", "remove").await;
    app.member("new@example.com").await;
    app.clock.advance(A_WHILE);
    assert_eq!(rates(&app).await, ["Other 1/1"], "no older join is taken out");
    app.assert_consistent().await;
}
