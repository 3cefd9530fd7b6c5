//! Importing in the console.

use actions::import::step;

use super::*;

const PAGE: &str = "/admin/products/launch/import";

/// Gives the address of its preview.
async fn upload(owner: &Browser, file: impl AsRef<[u8]>) -> String {
    owner.post(PAGE).multipart(&[], &[("file", file.as_ref())]).await.location().into()
}

async fn start(owner: &Browser, page: &str) {
    owner.post(page).form(&[("start", "yes")]).await.is(303);
}

#[tokio::test]
async fn an_upload_is_previewed_then_run_by_the_worker_and_then_forgotten() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let page = upload(&owner, "email;name\nann@x.org;<b>Ann</b>\nmistyped.x.org;Bob").await;
    owner.get(&page).await.is(200).has("ann@x.org").has("Line 3").lacks("<b>Ann");
    assert!(!step(&app.node).await.unwrap());
    assert_eq!(app.rows_in("entries").await, 0);

    start(&owner, &page).await;
    assert_eq!(owner.get(&page).await.has("<progress").header("refresh"), "2");
    assert!(step(&app.another_node(&[]).await.node).await.unwrap());
    assert_eq!(owner.get(&page).await.has("Imported upload").header("refresh"), "");
    assert_eq!(mailable(&app).await, ["ann@x.org"]);
    let refused = owner.get(&format!("{page}/refused.csv")).await.is(200);
    assert_eq!(only(refused.rows())["email"], "mistyped.x.org");
    let audit = app.texts("SELECT actor, deed FROM audit_log WHERE deed LIKE 'Imp%'").await;
    assert_eq!(audit, [OWNER, "Imported a file: 1 added, 1 refused"]);
    assert_eq!(app.texts("SELECT file FROM import_chunks").await, ["refused"]);

    // Pressing the button again changes nothing.
    start(&owner, &page).await;
    upload(&owner, "never@x.org").await;
    assert!(!step(&app.node).await.unwrap());
    app.clock.advance(DAY);
    step(&app.node).await.unwrap();
    assert_eq!(app.rows_in("import_chunks").await + app.rows_in("imports").await, 0);
}

#[tokio::test]
async fn the_owner_settles_each_doubt_and_sees_the_result_before_it_is_imported() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let page = upload(&owner, b"Email,Zo\xeb's other,date\nwork@x.org,home@x.org,01/02/2024").await;
    owner.get(&page).await.has("Line 1 is not UTF-8").lacks("name=\"start\"");
    let mut form = vec![("encoding", "windows-1252")];
    owner.post(&page).form(&form).await.is(303);
    owner.get(&page).await.has("Zoë").has("day or its month first").lacks("name=\"start\"");

    form.extend([("date_order", "day-first"), ("start", "yes")]);
    let mut changed = form.clone();
    changed.extend(["address", "answer", "date"].map(|meaning| ("shown", meaning)));
    changed.extend(["address", "address", "date"].map(|meaning| ("meaning", meaning)));
    let preview = owner.follow(owner.post(&page).form(&changed).await).await;
    preview.has("Nothing is imported yet").has("1 Feb 2024, 00:00");
    assert!(!step(&app.node).await.unwrap());

    for meaning in ["answer", "address", "date"] {
        form.extend([("shown", meaning), ("meaning", meaning)]);
    }
    form.push(("arrival", "ask"));
    owner.post(&page).form(&form).await.is(303);
    assert!(step(&app.node).await.unwrap());
    assert_eq!(only(app.export().await)["answers"], r#"{"Email":"work@x.org"}"#);
    assert_eq!(only(app.deliver().await).to, "home@x.org");
}

#[tokio::test]
async fn a_file_in_which_nobody_can_be_read_is_never_shown_as_a_success() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    owner.post(PAGE).multipart(&[], &[("file", b"")]).await.is(400).has("not empty");
    owner.post(PAGE).form(&[]).await.is(400).has("Choose a file");
    assert_eq!(app.rows_in("imports").await, 0);

    let page = upload(&owner, "email\nnobody").await;
    owner.get(&page).await.has("nobody would be imported").lacks("name=\"start\"");
    start(&owner, &page).await;
    step(&app.node).await.unwrap();
    owner.get(&page).await.has("Could not import");
}

#[tokio::test]
async fn an_upload_may_be_larger_than_any_other_form() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let page = upload(&owner, vec![b'\n'; 17 * 1024 * 1024]).await;
    owner.post(&format!("{page}/discard")).await.is(303);
    owner.get(&page).await.is(404);
    assert_eq!(app.rows_in("import_chunks").await, 0);
}

/// Drops the worker's step, as a crash does, once it has reported its first batch.
async fn crash_midway(app: &TestApp, owner: &Browser) -> String {
    let page = upload(owner, file_of(&addresses(2050))).await;
    start(owner, &page).await;
    let reported = "SELECT state FROM imports WHERE rows_done > 0";
    let mut working = Box::pin(step(&app.node));
    while app.texts(reported).await.is_empty() {
        let turn = futures_util::future::poll_immediate(&mut working).await;
        assert!(turn.is_none(), "it finished in one batch");
    }
    page
}

#[tokio::test]
async fn after_a_crash_another_worker_goes_on_once_the_lease_has_run_out() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let page = crash_midway(&app, &owner).await;
    owner.get(&page).await.has("2,000 of 2,050");
    assert!(!step(&app.node).await.unwrap());
    app.clock.advance(2 * MINUTE);
    assert!(step(&app.node).await.unwrap());
    owner.get(PAGE).await.has("2050 added<");
    assert_eq!(app.rows_in("entries").await, 2050);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_stopped_import_keeps_those_it_added_and_adds_no_more() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let page = crash_midway(&app, &owner).await;
    owner.follow(owner.post(&format!("{page}/discard")).await).await.has("is stopped");
    app.clock.advance(2 * MINUTE);
    assert!(!step(&app.node).await.unwrap());
    assert_eq!(app.rows_in("entries").await, 2000);
}
