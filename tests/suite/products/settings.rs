//! What the owner sets for a product, and where it shows.

use crate::support::*;

const ANN: &str = "ann@example.com";
const QUESTIONS: &str = "/admin/products/launch/questions";
const SETTINGS: &str = "/admin/products/launch/settings";

async fn app_with_questions() -> TestApp {
    let app = TestApp::start().await;
    #[rustfmt::skip]
    let form = [
        ("label_1", "Name"), ("kind_1", "short_text"), ("required_1", "on"),
        ("label_2", "Why"), ("kind_2", "long_text"),
        ("label_3", "Role"), ("kind_3", "one_choice"), ("choices_3", "Pilot\r\nCook"),
        ("label_4", "Tools"), ("kind_4", "several_choices"), ("choices_4", "Saw\r\nAxe\r\nAwl"),
        ("label_5", "Terms"), ("kind_5", "tick_box"), ("required_5", "on"),
    ];
    app.owner().await.post(QUESTIONS).form(&form).await.is(303);
    app
}

#[tokio::test]
async fn the_form_and_the_api_store_the_same_answers_alike() {
    let app = app_with_questions().await;
    let form = [
        ("email", ANN),
        ("name", " Zoë "),
        ("why", "One\r\nTwo"),
        ("role", "Cook"),
        ("tools", "Awl"),
        ("tools", "Saw"),
        ("terms", "on"),
        ("unasked", "x"),
    ];
    app.post("/waitlist/launch").form(&form).await.is(200);
    let answers = json!({"name": "Zoë", "why": "One\nTwo", "role": "Cook", "tools": ["Saw", "Awl"], "terms": true});
    let mut with_more = answers.clone();
    with_more["unasked"] = "x".into();
    app.join_with(json!({"email": "bob@example.com", "answers": with_more})).await.is(202);
    let stored = app.export().await.into_iter().map(|row| row["answers"].parse::<Value>().unwrap());
    assert_eq!(Vec::from_iter(stored), [answers.clone(), answers]);
}

#[tokio::test]
async fn wrong_answers_are_refused_at_both_doors_with_an_error_for_each_field() {
    let app = app_with_questions().await;
    let long = "x".repeat(5001);
    let answers = json!({"why": long, "role": "King", "tools": ["Saw", "Pen"], "terms": false});
    let problem = app.join_with(json!({"email": ANN, "answers": answers})).await;
    let errors = problem.is_problem(400, "validation-failed").json()["errors"].take();
    let fields = ["name", "why", "role", "tools", "terms"];
    assert_eq!(
        Vec::from_iter(errors.as_array().unwrap().iter().map(|error| &error["field"])),
        fields
    );
    app.join_with(json!({"email": ANN, "answers": [1]})).await.is_problem(400, "validation-failed");

    let form =
        [("email", ANN), ("why", &long), ("role", "King"), ("tools", "Saw"), ("tools", "Pen")];
    let page = app.post("/waitlist/launch").form(&form).await.is(400).has(&long).has(" checked");
    assert_eq!(
        page.attributes("id").iter().filter_map(|id| id.strip_suffix("-error")).collect::<Vec<_>>(),
        fields
    );
    assert_eq!(app.rows_in("entries").await, 0);
}

#[tokio::test]
async fn the_expired_page_mails_a_new_link_and_signs_nobody_up() {
    let app = app_with_questions().await;
    let ask = async || {
        let page = app.browser().open("/expired?locale=de").await;
        let form = page.forms().remove(0).with("email", ANN);
        form.submit().await.is(200).says("Postfach");
        app.deliver().await
    };
    assert!(ask().await.is_empty());
    assert_eq!(app.rows_in("entries").await, 0);

    let add = app.owner().await.post("/admin/products/launch/entries/new");
    add.form(&[("email", ANN), ("confirmed", "on")]).await.is(303);
    app.deliver().await;
    app.clock.advance(HOUR);
    app.get(&only(ask().await).link("/status")).await.is(200);
}

#[tokio::test]
async fn a_question_that_could_not_work_is_refused_with_its_number() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    for wrong in [("key_2", "email"), ("key_2", "name"), ("key_2", "a b"), ("kind_2", "one_choice")]
    {
        let form = [("label_1", "Name"), ("key_1", "name"), ("label_2", "Another"), wrong];
        owner.post(QUESTIONS).form(&form).await.is(400).has("Question 2:").has("Another");
    }
    app.get("/").await.lacks("Another");
}

