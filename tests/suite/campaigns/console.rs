//! A product's Emails page, and the editors of its emails.

use crate::support::*;
use crate::team::{client, colleague};

const ANN: &str = "ann@example.com";
const PRODUCT: &str = "/admin/products/launch";

async fn open(browser: &Browser, route: &str) -> Tab {
    browser.open(&format!("{PRODUCT}{route}")).await
}

async fn draft(browser: &Browser) -> Tab {
    let form = open(browser, "/broadcasts/new").await.form("Save draft");
    form.with("subject", "News").with("markdown", "Soon.").submit().await.is(200)
}

/// Gives the product the reward "Tea", and gives the route of its email.
async fn add_reward(app: &TestApp) -> String {
    app.patch(json!({"rewards": [{"referrals": 1, "title": "Tea"}]})).await.is(200);
    let product = app.read("/products/launch").await;
    format!("/mails?reward={}", product["rewards"][0]["id"].as_str().unwrap())
}

#[tokio::test]
async fn one_page_lists_every_email_and_the_earlier_lists_lead_to_it() {
    let app = TestApp::start().await;
    add_reward(&app).await;
    for number in 1..=6 {
        app.clock.advance(SECOND);
        let subject = format!("News {number}");
        app.broadcast(json!({"subject": subject, "markdown": "Hi", "draft": true})).await;
    }
    let owner = app.owner().await;
    for route in ["/broadcasts", "/sequence", "/mails"] {
        assert_eq!(open(&owner, route).await.url.path(), format!("{PRODUCT}/emails"));
    }
    let page = open(&owner, "/emails").await.says("News 2").never_says("News 1");
    page.says("Reward: Tea When they have brought 1 friend").says("All broadcasts");
    open(&owner, "/emails/broadcasts").await.says("News 6").says("News 1");

    let second = only(app.texts("SELECT id FROM broadcasts WHERE subject = 'News 2'").await);
    open(&owner, &format!("/broadcasts?cursor={second}")).await.says("News 1").never_says("News 2");
}

#[tokio::test]
async fn the_senders_settings_reach_an_email_and_a_wrong_one_is_refused() {
    let app = TestApp::start().await;
    let form = open(&app.owner().await, "/emails").await.form("Save settings");
    let form = form.with("sender_name", "Zoe").with("postal_address", "1 Main Street");
    let refused = form.clone().with("reply_to", "zoe").submit().await.is(400);
    assert_eq!(refused.value_of("sender_name"), "Zoe");
    form.with("reply_to", "zoe@example.com").submit().await.says("Saved.");

    app.member(ANN).await;
    app.broadcast(json!({"subject": "News", "markdown": "Soon."})).await;
    let letter = only(app.settle().await);
    assert!(letter.header("From").contains("Zoe") && letter.text().contains("1 Main Street"));
    assert!(letter.header("Reply-To").contains("zoe@example.com"));
}

#[tokio::test]
async fn a_preview_shows_what_is_typed_with_its_problems_and_stores_nothing() {
    let app = TestApp::start().await;
    let reward = add_reward(&app).await;
    let owner = app.owner().await;
    let before = app.everything_stored().await;
    let words = [
        ("subject", "<i>Hi</i> {{ product }}"),
        ("markdown", "**Bold** {{ rnak }}"),
        ("text", "**Bold** {{ rnak }}"),
    ];
    for route in ["/emails/preview".into(), reward.replace("/mails", "/mails/preview")] {
        let preview = owner.post(&format!("{PRODUCT}{route}")).form(&words).await.is(200);
        preview.has("<strong>Bold</strong>").has("no merge field").has("Launch").lacks("<i>");
    }
    assert_eq!(app.everything_stored().await, before);
}

#[tokio::test]
async fn a_test_of_an_automatic_email_goes_to_the_member_with_the_words_on_the_screen() {
    let app = TestApp::start().await;
    let reward = add_reward(&app).await;
    let coupons = app.manage("POST", "/products/launch/rewards/1/coupons");
    coupons.json(json!({"codes": ["TEA-1"]})).await.is(200);
    let owner = app.owner().await;
    for (route, part) in [
        ("/mails?kind=confirmation", "/confirm/"),
        ("/mails?kind=invite", "/invite/"),
        (&reward, "SAMPLE-COUPON"),
    ] {
        let page = open(&owner, route).await;
        assert_eq!(page.value_of("email"), OWNER);
        let form = page.form("Save and send test").with("subject", "From {{ product }}");
        form.clone().with("email", "ann").submit().await.is(400).says("Nothing was changed");
        assert_eq!(page.reload().await.value_of("subject"), "");

        form.double_click().await.says("a test email to owner@example.com is queued");
        let test = only(app.settle().await);
        assert_eq!((&*test.to, &*test.subject()), (OWNER, "From Launch"));
        assert!(test.text().contains(part), "{}", test.text());
    }
    assert_eq!(app.read("/products/launch/rewards/1/coupons").await["left"], 1);
}

