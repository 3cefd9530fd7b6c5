//! Undoing an import.

use super::*;

const JOINS_COUNTED: &str = "SELECT CAST(SUM(total) AS TEXT) FROM figures WHERE kind = 'joined'";

async fn undo_page(app: &TestApp, newest_but: usize) -> Tab {
    let runs = app.texts("SELECT id FROM import_runs ORDER BY id DESC").await;
    app.owner()
        .await
        .open(&format!("/admin/products/launch/import/{}/undo", runs[newest_but]))
        .await
}

async fn undo(app: &TestApp, newest_but: usize) -> Tab {
    let list =
        undo_page(app, newest_but).await.form("Undo the import").double_click().await.is(200);
    app.catch_up().await;
    app.assert_consistent().await;
    list.reload().await
}

async fn state(app: &TestApp) -> Vec<Vec<String>> {
    let tables =
        ["entries", "labels", "aliases", "opt_outs", "suppressions", "credits", "spent_mailboxes"];
    let mut rows = join_all(tables.map(|table| app.rows_of(table))).await;
    rows.push(app.rows_of("figures WHERE total <> 0").await);
    rows.push(
        app.texts("SELECT CAST(last_position AS TEXT), CAST(last_turn AS TEXT) FROM products")
            .await,
    );
    rows
}

#[tokio::test]
async fn it_leaves_the_list_as_it_was_with_its_own_opt_outs() {
    let app = TestApp::start().await;
    app.erase(&app.member("gone@x.org").await).await;
    for email in ["here@x.org", "stays@x.org"] {
        app.member(email).await;
    }
    let before = state(&app).await;
    let many = String::from_iter(
        addresses(2100).iter().map(|it| format!("{it},subscribed,0,old,,blog\n")),
    );
    let file = format!(
        "email,status,referrals,tags,referral_code,utm_source\n{many}here@x.org,subscribed,4,old,OLD1,\n\
         stays@x.org,unsubscribed\ngone@x.org,unsubscribed\nout@x.org,unsubscribed\ndead@x.org,bounced\nin@x.org,admitted"
    );
    let counts = import_with(&app, &file, ahead()).await;
    undo(&app, 0).await.says(
        "Entries removed: 2,101. Entries put back as they were: 2. Opt-outs and bounces lifted: 3.",
    );
    assert!(state(&app).await == before);
    assert_eq!(import(&app, &file).await, counts);
}

#[tokio::test]
async fn after_others_have_confirmed_its_entries_stay_as_blank_rows_that_bar_nobody() {
    let source = TestApp::start().await;
    source.friend_of(&source.member("ann@x.org").await, "bo@x.org").await;
    for file in [export_as(&source, "format=spreadsheet").await.body, "ann@x.org\nbo@x.org".into()]
    {
        let app = TestApp::start().await;
        import(&app, &file).await;
        let later = app.member("later@x.org").await;
        undo(&app, 0).await.says("bar nobody: 2.");
        let status = app.status(&later).await;
        assert_eq!([&status["position"], &status["rank"]], [3, 1]);
        assert_eq!(app.texts(JOINS_COUNTED).await, ["1"]);
        assert!(!app.everything_stored().await.contains("ann@"));
        assert_eq!(import(&app, &file).await, "2 added");
    }
}

#[tokio::test]
async fn once_someone_has_been_mailed_or_has_acted_the_page_says_why_it_stays() {
    let app = TestApp::start().await;
    import(&app, "email,referral_code\nann@x.org,OLD1\nbo@x.org,").await;
    let older = undo_page(&app, 0).await;
    app.join_with(json!({"email": "friend@x.org", "ref": "OLD1"})).await.is(202);
    older.reload().await.is(409).says("brought a friend or been changed: 1.");
    app.broadcast(json!({"subject": "News", "markdown": "Soon."})).await;
    app.settle().await;
    older.press("Undo the import").await.is(409).says("who have been mailed: 2.");
    assert_eq!(line(&app).await, ["ann", "bo"]);
}

