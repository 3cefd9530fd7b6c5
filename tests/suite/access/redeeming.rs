//! `/invites/check` and `/invites/redeem` give the gate's answers in their own words.

use super::*;

async fn check(app: &TestApp, claim: Value) -> Value {
    app.manage("POST", "/invites/check").json(claim).await.is(200).json()
}

#[tokio::test]
async fn a_shared_code_and_a_pass_are_checked_and_redeemed() {
    let app = TestApp::start().await;
    app.patch(json!({"guestPasses": 1})).await.is(200);
    app.code("PRESS", 1).await;
    let mut code = "press".to_owned();
    for (email, reason) in [(ANN, "+code"), (BOB, "+pass")] {
        let claim = json!({"email": email, "code": code});
        let before = app.export().await;
        let checked = check(&app, claim.clone()).await;
        assert_eq!((&checked["state"], &checked["entryId"]), (&json!("open"), &Value::Null));
        assert_eq!(check(&app, json!({"code": code})).await["state"], "open");
        app.redeem(json!({"code": code})).await.is(400).has("needs the address");
        assert_eq!(app.export().await, before);

        for (key, status) in [("one", 200), ("one", 200), ("two", 409)] {
            let call = app.manage("POST", "/invites/redeem").header("idempotency-key", key);
            call.json(claim.clone()).await.is(status);
        }
        assert_eq!(app.gate(email, None).await, reason);
        assert_eq!(check(&app, json!({"code": code})).await["state"], "redeemed");
        app.redeem(json!({"email": CY, "code": code})).await.is_problem(409, "invite-redeemed");
        code = only(app.passes_of(email).await);
    }
    app.assert_consistent().await;
}

#[tokio::test]
async fn an_ended_code_a_rejection_and_guessing_are_refused_as_at_the_gate() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    app.change_entry(ANN, json!({"action": "reject"})).await;
    let code = app.code("PRESS", 5).await;
    app.redeem(json!({"email": ANN, "code": "PRESS"})).await.is(404);
    for _ in 0..10 {
        app.manage("POST", "/invites/check").json(json!({"email": CY, "code": "X1"})).await.is(404);
    }
    app.redeem(json!({"email": CY, "code": "PRESS"})).await.is_problem(429, "rate-limited");
    let route = format!("/products/launch/codes/{}", code["id"].as_str().unwrap());
    app.manage("DELETE", &route).await.is(200);
    app.redeem(json!({"email": BOB, "code": "PRESS"})).await.is_problem(410, "invite-expired");
    assert_eq!(app.used().await, 0);
}

#[tokio::test]
async fn after_the_launch_any_address_redeems_but_a_used_code_speaks_for_nobody() {
    let app = TestApp::start().await;
    let (_, code, _) = app.invitee(ANN).await;
    let redeemed = app.redeem(json!({"email": BOB, "code": code})).await.is(200).json();
    assert_eq!(redeemed, json!({"email": BOB, "product": "launch"}));
    app.launch().await;
    app.redeem(json!({"code": code})).await.is(409);
    app.redeem(json!({"email": CY})).await.is(200);
    app.manage("DELETE", "/products/launch/launch").await.is(200);
    app.redeem(json!({"email": CY})).await.is(404);
}
