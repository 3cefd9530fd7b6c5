//! Sends every form from its own page, then again, and then reopens what it left in the history.

use std::collections::BTreeSet;

use actions::team::admins;
use admin::guarded_routes;

use super::*;
use crate::team::Phone;

type Values<'a> = &'a [(&'a str, &'a str)];

struct Walk {
    app: TestApp,
    browser: Browser,
    posted_to: Vec<String>,
}

impl Walk {
    async fn open(&self, page: &str) -> Tab {
        self.browser.open(page).await.is(200)
    }

    async fn press(&mut self, page: &str, button: &str, values: Values<'_>) -> Tab {
        let form = self.open(page).await.form(button);
        self.send(values.iter().fold(form, |form, (name, value)| form.with(name, value))).await
    }

    /// Presses a button that asks first, and then the one that answers.
    async fn insist(&mut self, page: &str, button: &str, answer: &str) -> Tab {
        let question = self.open(page).await.press(button).await;
        self.send(question.form(answer)).await
    }

    async fn send(&mut self, form: Form) -> Tab {
        let (what, before) = (format!("{} at {}", form.button, form.action), self.stored().await);
        let (click, second_click) = (form.call().unheard(), form.call());
        let (first, after) = (click.await, self.stored().await);
        assert_eq!(first.status, 303, "{what}: {}", first.body);
        assert!(after != before || form.button.starts_with("Sign"), "{what} did nothing");

        let second = second_click.await;
        assert_eq!(second.header("location"), first.location(), "{what}");
        let result = self.browser.arrive(form.action.clone(), second).await.is(200);
        result.reload().await.is(200);
        self.browser.open(form.action.as_str()).await.never_says("Allow header");
        assert!(self.stored().await == after, "{what} did more the second time");
        self.posted_to.push(form.action.path().into());
        result
    }

    /// All but which forms were sent, who is signed in, whom a question has counted, and how often
    /// a product was locked.
    async fn stored(&self) -> Vec<Vec<String>> {
        let tables = self.app.tables().await.into_iter();
        let left_out = ["keyed_calls", "sessions", "counted_entries", "products"];
        let tables = tables.filter(|table| !left_out.contains(&&**table));
        let mut rows = join_all(tables.map(async |table| self.app.rows_of(&table).await)).await;
        let products = "SELECT settings, CAST(last_turn AS TEXT), CAST(deleted_at AS TEXT) FROM products ORDER BY slug";
        rows.push(self.app.texts(products).await);
        rows
    }

    fn assert_covers(&self, patterns: impl Iterator<Item = &'static str>) {
        let fits = |pattern: &str, path: &str| {
            let (wanted, found) = (pattern.split('/'), path.split('/'));
            wanted.clone().count() == found.clone().count()
                && wanted
                    .zip(found)
                    .all(|(wanted, found)| wanted == found || wanted.starts_with('{'))
        };
        let missed = patterns.filter(|it| !self.posted_to.iter().any(|path| fits(it, path)));
        assert_eq!(BTreeSet::from_iter(missed), BTreeSet::new(), "give each route a step above");
    }
}

#[tokio::test]
async fn every_form_of_the_console_takes_effect_once_and_ends_on_a_page_that_can_be_reloaded() {
    let app = TestApp::with(&[("WEBHOOK_ALLOW_PRIVATE", "true")]).await;
    let set_up = admins::set_up_link(&app.node).await.unwrap().unwrap();
    let mut walk = Walk { browser: app.browser(), app, posted_to: Vec::new() };
    walk.press(&set_up, "Create account", &[("email", OWNER), ("password", PASSWORD)]).await;
    settings(&mut walk).await;
    launch_page(&mut walk).await;
    entries(&mut walk).await;
    flood(&mut walk).await;
    imports(&mut walk).await;
    broadcasts(&mut walk).await;
    sequence(&mut walk).await;
    prizes(&mut walk).await;
    access(&mut walk).await;
    invites(&mut walk).await;
    mail(&mut walk).await;
    sign_in_providers(&mut walk).await;
    developers(&mut walk).await;
    backups(&mut walk).await;
    team(&mut walk).await;
    account(&mut walk).await;
    let sure = [("confirmation", "launch")];
    walk.press(&format!("{PRODUCT}/settings/delete"), "Delete for good", &sure).await;

    let forms = guarded_routes().into_iter().filter(|route| route.method == "POST");
    // A preview changes nothing, and is shown in a frame.
    walk.assert_covers(forms.map(|route| route.path).filter(|path| !path.ends_with("/preview")));
}

