//! Workbooks, ZIP files, and formats that are only named.

use super::files::{entries, refusal};
use super::*;

fn zip(members: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A cell that starts with `<` is given as XML, where style 1 is a date.
fn workbook(sheets: &[(&str, &[&[&str]])]) -> Vec<u8> {
    let cell = |text: &&str| match text.starts_with('<') {
        true => text.to_string(),
        false => format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    let (mut names, mut links, mut parts) = (String::new(), String::new(), Vec::new());
    for (number, (name, rows)) in (1..).zip(sheets) {
        let rows = String::from_iter(
            rows.iter()
                .map(|row| format!("<row>{}</row>", String::from_iter(row.iter().map(cell)))),
        );
        names += &format!(r#"<sheet name="{name}" sheetId="{number}" r:id="r{number}"/>"#);
        links += &format!(
            r#"<Relationship Id="r{number}" Type="{TYPES}/worksheet" Target="worksheets/{number}.xml"/>"#
        );
        parts.push((
            format!("xl/worksheets/{number}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ));
    }
    const TYPES: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    parts.extend([
        ("[Content_Types].xml", "<Types/>".into()),
        ("_rels/.rels", format!(r#"<Relationships><Relationship Id="r" Type="{TYPES}/officeDocument" Target="xl/workbook.xml"/></Relationships>"#)),
        ("xl/workbook.xml", format!(r#"<workbook xmlns:r="{TYPES}"><sheets>{names}</sheets></workbook>"#)),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>")),
        ("xl/styles.xml", r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>"#.into()),
    ].map(|(name, text)| (name.to_owned(), text)));
    zip(&Vec::from_iter(parts.iter().map(|(name, text)| (&**name, &**text))))
}

#[tokio::test]
async fn a_workbook_reads_as_its_csv_would() {
    let app = TestApp::start().await;
    let (date, no) = (r#"<c s="1"><v>45323.5</v></c>"#, r#"<c t="b"><v>0</v></c>"#);
    let people: &[&[&str]] = &[
        &["Our list"],
        &[],
        &["email", "joined", "subscribed", "phone"],
        &["ann@x.org", date, "yes", "<c><v>4712345678</v></c>"],
        &["bo@x.org", date, no],
        &["cy.x.org"],
    ];
    let job = prepare(
        &app,
        "launch",
        workbook(&[("Notes", &[&["None"]]), ("People", people)]),
        Options::default(),
    )
    .await
    .unwrap();
    assert_eq!(job.plan.refusals.first[0].0, 6);
    assert_eq!(finish(&app, job).await.to_string(), "1 added, 1 opted out, 1 refused");
    assert_eq!(
        entries(&app).await,
        [r#"ann@x.org confirmed 2024-02-01T12:00:00Z {"phone":"4712345678"}"#]
    );
}

#[tokio::test]
async fn of_several_sheets_the_owner_chooses_and_a_telling_name_is_asked_about() {
    let app = TestApp::start().await;
    let file = workbook(&[("List", &[&["ann@x.org"]]), ("Unsubscribed", &[&["bo@x.org"]])]);
    assert!(refusal(&app, &file).await.contains("List, Unsubscribed"));
    let sheet = |name: &str| Options { sheet: Some(name.into()), ..Options::default() };
    assert!(matches!(
        prepare(&app, "launch", &file, sheet("Unsubscribed")).await,
        Err(FileError::Values(..))
    ));
    assert_eq!(import_with(&app, &file, sheet("list")).await, "1 added");
}

#[tokio::test]
async fn mailchimps_zip_file_is_read_whole() {
    let app = TestApp::start().await;
    let head = "Email Address,OPTIN_TIME,CONFIRM_TIME";
    let file = zip(&[
        (
            "subscribed_members_export_1.csv",
            &format!("{head}\nann@x.org,,\nbo@x.org,2020-01-01,2020-01-01"),
        ),
        ("__MACOSX/._subscribed_members_export_1.csv", "\0"),
        (
            "unsubscribed_members_export_1.csv",
            &format!("{head},UNSUB_TIME,UNSUB_REASON\nBO@x.org,2020-01-01,,2021-01-01,Spam"),
        ),
        ("nonsubscribed_members_export_1.csv", &format!("{head}\ncy@x.org,,")),
        ("cleaned_members_export_1.csv", &format!("{head},CLEAN_TIME")),
    ]);
    assert_eq!(import(&app, file).await, "1 added, 2 opted out, 1 repeated");
    assert_eq!(mailable(&app).await, ["ann@x.org"]);
}

#[tokio::test]
async fn other_formats_are_named_and_refused() {
    let app = TestApp::start().await;
    let bomb = " ".repeat(97 * 1024 * 1024);
    for (file, name) in [
        (b"\xD0\xCF\x11\xE0\xA1".to_vec(), ".xls"),
        (b"%PDF-1.7 ann@x.org".into(), "a PDF"),
        (b"[\n  {\"email\": \"ann@x.org\"}]".into(), "JSON"),
        (b"BEGIN:VCARD\nEMAIL:ann@x.org".into(), "vCard"),
        (zip(&[("content.xml", "")]), ".ods"),
        (zip(&[("a.csv", "ann@x.org"), ("b.csv", "bo@x.org")]), "several CSV files"),
        (
            zip(&[("1/members_subscribed.csv", ""), ("2/members_subscribed.csv", "")]),
            "several audiences",
        ),
        (zip(&[("a.csv", "ann@x.org")])[..40].into(), "damaged"),
        (zip(&[("[Content_Types].xml", ""), ("xl/sharedStrings.xml", &bomb)]), "96 MiB"),
    ] {
        let said = refusal(&app, file).await;
        assert!(said.contains(name), "{name}: {said}");
    }
}