#[tokio::test]
async fn imports_are_undone_from_the_newest_and_mail_that_has_not_left_never_does() {
    let app = TestApp::start().await;
    import(&app, "email,status\nann@x.org,unconfirmed").await;
    import_with(
        &app,
        "ann@x.org\nbo@x.org",
        Options { ask_to_confirm: true, ..Options::default() },
    )
    .await;
    undo_page(&app, 1).await.is(409).says("Undo that one first");
    undo(&app, 0).await;
    assert!(app.deliver().await.is_empty());
    undo(&app, 1).await;
    assert_eq!(app.rows_in("entries").await, 0);
    app.clock.advance(days(30));
    app.catch_up().await;
    assert_eq!(app.rows_in("import_runs").await, 0);
}

#[tokio::test]
async fn an_opt_out_that_someone_has_since_made_their_own_is_not_lifted() {
    let app = TestApp::start().await;
    let ann = app.member("ann@x.org").await;
    import(&app, "email,status\nann@x.org,unsubscribed").await;
    app.clock.advance(MINUTE);
    app.act(&ann, "stop-updates").await.is(303);
    undo_page(&app, 0).await.is(409).says("who have acted");
}

#[tokio::test]
async fn someone_who_is_spared_keeps_the_opt_out_that_they_came_with() {
    let source = TestApp::start().await;
    source.member("ann@x.org").await;
    source.act(&source.member("bo@x.org").await, "stop-updates").await.is(303);
    let app = TestApp::start().await;
    import(&app, export_as(&source, "format=spreadsheet").await.body).await;
    undo_page(&app, 0).await.press("Undo the import").await;
    app.change_entry("bo@x.org", json!({"action": "to_front"})).await;
    app.catch_up().await;
    assert_eq!(line(&app).await, ["bo"]);
    assert!(mailable(&app).await.is_empty());
}

#[tokio::test]
async fn a_bounce_that_another_products_import_repeats_is_not_lifted() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,other")]).await;
    import(&app, "email,status\nann@x.org,bounced\nbo@x.org,bounced").await;
    app.clock.advance(MINUTE);
    let file = "email,status\nann@x.org,complained";
    finish(&app, prepare(&app, "other", file, Options::default()).await.unwrap()).await;
    let first = app.texts("SELECT id FROM import_runs WHERE product = 'launch'").await;
    let path = format!("/admin/products/launch/import/{}/undo", only(first));
    app.owner().await.open(&path).await.press("Undo the import").await;
    app.catch_up().await;
    assert_eq!(app.texts("SELECT reason FROM suppressions").await, ["complaint"]);
}

#[tokio::test]
async fn a_bounce_that_it_made_a_complaint_is_a_bounce_again_unless_another_import_agrees() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,other")]).await;
    import(&app, "email,status\nann@x.org,bounced\nbo@x.org,bounced").await;
    app.clock.advance(MINUTE);
    import(&app, "email,status\nann@x.org,complained\nbo@x.org,complained").await;
    app.clock.advance(MINUTE);
    let file = "email,status\nbo@x.org,complained";
    finish(&app, prepare(&app, "other", file, Options::default()).await.unwrap()).await;
    undo(&app, 1).await;
    let reasons = app.texts("SELECT reason FROM suppressions ORDER BY reason").await;
    assert_eq!(reasons, ["bounce", "complaint"]);
}

#[tokio::test]
async fn a_journal_that_an_earlier_release_wrote_is_undone_too() {
    let app = TestApp::start().await;
    app.member("ann@x.org").await;
    import(&app, "email,tags,referral_code\nann@x.org,vip,OLD1").await;
    let id = app.entry_id("ann@x.org").await;
    let page = json!({"tags": [[id, "vip"]], "aliases": [["old1", id]]});
    app.execute(&format!("UPDATE import_journal SET changes = '{page}'")).await;
    undo(&app, 0).await;
    assert_eq!(app.looked_up("ann@x.org").await["tags"], json!([]));
    assert_eq!(app.rows_in("aliases").await, 0);
}

#[tokio::test]
async fn a_move_that_the_owner_has_made_since_is_not_thrown_away() {
    let app = TestApp::start().await;
    app.member("first@x.org").await;
    import(&app, "ann@x.org").await;
    app.change_entry("ann@x.org", json!({"action": "to_front"})).await;
    undo_page(&app, 0).await.is(409).says("or been changed: 1.");
}