async fn settings(walk: &mut Walk) {
    let page = |route| format!("{PRODUCT}{route}");
    walk.press("/admin/mail", "Skip this step", &[]).await.says("Step 4 of 5");
    walk.press(PRODUCT, "Skip", &[]).await;
    walk.press(&page("/address"), "Save and go on", &[("name", "Launch day"), ("slug", "launch")])
        .await;
    walk.press("/admin/products", "Create product", &[("name", "Other")]).await.says("Created");
    walk.press(&page("/settings/copy"), "Create the copy", &[("name", "Twin")]).await;
    walk.press(&page("/settings"), "Save settings", &[("home", "on")]).await.says("Saved.");
    walk.press(&page("/share"), "Save URL", &[("site_url", "https://site.example/")]).await;
    walk.press(&page("/questions"), "Save form", &[("label_1", "Role")]).await;
    walk.insist(&page("/questions"), "Remove", "Remove the question").await;
    walk.press(&page("/mails?kind=welcome"), "Save", &[("subject", "Hello")]).await;
}

async fn launch_page(walk: &mut Walk) {
    let page = |route| format!("{PRODUCT}{route}");
    walk.press(&page("/page"), "Save draft", &[("headline", "Hello")]).await;
    walk.press(&page("/page/discard"), "Discard the draft", &[]).await.says("As published");
    walk.press(&page("/page"), "Add section", &[]).await;
    walk.press(&page("/page"), "Publish", &[]).await;
    walk.press("/admin/time-zone", "Save time zone", &[]).await;
    let form = walk.open(&page("/pictures")).await.form("Upload");
    walk.send(form.with_file("picture", PNG)).await;
    let id = only(walk.app.texts("SELECT id FROM pictures").await);
    walk.press(&format!("{PRODUCT}/pictures/{id}/remove"), "Remove the picture", &[]).await;
}

async fn entries(walk: &mut Walk) {
    let members = walk.app.members(8).await;
    walk.app.friend_of(&members[0], "friend@example.com").await;
    let new = [("email", ANN), ("confirmed", "on")];
    let ann = walk.press(&format!("{PRODUCT}/entries/new"), "Add", &new).await.url.to_string();
    walk.press(&ann, "Add note", &[("note", "Met her")]).await.says("Added a note");
    let moving = format!("{ann}?change=bump");
    walk.press(&moving, "Move", &[("places", "3")]).await.says("from rank 10 to rank 7");
    walk.press(&ann, "Resend their link", &[]).await;
    walk.insist(&ann, "Remove", "Remove 1 person").await;
    walk.press(&ann, "Put back in line", &[]).await;
    let selection = [("id", &*walk.app.entry_id(ANN).await), ("action", "tag"), ("tag", "press")];
    walk.press(&format!("{PRODUCT}/entries"), "Apply", &selection).await;
    let saving = format!("{PRODUCT}/filters/new?tag=press");
    walk.press(&saving, "Save filter", &[("name", "Press")]).await;
    let saved = only(walk.app.texts("SELECT id FROM saved_filters").await);
    let saved = format!("{PRODUCT}/filters/{saved}");
    walk.press(&saved, "Save filter", &[("name", "Writers")]).await;
    walk.press(&format!("{saved}/delete"), "Delete the filter", &[]).await;
    walk.press(&format!("{PRODUCT}/referrals"), "Withdraw 1", &[]).await.says("Withdrew 1");
}

async fn flood(walk: &mut Walk) {
    for start in [0, 550] {
        walk.app
            .join_all(&Vec::from_iter((start..start + 550).map(|it| format!("{it}@junk.example"))))
            .await;
    }
    walk.press(PRODUCT, "Block junk.example", &[]).await;
    let count = format!("{PRODUCT}/entries/all?domain=junk.example&action=remove");
    let progress =
        walk.open(&count).await.press("Apply to 1,100").await.says("1,000 of 1,100 so far");
    walk.send(progress.form("Stop")).await.says("It changed 1,000 people.");
    walk.press(&count, "Apply to 100", &[]).await.says("It changed 100 people.");
}

