//! Where a webhook may go. Every URL here is a listener of the test's own.

use axum::response::{IntoResponse, Redirect};

use super::*;

/// The receiver by its address and by a name.
fn spellings(receiver: &Receiver) -> [String; 2] {
    [receiver.url().into(), receiver.url().replace("127.0.0.1", "localhost")]
}

#[tokio::test]
async fn a_private_address_is_refused_when_it_is_added() {
    let (app, receiver) = (TestApp::start().await, Receiver::answering(200).await);
    let owner = app.owner().await;
    for url in spellings(&receiver) {
        let refused = owner.post("/admin/webhooks").form(&[("url", &url)]).await;
        refused.is(400).has("WEBHOOK_ALLOW_PRIVATE").has(&url);
    }
    assert_eq!(app.rows_in("webhook_endpoints").await, 0);
}

#[tokio::test]
async fn a_private_address_is_refused_again_at_each_connection() {
    let ((app, owner), receiver) = (start().await, Receiver::answering(200).await);
    for url in spellings(&receiver) {
        Endpoint::add(&owner, &url, &[]).await;
    }
    app.join("ann@example.com").await.is(202);
    let strict = app.another_node(&[("WEBHOOK_ALLOW_PRIVATE", "false")]).await;
    drain(&strict).await;
    assert_eq!(receiver.received().len(), 0);
    let refusal = "The host has a private address. WEBHOOK_ALLOW_PRIVATE=true would allow it.";
    assert_eq!(app.texts("SELECT outcome FROM webhook_deliveries").await, [refusal; 2]);

    app.clock.advance(MINUTE);
    drain(&app).await;
    assert_eq!(receiver.received().len(), 2);
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let ((app, owner), target) = (start().await, Receiver::answering(200).await);
    let location = target.url().to_owned();
    let mover = StandIn::start(move |_| Redirect::temporary(&location).into_response()).await;
    let endpoint = Endpoint::add(&owner, &mover.url, &[]).await;
    app.join("ann@example.com").await.is(202);
    drain(&app).await;
    assert_eq!((mover.received().len(), target.received().len()), (1, 0));
    owner.get(&endpoint.page).await.has("307 Temporary Redirect, and redirects are not followed");
}

#[tokio::test]
async fn the_binary_delivers_past_a_proxy_and_keeps_the_url_out_of_its_log() {
    let (receiver, proxy) = (Receiver::answering(410).await, Receiver::answering(200).await);
    let installation = Installation::new().await;
    let settings = [ALLOW_PRIVATE[0], ("HTTP_PROXY", proxy.url()), ("LOG_LEVEL", "debug")];
    let mut server = installation.serve(&settings).await;

    let printed = server.printed();
    let set_up = &printed[printed.find("/admin/set-up/").unwrap()..];
    let account = [("email", OWNER), ("password", PASSWORD)];
    let signed_in = server.post(set_up.trim()).form(&account).send().await.unwrap();
    let cookie = (signed_in.headers().get_all("set-cookie").iter())
        .filter_map(|line| line.to_str().unwrap().split(';').next())
        .find(|cookie| cookie.starts_with("waitlist_session="))
        .unwrap();
    let form = [("url", format!("{}/hush-hush", receiver.url()))];
    let added = server.post("/admin/webhooks").header("cookie", cookie).form(&form).send().await;
    assert_eq!(added.unwrap().status(), 303);

    assert_eq!(server.join("ann@example.com").await, 202);
    eventually("it is switched off", async || server.log().contains("switched off")).await;
    assert!(server.end_with("TERM").await.success());
    assert_eq!((receiver.received().len(), proxy.received().len()), (1, 0));
    for secret in ["hush-hush", "whsec_", "ann@example.com"] {
        assert!(!server.log().contains(secret), "{secret} in {}", server.log());
    }
}
