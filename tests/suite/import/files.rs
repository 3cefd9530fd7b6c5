//! Files as other tools and people's spreadsheets write them.

use super::*;

pub async fn refusal(app: &TestApp, bytes: impl AsRef<[u8]>) -> String {
    prepare(app, "launch", bytes, Options::default()).await.err().unwrap().to_string()
}

/// Each entry as `address status created_at answers`, in order of date.
pub async fn entries(app: &TestApp) -> Vec<String> {
    let cells = |row: &Row| ["email", "status", "created_at", "answers"].map(|it| row[it].clone());
    app.export().await.iter().map(|row| cells(row).join(" ")).collect()
}

async fn answers(app: &TestApp) -> Value {
    serde_json::from_str(&only(app.export().await)["answers"]).unwrap()
}

#[tokio::test]
async fn separators_marks_titles_and_empty_rows_change_nothing() {
    let text = "\u{feff}email\tname\r\nann@example.com\tLee, Zoë\r\n";
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        "\u{feff}email,name\nann@example.com,\"Lee, Zoë\"\n",
        "email;name\nann@example.com;Lee, Zoë",
        "sep=;\rE-Mail;name;;\r ann@example.com ;Lee, Zoë;;\r",
        "Sign-ups by email,\nExported by owner@example.com,\n,\nname,Email Address\n,\n\"Lee, Zoë\",ann@example.com\n\n",
        "name,How can we reach you?\n\"Lee, Zoë\",Ann <ann@example.com>",
    ];
    for file in texts.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        let app = TestApp::start().await;
        assert_eq!(import(&app, file).await, "1 added", "{}", String::from_utf8_lossy(file));
        assert_eq!(mailable(&app).await, ["ann@example.com"]);
        assert_eq!(answers(&app).await, json!({"name": "Lee, Zoë"}));
    }
}

#[tokio::test]
async fn bytes_that_are_not_utf8_refuse_the_whole_file_until_the_encoding_is_named() {
    let app = TestApp::start().await;
    let file = b"email,name\r\n\r\nzoe@example.com,Zo\xeb\r\n";
    assert!(refusal(&app, file).await.starts_with("Line 3 is not UTF-8"));
    let options = Options { encoding: Some("windows-1252".into()), ..Options::default() };
    import_with(&app, file, options).await;
    assert_eq!(answers(&app).await, json!({"name": "Zoë"}));
}

#[tokio::test]
async fn an_apostrophe_in_an_address_survives_the_import_the_mail_and_the_export() {
    let app = TestApp::start().await;
    let options = Options { ask_to_confirm: true, ..Options::default() };
    import_with(&app, "o'neil@example.com\n", options).await;
    assert_eq!(only(app.deliver().await).to, "o'neil@example.com");
    assert_eq!(only(app.export().await)["email"], "o'neil@example.com");
    assert_eq!(import(&app, "o’neil@example.com").await, "0 added, 1 confirmed");
}

#[tokio::test]
async fn the_whole_column_settles_days_and_months_or_the_owner_is_asked() {
    let app = TestApp::start().await;
    let unclear = "email,joined\nann@x.org,01/02/2024\n";
    assert!(refusal(&app, unclear).await.contains("\"01/02/2024\" on line 2 could have"));
    let mixed = format!("{unclear}bob@x.org,13/02/2024\ncy@x.org,02/13/2024");
    assert!(refusal(&app, mixed).await.contains("line 3 has its day first"));

    // The clue comes long after the rows that the layout is found from.
    let filler: String = addresses(400).iter().map(|it| format!("{it},05/05/2024\n")).collect();
    import(&app, format!("{unclear}{filler}bob@x.org,12/25/2024")).await;
    assert_eq!(entries(&app).await[0], "ann@x.org confirmed 2024-01-02T00:00:00Z {}");
}