async fn sign_in_providers(walk: &mut Walk) {
    let (page, login) =
        ("/admin/visitor-sign-in/github", [("client_id", "id"), ("client_secret", "secret")]);
    walk.press(page, "Switch on", &login).await.says("Continue with GitHub");
    walk.press(&format!("{page}/remove"), "Switch it off", &[]).await;
    let provider = Provider::start().await;
    let login = [
        ("name", "Work"),
        ("issuer", &provider.stand_in.url),
        ("client_id", "id"),
        ("client_secret", "secret"),
    ];
    walk.press("/admin/team-sign-in", "Switch on", &login).await.says("Continue with Work");
}

async fn imports(walk: &mut Walk) {
    for button in ["Discard the file", "Import"] {
        let form = walk.open(&format!("{PRODUCT}/import")).await.form("Upload and preview");
        let preview = walk.send(form.with_file("file", b"email\nnew@example.com\n")).await;
        let form = preview.forms().into_iter().find(|form| form.button.starts_with(button));
        walk.send(form.unwrap()).await;
    }
    actions::import::step(&walk.app.node).await.unwrap();
    let run = only(walk.app.texts("SELECT id FROM import_runs").await);
    walk.press(&format!("{PRODUCT}/import/{run}/undo"), "Undo the import", &[]).await;
}

async fn broadcasts(walk: &mut Walk) {
    let words = [("subject", "News"), ("markdown", "Soon.")];
    let draft = walk.press(&format!("{PRODUCT}/broadcasts/new"), "Save draft", &words).await;
    let page = draft.url.as_str();
    walk.press(page, "Save and send test", &[]).await;
    walk.insist(page, "Send…", "Send it now").await;
    walk.press(page, "Pause", &[]).await;
    walk.insist(page, "Cancel", "Cancel the broadcast").await;
}

async fn sequence(walk: &mut Walk) {
    let page = &format!("{PRODUCT}/sequence");
    let several = [("several_steps_a_day", "on")];
    walk.press(&format!("{PRODUCT}/emails"), "Save settings", &several).await;
    let words = [("subject", "Hello"), ("markdown", "Soon.")];
    let step = walk.press(&format!("{page}/new"), "Save", &words).await.url.to_string();
    walk.press(&step, "Save and send test", &[]).await;
    walk.press(&step, "Switch on", &[]).await;
    walk.press(&format!("{step}/delete"), "Delete the step", &[]).await;
    walk.press("/admin/notifications", "Save", &[("digest", "weekly")]).await;
}

async fn prizes(walk: &mut Walk) {
    let page = |route| format!("{PRODUCT}{route}");
    let row = [("rewards.0.referrals", "9"), ("rewards.0.title", "Tea")];
    walk.press(&page("/page"), "Publish", &row).await;
    walk.press(&page("/rewards"), "Save", &[("hold", "all")]).await;
    walk.press(&page("/rewards/9"), "Add the codes", &[("codes", "TEA")]).await;
    walk.press("/admin/throwaway-domains", "Save", &[("domains", "trash.example")]).await;
    let end = (walk.app.clock.now() + days(2)).date() + "T09:00";
    let terms = [("title", "Win"), ("rules", "None."), ("top_prizes", "Gold"), ("ends_at", &end)];
    let contest = walk.press(&page("/contests/new"), "Announce the contest", &terms).await;
    let cancel = format!("{}/cancel", contest.url.path());
    walk.press(&cancel, "Cancel it in public", &[("reason", "No sponsor")]).await;
}

async fn access(walk: &mut Walk) {
    let page = |route| format!("{PRODUCT}{route}");
    let next = walk.press(&page("/review"), "Reject R", &[]).await;
    walk.send(next.form("Undo U")).await.says("Undone");
    walk.press(&page("/questions"), "Save form", &[("label_1", "Role")]).await;
    walk.press(&page("/entries"), "Save columns", &[]).await;
    walk.press(&page("/passes"), "Save", &[("guest_passes", "2")]).await;
    walk.press(&page("/codes"), "Add the link", &[]).await;
    let code = walk.press(&page("/codes/new"), "Create code", &[("uses", "3")]).await;
    let code = code.url.path().to_owned();
    walk.press(&code, "Save", &[("uses", "4")]).await;
    walk.press(&format!("{code}/end"), "End the code", &[]).await.says("The code has ended");
}

