//! "May this person have an account?"

use super::*;
use crate::line::sentences::{STATUSES, arrange};

#[tokio::test]
async fn each_status_has_its_answer_alone_with_a_code_and_after_the_launch() {
    for status in STATUSES {
        let (alone, with_code) = match status {
            "invited" | "invited but not delivered" => ("+invite", "+invite"),
            "admitted" => ("+admitted", "+admitted"),
            "expired" => ("invite_expired", "+code"),
            "rejected" | "rejected and told" => ("rejected", "rejected"),
            _ if status.starts_with("waiting") => ("waiting", "+code"),
            _ => ("not_invited", "+code"),
        };
        let app = TestApp::start().await;
        arrange(&app, status).await;
        app.code("PRESS", 5).await;
        assert_eq!(app.gate(ANN, None).await, alone, "{status}");
        for code in [Some("PRESS"), Some("PRESS"), None] {
            assert_eq!(app.gate("ANN@example.com", code).await, with_code, "{status}");
        }
        assert_eq!(app.used().await, i64::from(with_code == "+code"), "{status}");
        app.launch().await;
        assert!(app.gate(ANN, None).await.starts_with('+'), "{status}");
        app.settle().await;
        app.assert_consistent().await;
    }
}

#[tokio::test]
async fn an_invite_makes_one_account_whichever_address_brings_it() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    app.wave(1).await;
    let code = app.looked_up(ANN).await["inviteCode"].take();
    let answers = join_all([BOB, CY].map(|email| app.gate(email, code.as_str()))).await;
    assert_eq!(answers.iter().filter(|answer| *answer == "+invite").count(), 1);
    assert_eq!(app.gate(ANN, code.as_str()).await, "code_used");
    app.redeem(json!({"code": code})).await.is(409);

    let entry = format!("{PRODUCT}/entries/{}", app.entry_id(ANN).await);
    app.owner().await.open(&entry).await.says("Another address used the invite");
    app.code("PRESS", 2).await;
    assert_eq!((app.gate(ANN, Some("PRESS")).await, app.used().await), ("+code".into(), 1));
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_yes_follows_a_correction_and_ends_with_an_erasure() {
    let (typo, right) = ("typo@example.com", "right@example.com");
    let app = TestApp::start().await;
    app.invitee(typo).await;
    assert_eq!(app.gate(typo, None).await, "+invite");
    let answers = async || join_all([typo, right].map(|email| app.gate(email, None))).await;
    app.correct_entry(typo, right).await;
    assert_eq!(answers().await, ["not_invited", "+invite"]);
    app.change_entry(right, json!({"action": "erase"})).await;
    assert_eq!(answers().await, ["not_invited", "not_invited"]);
}

#[tokio::test]
async fn an_import_is_not_undone_once_someone_in_it_has_passed_the_gate() {
    let app = TestApp::start().await;
    crate::import::import(&app, format!("email,status\n{ANN},admitted\n{BOB},subscribed")).await;
    assert_eq!(app.gate(ANN, None).await, "+admitted");
    let run = only(app.texts("SELECT id FROM import_runs").await);
    let page = app.owner().await.open(&format!("{PRODUCT}/import/{run}/undo")).await;
    page.says("Everyone in it stays");
}

#[tokio::test]
async fn a_double_click_gets_two_yeses_for_one_use() {
    let app = TestApp::start().await;
    app.code("PRESS", 1).await;
    assert_eq!(join_all([ANN; 6].map(|email| app.gate(email, Some("PRESS")))).await, ["+code"; 6]);
    assert_eq!((app.used().await, app.count("admitted").await), (1, 1));
}

#[tokio::test]
async fn someone_who_has_passed_the_gate_is_not_sent_a_code_for_a_second_account() {
    let app = TestApp::start().await;
    let (ann, _, link) = app.invitee(ANN).await;
    app.post(&link).await.is(303);
    app.patch(json!({"launchUrl": "https://app.example.com/"})).await.is(200);
    assert_eq!(app.gate(ANN, None).await, "+admitted");
    app.act(&ann, "invite-again").await.is(409);
    assert_eq!(app.gate(ANN, None).await, "+admitted");
}

#[tokio::test]
async fn the_yes_of_the_launch_ends_on_reopening_for_whoever_it_did_not_admit() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    app.code("PRESS", 1).await;
    assert_eq!(app.gate("zoë@example.com", None).await, "invalid_address");
    app.launch().await;
    for email in [ANN, BOB, "zoë@example.com"] {
        assert_eq!(app.gate(email, Some("PRESS")).await, "+launched");
    }
    assert!(app.settle().await.is_empty());
    assert_eq!((app.used().await, app.export().await.len()), (0, 1));

    app.manage("DELETE", "/products/launch/launch").await.is(200);
    assert_eq!(app.gate(ANN, None).await, "+admitted");
    app.change_entry(ANN, json!({"action": "erase"})).await;
    assert_eq!(
        join_all([ANN, BOB, CY].map(|email| app.gate(email, None))).await,
        ["not_invited"; 3]
    );
    assert_eq!(app.gate(ANN, Some("PRESS")).await, "+code");
    assert_ne!(app.looked_up(ANN).await["unsubscribedAt"], Value::Null);
}

#[tokio::test]
async fn someone_who_joined_through_a_link_need_not_confirm_twice() {
    let app = TestApp::start().await;
    app.code("PRESS", 2).await;
    app.join_through("PRESS", ANN).await;
    assert_eq!((app.gate(ANN, None).await, app.used().await), ("+code".into(), 1));
    assert!(app.settle().await.is_empty());
    app.manage("PUT", "/blocked-domains").json(json!({"domains": ["junk.example"]})).await.is(200);
    assert_eq!(app.gate("a@junk.example", Some("PRESS")).await, "domain_blocked");
}

#[tokio::test]
async fn another_products_codes_and_invites_are_unknown() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,other")]).await;
    app.member(ANN).await;
    app.wave(1).await;
    app.code("PRESS", 1).await;
    for code in [json!("PRESS"), app.looked_up(ANN).await["inviteCode"].take()] {
        let answer = app
            .manage("POST", "/gate")
            .json(json!({"product": "other", "email": ANN, "code": code}));
        assert_eq!(
            answer.await.is(200).json(),
            json!({"allowed": false, "reason": "code_unknown"})
        );
    }
}
