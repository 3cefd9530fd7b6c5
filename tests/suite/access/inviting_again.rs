//! The owner sends a new invite to someone whose first one did not let them in.

use super::*;

/// Gives Ann and the code that she has lost.
async fn lose_invite(app: &TestApp, how: &str) -> (Member, String) {
    let ann = if how == "used after she was admitted" {
        app.code("PRESS", 1).await;
        app.member_with(json!({"email": ANN, "accessCode": "PRESS"})).await
    } else {
        app.invitee(ANN).await.0
    };
    let code = app.invite_code(ANN).await;
    if how == "expired" {
        app.clock.advance(days(8));
    } else {
        assert_eq!(app.gate(BOB, Some(&code)).await, "+invite");
    }
    app.settle().await;
    (ann, code)
}

#[tokio::test]
async fn a_lost_invite_is_replaced_from_the_console_and_the_api() {
    for how in ["expired", "used", "used after she was admitted"] {
        for door in ["console", "entry", "wave"] {
            let app = TestApp::start().await;
            let (ann, old) = lose_invite(&app, how).await;
            let (id, old_link) = (app.entry_id(ANN).await, app.link_for(ANN, "/invite/").await);
            match door {
                "console" => {
                    let page = app.owner().await.open(&format!("{PRODUCT}/entries/{id}")).await;
                    let form = page.form("Send a new invite");
                    form.double_click().await.says("The invite is queued");
                }
                "entry" => drop(app.manage("POST", &format!("/entries/{id}/invite")).await.is(200)),
                _ => {
                    let wave = app.manage("POST", "/products/launch/waves");
                    let wave = wave.json(json!({"entries": [id]})).await.is(201).json();
                    assert_eq!(wave["invited"], 1, "{how}");
                }
            }
            let new = app.invite_code(ANN).await;
            let mut letters = app.settle().await;
            letters.retain(|letter| letter.text().contains("/invite/"));
            assert!(only(letters).text().contains(&new), "{how}, {door}");
            app.get(&old_link).await.lacks(if how == "expired" { &old } else { &new });
            let ann = Member { token: token_in(&app.link_for(ANN, "/status").await).into(), ..ann };
            app.status_page(&ann).await.has("Email me my invite");
            assert_eq!(app.gate(CY, Some(&old)).await, "code_unknown");
            assert!(app.gate(ANN, None).await.starts_with('+'), "{how}, {door}");
            app.manage("POST", &format!("/entries/{id}/invite")).await.is(409);
            app.assert_consistent().await;
        }
    }
}

#[tokio::test]
async fn a_new_invite_expires_like_the_first_and_no_wave_of_the_next_sends_one() {
    let app = TestApp::start().await;
    lose_invite(&app, "expired").await;
    let route = format!("/entries/{}/invite", app.entry_id(ANN).await);
    assert_eq!(app.manage("POST", &route).await.is(200).json()["status"], "invited");
    app.settle().await;
    app.clock.advance(days(7));
    app.keep_seats_filled(1).await;
    assert_eq!(app.wave(1).await["invited"], 0);
    assert_eq!(app.status_of(ANN).await, "expired");
}
