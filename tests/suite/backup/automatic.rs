//! The backups that a server makes by itself, in a folder.

use actions::campaigns::digest;
use config::Config;
use worker::upkeep;

use super::*;

/// 2026-03-01 at 12:30 UTC.
const HALF_PAST_NOON: i64 = 1_772_368_200_000;

async fn start(home: &TempDir) -> (TestApp, PathBuf) {
    let folder = home.path().join("backups");
    let settings =
        [("WAITLIST_BACKUP_DIR", folder.to_str().unwrap()), ("WAITLIST_BACKUP_KEEP", "3")];
    (TestApp::at(HALF_PAST_NOON, &settings).await, folder)
}

/// The shortest time between two backups.
fn period(app: &TestApp) -> Duration {
    if app.node.db.is_sqlite() { MINUTE } else { HOUR }
}

pub async fn step_after(app: &TestApp, wait: Duration) {
    app.clock.advance(wait);
    assert!(!backup::step(&app.node).await.unwrap());
}

/// Someone joins, and the job looks after this wait.
pub async fn change_and_step(app: &TestApp, wait: Duration) {
    app.join(&format!("at{}@example.com", app.clock.now().millis())).await.is(202);
    step_after(app, wait).await;
}

/// The times in the names of a folder's files.
fn times_in(folder: &Path) -> Vec<String> {
    let time = |name: String| name["waitlist-12345678-".len()..].replace(".jsonl.gz", "");
    if folder.exists() { names_in(folder).into_iter().map(time).collect() } else { Vec::new() }
}

fn newest(folder: &Path) -> Option<String> {
    times_in(folder).pop()
}

fn holds(folder: &Path, text: &str) -> bool {
    let read = |name: &String| Saved::holding(&fs::read(folder.join(name)).unwrap()).text();
    names_in(folder).iter().any(|name| read(name).contains(text))
}

#[test]
fn a_public_server_on_sqlite_has_a_folder_unless_it_is_switched_off() {
    let folder = |base_url: &str, database: &str, setting: &str| {
        let lookup = |name: &str| match name {
            "WAITLIST_BASE_URL" => Some(base_url.to_owned()),
            "DATABASE_URL" => Some(database.to_owned()),
            "WAITLIST_BACKUP_DIR" => Some(setting.to_owned()),
            _ => None,
        };
        Config::read(&lookup).unwrap().backup_folder
    };
    let (public, sqlite) = ("https://list.example", "sqlite:///data/waitlist.db?mode=rwc");
    assert_eq!(folder(public, sqlite, ""), Some("/data/backups".into()));
    assert_eq!(folder(public, "", ""), Some(std::env::current_dir().unwrap().join("backups")));
    assert_eq!(folder(public, sqlite, "off"), None);
    assert_eq!(folder(BASE_URL, sqlite, ""), None);
    assert_eq!(folder(public, "postgres://db.example/list", ""), None);
    assert_eq!(folder(BASE_URL, "postgres://db.example/list", "/safe"), Some("/safe".into()));
}

#[tokio::test]
async fn an_unused_database_is_not_backed_up_and_a_used_one_at_most_once_a_period() {
    let home = TempDir::new().unwrap();
    let (app, folder) = start(&home).await;
    step_after(&app, Duration::ZERO).await;
    assert!(!folder.exists());

    change_and_step(&app, SECOND).await;
    assert_eq!(times_in(&folder), ["2026-03-01T123001Z"]);
    #[cfg(unix)]
    assert_eq!([mode_of(&folder), mode_of(&folder.join(only(names_in(&folder))))], [0o700, 0o600]);
    app.join(ANN).await.is(202);
    let app = app.restart(&[]).await;
    step_after(&app, period(&app) - SECOND).await;
    assert!(!holds(&folder, ANN));
    step_after(&app, SECOND).await;
    assert!(holds(&folder, ANN));
    assert_eq!(app.rows_in("audit_log").await, 0);

    fs::remove_dir_all(&folder).unwrap();
    step_after(&app, period(&app)).await;
    assert!(holds(&folder, ANN));
}

#[tokio::test]
async fn a_slow_backup_rests_fifty_times_as_long_as_it_took() {
    let home = TempDir::new().unwrap();
    let (app, folder) = start(&home).await;
    app.join("first@example.com").await.is(202);
    let slow_down = async {
        while !times_in(&folder).concat().contains("partial") {
            tokio::task::yield_now().await;
        }
        app.clock.advance(2 * MINUTE);
    };
    tokio::join!(step_after(&app, Duration::ZERO), slow_down);
    app.join(ANN).await.is(202);
    step_after(&app, 100 * MINUTE - SECOND).await;
    assert!(!holds(&folder, ANN));
    step_after(&app, SECOND).await;
    assert!(holds(&folder, ANN));
}

