//! Confirming with no mail, by signing in with a provider.

mod providers;

use crate::support::*;

const ANN: &str = "ann@example.com";
const BOB: &str = "bob@example.com";
const CY: &str = "cy@example.com";
const WORK: &str = "work@example.com";
const PLAIN: &str = "annlee@gmail.com";
const DOTTED: &str = "ann.lee@gmail.com";
const TAGGED: &str = "annlee+beta@gmail.com";
const JOIN: &str = "/waitlist/launch";
const ACME: &str = "Continue with Acme";
const GOOGLE: &str = "Continue with Google";
const MOVE: &str = "Move my ticket to this address";
const PLACE: &str = "Your place in line";

async fn start() -> (Provider, TestApp, Browser) {
    let provider = Provider::start().await;
    let app = provider.app(&[]).await;
    let browser = app.browser();
    (provider, app, browser)
}

/// In a new browser, from the join page.
async fn sign_in(provider: &Provider, app: &TestApp, button: &str, account: Value) -> Tab {
    let browser = app.browser();
    provider.sign_in(&browser, browser.open(JOIN).await.form(button), account).await
}

async fn ask_for_a_role(app: &TestApp) {
    app.patch(json!({"questions": [{"label": "Role", "kind": "short_text", "required": true}]}))
        .await
        .is(200);
}

#[tokio::test]
async fn it_joins_and_confirms_in_one_step_with_all_that_the_form_carries_and_keeps_no_token() {
    let (provider, app, browser) = start().await;
    let bob = app.ticket(BOB).await;
    app.confirm_by_mail(BOB).await;
    ask_for_a_role(&app).await;
    let page = browser.open(&format!("{JOIN}?ref={}&utm_source=news&locale=de", bob.code)).await;
    let form = page.form("Weiter mit Acme");
    let form = form.submit().await.says("Bitte beantworte zuerst").form("Weiter mit Acme");
    form.submit().await.is(400).says("Bitte beantworte");

    let callback = provider
        .approve(&form.with("role", "Baker").double_click().await.url, Provider::verified(ANN));
    assert!(!app.everything_stored().await.contains("baker"));
    browser.open(&callback).await.says("Dein Platz");
    let ann = app.looked_up(ANN).await;
    assert_eq!(
        json!([ann["status"], ann["answers"], ann["source"], ann["locale"]]),
        json!(["confirmed", {"role": "Baker"}, {"utm_source": "news"}, "de"])
    );
    let consent =
        "SELECT wording FROM consents JOIN entries ON consents.id = consent_id WHERE locale = 'de'";
    assert!(only(app.texts(consent).await).starts_with("Ich"));
    assert_eq!(
        (&app.looked_up(BOB).await["referrals"], &app.read_ticket(&bob).await["friends"]),
        (&json!(1), &json!(1))
    );
    assert!(!only(app.deliver().await).text().contains("/confirm/"));
    assert!(!app.everything_stored().await.contains("access-token"));
    browser.open(&callback).await.says("Not you?");
    app.assert_consistent().await;
}

/// Ann's ticket, which came through Bob's link and has brought Cy. Dee joined after her.
async fn ticket_with_a_friend(app: &TestApp, browser: &Browser, page: &str, typed: &str) -> Tab {
    let bob = app.member(BOB).await;
    app.patch(json!({"boost": 0})).await.is(200);
    ask_for_a_role(app).await;
    let form = browser.open(&format!("{page}?ref={}", bob.code)).await.form("Join the waitlist");
    let ticket = form.with("email", typed).with("role", "Baker").submit().await;
    let link = Ticket::on(&ticket).code;
    app.join_with(json!({"email": CY, "ref": link, "answers": {"role": "Cook"}})).await.is(202);
    app.confirm_by_mail(CY).await;
    ticket
}

async fn assert_has_all_of_the_ticket(app: &TestApp, ticket: &Tab, email: &str) {
    app.accept_flags().await;
    assert_eq!(app.line().await, [BOB, email, CY]);
    assert_eq!(app.rows_in("entries").await, 3);
    let entry = app.looked_up(email).await;
    assert_eq!((&entry["answers"]["role"], &entry["referrals"]), (&json!("Baker"), &json!(1)));
    assert_eq!(app.looked_up(BOB).await["referrals"], 1);
    let (before, now) = (Ticket::on(ticket), app.read_ticket(&Ticket::on(ticket)).await);
    assert_eq!(
        json!([now["confirmed"], now["number"], token_in(now["shareUrl"].as_str().unwrap())]),
        json!([true, before.number, before.code])
    );
    app.assert_consistent().await;
}

