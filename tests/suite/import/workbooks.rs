//! A workbook means what it shows.

use super::containers::zip;
use super::files::{entries, refusal};
use super::*;

const TYPES: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// Style 0 is plain, style 1 strikes through, and `formats` are the styles from 2 on.
#[derive(Default)]
pub struct Workbook {
    sheets: Vec<(String, String)>,
    formats: Vec<String>,
    texts: String,
    settings: &'static str,
}

/// A cell that starts with `<` is given as XML.
fn row(attributes: &str, cells: &[&str]) -> String {
    let cell = |text: &&str| match text.starts_with('<') {
        true => text.to_string(),
        false => format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    format!("<row {attributes}>{}</row>", String::from_iter(cells.iter().map(cell)))
}

fn rows(rows: &[&[&str]]) -> String {
    rows.iter().map(|cells| row("", cells)).collect()
}

impl Workbook {
    pub fn of(cells: &[&[&str]]) -> Self {
        Self::default().sheet("People", &rows(cells), &[])
    }

    fn sheet(mut self, name: &str, rows: &str, merged: &[&str]) -> Self {
        let merged =
            String::from_iter(merged.iter().map(|it| format!(r#"<mergeCell ref="{it}"/>"#)));
        let xml = format!(
            "<worksheet><sheetData>{rows}</sheetData><mergeCells>{merged}</mergeCells></worksheet>"
        );
        self.sheets.push((name.into(), xml));
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        let link = |id: &str, kind: &str, target: &str| {
            format!(r#"<Relationship Id="{id}" Type="{TYPES}/{kind}" Target="{target}"/>"#)
        };
        let mut links = link("s", "styles", "styles.xml");
        links += &link("t", "sharedStrings", "/xl/sharedStrings.xml");
        let (mut names, mut parts) = (String::new(), Vec::new());
        for (number, (name, xml)) in (1..).zip(&self.sheets) {
            names += &format!(r#"<sheet name="{name}" sheetId="{number}" r:id="r{number}"/>"#);
            links += &link(&format!("r{number}"), "worksheet", &format!("worksheets/{number}.xml"));
            parts.push((format!("xl/worksheets/{number}.xml"), xml.clone()));
        }
        let (mut formats, mut styles) = (String::new(), String::new());
        for (id, code) in (164..).zip(&self.formats) {
            formats += &format!(r#"<numFmt numFmtId="{id}" formatCode="{code}"/>"#);
            styles += &format!(r#"<xf numFmtId="{id}" fontId="0"/>"#);
        }
        let styles = format!(
            r#"<styleSheet><numFmts>{formats}</numFmts><fonts><font/><font><strike/></font></fonts>
               <cellXfs><xf numFmtId="0"/><xf numFmtId="0" fontId="1"/>{styles}</cellXfs></styleSheet>"#
        );
        let (main, settings) = (link("w", "officeDocument", "xl/workbook.xml"), self.settings);
        let workbook =
            format!(r#"<workbook xmlns:r="{TYPES}">{settings}<sheets>{names}</sheets></workbook>"#);
        let others = [
            ("[Content_Types].xml", "<Types/>".into()),
            ("_rels/.rels", format!("<Relationships>{main}</Relationships>")),
            ("xl/workbook.xml", workbook),
            ("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>")),
            ("xl/styles.xml", styles),
            ("xl/sharedStrings.xml", format!("<sst>{}</sst>", self.texts)),
        ];
        parts.extend(others.map(|(name, text)| (name.to_owned(), text)));
        zip(&Vec::from_iter(parts.iter().map(|(name, text)| (&**name, &**text))))
    }
}

async fn answers_of(app: &TestApp, email: &str) -> Value {
    app.looked_up(email).await["answers"].take()
}

#[tokio::test]
async fn a_workbook_reads_as_its_csv_would_with_its_own_row_numbers() {
    let app = TestApp::start().await;
    let (date, no) = (r#"<c s="2"><v>45323.5</v></c>"#, r#"<c t="b"><v>0</v></c>"#);
    let people = rows(&[
        &["Our list\nof May"],
        &[],
        &["email", "joined", "subscribed", "phone"],
        &["ann@x.org", date, "yes", "<c><v>4712345678</v></c>"],
        &["bo@x.org", date, no],
        &["cy.x.org"],
    ]);
    let book = Workbook { formats: vec!["m/d/yy".into()], ..Workbook::default() };
    let file = book.sheet("Notes", &rows(&[&["None"]]), &[]).sheet("People", &people, &[]).bytes();
    let job = prepare(&app, "launch", file, Options::default()).await.unwrap();
    assert_eq!(job.plan.refusals.first[0].0, 6);
    assert_eq!(finish(&app, job).await.to_string(), "1 added, 1 opted out, 1 refused");
    assert_eq!(
        entries(&app).await,
        [r#"ann@x.org confirmed 2024-02-01T12:00:00Z {"phone":"4712345678"}"#]
    );
}

#[tokio::test]
async fn shared_texts_are_read_in_any_order_with_their_runs_and_escapes() {
    let app = TestApp::start().await;
    let texts = "<si><t>O&apos;Neil &amp; Zo&#235;_x000D_\n_x005F_x0041_</t></si><si/>\
                 <si><r><t>ann@</t></r><r><rPr><b/></rPr><t>x.org</t></r><rPh><t>アン</t></rPh></si>";
    let [name, blank, ann] = [0, 1, 2].map(|it| format!(r#"<c t="s"><v>{it}</v></c>"#));
    let book = Workbook::of(&[&["email", "city", "name"], &[&ann, &blank, &name]]);
    import(&app, Workbook { texts: texts.into(), ..book }.bytes()).await;
    assert_eq!(answers_of(&app, "ann@x.org").await, json!({"name": "O'Neil & Zoë\r\n_x0041_"}));
}

#[tokio::test]
async fn a_number_is_what_its_format_shows() {
    let cases = [
        ("00000", "2134", "02134"),
        ("hh:mm", "0.6041666666666666", "14:30"),
        ("h:mm AM/PM", "0.6041666666666666", "2:30 PM"),
        ("[h]:mm", "1.5", "36:00"),
        ("0%", "0.15", "15%"),
        ("#,##0.00 &quot;€&quot;", "1234.5", "1,234.50 €"),
        (r"\+0", "447700900123", "+447700900123"),
        (r"\(000\)\ 000\-0000", "2125550123", "(212) 555-0123"),
        ("dd/mm/yyyy", "33010", "1990-05-17"),
        ("0.00E+00", "447700900123", "447700900123"),
        ("General", "0.30000000000000004", "0.3"),
        (";;;", "7", "7"),
    ];
    let (mut headings, mut cells) = (vec!["email".to_owned()], vec!["ann@x.org".to_owned()]);
    let mut expected = json!({});
    for (style, (_, number, shown)) in (2..).zip(cases) {
        headings.push(format!("birth {style}"));
        cells.push(format!(r#"<c s="{style}"><v>{number}</v></c>"#));
        expected[format!("birth {style}")] = shown.into();
    }
    let [headings, cells] = [&headings, &cells].map(|it| Vec::from_iter(it.iter().map(|it| &**it)));
    let formats = cases.iter().map(|(code, ..)| code.to_string()).collect();
    let app = TestApp::start().await;
    import(&app, Workbook { formats, ..Workbook::of(&[&headings, &cells]) }.bytes()).await;
    assert_eq!(answers_of(&app, "ann@x.org").await, expected);
}

#[tokio::test]
async fn dates_count_from_1904_where_the_workbook_says_so() {
    let app = TestApp::start().await;
    let book = Workbook {
        formats: vec!["yyyy-mm-dd hh:mm".into()],
        settings: r#"<workbookPr date1904="1"/>"#,
        ..Workbook::of(&[&["email", "joined"], &["ann@x.org", r#"<c s="2"><v>43861.5</v></c>"#]])
    };
    import(&app, book.bytes()).await;
    assert_eq!(entries(&app).await, ["ann@x.org confirmed 2024-02-01T12:00:00Z {}"]);
}

#[tokio::test]
async fn a_merged_value_holds_for_all_its_cells_and_a_merged_title_is_no_header() {
    let app = TestApp::start().await;
    let people = rows(&[
        &["Spring fair"],
        &["Who", "Name", "Unsubscribed"],
        &["ann@x.org", "Ann", "no"],
        &["bo@x.org", "Bo", "yes"],
        &["cy@x.org", "Cy"],
        &["di@x.org", "Di"],
    ]);
    let file = Workbook::default().sheet("People", &people, &["C4:C5", "A1:XFD1"]).bytes();
    assert_eq!(import(&app, file).await, "2 added, 2 opted out");
    assert_eq!(line(&app).await, ["ann", "di"]);
    assert_eq!(answers_of(&app, "di@x.org").await, json!({"Name": "Di"}));
}

#[tokio::test]
async fn a_formula_with_no_stored_result_is_asked_about() {
    let book = |cell, settings| {
        Workbook { settings, ..Workbook::of(&[&["email", "unsubscribed"], &["bo@x.org", cell]]) }
            .bytes()
    };
    let (zero, to_calculate) = ("<c><f>Z9</f><v>0</v></c>", r#"<calcPr fullCalcOnLoad="1"/>"#);
    let app = TestApp::start().await;
    for file in
        [book("<c><f>Z9</f><v/></c>", ""), book("<c><f>Z9</f></c>", ""), book(zero, to_calculate)]
    {
        assert!(refusal(&app, file).await.contains("no stored result: 1, the first in row 2"));
    }
    for (file, options, counts) in [
        (book("<c><f>Z9</f></c>", ""), assuming("blank-formulas"), "1 added"),
        (book(zero, ""), Options::default(), "1 added"),
        (book(r#"<c t="str"><f>Z9</f><v></v></c>"#, ""), Options::default(), "1 added"),
        (book(r#"<c t="b"><f>Z9</f><v>1</v></c>"#, ""), Options::default(), "0 added, 1 opted out"),
    ] {
        assert_eq!(import_with(&TestApp::start().await, file, options).await, counts);
    }
}

#[tokio::test]
async fn a_note_beside_the_table_is_an_answer_and_is_searched_for_opt_outs() {
    let app = TestApp::start().await;
    let book = |note| Workbook::of(&[&["email"], &["ann@x.org"], &["bo@x.org", "", note]]).bytes();
    assert!(refusal(&app, book("unsubscribed in May")).await.contains("under \"Column 3\""));
    assert_eq!(import(&app, book("a neighbour")).await, "2 added");
    assert_eq!(answers_of(&app, "bo@x.org").await, json!({"Column 3": "a neighbour"}));
}

#[tokio::test]
async fn the_owner_says_whether_hidden_rows_count_and_their_opt_outs_hold_either_way() {
    let struck = r#"<c s="1" t="inlineStr"><is><t>struck@x.org</t></is></c>"#;
    let people = rows(&[&["email", "unsubscribed"], &["ann@x.org"], &[struck], &["out@x.org"]])
        + &row(r#"hidden="1""#, &["hidden@x.org"])
        + &row(r#"hidden="true""#, &["out@x.org", "yes"]);
    let file = Workbook::default().sheet("People", &people, &[]).bytes();
    for (answer, waiting) in
        [("skip-hidden", &["ann"][..]), ("keep-hidden", &["ann", "struck", "hidden"])]
    {
        let app = TestApp::start().await;
        let page = preview(&app, &file).await.says("filtered out or struck through: 3.");
        assert!(page.forms().iter().all(|form| form.button != "Import"));
        let page = page.form("Update the preview").with("assume", answer).submit().await;
        page.press("Import").await;
        run_uploads(&app).await;
        assert_eq!(line(&app).await, waiting);
    }
}

#[tokio::test]
async fn those_on_a_sheet_of_opt_outs_are_out_whichever_sheet_is_read() {
    let list = rows(&[&["ann@x.org"], &["bo@x.org"]]);
    let gone = rows(&[&["Told by", "Email"], &["ann@x.org", "BO@x.org"], &["", "cy@x.org"]]);
    let book = |name| Workbook::default().sheet("List", &list, &[]).sheet(name, &gone, &[]);
    let sheet = |name: &str| Options { sheet: Some(name.into()), ..Options::default() };
    for options in [sheet("list"), Options::default()] {
        let app = TestApp::start().await;
        let counts = import_with(&app, book("Unsubscribed").bytes(), options).await;
        assert_eq!(counts, "1 added, 2 opted out, 1 repeated");
        assert_eq!(mailable(&app).await, ["ann@x.org"]);
    }

    let app = TestApp::start().await;
    let read_itself = prepare(&app, "launch", book("Unsubscribed").bytes(), sheet("Unsubscribed"));
    assert!(matches!(read_itself.await, Err(FileError::Values(..))));
    assert!(refusal(&app, book("Friends").bytes()).await.contains("List, Friends"));
    let file = book("Bounces 2024").bytes();
    assert!(refusal(&app, &file).await.contains("as the name of another sheet"));
    import_with(&app, file, choosing(&[("(sheet)", "Bounces 2024", Standing::Bounced)])).await;
    assert_eq!(app.texts("SELECT reason FROM suppressions").await, ["bounce", "bounce"]);
}

#[tokio::test]
async fn a_workbook_that_would_fill_the_memory_is_refused_with_the_cause() {
    let app = TestApp::start().await;
    let with_texts = |texts| Workbook { texts, ..Workbook::of(&[&["ann@x.org"]]) };
    let long = format!("<si><t>{}</t></si>", "x".repeat(300_000));
    let shared = r#"<c t="s"><v>0</v></c>"#;
    for (book, cause) in [
        (with_texts(format!("<si><t>{}</t></si>", "x".repeat(2 << 20))), "over 1 MiB of text"),
        (with_texts("<a>".repeat(1000)), "not that of a workbook"),
        (Workbook { texts: long, ..Workbook::of(&[&[shared; 9]]) }, "Row 1 has over"),
        (Workbook::of(&[&[shared]]), "a text that it lacks"),
    ] {
        let said = refusal(&app, book.bytes()).await;
        assert!(said.contains(cause), "{cause}: {said}");
    }
}
