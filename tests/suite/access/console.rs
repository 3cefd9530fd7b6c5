//! The console's Invites section.

use super::*;

const APP: &str = "https://app.example.com/";

async fn open(app: &TestApp, route: &str) -> Tab {
    app.owner().await.open(&format!("{PRODUCT}{route}")).await.is(200)
}

async fn app_url(app: &TestApp) -> Value {
    app.read("/products/launch").await["launchUrl"].take()
}

#[tokio::test]
async fn the_invites_page_has_one_main_action_that_fits_the_list() {
    let app = TestApp::start().await;
    assert_eq!(open(&app, "/invites").await.all("main .primary"), ["Share your page"]);
    app.members(3).await;
    let page = open(&app, "/invites").await.says("Give guest passes");
    assert_eq!(page.all("main .primary"), ["Invite people…"]);
    assert_eq!(page.value_of("people"), "3");

    open(&app, "/passes").await.form("Save").with("guest_passes", "1").submit().await.is(200);
    page.reload().await.never_says("Give guest passes").says("Guest passes");
}

#[tokio::test]
async fn a_wave_asks_for_the_apps_url_once_and_a_bad_one_invites_nobody() {
    let app = TestApp::start().await;
    app.members(2).await;
    let form = open(&app, "/invites/wave?people=1").await.form("Invite 1");
    let refused = form.with("launch_url", "ftp://example.com").submit().await.is(400);
    assert_eq!(refused.value_of("launch_url"), "ftp://example.com");
    assert_eq!(app.count("invited").await, 0);

    refused.form("Invite 1").with("launch_url", APP).submit().await.says("Invited 1.");
    assert_eq!(app_url(&app).await, APP);
    open(&app, "/invites/wave?people=1").await.says(APP).never_says("Your app's URL");
}

#[tokio::test]
async fn an_older_preview_does_not_replace_the_apps_url() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    let older = open(&app, "/invites/wave?people=1").await.form("Invite 1");
    app.patch(json!({"launchUrl": APP})).await.is(200);
    older.with("launch_url", "https://old.example.com/").submit().await.says("Invited 1.");
    assert_eq!(app_url(&app).await, APP);
}

#[tokio::test]
async fn the_autopilot_and_admitting_everyone_ask_for_the_apps_url_too() {
    let app = TestApp::start().await;
    let form = open(&app, "/invites/autopilot").await.form("Switch on").with("zone", "UTC");
    form.with("launch_url", APP).submit().await.says("The autopilot is on.");
    assert_eq!(app_url(&app).await, APP);

    app.patch(json!({"launchUrl": ""})).await.is(200);
    let form = open(&app, "/invites/launch").await.form("Admit everyone");
    let refused = form.with("confirmation", "launch").submit().await.is(400);
    let form = refused.says("needs your app's URL").form("Admit everyone");
    form.with("launch_url", APP).submit().await.says("The waitlist has ended");
    open(&app, "/invites/launch").await.press("Reopen the waitlist").await.says("joins again");
}

#[tokio::test]
async fn after_a_rename_every_save_lands_on_the_new_url() {
    let app = TestApp::start().await;
    app.members(3).await;
    app.patch(json!({"slug": "lantern"})).await.is(200);
    let end = (app.clock.now() + days(2)).date() + "T09:00";
    let terms = [("title", "Win"), ("rules", "None."), ("top_prizes", "Gold"), ("ends_at", &end)];
    let launch = [("confirmation", "Lantern"), ("launch_url", APP)];
    let saves = [
        ("/invites/wave?people=1", "Invite 1", &[][..]),
        ("/invites/settings", "Save", &[]),
        ("/invites/autopilot", "Switch on", &[("zone", "UTC")]),
        ("/passes", "Save", &[]),
        ("/codes", "Add the link", &[]),
        ("/codes/new", "Create code", &[]),
        ("/rewards", "Save", &[]),
        ("/contests/new", "Announce the contest", &terms),
        ("/invites/launch", "Admit everyone", &launch),
    ];
    let page = open(&app, "/invites/launch").await;
    page.press("Admit everyone").await.says("Type “lantern” to admit everyone.");
    for (route, button, values) in saves {
        let form = open(&app, route).await.form(button);
        let form = values.iter().fold(form, |form, (name, value)| form.with(name, value));
        let reply = form.call().await.is(303);
        assert!(reply.location().starts_with("/admin/products/lantern/"), "{route}");
    }
}

#[tokio::test]
async fn a_refused_code_keeps_its_form_and_ending_one_asks_first() {
    let app = TestApp::start().await;
    let form = open(&app, "/codes/new").await.form("Create code").with("code", "PRESS");
    let refused = form.with("uses", "0").submit().await.is(400);
    let page = refused.form("Create code").with("uses", "2").submit().await.says("PRESS Active");
    let question = app.owner().await.open(&format!("{}/end", page.url.path())).await;
    page.reload().await.says("Active");
    question.says("End PRESS for good?").press("End the code").await.says("PRESS Ended");
}