#[tokio::test]
async fn as_a_tickets_own_address_it_proves_the_ticket_with_no_question() {
    for (typed, account) in [(ANN, "ANN@example.com"), (PLAIN, DOTTED)] {
        let (provider, app, browser) = start().await;
        let ticket = ticket_with_a_friend(&app, &browser, JOIN, typed).await;
        provider
            .sign_in(&browser, ticket.form(ACME), Provider::verified(account))
            .await
            .says(PLACE);
        assert_has_all_of_the_ticket(&app, &ticket, typed).await;
    }
}

#[tokio::test]
async fn as_another_address_it_asks_and_then_moves_the_ticket_with_all_that_it_holds() {
    let (provider, app, browser) = start().await;
    let ticket = ticket_with_a_friend(&app, &browser, JOIN, ANN).await;
    let before = app.export().await;
    let question = provider.sign_in(&browser, ticket.form(ACME), Provider::verified(WORK)).await;
    let question = question.reload().await.says("This ticket is for ann@example.com").says(WORK);
    question.press("Go back").await.says("You are number 2").says(ANN);
    app.browser().open(question.url.as_str()).await.says("started in another browser");
    assert_eq!(app.export().await, before);
    assert!(!app.everything_stored().await.contains(WORK));

    question.form(MOVE).double_click().await.says(PLACE);
    assert_has_all_of_the_ticket(&app, &ticket, WORK).await;
    question.reload().await.says("For w•••@example.com");
    assert_eq!(browser.cookie("waitlist_ticket_launch"), None);
    let letters = app.deliver().await;
    assert!(letters.iter().all(|it| it.to != ANN && !it.text().contains("/confirm/")));
}

#[tokio::test]
async fn from_the_element_it_needs_no_cookie_and_the_embedded_ticket_turns_to_confirmed() {
    for account in [ANN, WORK] {
        let (provider, app, site) = start().await;
        let ticket = ticket_with_a_friend(&app, &site, &format!("{JOIN}/embed"), ANN).await;
        let (button, tab) = (ticket.form(ACME), app.browser());
        let fields = Vec::from_iter(button.fields.iter().map(|(name, value)| (&**name, &**value)));
        let send = || {
            tab.post(button.action.as_str()).form(&fields).header("sec-fetch-site", "cross-site")
        };
        send().await.is(200).has("You are number").has(ANN);
        let authorize = tab.url(send().header("sec-fetch-user", "?1").await.location());

        let mut page = tab.open(&provider.approve(&authorize, Provider::verified(account))).await;
        if account == WORK {
            page = page.says("This ticket is for ann@example.com").press(MOVE).await;
        }
        page.says(PLACE);
        assert_has_all_of_the_ticket(&app, &ticket, account).await;
        let embedded = site.open(&only(ticket.reply.attributes("data-answered-in-place"))).await;
        embedded.says("Confirmed").press("Not you?").await.says("Join the waitlist");
    }
}

#[tokio::test]
async fn whoever_disowns_the_ticket_joins_afresh_and_leaves_it_as_it_is() {
    for is_required in [false, true] {
        let (provider, app, browser) = start().await;
        let ticket = ticket_with_a_friend(&app, &browser, JOIN, ANN).await;
        let role =
            json!({"key": "role", "label": "Role", "kind": "short_text", "required": is_required});
        app.patch(json!({"questions": [role]})).await.is(200);
        let question =
            provider.sign_in(&browser, ticket.form(ACME), Provider::verified(WORK)).await;
        let mut page = question.press("That ticket is not mine").await;
        if is_required {
            assert_eq!([page.value_of("email"), page.value_of("question-role")], [WORK, ""]);
            let form = page.says("Please answer these first").form(ACME).with("role", "Smith");
            page = provider.sign_in(&browser, form, Provider::verified(WORK)).await;
        }
        page.says(PLACE);
        assert_eq!(app.line().await, [BOB, CY, WORK]);
        let work = app.looked_up(WORK).await;
        assert_ne!(work["answers"]["role"], "Baker");
        assert_eq!([&work["referrals"], &app.looked_up(BOB).await["referrals"]], [0, 0]);
        ticket.press(ACME).await.says("For w•••@example.com");

        app.confirm_by_mail(ANN).await;
        assert_eq!(app.line().await, [BOB, ANN, CY, WORK]);
        app.assert_consistent().await;
    }
}