async fn invites(walk: &mut Walk) {
    let page = &format!("{PRODUCT}/invites");
    let ann = &format!("{PRODUCT}/entries/{}", walk.app.entry_id(ANN).await);
    walk.press(ann, "Invite", &[]).await.says("Invited 1 person.");
    walk.app.deliver().await;
    walk.press(ann, "Resend invite", &[]).await;
    walk.press(ann, "Revoke invite", &[]).await;
    walk.press(&format!("{page}/wave?people=2"), "Invite 2", &[]).await.says("Invited 2.");
    walk.app.execute("UPDATE waves SET finished_at = NULL WHERE size = 2").await;
    walk.press(page, "Stop", &[]).await;
    walk.press(&format!("{page}/autopilot"), "Switch on", &[("zone", "UTC")]).await;
    let url = [("launch_url", "https://app.example.com")];
    walk.press(&format!("{page}/settings"), "Save", &url).await;
    walk.press(&format!("{page}/launch"), "Admit everyone", &[("confirmation", "launch")]).await;
}

async fn mail(walk: &mut Walk) {
    walk.app.relay.when(|step| step == Step::Recipient(ANN), Act::Refuse("550 5.1.1 unknown"));
    walk.press("/admin/mail", "Send test email", &[("email", ANN)]).await;
    walk.app.deliver().await;
    walk.press("/admin/suppressions", "Lift", &[]).await;
    walk.press("/admin/outbox?state=failed", "Retry", &[]).await;
    walk.press("/admin/suppressions", "Save domains", &[("domains", "junk.example")]).await;
    walk.press("/admin/rate-limits", "Save reserve", &[("reserve", "1")]).await;
    let through_cloudflare = walk.app.get("/v1/waitlist/suggestion").peer("172.70.1.1");
    through_cloudflare.header("cf-connecting-ip", "192.0.2.1").await.is(200);
    walk.press("/admin/rate-limits", "Confirm this proxy", &[]).await;
    walk.app.execute("UPDATE mail_state SET bulk_paused_at = 1").await;
    walk.press("/admin/outbox", "Resume", &[]).await;
    walk.press("/admin/outbox", "Cancel", &[]).await;
    walk.app
        .execute("INSERT INTO suppressions VALUES ('ab', NULL, 'bounce', 1, NULL, NULL, NULL)")
        .await;
    walk.press("/admin/suppressions/lift-all", "Lift them", &[]).await;
    walk.press("/admin/mail-reports", "Save the secret", &[("signing_secret", "whsec_AAAA")]).await;
    walk.press("/admin/mail", "Save", &[("bulk_from", "news@example.com")]).await;

    let port = walk.app.relay.address.port().to_string();
    for _ in 0..2 {
        let relay = [("host", "127.0.0.1"), ("port", &port), ("security", "plain")];
        walk.press("/admin/mail/providers/new?preset=smtp", "Connect", &relay).await;
    }
    walk.press("/admin/mail", "Move up", &[]).await;
    for id in walk.app.texts("SELECT id FROM mail_providers").await {
        walk.press(&format!("/admin/mail/providers/{id}/remove"), "Remove it", &[]).await;
    }
    walk.app.execute("UPDATE transports SET fault = 'Down', paused_until = 9000000000000").await;
    walk.press("/admin/mail", "Try again now", &[]).await;
}

async fn developers(walk: &mut Walk) {
    let key = [("name", "App"), ("scope", "read")];
    let shown = walk.press("/admin/api-keys", "Create key", &key).await;
    assert!(shown.value_of("secret").starts_with("wlk_"));
    shown.reload().await.never_says("Copy the key");
    walk.insist("/admin/api-keys", "Revoke", "Revoke the key").await;

    let url = format!("http://127.0.0.1:{}/", free_port());
    let chat = [("url", &*url), ("chat", "slack")];
    let chat = walk.press("/admin/notifications/chats/new", "Connect", &chat).await;
    walk.press(&format!("{}/settings", chat.url.path()), "Save", &[("name", "Ours")]).await;
    let shown = walk.press("/admin/webhooks/new", "Add webhook", &[("url", &url)]).await;
    assert!(shown.value_of("secret").starts_with("whsec_"));
    let log = shown.url.path().strip_suffix("/secret").unwrap();
    let settings = &format!("{log}/settings");
    walk.press(log, "Send test event", &[]).await;
    walk.press(log, "Replay", &[]).await;
    walk.press(log, "Switch off", &[]).await;
    walk.press(settings, "Save", &[("name", "Ours")]).await;
    let replaced = walk.press(settings, "Replace the secret", &[]).await;
    assert_ne!(replaced.value_of("secret"), shown.value_of("secret"));
    walk.press(&format!("{log}/delete"), "Delete for good", &[]).await;
}