#[tokio::test]
async fn a_test_of_a_product_that_is_deleted_meanwhile_is_not_sent() {
    let app = TestApp::start().await;
    open(&app.owner().await, "/mails?kind=welcome").await.press("Save and send test").await.is(200);
    app.manage("DELETE", "/products/launch").await.is(204);
    assert!(app.deliver().await.is_empty());
    assert_eq!(app.texts("SELECT state FROM outbox").await, ["cancelled"]);
}

#[tokio::test]
async fn a_rewards_own_words_reach_only_those_who_earn_it() {
    let app = TestApp::start().await;
    let reward = add_reward(&app).await;
    let owner = app.owner().await;
    open(&owner, &reward).await.form("Save").with("subject", "Tea time").submit().await.is(200);
    assert_eq!(open(&owner, "/emails").await.all("#automatic .tag.info"), ["Edited"]);
    assert_eq!(open(&owner, "/mails?kind=reward").await.value_of("subject"), "");
    open(&owner, "/mails?reward=01ARZ3NDEKTSV4RRFFQ69G5FAV").await.is(404);

    app.friend_of(&app.member(ANN).await, "bob@example.com").await;
    let letters = app.relay.accepted().into_iter();
    assert_eq!(only(letters.filter(|it| it.subject() == "Tea time").collect()).to, ANN);
}

#[tokio::test]
async fn a_tests_unsubscribe_link_says_what_it_is_and_stops_nothing() {
    let app = TestApp::start().await;
    app.member(OWNER).await;
    draft(&app.owner().await).await.press("Save and send test").await.is(200);
    let link = only(app.settle().await).link("/unsubscribe/");
    let before = app.everything_stored().await;
    app.get(&link).await.is(200).has("from a test email").lacks("Stop updates");
    app.post(&link).await.is(200).has("from a test email");
    assert_eq!(app.everything_stored().await, before);
}

#[tokio::test]
async fn enter_only_saves_whatever_the_other_fields_hold() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    let owner = app.owner().await;
    let tomorrow = (app.clock.now() + DAY).date() + "T09:00";
    let enter = draft(&owner).await.form("").with("subject", "More news").with("email", ANN);
    let enter = enter.with("when", "later").with("send_at", &tomorrow).with("zone", "UTC");
    assert_eq!(enter.submit().await.says("Saved as a draft").value_of("send_at"), tomorrow);
    assert_eq!(app.texts("SELECT state || subject FROM broadcasts").await, ["draftMore news"]);

    let step = open(&owner, "/sequence/new?starter=nudge").await;
    step.press("").await.says("It is off until you switch it on");
    assert!(app.settle().await.is_empty());
}

#[tokio::test]
async fn a_broadcast_goes_from_a_blank_screen_to_its_audience_once() {
    let app = TestApp::start().await;
    app.members(2).await;
    app.member(ANN).await;
    app.change_entry(ANN, json!({"action": "tag", "tag": "vip"})).await;
    let owner = app.owner().await;
    let send = open(&owner, "/broadcasts/new?tag=vip").await.form("Send…");
    let send = send.with("subject", "News").with("markdown", "Soon.");
    let to_one = send.submit().await.says("Send to 1 person now?");

    let page = owner.open(send.action.as_str()).await;
    let to_all = page.form("Send…").with("audience", "everyone").submit().await;
    to_one.press("Send it now").await.is(409).says("nothing was sent");
    assert!(app.settle().await.is_empty());
    to_all.says("Send to 3 people now?").form("Send it now").double_click().await.is(200);
    assert_eq!(app.settle().await.len(), 3);
}

