//! An entry records the wording that its person was shown, and the way that they came.

use crate::import::import;
use crate::support::*;

const ANN: &str = "ann@example.com";
const JOIN: &str = "/waitlist/launch";

/// The wording and the way, on which the API, both exports and the console must agree.
async fn recorded(app: &TestApp, email: &str) -> (Option<String>, String) {
    let id = app.entry_id(email).await;
    let story = app.read(&format!("/entries/{id}")).await;
    let wording = story["consent"].as_str().map(String::from);
    let way = story["joinedBy"].as_str().unwrap_or_default().to_owned();

    let export = |format: &str| {
        app.manage("GET", &format!("/export.csv?product=launch&search={email}&format={format}"))
    };
    let line = export("jsonl").await.json();
    assert_eq!((&line["consent"], &line["joinedBy"]), (&story["consent"], &story["joinedBy"]));
    let row = only(export("spreadsheet").await.rows());
    assert_eq!((&row["consent"], &row["joined_by"]), (&wording.clone().unwrap_or_default(), &way));
    let page = app.owner().await.open(&format!("/admin/products/launch/entries/{id}")).await;
    assert!(
        page.all(".timeline li").iter().any(|it| it.starts_with("Joined") && it.contains(" · "))
    );
    page.says(wording.as_deref().unwrap_or("not agreed to any wording"));
    (wording, way)
}

async fn confirm_by_hand(app: &TestApp, email: &str) {
    app.change_all(json!({"search": email}), json!({"action": "confirm"})).await;
}

#[tokio::test]
async fn our_form_records_the_words_that_it_showed_although_they_have_changed_since() {
    let app = TestApp::start().await;
    app.patch(json!({"consent": "One mail.\nNo more."})).await.is(200);
    let mut forms = Vec::new();
    for (page, email) in [("", ANN), ("/embed?layout=element", "bo@example.com")] {
        let page = app.browser().open(&format!("{JOIN}{page}")).await;
        forms.push((page.form("Join the waitlist").with("email", email), email));
    }
    app.patch(json!({"consent": "Daily offers."})).await.is(200);
    for (form, email) in forms {
        let form = form.with("form-sender", "from the page's script");
        form.call().header("sec-fetch-site", "cross-site").await.is(200);
        let story = app.read(&format!("/entries/{}", app.entry_id(email).await)).await;
        assert_eq!([&story["consent"], &story["joinedBy"]], ["One mail.\nNo more.", "form"]);
    }
}

#[tokio::test]
async fn whoever_was_shown_no_wording_has_only_the_way_that_they_came() {
    let app = TestApp::start().await;
    app.join("json@example.com").await.is(202);
    let plain = [("email", "plain@example.com"), ("locale", "de"), ("consent-shown", "00_SGk")];
    app.post(JOIN).form(&plain).await.is(200);
    let add = app.owner().await.post("/admin/products/launch/entries/new");
    add.form(&[("email", "hand@example.com")]).await.is(303);
    let vouched = json!({"email": "server@example.com", "confirmed": true});
    app.manage("POST", "/products/launch/entries").json(vouched).await.is(201);
    import(&app, "email\nfile@example.com").await;

    for (name, way) in [
        ("json", "json"),
        ("plain", "other_form"),
        ("hand", "owner"),
        ("server", "api"),
        ("file", "import"),
    ] {
        let email = format!("{name}@example.com");
        assert_eq!(recorded(&app, &email).await, (None, way.into()));
        confirm_by_hand(&app, &email).await;
        assert_eq!(recorded(&app, &email).await, (None, way.into()));
    }

    let token = token_in(&app.link_for("json@example.com", "/status").await).to_owned();
    let member = Member { email: "json@example.com".into(), token, code: String::new() };
    app.status_page(&member).await.is(200).lacks("you agreed to this");
    let data = app.get(&format!("{}/download", app.data_link(&member).await)).await.json();
    assert_eq!(json!([data["agreedTo"], data["joinedBy"]]), json!([null, "json"]));
}

#[tokio::test]
async fn confirming_by_the_link_records_what_the_mail_and_its_page_showed_in_their_language() {
    let app = TestApp::start().await;
    app.post(JOIN).form(&[("email", ANN), ("locale", "de")]).await.is(200);
    let letter = app.letter_to(ANN).await;
    assert_eq!(recorded(&app, ANN).await.0, None);

    app.patch(json!({"consent": "Daily offers."})).await.is(200);
    app.clock.advance(DAY);
    let page = app.browser().open(&letter.link("/confirm/")).await;
    let shown = only(page.all("form .fine"));
    assert!(shown.starts_with("Ich") && letter.html().contains(&shown), "{shown}");
    let ann = app.confirm(ANN, &letter.link("/confirm/")).await;
    assert_eq!(recorded(&app, ANN).await, (Some(shown.clone()), "other_form".into()));
    app.status_page(&ann).await.has(&shown).has(&format!("Am {} hast du", app.clock.now().date()));
    let data = app.get(&format!("{}/download", app.data_link(&ann).await)).await.json();
    assert_eq!([&data["agreedTo"], &data["agreedAt"]], [&shown, &app.clock.now().to_string()]);

    app.erase(&ann).await;
    assert_eq!(app.rows_in("entries WHERE joined_by IS NOT NULL").await, 0);
}

#[tokio::test]
async fn signing_in_records_the_wording_beside_the_button_and_none_where_there_is_none() {
    let provider = Provider::start().await;
    let app = provider.app(&[]).await;
    for email in ["ticket@example.com", "find@example.com"] {
        app.join(email).await.is(202);
    }
    let ticket = app.ticket("ticket@example.com").await;
    app.patch(json!({"consent": "Beside the button."})).await.is(200);
    for (email, page, wording, way) in [
        (ANN, JOIN.to_owned(), Some("Beside the button."), "sign_in"),
        (
            "ticket@example.com",
            format!("/ticket?token={}", ticket.token),
            Some("Beside the button."),
            "json",
        ),
        ("find@example.com", format!("{JOIN}/find"), None, "json"),
    ] {
        let browser = app.browser();
        let form = browser.open(&page).await.form("Continue with Acme");
        provider.sign_in(&browser, form, Provider::verified(email)).await.says("Your place");
        assert_eq!(recorded(&app, email).await, (wording.map(String::from), way.into()));
    }
}