#[tokio::test]
async fn pages_and_mails_both_carry_the_products_look_with_its_html_made_harmless() {
    let app = TestApp::start().await;
    let sender = "Zoë, \"the\" founder";
    let settings = json!({
        "name": "Zoë <script>",
        "description": "Notes **that** sync. <script>",
        "accent": "#ffd500",
        "privacyUrl": "https://site.example/privacy",
        "senderName": sender,
        "replyTo": "help@example.com",
    });
    app.patch(settings).await.is(200);
    app.manage("PUT", "/products/launch/logo").body("image/png", PNG).await.is(200);
    let page = (app.get("/").await.has("Zoë").has("<strong>that</strong>").lacks("<script>"))
        .has("look/spotlight-auto-ffd500")
        .has("https://site.example/privacy");
    let logo = page.attributes("src").into_iter().find(|path| path.contains("/logo/")).unwrap();
    assert_eq!(app.get(&logo).await.is(200).header("content-type"), "image/png");

    app.join(ANN).await.is(202);
    let letter = app.letter_to(ANN).await;
    assert!(letter.subject().ends_with("Zoë <script>") && !letter.html().contains("<script>"));
    for part in [
        "#ffd500",
        "https://site.example/privacy",
        "Notes that sync.",
        &format!("{BASE_URL}{logo}"),
    ] {
        assert!(letter.html().contains(part), "{part}");
    }
    let parsed = letter.parsed();
    let from = parsed.from().unwrap().first().unwrap();
    assert_eq!((from.name(), from.address()), (Some(sender), Some("hello@example.com")));
    assert_eq!(letter.header("Reply-To"), "help@example.com");

    app.manage("DELETE", "/products/launch/logo").await.is(200);
    app.get(&logo).await.is(404);
}

#[tokio::test]
async fn any_name_that_a_product_may_have_can_be_the_sender() {
    let app = TestApp::start().await;
    let names = [
        "A, B & C: <D>",
        "back\\slash \"quote\"",
        "日本語 🚀",
        "=?utf-8?q?x?=",
        "a@b (c)",
        &"é".repeat(80),
    ];
    for (email, name) in addresses(names.len()).iter().zip(names) {
        app.patch(json!({"name": name})).await.is(200);
        app.join(email).await.is(202);
        let letter = app.letter_to(email).await;
        let parsed = letter.parsed();
        let senders: Vec<_> = parsed.from().unwrap().iter().map(|from| from.address()).collect();
        assert_eq!(senders, [Some("hello@example.com")], "{name}");
    }
}

#[tokio::test]
async fn a_wrong_setting_is_marked_and_nothing_is_saved() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,beta")]).await;
    let form = app.owner().await.open(SETTINGS).await.form("Save settings");
    let form = form.with("name", "Renamed").with("slug", "renamed").with("hide_ranks", "on");
    let before = app.read("/products/launch").await;
    for (field, value) in [("name", " "), ("slug", "a b"), ("slug", "beta"), ("analytics", "<b>")] {
        let page = form.clone().with(field, value).call().await;
        page.is(400).has(&format!("\"{field}-help\" aria-invalid")).has("\"hide_ranks\" checked");
        assert_eq!(app.read("/products/launch").await, before, "{field}");
    }
    for wrong in [
        json!({"name": "Renamed", "slug": "beta"}),
        json!({"accent": "blue"}),
        json!({"replyTo": "nobody"}),
        json!({"senderName": "A\r\nBcc: b@example.com"}),
        json!({"rewards": [{"referrals": 1, "title": "Mug"}, {"referrals": 1, "title": "Cap"}]}),
    ] {
        app.patch(wrong).await.is(400);
    }
    assert_eq!(app.read("/products/launch").await, before);
}

#[tokio::test]
async fn one_save_renames_a_product_and_moves_its_page() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    let form = app.owner().await.open(SETTINGS).await.form("Save settings");
    let form = form.with("name", "Lantern").with("slug", "lantern").with("order", "confirmed");
    let saved = form.submit().await.says("Saved.").says("the API call this product launch");
    assert_eq!(saved.url.path(), "/admin/products/lantern/settings");
    let product = app.read("/products/lantern").await;
    assert_eq!([&product["name"], &product["order"]], ["Lantern", "confirmed"]);
}

#[tokio::test]
async fn the_urls_of_pages_that_were_merged_lead_to_their_new_homes() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,beta")]).await;
    let owner = app.owner().await;
    for (old, new) in [
        ("/address", "/settings"),
        ("/page-options", "/settings"),
        ("/embed", "/share"),
        ("/settings/preview", "/page/preview"),
    ] {
        let page = owner.open(&format!("/admin/products/launch{old}")).await.is(200);
        assert_eq!(page.url.path(), format!("/admin/products/launch{new}"));
    }
}

#[tokio::test]
async fn the_count_of_people_waiting_shows_only_when_asked_for() {
    let app = TestApp::start().await;
    app.members(2).await;
    app.join(ANN).await.is(202);
    app.get("/").await.lacks("are waiting");
    app.patch(json!({"showCount": true})).await.is(200);
    app.get("/").await.has("2 people are waiting.");
}

#[tokio::test]
async fn a_patch_changes_only_what_it_names_and_refuses_what_is_wrong() {
    let app = TestApp::start().await;
    app.patch(json!({"boost": 5})).await.is(200);
    for wrong in
        [json!({"boost": -1}), json!({"boost": 1.5}), json!({"name": " "}), json!({"bost": 1})]
    {
        app.patch(wrong).await.is_problem(400, "validation-failed");
    }
    let product = app.patch(json!({"name": "Comet"})).await.is(200).json();
    assert_eq!(
        json!([product["name"], product["boost"], product["open"], product["referrals"]]),
        json!(["Comet", 5, true, true])
    );
    app.manage("PATCH", "/products/other").json(json!({})).await.is_problem(404, "not-found");
    let unsigned = app.browser().call("PATCH", "/v1/waitlist/admin/products/launch");
    unsigned.json(json!({"open": false})).await.is_problem(401, "admin-unauthorized");
}
