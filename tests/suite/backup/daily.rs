//! Daily backups to a folder.

use super::*;

async fn start(home: &TempDir) -> (TestApp, PathBuf) {
    let folder = home.path().join("backups");
    let settings =
        [("WAITLIST_BACKUP_DIR", folder.to_str().unwrap()), ("WAITLIST_BACKUP_KEEP", "3")];
    (TestApp::with(&settings).await, folder)
}

/// Gives the dates of those days.
pub async fn run_for_days(app: &TestApp, count: usize) -> Vec<String> {
    let mut dates = Vec::new();
    for _ in 0..count {
        app.clock.advance(DAY);
        assert!(!backup::step(&app.node).await.unwrap());
        dates.push(app.clock.now().date());
    }
    dates
}

async fn health(app: &TestApp) -> backup::Health {
    backup::health(&app.node).await.unwrap()
}

#[tokio::test]
async fn one_is_made_each_day_and_the_newest_are_kept() {
    let home = TempDir::new().unwrap();
    let (app, folder) = start(&home).await;
    assert!(health(&app).await.last.is_none());
    app.member(ANN).await;
    let dates = run_for_days(&app, 5).await;
    let app = app.restart(&[]).await;
    backup::step(&app.node).await.unwrap();
    assert_eq!(app.rows_in("audit_log").await, 5);

    let names = names_in(&folder);
    assert_eq!(names.len(), 3);
    for (name, date) in names.iter().zip(&dates[2..]) {
        assert!(name.ends_with(&format!("-{date}.jsonl.gz")), "{name}");
    }
    assert!(health(&app).await.last.unwrap().place.ends_with(&names[2]));
    #[cfg(unix)]
    assert_eq!([mode_of(&folder), mode_of(&folder.join(&names[2]))], [0o700, 0o600]);
    let newest = Saved::holding(&fs::read(folder.join(&names[2])).unwrap());
    assert_eq!(newest.restore_into(&TestApp::start().await).await.unwrap().contents.entries, 1);
}

#[tokio::test]
async fn only_its_own_files_are_deleted() {
    let home = TempDir::new().unwrap();
    let (neighbour, folder) = start(&home).await;
    run_for_days(&neighbour, 1).await;
    let mut others = names_in(&folder);

    let (app, _) = start(&home).await;
    let date = only(run_for_days(&app, 1).await);
    let own = only(names_in(&folder).into_iter().filter(|name| !others.contains(name)).collect());
    let lookalikes = [
        format!("{own}.keep"),
        format!("copy of {own}"),
        own.replace(&date, "20200101"),
        own.replace(&date, "before-launch"),
        "waitlist-2020-01-01.jsonl.gz".into(),
    ];
    let unfinished = format!("{own}.a1b2c3.partial");
    for name in lookalikes.iter().chain([&unfinished]) {
        fs::copy(folder.join(&own), folder.join(name)).unwrap();
    }
    let subfolder = own.replace(&date, "2020-01-01");
    fs::create_dir(folder.join(&subfolder)).unwrap();
    others.extend(lookalikes.into_iter().chain([subfolder]));

    run_for_days(&app, 4).await;
    let left = names_in(&folder);
    assert!(others.iter().all(|name| left.contains(name)), "{left:?}");
    assert!(!left.contains(&own) && !left.contains(&unfinished), "{left:?}");
    assert_eq!(left.len(), others.len() + 3);
}

#[tokio::test]
async fn a_failure_is_shown_until_a_backup_succeeds() {
    let home = TempDir::new().unwrap();
    let (app, folder) = start(&home).await;
    fs::write(&folder, "a file where the folder should be").unwrap();
    for _ in 0..2 {
        backup::step(&app.node).await.unwrap_err();
        // It rests, rather than fail again each minute.
        backup::step(&app.node).await.unwrap();
        app.clock.advance(15 * MINUTE);
    }
    let other = app.another_node(&[]).await;
    assert!(
        backup::health(&other.node)
            .await
            .unwrap()
            .warning()
            .unwrap()
            .contains("WAITLIST_BACKUP_DIR")
    );
    let owner = app.owner().await;
    owner.get("/admin").await.has("The daily backup failed");
    assert_eq!(app.rows_in("audit_log").await, 1);

    fs::remove_file(&folder).unwrap();
    backup::step(&app.node).await.unwrap();
    assert_eq!(health(&other).await.warning(), None);
    owner
        .get("/admin/backups")
        .await
        .lacks("The daily backup failed")
        .has(&only(names_in(&folder)));
}

#[tokio::test]
async fn nothing_is_deleted_while_no_new_backup_can_be_made() {
    let home = TempDir::new().unwrap();
    let (app, folder) = start(&home).await;
    run_for_days(&app, 3).await;
    let before = names_in(&folder);
    app.execute("DROP TABLE recovery_codes").await;
    app.clock.advance(DAY);
    backup::step(&app.node).await.unwrap_err();
    assert_eq!(names_in(&folder), before);
}