async fn backups(walk: &mut Walk) {
    walk.press("/admin/backups", "Download a backup", &[("password", PASSWORD)]).await;
    walk.app.execute(r#"INSERT INTO settings VALUES ('backup_bucket', '{"url":"s3://b","endpoint":"http://127.0.0.1:9","region":"","key_id":"k","secret":"s"}')"#).await;
    walk.press("/admin/backups", "Stop off-site backups", &[]).await;
}

async fn team(walk: &mut Walk) {
    let invitation = [("email", "val@example.com"), ("all_products", "on")];
    walk.press("/admin/team/invite", "Create invitation link", &invitation).await;
    let val = &crate::team::member_page(&walk.app, "val@example.com").await;
    let link = walk.press(val, "Create new link", &[]).await.value_of("invitation");
    let owner = std::mem::replace(&mut walk.browser, walk.app.browser());
    walk.press(&link, "Create account", &[("password", PASSWORD)]).await.says("Products");
    walk.browser = owner;
    walk.press(val, "Save", &[("role", "owner")]).await;
    walk.press(&format!("{val}/remove"), "Remove from the team", &[]).await;
}

async fn account(walk: &mut Walk) {
    let (page, password) = ("/admin/account", [("two_step_password", PASSWORD)]);
    let same = [("current_password", PASSWORD), ("password", PASSWORD)];
    walk.press(page, "Change password", &same).await.says("Your password is changed");
    let key = walk.press(page, "Set up two-step sign-in", &password).await;
    let code = Phone::scan(&key.reply).code(&walk.app);
    walk.send(key.form("Turn on").with("code", &code)).await.says("Save your recovery codes");
    let codes = walk.press(page, "Make new recovery codes", &password).await.value_of("codes");

    let sign_in = [("email", OWNER), ("password", PASSWORD)];
    for (button, code) in ["Sign out", "Sign out everywhere"].into_iter().zip(codes.lines()) {
        walk.press(page, button, &[]).await.says("Forgot your password?");
        let half_way = walk.press(page, "Sign in", &sign_in).await;
        walk.send(half_way.form("Use recovery code").with("code", code)).await.says("Your account");
    }
    walk.open(page).await.says("You have 8 recovery codes left");
    walk.press(page, "Turn off", &password).await;
}

#[tokio::test]
async fn so_does_every_form_that_a_visitor_reaches_by_a_link_in_a_mail() {
    let app = TestApp::start().await;
    app.owner().await;
    let confirm = app.pending(ANN).await;
    let mut walk = Walk { browser: app.browser(), app, posted_to: Vec::new() };
    let page = walk.press(&confirm, "Confirm my place", &[]).await.url.to_string();
    walk.press(&page, "Send message", &[("message", "When?")]).await.says("on its way");
    walk.press(&page, "Stop updates", &[]).await.says("You no longer get updates");
    walk.press(&page, "Resume updates", &[]).await;
    walk.app.deliver().await;
    walk.press(&page, "Replace my links", &[]).await.says("We are sending you a new one");
    let page = walk.app.letter_to(ANN).await.link("/status");
    walk.press(&page, "Leave the line", &[]).await.says("You have left the line");
    let page = walk.app.letter_to(ANN).await.link("/status");
    walk.press(&page, "Get back in line", &[]).await.says("Welcome back");

    walk.app.broadcast(json!({"subject": "News", "markdown": "Soon."})).await;
    let unsubscribe = only(walk.app.settle().await).link("/unsubscribe/");
    walk.app.post(&unsubscribe).await.is(200);
    walk.press(&unsubscribe, "Resume updates", &[]).await.says("You get updates");

    for (wait, button) in [(days(8), "Get back in line"), (HOUR, "Accept my invite")] {
        walk.app.wave(1).await;
        let invite = walk.app.letter_to(ANN).await.link("/invite/");
        walk.app.clock.advance(wait);
        walk.press(&invite, button, &[]).await;
    }
    walk.press(&page, "Email me the link", &[]).await;
    let data = walk.app.letter_to(ANN).await.link("/data/");
    walk.press(&data, "Erase my data", &[]).await.says("Your data is erased");
}