#[tokio::test]
async fn housekeeping_causes_none() {
    let home = TempDir::new().unwrap();
    let (app, folder) = start(&home).await;
    let ann = app.member(ANN).await;
    app.owner().await;
    step_after(&app, HOUR).await;
    let before = newest(&folder);

    app.owner().await.open("/admin").await;
    app.status_page(&ann).await.is(200);
    let browser = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";
    app.get("/waitlist/launch").header("user-agent", browser).await.is(200);
    actions::page::funnel::save_views(&app.node).await.unwrap();
    assert!(app.rows_in("funnel WHERE views > 0").await > 0);
    app.back_up(&home.path().join("by-hand.gz")).await.unwrap();
    app.clock.advance(HOUR);
    let app = app.restart(&[]).await;
    let jobs = tokio::spawn(upkeep::run(app.node.clone()));
    eventually("the jobs have run", async || app.rows_in("nodes").await == 1).await;
    jobs.abort();
    step_after(&app, HOUR).await;
    assert_eq!(newest(&folder), before);
}

#[tokio::test]
async fn every_other_change_causes_one_whoever_makes_it() {
    let home = TempDir::new().unwrap();
    let (app, folder) = start(&home).await;
    let other = app.another_node(&[("WAITLIST_BACKUP_DIR", "")]).await;
    let is_backed_up = async |what: &str| {
        let before = newest(&folder);
        step_after(&app, period(&app)).await;
        assert!(newest(&folder) > before, "{what}");
    };
    other.join(ANN).await.is(202);
    is_backed_up("a join").await;
    let link = other.letter_to(ANN).await.link("/confirm/");
    is_backed_up("a mail that was sent").await;
    let ann = other.confirm(ANN, &link).await;
    is_backed_up("a confirmation").await;
    other.act(&ann, "stop-updates").await.is(303);
    is_backed_up("an opt-out").await;
    other.owner().await;
    is_backed_up("an admin").await;
    other.patch(json!({"name": "Renamed"})).await.is(200);
    is_backed_up("a setting").await;
    other.broadcast(json!({"subject": "News", "markdown": "Soon.", "draft": true})).await;
    is_backed_up("a draft").await;
    other.execute("INSERT INTO blocked_domains VALUES ('spam.example')").await;
    is_backed_up("a row that nothing else tells of").await;
    let database = [("DATABASE_URL", app.database_url())];
    let demo = ["demo", "--product", "launch", "--entries", "2"];
    assert!(Installation::new().await.run(&demo, &database, "").await.succeeded);
    is_backed_up("a command").await;
}

#[tokio::test]
async fn the_newest_stays_with_one_an_hour_for_a_day_and_one_a_day() {
    let home = TempDir::new().unwrap();
    let (app, folder) = start(&home).await;
    change_and_step(&app, Duration::ZERO).await;
    let own = only(names_in(&folder));
    for hour in (0..5 * 24).map(|hours| app.clock.now() - hours * HOUR) {
        for time in [hour, hour - 20 * MINUTE] {
            let name = own.replace("2026-03-01T123000Z", &time.to_string().replace(':', ""));
            fs::write(folder.join(name), "a backup").unwrap();
        }
    }
    change_and_step(&app, HOUR + MINUTE).await;

    let mut expected = vec!["2026-02-26T233000Z".to_owned(), "2026-02-27T233000Z".into()];
    expected.extend((13..24).map(|hour| format!("2026-02-28T{hour}3000Z")));
    expected.extend((0..13).map(|hour| format!("2026-03-01T{hour:02}3000Z")));
    expected.push("2026-03-01T133100Z".into());
    assert_eq!(times_in(&folder), expected);
}

#[tokio::test]
async fn an_erased_person_stays_as_long_as_their_page_says_though_nothing_else_changes() {
    let home = TempDir::new().unwrap();
    let (app, folder) = start(&home).await;
    let ann = app.member(ANN).await;
    step_after(&app, Duration::ZERO).await;
    step_after(&app, days(20)).await;
    let link = app.data_link(&ann).await;
    app.get(&link).await.is(200).has("gone from our automatic backups within 3 days");
    app.erase(&ann).await;

    // The copy from before a mistake stays, however old it is.
    step_after(&app, Duration::ZERO).await;
    step_after(&app, days(2)).await;
    assert!(holds(&folder, ANN));
    step_after(&app, DAY).await;
    assert!(!holds(&folder, ANN) && names_in(&folder).len() == 1);

    let without = TestApp::start().await;
    let link = without.data_link(&without.member(ANN).await).await;
    without.get(&link).await.is(200).lacks("backups");
}

