//! ZIP files, and formats that are only named.

use super::files::refusal;
use super::*;
use zip::CompressionMethod::{Deflated, Stored};

pub fn zip(members: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in members {
        let method = if text.is_empty() { Stored } else { Deflated };
        let options = zip::write::SimpleFileOptions::default().compression_method(method);
        zip.start_file(*name, options).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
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
    let names = Vec::from_iter((0..10_001).map(|number| number.to_string()));
    let crowd = Vec::from_iter(names.iter().map(|name| (&**name, "")));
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
        (zip(&crowd), "over 10,000 others"),
    ] {
        let said = refusal(&app, file).await;
        assert!(said.contains(name), "{name}: {said}");
    }
}