#[tokio::test]
async fn a_file_that_would_be_misread_is_refused_with_the_cause() {
    let app = TestApp::start().await;
    for (file, cause) in [
        ("", "no rows of people"),
        ("email,name\n", "no rows of people"),
        ("email,name\nann@x.org,Ann\nbob@x.org,B\0b", "Line 3 holds a NUL byte"),
        ("name,city\nAnn,Oslo", "No column holds email addresses"),
        ("ann@x.org\nemail\nzoe@x.org", "the header is on line 2"),
        ("ann@x.org,bob@x.org,cy@x.org", "Line 1 has several addresses"),
        ("email,name\nann@x.org,\"Ann\nbob@x.org,Bob\n", "quote on line 2 is not closed"),
    ] {
        let said = refusal(&app, file).await;
        assert!(said.contains(cause), "{file:?}: {said}");
    }
}

#[tokio::test]
async fn refused_rows_come_back_with_line_and_reason_and_import_once_mended() {
    let app = TestApp::start().await;
    let file = "email,joined,status,phone\nann@x.org,2020-01-01,active,\n\n\
                bob.x.org,2020-01-02,active,+47 1\ned@x.org,,active,1,2\n";
    let mut job = prepare(&app, "launch", file, Options::default()).await.unwrap();
    let refused = std::io::read_to_string(job.plan.refusals.file().unwrap()).unwrap();
    assert_eq!(finish(&app, job).await.to_string(), "1 added, 2 refused");
    let rows: Vec<_> = refused.lines().collect();
    assert_eq!(rows[0], "\u{feff}line,reason,email,joined,status,phone");
    for (row, (line, cause)) in rows[1..].iter().zip([("4,", "@"), ("5,", "5 cells")]) {
        assert!(row.starts_with(line) && row.contains(cause), "{row}");
    }

    assert_eq!(import(&app, refused.replace("bob.x", "bob@x")).await, "1 added, 1 refused");
    assert_eq!(
        entries(&app).await[1],
        r#"bob@x.org confirmed 2020-01-02T00:00:00Z {"phone":"+47 1"}"#
    );
}

#[tokio::test]
async fn a_column_that_names_a_question_answers_it() {
    let app = TestApp::start().await;
    let question = [
        ("key_1", "uses"),
        ("label_1", "What for?"),
        ("kind_1", "several_choices"),
        ("choices_1", "Work\nPlay"),
    ];
    app.owner().await.post("/admin/products/launch/questions").form(&question).await.is(303);
    app.clock.advance(MINUTE);
    import(&app, "Email,What for?,Position\nann@x.org,\"play, work\",Designer").await;
    assert_eq!(answers(&app).await, json!({"uses": ["Work", "Play"], "Position": "Designer"}));
    assert_eq!(export_as(&app, "answer=uses%3DPlay").await.rows().len(), 1);
}

#[tokio::test]
async fn an_opt_out_is_heeded_under_an_unusual_name_and_beside_a_bad_cell() {
    let app = TestApp::start().await;
    let file = "email,date,Unsubscribed from all email\nann@x.org,soon,true\nbob@x.org,,";
    assert_eq!(import(&app, file).await, "1 added, 1 opted out");
}

#[tokio::test]
async fn a_column_whose_values_belie_its_name_is_pointed_out() {
    let app = TestApp::start().await;
    let file = "email,State,position\nann@x.org,Ohio,Designer";
    let job = prepare(&app, "launch", file, Options::default()).await.unwrap();
    assert!(only(job.plan.layout.warnings()).starts_with("\"position\" is kept as an answer"));
}

#[tokio::test]
async fn a_blank_among_dates_of_confirmation_means_unconfirmed() {
    let app = TestApp::start().await;
    let file = "email,confirmed_at\nann@x.org,2020-01-01\nbob@x.org,\n";
    assert_eq!(import(&app, file).await, "1 added, 1 unconfirmed");
}

