//! Large input is refused with its limit, and what is within the limits is kept.
//! The launch benchmark shows the memory that it takes.

use crate::support::*;

const ANN: &str = "ann@example.com";

#[tokio::test]
async fn long_answers_in_any_script_are_taken_and_too_many_are_kept_in_the_form() {
    let app = TestApp::start().await;
    let keys = ["a", "b", "c", "d", "e", "f"];
    let questions = keys.map(|key| json!({"key": key, "label": key, "kind": "long_text"}));
    app.patch(json!({"questions": questions})).await.is(200);
    let text = "語".repeat(4000);
    let join = async |answered: usize| {
        let form = app.browser().open("/waitlist/launch").await.form("Join the waitlist");
        keys[..answered]
            .iter()
            .fold(form.with("email", ANN), |form, key| form.with(key, &text))
            .submit()
            .await
    };
    join(6).await.is(400).says("shorten them by at least").says(&text);
    join(2).await.says("Check your inbox");
    assert_eq!(app.looked_up(ANN).await["answers"]["b"], *text);
}

#[tokio::test]
async fn of_a_source_that_is_no_object_nothing_is_kept() {
    let app = TestApp::start().await;
    app.join_with(json!({"email": ANN, "source": vec![json!({"": 0}); 8000]})).await.is(202);
    assert!(app.looked_up(ANN).await["source"].is_null());
}

#[tokio::test]
async fn a_page_of_entries_with_large_answers_is_cut_short_and_the_next_goes_on() {
    let app = TestApp::start().await;
    for email in addresses(120) {
        app.join_with(json!({"email": email, "answers": vec![json!({"": 0}); 8500]})).await.is(202);
    }
    let (mut sizes, mut cursor) = (Vec::new(), Some(String::new()));
    while let Some(after) = cursor {
        let page = app.read(&format!("/products/launch/entries?limit=1000{after}")).await;
        sizes.push(page["entries"].as_array().unwrap().len());
        cursor = page["nextCursor"].as_str().map(|cursor| format!("&cursor={cursor}"));
    }
    assert!(sizes.len() > 1 && sizes.iter().sum::<usize>() == 120, "{sizes:?}");
}

#[tokio::test]
async fn a_file_of_commas_is_refused_for_its_columns() {
    let app = TestApp::start().await;
    let form =
        app.owner().await.open("/admin/products/launch/import").await.form("Upload and preview");
    let file = format!("email,name\n{ANN},Ann\n{}x\n", ",".repeat(500_000));
    form.with_file("file", file.as_bytes()).submit().await.says("Line 3 has 500001 cells");
}

#[tokio::test]
async fn a_logo_that_is_huge_or_cut_short_is_refused_beside_its_field() {
    let app = TestApp::start().await;
    let form = app.owner().await.open("/admin/products/launch/page").await.form("Save draft");
    let huge = [PNG, &vec![0; 33 << 20]].concat();
    form.clone().with_file("logo.file", &huge).submit().await.is(400).says("larger than 25 MiB");
    for whole in [
        PNG,
        b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;",
    ] {
        let cut = &whole[..whole.len() * 2 / 3];
        form.clone().with_file("logo.file", cut).submit().await.is(400).says("cut short");
        form.clone().with_file("logo.file", whole).submit().await.says("Saved as a draft");
    }
    let too_much = app.manage("PUT", "/products/launch/logo").body("image/png", huge);
    too_much.await.is_problem(413, "request-too-large").lacks("64 KiB");
}

#[tokio::test]
async fn a_file_of_throwaway_domains_is_read_to_its_end_or_refused_with_the_limit() {
    let app = TestApp::start().await;
    let form = app.owner().await.open("/admin/throwaway-domains").await.form("Save");
    let list = |mebibytes: usize| format!("a.example\n#{}\nz.example", " ".repeat(mebibytes << 20));
    form.clone().with_file("file", list(13).as_bytes()).submit().await.says("has 2 domains");
    form.with_file("file", list(16).as_bytes()).submit().await.is(413).says("16 MiB");
}

#[tokio::test]
async fn brackets_in_a_json_string_are_text_and_those_outside_are_counted() {
    let app = TestApp::start().await;
    let text = format!(r#"\"{}\"#, "{[".repeat(4000));
    let sections = vec![json!({"kind": "text", "text": text}); 16];
    let publish = |page| app.manage("PUT", "/products/launch/page").json(page);
    let published = publish(json!({"sections": sections})).await.is(200).json();
    assert_eq!(published["sections"][15]["text"], text);
    publish(json!({"css": text, "sections": vec![json!([]); 100_000]})).await.is(413).has("100000");
}
