//! Silence never makes someone mailable: what is not certain is asked about, value by value.

use super::files::{entries, refusal};
use super::*;

#[tokio::test]
async fn other_tools_words_give_the_right_people_whatever_their_columns_are_called() {
    for (file, counts) in [
        (
            "email,Subscribed to e-mails,made\nann@x.org,TRUE,\nbo@x.org,FALSE,",
            "1 added, 1 opted out",
        ),
        (
            "Email 1,Email subscriber status\nann@x.org,Subscribed\nbo@x.org,Never subscribed\ncy@x.org,Unsubscribed",
            "1 added, 2 opted out",
        ),
        (
            "email,tier,status\nann@x.org,free,active\nbo@x.org,free,inactive",
            "1 added, 1 opted out",
        ),
        (
            "email,status,applied at\nann@x.org,applied,\nbo@x.org,active,\ncy@x.org,suspended,",
            "1 added, 1 admitted, 1 opted out",
        ),
        (
            "id,email_address,status\nwle_a,ann@x.org,pending\nwle_b,bo@x.org,completed\nwle_c,cy@x.org,rejected",
            "1 added, 1 admitted, 1 opted out",
        ),
        (
            "email,priority,amount_referred,removed_date\nann@x.org,1,0,\nbo@x.org,2,0,2024-03-03_10-00-00",
            "1 added, 1 admitted",
        ),
        ("email,subscriber_type\nann@x.org,paused\nbo@x.org,removed", "1 added, 1 opted out"),
        (
            "Email Address,OPTIN_TIME,CONFIRM_TIME\nann@x.org,,2024-01-01\nbo@x.org,,",
            "1 added, 1 opted out",
        ),
        ("email,consent\nann@x.org,yes", "1 added"),
    ] {
        let app = TestApp::start().await;
        assert_eq!(import(&app, file).await, counts, "{file}");
        assert_eq!(line(&app).await, ["ann"], "{file}");
    }
}

#[tokio::test]
async fn a_value_that_is_not_certain_stops_the_import_until_it_is_given_a_meaning() {
    for (heading, anns, bos) in [
        ("Status", "1", "0"),
        ("status", "subscribed", ""),
        ("status", "approved", "pending"),
        ("Newsletter?", "yes", "no"),
        ("no_marketing", "0", "1"),
        ("deleted_at", "", "2024-01-01"),
        ("May we contact you?", "Yes", "No"),
        ("Gruppe", "Kunde", "Abgemeldet"),
        ("SMS subscriber status", "Subscribed", "Never subscribed"),
        ("Billing status", "active", "cancelled"),
        ("sms_unsubscribed", "no", "yes"),
    ] {
        let app = TestApp::start().await;
        let file = format!("email,{heading}\nann@x.org,{anns}\nbo@x.org,{bos}");
        assert!(refusal(&app, &file).await.contains(&format!("under {heading:?}")), "{file}");
        let options =
            choosing(&[("#2", anns, Standing::Confirmed), (heading, bos, Standing::OptedOut)]);
        assert_eq!(import_with(&app, &file, options).await, "1 added, 1 opted out", "{file}");
    }
}

#[tokio::test]
async fn one_opt_out_far_down_a_column_of_free_text_is_noticed() {
    let app = TestApp::start().await;
    let rows = String::from_iter(addresses(500).iter().map(|it| format!("{it},met {it}\n")));
    let file = format!("email,note\n{rows}last@x.org,Unsubscribed");
    assert!(refusal(&app, &file).await.contains("(anything else)"));
    let options = choosing(&[("note", "(anything else)", Standing::Confirmed)]);
    assert_eq!(import_with(&app, &file, options).await, "500 added, 1 opted out");
}

#[tokio::test]
async fn an_opt_out_in_a_list_of_tags_is_asked_about() {
    let app = TestApp::start().await;
    let file = "email,Tags\nann@x.org,vip\nbo@x.org,\"vip, Do not contact\"\ncy@x.org,";
    assert!(refusal(&app, file).await.contains("\"do not contact\" under \"Tags\""));
    let options = choosing(&[("tags", "do not contact", Standing::OptedOut)]);
    assert_eq!(import_with(&app, file, options).await, "2 added, 1 opted out");
    assert_eq!(app.looked_up("ann@x.org").await["tags"], json!(["vip"]));
    let file = "email,Labels\ndi@x.org,\"vip;unsubscribed\"";
    assert_eq!(import(&app, file).await, "0 added, 1 opted out");
}

#[tokio::test]
async fn a_second_channels_refusal_is_not_taken_for_that_of_mail() {
    let app = TestApp::start().await;
    let file = "email,Email consent,Fax consent\nann@x.org,SUBSCRIBED,NEVER_SUBSCRIBED";
    assert!(refusal(&app, file).await.contains("under \"Fax consent\""));
}

#[tokio::test]
async fn people_below_a_heading_of_opt_outs_are_not_taken_for_subscribers() {
    let app = TestApp::start().await;
    for (file, words) in [
        ("email\nann@x.org\n\nUnsubscribed\nbo@x.org", "Line 4 says only"),
        ("Bounced\nemail,name\nbo@x.org,Bo", "Line 1 says only"),
        ("Unsubscribed\nbo@x.org", "under \"Unsubscribed\""),
    ] {
        assert!(refusal(&app, file).await.contains(words), "{file}");
    }
    assert_eq!(import(&app, "email\nann@x.org\nUnsubscribed").await, "1 added, 1 refused");
}

