//! Any sign of an opt-out keeps its person from mail, or is asked about.

use super::files::refusal;
use super::*;

#[tokio::test]
async fn each_sign_is_asked_about_and_the_others_are_not_doubted_for_it() {
    for (heading, anns, bos, asked) in [
        ("Opt-out reason", "", "Too many", "too many"),
        ("Bounce reason", "", "Mailbox full", "mailbox full"),
        ("Notes", "A neighbour", "UNSUBSCRIBED 3/4", "unsubscribed 3/4"),
        ("Notes", "", "Please don't email me", "please don't email me"),
        ("Tags", "vip", "opted out in May", "opted out in may"),
        ("Referrals", "2", "unsubscribed", "unsubscribed"),
        (
            "Extra",
            r#"{"unsubscribed":false}"#,
            r#"{"unsubscribed":true}"#,
            r#""unsubscribed":true"#,
        ),
        ("metadata", r#"{"a":1,"opt_out":""}"#, r#"{"a":1,"opt_out":1}"#, r#""opt_out":1"#),
        ("attributes", "{'newsletter': True}", "{'newsletter': False}", "'newsletter': false"),
    ] {
        let app = TestApp::start().await;
        let [anns, bos] = [anns, bos].map(|cell| cell.replace('"', "\"\""));
        let file = format!("email,{heading}\nann@x.org,\"{anns}\"\nbo@x.org,\"{bos}\"");
        let said = refusal(&app, &file).await;
        assert!(said.contains(&format!("{asked:?} under {heading:?}")), "{file}: {said}");
        import_with(&app, &file, choosing(&[(heading, asked, Standing::OptedOut)])).await;
        assert_eq!(mailable(&app).await, ["ann@x.org"], "{file}");
    }
}

#[tokio::test]
async fn signs_that_are_too_many_or_too_long_to_list_are_asked_about_together() {
    let app = TestApp::start().await;
    let note = |(number, email): (usize, &String)| match number % 2 {
        0 => format!("{email},seat {number}\n"),
        _ => format!(
            "{email},unsubscribed after mail {number} {}\n",
            "and so on ".repeat(number % 20)
        ),
    };
    let file = "email,Notes\n".to_owned()
        + &String::from_iter(addresses(300).iter().enumerate().map(note));
    let error = prepare(&app, "launch", &file, Options::default()).await.err().unwrap();
    let verdicts = &error.layout().unwrap().status_columns[0].verdicts;
    let open = verdicts.iter().filter(|verdict| verdict.standing.is_none());
    let choices = Vec::from_iter(open.map(|it| ("Notes", &*it.value, Standing::OptedOut)));
    assert!(choices.iter().any(|(_, value, _)| *value == "(other signs of an opt-out)"));
    assert_eq!(import_with(&app, &file, choosing(&choices)).await, "150 added, 150 opted out");
    assert_eq!(
        app.looked_up("person298@example.com").await["answers"],
        json!({"Notes": "seat 298"})
    );
}

#[tokio::test]
async fn a_reason_is_asked_about_however_many_there_are() {
    let app = TestApp::start().await;
    let rows = String::from_iter(addresses(50).iter().map(|it| format!("{it},because of {it}\n")));
    let file = format!("email,Unsubscribe reason\nann@x.org,\n{rows}");
    assert!(refusal(&app, &file).await.contains("(anything else)"));
    let options = choosing(&[("#2", "(anything else)", Standing::OptedOut)]);
    assert_eq!(import_with(&app, &file, options).await, "1 added, 50 opted out");
}

#[tokio::test]
async fn what_only_looks_like_a_sign_raises_no_question() {
    let file = "email,Unsubscribe link,Reason for joining,Seats,Birthday\n\
                ann@x.org,https://x.org/unsubscribe/1,Out of options,1,1990-05-17\n\
                bo@x.org,https://x.org/unsubscribe/2,To stop waiting,1,";
    assert_eq!(import(&TestApp::start().await, file).await, "2 added");
}

#[tokio::test]
async fn yes_and_no_under_an_unknown_heading_are_asked_about_and_still_kept_as_answers() {
    let app = TestApp::start().await;
    for (anns, bos) in [("no", "yes"), ("0", "1"), ("", "x"), ("maybe", "TRUE")] {
        let file = format!("email,Afmeldt\nann@x.org,{anns}\nbo@x.org,{bos}");
        assert!(refusal(&app, file).await.contains("under \"Afmeldt\""), "{anns} and {bos}");
    }
    let page = preview(&app, "email,Afmeldt\nann@x.org,no\nbo@x.org,yes").await;
    let form =
        page.form("Update the preview").with("verdict", "waiting").and("verdict", "opted-out");
    form.submit().await.press("Import").await;
    run_uploads(&app).await;
    assert_eq!(mailable(&app).await, ["ann@x.org"]);
    assert_eq!(app.looked_up("ann@x.org").await["answers"], json!({"Afmeldt": "no"}));
}

#[tokio::test]
async fn settling_the_columns_does_not_pass_over_opt_outs_that_were_not_yet_shown() {
    let app = TestApp::start().await;
    let page = preview(&app, "ann@x.org,a@x.org,\nbo@x.org,b@x.org,unsubscribed 3/4").await;
    let page = page.says("several addresses").press("Update the preview").await;
    page.says("unsubscribed 3/4 choose");
}

#[tokio::test]
async fn download_everything_keeps_opt_outs_and_the_plain_csv_is_asked_about() {
    let source = TestApp::start().await;
    source.member("ann@x.org").await;
    source.act(&source.member("bo@x.org").await, "stop-updates").await.is(303);
    let owner = source.owner().await;
    let home = owner.get("/admin?all=1").await.body;
    let link = home.split('"').find(|text| text.contains("/export.csv")).unwrap();

    let app = TestApp::start().await;
    preview(&app, owner.get(link).await.body).await.press("Import").await;
    run_uploads(&app).await;
    assert_eq!(line(&app).await, ["ann", "bo"]);
    assert_eq!(mailable(&app).await, ["ann@x.org"]);

    let app = TestApp::start().await;
    let page = preview(&app, export_as(&source, "").await.body).await;
    let page = page.says("does not say who has unsubscribed");
    assert!(page.forms().iter().all(|form| form.button != "Import"));
    let page = page.form("Update the preview").with("assume", "all-subscribed").submit().await;
    page.press("Import").await;
    run_uploads(&app).await;
    assert_eq!(line(&app).await, ["ann", "bo"]);
}
