//! A restore that cannot be whole changes nothing, and says why.

use super::*;

async fn good_backup() -> Saved {
    let app = TestApp::start().await;
    fill(&app).await;
    Saved::of(&app).await
}

async fn refusal(app: &TestApp, saved: &Saved) -> String {
    let before = app.everything_stored().await;
    let error = saved.restore_into(app).await.unwrap_err();
    assert_eq!(app.everything_stored().await, before);
    format!("{error:#}")
}

#[tokio::test]
async fn a_database_with_an_entry_or_an_admin_is_left_alone() {
    let saved = good_backup().await;
    let (joined, set_up) = (TestApp::start().await, TestApp::start().await);
    joined.join("first@example.com").await.is(202);
    set_up.owner().await;
    for app in [joined, set_up] {
        assert!(refusal(&app, &saved).await.contains("already holds entries or admins"));
    }
}

#[tokio::test]
async fn each_kind_of_bad_file_has_its_own_message() {
    let good = good_backup().await;
    let (bytes, text) = (fs::read(&good.path).unwrap(), good.text());
    let edited = |from: &str, to: &str| {
        assert!(text.contains(from), "{from}");
        Saved::with_text(&text.replacen(from, to, 1))
    };
    let last_line = text.lines().last().unwrap();
    let row = format!("{}\n", text.lines().find(|line| line.contains(ANN)).unwrap());
    let mut bad_checksum = bytes.clone();
    bad_checksum[bytes.len() - 5] ^= 1;

    let app = TestApp::start().await;
    for (saved, message) in [
        (Saved::nowhere_yet(), "cannot be read"),
        (Saved::holding(b""), "not a backup"),
        (Saved::holding(b"email\nann@example.com\n"), "not a backup"),
        (Saved::with_text("-- a database dump\n"), "not a backup"),
        (Saved::with_text("{\"format\":\"other\",\"version\":9}\n"), "not a backup"),
        (Saved::holding(&bytes[..5]), "cut short"),
        (Saved::holding(&bytes[..bytes.len() / 2]), "cut short"),
        (Saved::holding(&bytes[..bytes.len() - 1]), "cut short"),
        (edited(&format!("{last_line}\n"), ""), "cut short"),
        (Saved::holding(&text.as_bytes()[..text.find(ANN).unwrap()]), "cut short"),
        (Saved::holding(&bad_checksum), "damaged"),
        (edited(&row, ""), "rows)"),
        (edited(&row, "[nonsense\n"), "makes no sense"),
        (Saved::with_text(&text.repeat(2)), "goes on after its end"),
        (edited("\"version\":1,", "\"version\":2,"), "format 2, which is newer"),
        (edited("\"migration\":", "\"migration\":900"), "has migration 900"),
        // These are found only after other tables have been loaded.
        (edited("\"audit_log\"", "\"no_such_table\""), "does not fit"),
        (edited("\"password_hash\"", "\"password\""), "does not fit"),
        (edited(&i64::MAX.to_string(), "\"many\""), "does not fit"),
        (edited(&row, &row.replace("\"launch\"", "\"unknown\"")), "cannot load entries"),
    ] {
        let said = refusal(&app, &saved).await;
        assert!(said.starts_with("nothing was restored") && said.contains(message), "{said}");
    }
    good.restore_into(&app).await.unwrap();
}

#[tokio::test]
async fn an_unpacked_backup_is_restored() {
    let (good, app) = (good_backup().await, TestApp::start().await);
    Saved::holding(good.text().as_bytes()).restore_into(&app).await.unwrap();
    assert_eq!(Saved::of(&app.restart(&[]).await).await.tables(), good.tables());
}

#[tokio::test]
async fn no_flipped_bit_in_the_data_goes_unnoticed() {
    let bytes = fs::read(&good_backup().await.path).unwrap();
    let app = TestApp::start().await;
    // gzip's own header holds nothing of ours, and the data's last byte may be padding.
    for index in (10..bytes.len() - 9).step_by(37) {
        let mut flipped = bytes.clone();
        flipped[index] ^= 1 << (index % 8);
        let saved = Saved::holding(&flipped);
        // Deflate can say one thing in two ways, so a flip can be harmless.
        if saved.restore_into(&app).await.is_ok() {
            assert_eq!(saved.text(), Saved::holding(&bytes).text(), "byte {index}");
            app.execute("DELETE FROM entries; DELETE FROM admins").await;
        }
    }
}
