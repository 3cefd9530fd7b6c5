//! An erasure reaches all that importing keeps.

use std::io::Read;

use data_encoding::BASE64;

use super::workbooks::Workbook;
use super::*;

const ZELDA: &str = "zelda@hyrule.example";

/// The stored files, each chunk as text.
async fn files(app: &TestApp) -> Vec<String> {
    let text =
        |chunk: &String| String::from_utf8_lossy(&BASE64.decode(chunk.as_bytes()).unwrap()).into();
    app.texts("SELECT base64 FROM import_chunks").await.iter().map(text).collect()
}

#[tokio::test]
async fn an_upload_that_holds_the_person_is_deleted_in_any_format_and_the_others_stay() {
    let app = TestApp::start().await;
    let zelda = app.member(ZELDA).await;
    let utf16 = format!("\u{feff}email\n{ZELDA}");
    let in_runs =
        r#"<c t="inlineStr"><is><r><t>zelda@</t></r><r><t>hyrule.example</t></r></is></c>"#;
    let mut pages = Vec::new();
    for file in [
        b"email,name\nann@x.org,Ann\nZELDA@Hyrule.example,Zelda".to_vec(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Workbook::of(&[&[in_runs]]).bytes(),
    ] {
        pages.push(preview(&app, file).await);
    }
    let other = preview(&app, Workbook::of(&[&["bo@x.org"]]).bytes()).await;

    app.erase(&zelda).await;
    assert_eq!(files(&app).await.len(), 1);
    for page in pages {
        page.press("Import").await.says("has been erased, so it is deleted");
    }
    other.press("Import").await;
    run_uploads(&app).await;
    assert_eq!(line(&app).await, ["bo"]);
}

#[tokio::test]
async fn an_upload_with_the_address_that_they_had_before_a_correction_is_deleted() {
    let app = TestApp::start().await;
    app.member("zelda@hyrlue.example").await;
    preview(&app, "zelda@hyrlue.example").await;
    let entry = format!("/entries/{}", app.entry_id("zelda@hyrlue.example").await);
    app.manage("PATCH", &entry).json(json!({"email": ZELDA})).await.is(200);
    app.change_entry(ZELDA, json!({"action": "erase"})).await;
    assert_eq!(files(&app).await, [""; 0]);
}

#[tokio::test]
async fn a_file_that_is_too_large_to_search_is_deleted() {
    let app = TestApp::start().await;
    let zelda = app.member(ZELDA).await;
    let file = "\n".repeat(600_000) + ZELDA;
    let owner = app.owner().await;
    owner
        .post("/admin/products/launch/import")
        .multipart(&[], &[("file", file.as_bytes())])
        .await
        .is(303);
    app.execute(
        "INSERT INTO import_chunks SELECT import_id, file, number + 10, base64 FROM import_chunks",
    )
    .await;
    app.erase(&zelda).await;
    run_uploads(&app).await;
    assert_eq!(files(&app).await.len(), 0);
}

#[tokio::test]
async fn an_import_that_has_started_goes_on_without_them_and_is_in_no_backup() {
    let app = TestApp::start().await;
    let zelda = app.member(ZELDA).await;
    let file = format!("email,name\nann@x.org,Ann\n{ZELDA},Zelda\n{ZELDA},Zelda,twice");
    let page = preview(&app, &file).await.press("Import").await;
    app.erase(&zelda).await;

    let folder = tempfile::TempDir::new().unwrap();
    let (path, mut backup) = (folder.path().join("backup.gz"), String::new());
    app.back_up(&path).await.unwrap();
    let bytes = std::fs::read(path).unwrap();
    flate2::read::MultiGzDecoder::new(&bytes[..]).read_to_string(&mut backup).unwrap();
    assert!(!backup.contains(&BASE64.encode(file.as_bytes())) && !backup.contains("zelda"));

    run_uploads(&app).await;
    assert_eq!(line(&app).await, ["ann"]);
    assert_eq!(files(&app).await, [""; 0]);
    page.reload().await.says("not kept after an erasure").never_says("Download the refused rows");
    assert!(!app.everything_stored().await.contains("zelda"));
}

#[tokio::test]
async fn refused_rows_the_journal_and_a_files_name_keep_nothing_of_them() {
    let app = TestApp::start().await;
    let zelda = app.member(ZELDA).await;
    preview(&app, format!("email\nann@x.org\n{ZELDA},Zelda")).await.press("Import").await;
    preview(&app, "email\nbo@x.org\nmistyped").await.press("Import").await;
    run_uploads(&app).await;
    let file = format!("email,tags,referral_code\n{ZELDA},{ZELDA},zelda-1986");
    import_with(&app, file, Options { name: format!("{ZELDA}.csv"), ..Options::default() }).await;
    assert_eq!(files(&app).await.len(), 2);

    app.erase(&zelda).await;
    assert!(only(files(&app).await).contains("mistyped"));
    assert!(!app.everything_stored().await.contains("zelda"));
}

#[tokio::test]
async fn an_upload_that_a_backup_left_out_says_so() {
    let app = TestApp::start().await;
    let page = preview(&app, "ann@x.org").await;
    app.execute("DELETE FROM import_chunks").await;
    page.reload().await.says("backups leave uploads out");
}