#[tokio::test]
async fn only_its_own_files_are_deleted_and_the_daily_ones_are_among_them() {
    let home = TempDir::new().unwrap();
    let (neighbour, folder) = start(&home).await;
    change_and_step(&neighbour, SECOND).await;
    let mut others = names_in(&folder);

    let (app, _) = start(&home).await;
    change_and_step(&app, Duration::ZERO).await;
    let own = only(names_in(&folder).into_iter().filter(|name| !others.contains(name)).collect());
    let dated = |time: &str| own.replace("2026-03-01T123000Z", time);
    let lookalikes = [
        format!("{own}.keep"),
        format!("copy of {own}"),
        dated("20200101"),
        dated("2020-01-01T1230Z"),
        dated("before-launch"),
        "waitlist-2020-01-01.jsonl.gz".into(),
    ];
    let old = [format!("{own}.a1b2c3.partial"), dated("2026-02-27"), dated("2026-03-01")];
    for name in lookalikes.iter().chain(&old) {
        fs::copy(folder.join(&own), folder.join(name)).unwrap();
    }
    fs::create_dir(folder.join(dated("2020-01-01"))).unwrap();
    others.extend(lookalikes.into_iter().chain([dated("2020-01-01")]));

    change_and_step(&app, HOUR).await;
    assert_eq!(old.each_ref().map(|name| folder.join(name).exists()), [false, true, true]);
    step_after(&app, days(4)).await;
    others.push(dated("2026-03-01T133000Z"));
    others.sort();
    assert_eq!(names_in(&folder), others);
}

#[tokio::test]
async fn a_new_backup_is_the_newest_even_after_a_clock_has_run_ahead() {
    let home = TempDir::new().unwrap();
    let (app, folder) = start(&home).await;
    change_and_step(&app, Duration::ZERO).await;
    let own = only(names_in(&folder));
    fs::copy(folder.join(&own), folder.join(own.replace("-2026-", "-2036-"))).unwrap();
    app.join(ANN).await.is(202);
    step_after(&app, HOUR).await;
    let path = backup::newest_in(&folder).unwrap();
    assert!(Saved::holding(&fs::read(path).unwrap()).text().contains(ANN));
}

#[tokio::test]
async fn a_failure_is_shown_until_a_backup_succeeds() {
    let home = TempDir::new().unwrap();
    let (app, folder) = start(&home).await;
    let owner = app.owner().await;
    fs::write(&folder, "a file where the folder should be").unwrap();
    for _ in 0..2 {
        backup::step(&app.node).await.unwrap_err();
        // It rests, rather than fail again at each look.
        backup::step(&app.node).await.unwrap();
        app.clock.advance(MINUTE);
    }
    let other = app.another_node(&[]).await;
    assert!(doctor_says(&other).await.unwrap_err().contains("WAITLIST_BACKUP_DIR"));
    owner.get("/admin").followed().await.has("The automatic backup failed");
    assert_eq!(app.rows_in("audit_log WHERE deed LIKE 'Failed%'").await, 1);

    fs::remove_file(&folder).unwrap();
    backup::step(&app.node).await.unwrap();
    assert!(doctor_says(&other).await.unwrap().contains(&only(names_in(&folder))));
    owner.get("/admin/backups").await.lacks("backup failed").has(&only(names_in(&folder)));
}

#[tokio::test]
async fn the_digest_tells_of_a_failure() {
    let home = TempDir::new().unwrap();
    let (app, folder) = start(&home).await;
    let account = app.owner().await.open("/admin/notifications").await;
    account.form("Save").with("digest", "daily").submit().await.is(200);
    fs::write(&folder, "a file where the folder should be").unwrap();
    backup::step(&app.node).await.unwrap_err();

    app.clock.advance(DAY);
    digest::step(&app.node).await.unwrap();
    let text = app.letter_to(OWNER).await.text();
    assert!(text.contains("The automatic backup failed"), "{text}");
}

#[tokio::test]
async fn nothing_is_deleted_while_no_new_backup_can_be_made() {
    let home = TempDir::new().unwrap();
    let (app, folder) = start(&home).await;
    for _ in 0..3 {
        change_and_step(&app, DAY).await;
    }
    let before = names_in(&folder);
    app.join(ANN).await.is(202);
    app.execute("DROP TABLE throwaway_domains").await;
    app.clock.advance(days(5));
    backup::step(&app.node).await.unwrap_err();
    assert_eq!((before.len(), names_in(&folder)), (3, before));
}

#[tokio::test]
async fn a_folder_does_not_count_as_surviving_its_sqlite_machine() {
    let home = TempDir::new().unwrap();
    let (app, _) = start(&home).await;
    app.join_all(&addresses(3)).await;
    let owner = app.owner().await;
    step_after(&app, Duration::ZERO).await;
    let loss = match app.node.db.is_sqlite() {
        true => "If this machine were lost now, you would lose everything, with 3 people.",
        false => "were lost now, you would lose nothing",
    };
    assert!(doctor_says(&app).await.unwrap().contains(loss));
    owner.open("/admin/backups").await.says(loss);
    assert_eq!(owner.get("/admin").followed().await.body.contains(loss), app.node.db.is_sqlite());
}
