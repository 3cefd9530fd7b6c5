//! Signing in with a code as well as a password.

use data_encoding::BASE32_NOPAD;

use super::*;

const STEP: Duration = Duration::from_secs(30);
const WITH_PASSWORD: Settings = &[("two_step_password", PASSWORD)];

/// An authenticator app that has read the page's key.
pub struct Phone(totp_rs::Totp);

impl Phone {
    pub fn scan(page: &Reply) -> Self {
        let links = page.attributes("href").into_iter();
        let link = only(links.filter(|link| link.starts_with("otpauth://totp/")).collect());
        let link = url::Url::parse(&link).unwrap();
        let (_, secret) = link.query_pairs().find(|(name, _)| name == "secret").unwrap();
        let secret = BASE32_NOPAD.decode(secret.as_bytes()).unwrap();
        Self(totp_rs::Builder::new().with_secret(secret).build().unwrap())
    }

    pub fn code(&self, app: &TestApp) -> String {
        self.0.generate(app.clock.now().seconds() as u64).to_string()
    }
}

fn recovery_codes(page: Reply) -> Vec<String> {
    let body = page.is(200).body;
    let text = body.split("</textarea>").next().unwrap().rsplit('>').next().unwrap();
    text.lines().map(String::from).collect()
}

async fn key_page(browser: &Browser) -> Reply {
    browser.follow(browser.post("/admin/account/two-step").form(WITH_PASSWORD).await).await.is(200)
}

async fn send_first_code(browser: &Browser, code: &str) -> Reply {
    browser.post("/admin/account/two-step/on").form(&[("code", code)]).followed().await
}

/// Gives the owner's phone and recovery codes, once the phone shows an unused code.
pub async fn turn_on(app: &TestApp, owner: &Browser) -> (Phone, Vec<String>) {
    let phone = Phone::scan(&key_page(owner).await);
    let codes = recovery_codes(send_first_code(owner, &phone.code(app)).await);
    app.clock.advance(STEP);
    (phone, codes)
}

/// A new browser that has given the password.
async fn half_way(app: &TestApp) -> Browser {
    let browser = app.browser();
    assert_eq!(sign_in(&browser, OWNER, PASSWORD).await.location(), "/admin/sign-in/code");
    browser
}

async fn send_code(browser: &Browser, code: &str) -> Reply {
    browser.post("/admin/sign-in/code").form(&[("code", code)]).await
}

#[tokio::test]
async fn it_is_on_only_once_the_app_has_given_a_code() {
    let app = TestApp::start().await;
    let (owner, elsewhere) = (app.owner().await, app.owner().await);
    let page = key_page(&owner).await.has("<svg");
    assert_eq!(owner.get("/admin/account/two-step/on").await.page(), page.page());
    elsewhere.get("/admin/account/two-step/on").await.lacks("otpauth");

    let phone = Phone::scan(&send_first_code(&owner, "12345").await.is(400).has("not the code"));
    assert_eq!(sign_in(&app.browser(), OWNER, PASSWORD).await.location(), "/admin");

    let codes = recovery_codes(send_first_code(&owner, &phone.code(&app)).await);
    assert_eq!(codes.len(), 10);
    let stored = app.everything_stored().await.replace('-', "");
    assert!(codes.iter().all(|code| !stored.contains(&code.replace('-', ""))));
    assert_eq!([is_signed_in(&owner).await, is_signed_in(&elsewhere).await], [true, false]);
    owner.get("/admin/account/two-step/on").await.lacks("otpauth").has("10 recovery codes");
    send_code(&half_way(&app).await, &phone.code(&app)).await.is(400).has("has been used");
}

#[tokio::test]
async fn a_key_left_on_the_screen_runs_out() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let phone = Phone::scan(&key_page(&owner).await);
    app.clock.advance(30 * MINUTE);
    send_first_code(&owner, &phone.code(&app)).await.is(400).has("took too long");
}

#[tokio::test]
async fn neither_the_password_nor_the_code_is_enough_alone() {
    let app = TestApp::start().await;
    let (phone, _) = turn_on(&app, &app.owner().await).await;
    let stranger = app.browser();
    send_code(&stranger, &phone.code(&app)).await.is(303);
    assert!(!is_signed_in(&stranger).await);

    let browser = half_way(&app).await;
    browser.get("/admin/sign-in/code").await.is(200).has("one-time-code");
    send_code(&browser, "").await.is(400).has("is wrong");
    assert!(!is_signed_in(&browser).await && browser.cookie("waitlist_device").is_none());

    let code = phone.code(&app);
    send_code(&browser, &format!("{} {}", &code[..3], &code[3..])).await.is(303);
    assert!(is_signed_in(&browser).await);
}