#[tokio::test]
async fn moving_a_ticket_meets_the_limits_of_a_join_and_a_refusal_leaves_it_whole() {
    let (provider, app, browser) = start().await;
    let ticket = ticket_with_a_friend(&app, &browser, JOIN, ANN).await;
    let move_to = async |account: &str| {
        let form = ticket.form(ACME);
        provider.sign_in(&browser, form, Provider::verified(account)).await.press(MOVE).await
    };
    app.manage("PUT", "/blocked-domains").json(json!({"domains": ["junk.example"]})).await.is(200);
    move_to("a@junk.example").await.is(400).says("junk.example cannot join").says("number 2");
    app.patch(json!({"open": false})).await.is(200);
    move_to(WORK).await.is(403).says("takes no more joins").says(ANN);
    provider.sign_in(&browser, ticket.form(ACME), Provider::verified(ANN)).await.says(PLACE);
    assert_has_all_of_the_ticket(&app, &ticket, ANN).await;
}

#[tokio::test]
async fn a_member_who_moves_a_mistyped_ticket_to_their_address_gains_its_friends() {
    let (provider, app, browser) = start().await;
    app.member(WORK).await;
    let first_tab = join_form(&browser, "", ANN).await.with("form-sender", "first tab");
    let second_tab = join_form(&browser, "", ANN).await.with("form-sender", "second tab");
    first_tab.submit().await;
    let ticket = second_tab.submit().await;
    app.ticket_through(&Ticket::on(&ticket), CY).await;
    app.confirm_by_mail(CY).await;

    let question = provider.sign_in(&browser, ticket.form(ACME), Provider::verified(WORK)).await;
    question.press(MOVE).await.says(PLACE);
    app.accept_flags().await;
    assert_eq!(app.texts("SELECT email FROM entries ORDER BY email").await, [CY, WORK]);
    assert_eq!(app.looked_up(WORK).await["referrals"], 1);
    app.assert_consistent().await;
}

#[tokio::test]
async fn from_a_form_it_asks_before_it_uses_another_address_than_the_one_typed() {
    let (provider, app, browser) = start().await;
    ask_for_a_role(&app).await;
    let form = browser.open(JOIN).await.form(ACME).with("email", ANN).with("role", "Baker");
    let authorize = form.submit().await.url;
    let first = browser.open(&provider.approve(&authorize, Provider::verified(BOB))).await;
    let first = first.says("You typed ann@example.com, but Acme signed you in as").says(BOB);
    let back = first.press("Go back").await;
    assert_eq!([back.value_of("email"), back.value_of("question-role")], [ANN, "Baker"]);

    // Back at the provider they choose a third account, and then answer in the older tab.
    browser.open(&provider.approve(&authorize, Provider::verified(WORK))).await;
    let second = first.press("Use this address").await.says(WORK);
    assert_eq!(app.rows_in("entries").await, 0);
    second.form("Use this address").double_click().await.says(PLACE);
    assert_eq!(app.line().await, [WORK]);
    assert_eq!(app.looked_up(WORK).await["answers"]["role"], "Baker");
}

#[tokio::test]
async fn back_from_the_provider_finds_the_form_filled_in_until_someone_else_disowns_it() {
    let (provider, app, browser) = start().await;
    ask_for_a_role(&app).await;
    let page = browser.open(JOIN).await;
    let authorize = page.form(ACME).with("email", ANN).with("role", "Baker").submit().await.url;
    let back = page.reload().await;
    assert_eq!([back.value_of("email"), back.value_of("question-role")], [ANN, "Baker"]);
    assert_eq!(app.browser().open(JOIN).await.value_of("email"), "");

    assert_eq!(back.press("Not you?").await.value_of("email"), "");
    let callback = provider.approve(&authorize, Provider::verified(ANN));
    assert_eq!(browser.open(&callback).await.says("That sign-in is over").value_of("email"), "");
}