#[tokio::test]
async fn each_tools_export_is_known_by_its_header() {
    let exports = [
        (
            "Mailchimp",
            "Email Address,First Name,OPTIN_TIME,OPTIN_IP,CONFIRM_TIME,TAGS\n\
             ann@x.org,Ann,\"2020-10-30 14:08:44\",192.0.2.1,\"2020-10-30 14:10:00\",\"\"\"VIP\"\"\"",
            "1 added",
            r#"{"First Name":"Ann"}"#,
        ),
        (
            "listmonk",
            "uuid,email,name,attributes,status,created_at,updated_at\n\
             ,ann@x.org,Ann,\"{\"\"age\"\": 3}\",enabled,2020-10-30 14:08:44.12 +0000 UTC,\n\
             ,bob@x.org,Bob,{},blocklisted,2020-10-30 14:08:45.12 +0000 UTC,",
            "1 added, 1 opted out",
            r#"{"age":3,"name":"Ann"}"#,
        ),
        (
            "Substack",
            "email,active_subscription,email_disabled,created_at\n\
             ann@x.org,false,false,2020-10-30T14:08:44.000Z\nbob@x.org,true,true,2020-10-30T14:08:45.000Z",
            "1 added, 1 opted out",
            r#"{"active_subscription":"false"}"#,
        ),
        (
            "Buttondown",
            "email,creation_date,subscriber_type\nann@x.org,2020-10-30 14:08:44+00:00,regular\n\
             bob@x.org,,unactivated\ncy@x.org,,unsubscribed\ndi@x.org,,undeliverable",
            "1 added, 1 unconfirmed, 2 opted out",
            "{}",
        ),
        (
            "Kit",
            "first_name,email,created_at,status,city,state\n\
             ,ann@x.org,2020-10-30 14:08:44 UTC,active,,Paused\n,bob@x.org,,cancelled,,Ohio",
            "1 added, 1 opted out",
            r#"{"state":"Paused"}"#,
        ),
        (
            "Google Forms",
            "\"Timestamp\",\"Username\",\"Who told you?\"\n\
             \"2020/10/30 3:08:44 PM GMT+1\",\"ann@x.org\",\"bob@x.org\"",
            "1 added",
            r#"{"Who told you?":"bob@x.org"}"#,
        ),
        (
            "Typeform",
            "#,Where shall we write?,Submit Date (UTC)\nq1,ann@x.org,2020-10-30 14:08:44",
            "1 added",
            r##"{"#":"q1"}"##,
        ),
        (
            "Tally",
            "Submission ID,Respondent ID,Submitted at,Your work address\n,,2020-10-30 14:08:44,ann@x.org",
            "1 added",
            "{}",
        ),
    ];
    for (tool, file, counts, answers) in exports {
        let app = TestApp::start().await;
        let job =
            prepare(&app, "launch", file, choosing(&[("status", "enabled", Standing::Confirmed)]))
                .await
                .unwrap();
        assert!(job.plan.layout.describe().starts_with(&format!("An export from {tool},")));
        assert_eq!(finish(&app, job).await.to_string(), counts, "{tool}");
        assert_eq!(mailable(&app).await, ["ann@x.org"], "{tool}");
        let ann = format!("ann@x.org confirmed 2020-10-30T14:08:44Z {answers}");
        assert_eq!(entries(&app).await[0], ann, "{tool}");
    }
}

#[tokio::test]
async fn mailchimps_files_of_unsubscribed_and_cleaned_people_add_nobody() {
    let app = TestApp::start().await;
    for (name, heading, time) in [("ann", "UNSUB_TIME", "2021-01-01"), ("bob", "CLEAN_TIME", "")] {
        let file =
            format!("Email Address,OPTIN_TIME,CONFIRM_TIME,{heading}\n{name}@x.org,,,{time}");
        assert_eq!(import(&app, file).await, "0 added, 1 opted out");
    }
    assert_eq!(import(&app, "ann@x.org\nbob@x.org").await, "0 added, 2 skipped");
    assert_eq!(app.texts("SELECT reason FROM suppressions").await, ["bounce"]);
}