#[tokio::test]
async fn listmonks_enabled_an_empty_opt_in_and_a_telling_file_name_are_asked_about() {
    let app = TestApp::start().await;
    let listmonk = "uuid,email,attributes,status\n,ann@x.org,{},enabled";
    let error = prepare(&app, "launch", listmonk, Options::default()).await.err().unwrap();
    assert!(only(error.layout().unwrap().warnings()).contains("confirmed subscribers"));
    assert!(refusal(&app, "email,opt in\nann@x.org,").await.contains("a blank"));
    let named = Options { name: "Unsubscribes 2024.csv".into(), ..Options::default() };
    let error = prepare(&app, "launch", "ann@x.org", named).await.err().unwrap();
    assert!(error.to_string().contains("name of the file"));
}

#[tokio::test]
async fn a_column_of_dates_is_used_or_asked_about_in_its_own_zone() {
    for (file, time) in [
        ("email,Created At (UTC+2)\nann@x.org,2024-05-01 12:00:00", "10:00"),
        ("email,Last seen,Application date\nann@x.org,2024-06-01,2024-05-01 09:00", "09:00"),
        ("email,Timestamp\nann@x.org,2024-05-01 07:00:00.123 -0300 -03", "10:00"),
    ] {
        let app = TestApp::start().await;
        import(&app, file).await;
        assert!(entries(&app).await[0].contains(&format!("2024-05-01T{time}")), "{file}");
    }
    let app = TestApp::start().await;
    assert!(
        refusal(&app, "email,When\nann@x.org,2024-05-01").await.contains("\"When\" holds dates")
    );
    assert!(
        refusal(&app, "email,joined\nann@x.org,last spring").await.contains("None of the dates")
    );
    let file = "email,Timestamp\nann@x.org,2024/05/13 7:10:31 PM AST";
    assert!(refusal(&app, file).await.contains("\"AST\""));
    import_with(
        &app,
        file,
        Options { zones: vec![("AST".into(), "-04:00".into())], ..Options::default() },
    )
    .await;
    assert!(entries(&app).await[0].contains("2024-05-13T23:10:31Z"));
}

#[tokio::test]
async fn a_bad_cell_costs_that_cell_and_not_the_person() {
    let app = TestApp::start().await;
    let file = "email,joined,referrals,tags,metadata\nann@x.org,2999-01-01,many,one;two,{'vip': True}\nbo@x.org,2020-01-01,1,,";
    let job = prepare(&app, "launch", file, Options::default()).await.unwrap();
    assert_eq!(job.plan.lost_cells.count, 2);
    assert_eq!(finish(&app, job).await.to_string(), "2 added");
    assert_eq!(app.looked_up("ann@x.org").await["tags"], json!(["one", "two"]));
    assert!(entries(&app).await[1].contains("'vip': True"));
}

#[tokio::test]
async fn a_mistyped_first_address_is_no_header() {
    for file in ["ann.example.com\nbo@x.org", "ann,Ann,2024-01-01\nbo@x.org,Bo,2024-01-02"] {
        assert_eq!(import(&TestApp::start().await, file).await, "1 added, 1 refused");
    }
}

#[tokio::test]
async fn a_typo_that_was_corrected_does_not_come_back_with_its_file() {
    let app = TestApp::start().await;
    import(&app, "ann@gmial.com").await;
    let entry = format!("/entries/{}", app.entry_id("ann@gmial.com").await);
    app.manage("PATCH", &entry).json(json!({"email": "ann@gmail.com"})).await.is(200);
    assert_eq!(import(&app, "ann@gmial.com").await, "0 added, 1 already here");
}

#[tokio::test]
async fn the_old_link_of_someone_who_was_let_in_still_earns_credit() {
    let app = TestApp::start().await;
    import(&app, "email,status,referral_token\nann@x.org,offboarded,AAAA1111A").await;
    let page = app.browser().open("/waitlist/launch?ref_id=AAAA1111A").await;
    page.form("Join the waitlist").with("email", "bo@x.org").submit().await;
    app.confirm_by_mail("bo@x.org").await;
    assert_eq!(app.looked_up("ann@x.org").await["referrals"], 1);
}

#[tokio::test]
async fn the_preview_counts_each_value_and_imports_only_once_all_are_chosen() {
    let app = TestApp::start().await;
    let start = app.owner().await.open("/admin/products/launch/import").await;
    let file = b"email,Status\nann@x.org,1\nbo@x.org,0\ncy@x.org,1";
    let preview = start
        .form("Upload and preview")
        .with_file("file", file)
        .submit()
        .await
        .says("Status: 1 choose 2");
    assert!(preview.forms().iter().all(|form| form.button != "Import"));
    let form =
        preview.form("Update the preview").with("verdict", "waiting").and("verdict", "opted-out");
    form.submit().await.press("Import").await;
    actions::import::step(&app.node).await.unwrap();
    assert_eq!(line(&app).await, ["ann", "cy"]);
}