#[tokio::test]
async fn under_googles_other_spelling_it_opens_the_oldest_confirmed_entry_of_the_mailbox() {
    let (provider, app, _) = start().await;
    app.member(TAGGED).await;
    app.clock.advance(HOUR);
    app.member(PLAIN).await;
    // A stranger's join under Google's spelling does not come between.
    app.pending(DOTTED).await;
    let before = app.export().await;
    for (page, typed, account) in [
        (JOIN, "", DOTTED),
        (JOIN, PLAIN, "a.nnlee@googlemail.com"),
        ("/waitlist/launch/find", TAGGED, DOTTED),
    ] {
        let browser = app.browser();
        let form = browser.open(page).await.form(GOOGLE).with("email", typed);
        let status = provider.sign_in(&browser, form, Provider::verified(account)).await;
        assert_eq!(status.all(".standing h1 strong"), ["#1"]);
    }
    let own = sign_in(&provider, &app, GOOGLE, Provider::verified(PLAIN)).await;
    assert_eq!(own.all(".standing h1 strong"), ["#2"]);
    assert_eq!(app.export().await, before);
}

#[tokio::test]
async fn a_pending_entry_under_another_spelling_is_confirmed_only_with_its_ticket() {
    let (provider, app, browser) = start().await;
    join_form(&browser, "", PLAIN).await.submit().await;
    let find = async |browser: &Browser| {
        let form = browser.open(&format!("{JOIN}/find")).await.form(GOOGLE);
        provider.sign_in(browser, form, Provider::verified(DOTTED)).await
    };
    find(&app.browser()).await.says("is not on this waitlist");
    find(&browser).await.says(PLACE);
    assert_eq!(app.texts("SELECT email FROM entries").await, [PLAIN]);
}

#[tokio::test]
async fn what_the_owner_of_an_address_says_replaces_what_anyone_typed_for_it() {
    let (provider, app, browser) = start().await;
    let bob = app.member(BOB).await;
    ask_for_a_role(&app).await;
    app.join_with(json!({"email": ANN, "answers": {"role": "Planted"}})).await.is(202);
    let form =
        browser.open(&format!("{JOIN}?ref={}", bob.code)).await.form(ACME).with("role", "Baker");
    provider.sign_in(&browser, form, Provider::verified(ANN)).await.says(PLACE);
    assert_eq!(
        (&app.looked_up(ANN).await["answers"]["role"], &app.status(&bob).await["referrals"]),
        (&json!("Baker"), &json!(1))
    );
    assert!(!only(app.deliver().await).text().contains("/confirm/"));
}

#[tokio::test]
async fn it_finds_a_place_changes_nothing_of_it_and_adds_nobody_from_the_page_that_finds_places() {
    let (provider, app, _) = start().await;
    app.leave(&app.member(ANN).await).await;
    let before = app.export().await;
    sign_in(&provider, &app, ACME, Provider::verified(ANN)).await.says("You have left the line");
    for (email, says) in
        [(ANN, "You have left the line"), (BOB, "bob@example.com is not on this waitlist.")]
    {
        let browser = app.browser();
        let form = browser.open(&format!("{JOIN}/find")).await.form(ACME);
        provider.sign_in(&browser, form, Provider::verified(email)).await.says(says);
    }
    assert_eq!(app.export().await, before);
}

#[tokio::test]
async fn a_blocked_domain_and_a_closed_list_let_in_nobody_new() {
    let (provider, app, browser) = start().await;
    app.manage("PUT", "/blocked-domains").json(json!({"domains": ["junk.example"]})).await.is(200);
    sign_in(&provider, &app, ACME, Provider::verified("a@junk.example"))
        .await
        .says("Addresses at junk.example cannot join");

    app.join(ANN).await.is(202);
    let form = browser.open(JOIN).await.form(ACME);
    app.patch(json!({"open": false})).await.is(200);
    provider
        .sign_in(&browser, form.clone(), Provider::verified(BOB))
        .await
        .is(403)
        .says("takes no more joins");
    provider.sign_in(&browser, form, Provider::verified(ANN)).await.says(PLACE);
    assert_eq!(app.texts("SELECT email FROM entries").await, [ANN]);
}

#[tokio::test]
async fn a_ticket_of_a_deleted_product_moves_nobody_elses_in_a_new_one_of_its_slug() {
    let (provider, app, browser) = start().await;
    join_form(&browser, "", ANN).await.submit().await.is(200);
    app.manage("DELETE", "/products/launch").await.is(204);
    while actions::products::removal_step(&app.node).await.unwrap() {}
    app.clock.advance(SECOND);
    app.manage("POST", "/products").json(json!({"name": "Launch"})).await.is(201);
    app.ticket(BOB).await;

    let form = browser.open(JOIN).await.form(ACME);
    provider.sign_in(&browser, form, Provider::verified(ANN)).await.says(PLACE);
    assert_eq!(app.texts("SELECT email FROM entries ORDER BY email").await, [ANN, BOB]);
    app.assert_consistent().await;
}