#[tokio::test]
async fn a_sent_broadcast_is_copied_to_a_draft_of_its_own_product_only() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,other")]).await;
    app.members(2).await;
    app.member(ANN).await;
    app.change_entry(ANN, json!({"action": "tag", "tag": "vip"})).await;
    let news = json!({"subject": "News", "markdown": "Soon.", "filter": {"tag": ["vip"]}});
    let sent = app.broadcast(news).await;
    assert_eq!(app.settle().await.len(), 1);

    let owner = app.owner().await;
    let links = owner.open(&format!("/admin{sent}")).await.reply.attributes("href");
    let copy = links.iter().find(|link| link.contains("?copy=")).unwrap();
    owner.open(&copy.replace("/launch/", "/other/")).await.is(404);
    let draft = owner.open(copy).await;
    let frames = draft.reply.attributes("src");
    let preview = frames.iter().find(|it| it.ends_with("/preview")).unwrap();
    owner.get(preview).await.is(200).has("Soon.");
    let last_check = draft.press("Send…").await.says("Send to 1 person now?");
    last_check.press("Send it now").await.is(200);
    let again = only(app.settle().await);
    assert_eq!(again.subject(), "News");
    assert!(again.text().contains("Soon."));
}

#[tokio::test]
async fn scheduling_has_the_same_last_check_and_refuses_a_time_that_has_passed() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    let later = draft(&app.owner().await).await.form("Send…").with("when", "later");
    let later = later.with("zone", "UTC");
    later.clone().with("send_at", "2001-01-01T09:00").submit().await.is(400).says("in the future");

    let time = (app.clock.now() + days(2)).date() + "T09:00";
    let question = later.with("send_at", &time).submit().await.says("Schedule for 1 person?");
    assert_eq!(app.texts("SELECT state FROM broadcasts").await, ["draft"]);
    question.says("at 09:00 (UTC)").press("Schedule it").await.says("It is scheduled.");
    assert!(app.after(DAY).await.is_empty());
    assert_eq!(only(app.after(days(2)).await).to, ANN);
}

#[tokio::test]
async fn pausing_a_step_and_switching_it_on_keep_what_was_typed() {
    let app = TestApp::start().await;
    let step = app.add_step("Old", json!({"after": "confirmed", "delay": "1d"})).await;
    let page = app.owner().await.open(&format!("/admin{step}")).await;
    let paused = page.form("Pause").with("subject", "New").submit().await.says("Saved and paused");
    assert_eq!(app.texts("SELECT state || subject FROM sequence_steps").await, ["pausedNew"]);

    app.manage("PATCH", &step).json(json!({"markdown": "Half-written"})).await.is(200);
    let refused = paused.press("Switch on").await.is(409).says("not switched on");
    refused.form("Switch on").with("subject", "Newer").submit().await.is(200);
    assert_eq!(app.texts("SELECT state || subject FROM sequence_steps").await, ["onNewer"]);
}

#[tokio::test]
async fn a_step_after_a_removed_reward_can_still_be_paused() {
    let app = TestApp::start().await;
    add_reward(&app).await;
    let step = app.add_step("Tea", json!({"after": "reward", "delay": "1d", "reward": 1})).await;
    app.patch(json!({"rewards": []})).await.is(200);
    app.owner().await.open(&format!("/admin{step}")).await.press("Pause").await.is(200);
    assert_eq!(app.texts("SELECT state || cause FROM sequence_steps").await, ["pausedreward"]);
}

#[tokio::test]
async fn a_member_with_chosen_products_learns_nothing_of_the_outbox() {
    let app = TestApp::with(&[("MAIL_QUOTA", "100/1d")]).await;
    app.fill(800).await;
    let owner = app.owner().await;
    let editor = client(&app, &owner, "ed@example.com", "editor", &["launch"]).await;
    let page = draft(&editor).await;
    let question = page.press("Send…").await;
    owner.open(question.url.as_str()).await.says("takes 80 a day");
    let sending = question.press("Send it now").await;
    sending.reload().await.is(200);
    owner.open(sending.url.as_str()).await.says("takes 80 a day");
    for page in [page, question, sending] {
        page.never_says("a day").never_says("days to go").never_says("provider");
    }
}

#[tokio::test]
async fn another_products_broadcast_or_step_is_not_found_and_a_viewer_has_no_buttons() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,other")]).await;
    let step = app.add_step("Hi", json!({"after": "confirmed", "delay": "1d"})).await;
    let broadcast = app.broadcast(json!({"subject": "Hi", "markdown": "Hi", "draft": true})).await;
    let owner = app.owner().await;
    let viewer = colleague(&app, &owner, "val@example.com", "viewer").await;
    for route in [&step, &broadcast] {
        let foreign = format!("/admin{}", route.replace("/launch/", "/other/"));
        owner.post(&foreign).form(&[("subject", "")]).await.is(404);
    }
    for route in
        [&*step, &*broadcast, "/products/launch/emails", "/products/launch/mails?kind=welcome"]
    {
        let page = viewer.open(&format!("/admin{route}")).await.is(200);
        assert_eq!(page.all("main button:not([type=button])"), [""; 0], "{route}");
    }
}