#[tokio::test]
async fn each_code_is_good_once_even_on_two_nodes_at_once() {
    let app = TestApp::start().await;
    let other = app.another_node(&[]).await;
    let (phone, recovery) = turn_on(&app, &app.owner().await).await;
    for code in [&phone.code(&app), &recovery[0]] {
        let browsers = [half_way(&app).await, half_way(&other).await];
        let replies = join_all(browsers.iter().map(|browser| send_code(browser, code))).await;
        let mut statuses: Vec<_> = replies.iter().map(|reply| reply.status).collect();
        statuses.sort_unstable();
        assert_eq!(statuses, [303, 400]);
    }
    app.clock.advance(STEP);
    send_code(&half_way(&app).await, &phone.code(&app)).await.is(303);
}

#[tokio::test]
async fn recovery_codes_may_be_typed_loosely_and_end_when_new_ones_are_made() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let (_, old) = turn_on(&app, &owner).await;
    let typed = old[0].to_uppercase().replace('-', " ").replace('0', "O").replace('1', "l");
    send_code(&half_way(&app).await, &typed).await.is(303);
    owner.get("/admin/account").await.has("9 recovery codes");

    let new = recovery_codes(
        owner.post("/admin/account/recovery-codes").form(WITH_PASSWORD).followed().await,
    );
    let browser = half_way(&app).await;
    send_code(&browser, &old[1]).await.is(400);
    send_code(&browser, &new[1]).await.is(303);
    assert_eq!(deeds(&app).await[1], "owner@example.com: Signed in with a recovery code");
}

#[tokio::test]
async fn ten_wrong_codes_lock_a_client_out_however_often_it_gives_the_password() {
    let app = TestApp::start().await;
    let known = app.owner().await;
    let (phone, _) = turn_on(&app, &known).await;
    let last = half_way(&app).await;
    for _ in 0..10 {
        send_code(&half_way(&app).await, "wrong").await.is(400);
    }
    send_code(&last, &phone.code(&app)).await.is(429).has("10 of 10");

    sign_in(&known, OWNER, PASSWORD).await.is(303);
    assert_eq!(send_code(&known, &phone.code(&app)).await.location(), "/admin");
    assert!(is_signed_in(&known).await);
}

#[tokio::test]
async fn the_password_is_asked_for_again_after_ten_minutes_or_a_sign_out_everywhere() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let (phone, _) = turn_on(&app, &owner).await;
    let slow = half_way(&app).await;
    app.clock.advance(10 * MINUTE);
    send_code(&slow, &phone.code(&app)).await.is(400).has("Sign in again");

    let overtaken = half_way(&app).await;
    owner.post("/admin/account/sign-out-everywhere").await.is(303);
    send_code(&overtaken, &phone.code(&app)).await.is(400).has("Sign in again");
}

#[tokio::test]
async fn turning_it_off_forgets_the_key_and_the_codes() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    turn_on(&app, &owner).await;
    owner.post("/admin/account/two-step/off").form(WITH_PASSWORD).await.is(303);
    assert_eq!(sign_in(&app.browser(), OWNER, PASSWORD).await.location(), "/admin");
    owner.post("/admin/account/recovery-codes").form(WITH_PASSWORD).await.is(400).has("is off");
    assert_eq!(app.rows_in("recovery_codes").await, 0);
}

#[tokio::test]
async fn resetting_a_password_turns_it_off_only_when_asked_to() {
    let app = TestApp::start().await;
    turn_on(&app, &app.owner().await).await;
    let (site, database) =
        (Installation::new().await, [("DATABASE_URL", &*app.node.config.database_url)]);

    let kept = site.run(&["reset-password", OWNER], &database, PASSWORD).await;
    assert!(kept.stdout.contains("--disable-totp"), "{kept:?}");
    half_way(&app).await;

    site.run(&["reset-password", OWNER, "--disable-totp"], &database, PASSWORD).await;
    assert_eq!(sign_in(&app.browser(), OWNER, PASSWORD).await.location(), "/admin");
    assert_eq!(app.rows_in("recovery_codes").await, 0);
    let deed = "the command line: Turned off two-step sign-in for owner@example.com";
    assert!(deeds(&app).await.contains(&deed.into()));
}
