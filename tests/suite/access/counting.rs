//! A wave takes those whom its question counted, and the autopilot counts seats that are taken.

use super::*;

async fn invited(app: &TestApp) -> Vec<String> {
    let entries = app.listed("status=invited&sort=oldest").await;
    entries.iter().map(|entry| entry["email"].as_str().unwrap().into()).collect()
}

async fn autopilots_question(app: &TestApp) -> Tab {
    let form =
        app.owner().await.open(&format!("{PRODUCT}/invites/autopilot")).await.form("Switch on");
    form.with("plan", "seats").submit().await
}

#[tokio::test]
async fn the_autopilot_asks_again_when_it_would_invite_more_than_it_said() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    let question = autopilots_question(&app).await.says("Invite 1 person now?");
    app.members(2).await;
    let again = question.press("Invite them and switch it on").await;
    app.catch_up().await;
    assert_eq!(app.count("invited").await, 0);
    again.says("Invite 3 people now?").press("Invite them and switch it on").await;
    app.catch_up().await;
    assert_eq!(app.count("invited").await, 3);
}

#[tokio::test]
async fn the_autopilots_question_leaves_out_those_whom_it_passes_over() {
    let app = TestApp::start().await;
    app.invitee(ANN).await;
    app.manage("DELETE", &format!("/entries/{}/invite", app.entry_id(ANN).await)).await.is(200);
    app.member(BOB).await;
    autopilots_question(&app).await.says("Invite 1 person now?");
}

#[tokio::test]
async fn a_wave_invites_those_whom_its_preview_showed_and_nobody_in_their_place() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    app.member(BOB).await;
    app.member(CY).await;
    let preview = app.owner().await.open(&format!("{PRODUCT}/invites/wave?people=2")).await;
    app.leave(&ann).await;
    app.change_entry(CY, json!({"action": "to_front"})).await;
    preview.press("Invite 2").await.says("Invited 1 of 2.");
    assert_eq!(invited(&app).await, [BOB]);
}

#[tokio::test]
async fn a_wave_too_large_to_name_its_people_says_so_and_keeps_to_its_number() {
    let app = TestApp::start().await;
    app.fill(1002).await;
    let owner = app.owner().await;
    let preview = async |size| owner.open(&format!("{PRODUCT}/invites/wave?people={size}")).await;
    preview(1000).await.never_says("whoever is next").says("These are the first 50.");
    preview(1001).await.says("whoever is next").press("Invite 1,001").await;
    app.catch_up().await;
    assert_eq!(app.count("invited").await, 1001);
}

#[tokio::test]
async fn inviting_an_erased_person_from_an_older_tab_leaves_no_wave() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    let owner = app.owner().await;
    let older = owner.open(&format!("{PRODUCT}/entries/{}", app.entry_id(ANN).await)).await;
    app.change_entry(ANN, json!({"action": "erase"})).await;
    older.press("Invite").await.says("Nobody was invited").never_says("Chosen people");
    assert_eq!(app.read("/products/launch/waves").await["waves"], json!([]));
    owner.open("/admin/audit").await.is(200).never_says("Started a wave");
}

#[tokio::test]
async fn an_undelivered_invite_frees_its_seat_in_time_and_stays_open() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    app.member(BOB).await;
    app.relay.when(|step| step == Step::Recipient(ANN), Act::Refuse("552 5.2.2 mailbox full"));
    app.keep_seats_filled(1).await;
    app.settle().await;
    app.clock.advance(days(7) - SECOND);
    app.settle().await;
    assert_eq!(invited(&app).await, [ANN]);
    app.clock.advance(SECOND);
    app.settle().await;
    assert_eq!(invited(&app).await, [ANN, BOB]);
    assert_eq!(app.gate(ANN, None).await, "+invite");
}
