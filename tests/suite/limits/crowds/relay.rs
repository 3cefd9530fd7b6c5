//! The owner's backend joins people with its key.

use super::*;

const BACKEND: &str = "192.0.2.10";

async fn key(app: &TestApp, fields: &[(&str, &str)]) -> String {
    let fields = [fields, &[("name", "Backend")]].concat();
    let page = app.owner().await.post("/admin/api-keys").form(&fields).followed().await.is(200);
    page.attributes("value").into_iter().find(|value| value.starts_with("wlk_")).unwrap()
}

async fn relay(app: &TestApp, key: &str, route: &str, body: Value) -> Reply {
    app.post(&format!("/v1/waitlist{route}")).peer(BACKEND).bearer(key).json(body).await
}

async fn join(app: &TestApp, key: &str, email: &str, visitor: &str) -> Reply {
    let body = json!({"email": email, "product": "launch", "ticket": true, "clientIp": visitor});
    relay(app, key, "", body).await
}

#[tokio::test]
async fn three_hundred_who_are_relayed_with_a_key_all_join_and_confirm() {
    let app = public_server(&[]).await;
    let (key, emails) = (key(&app, &[("scope", "write")]).await, addresses(CROWD));
    let joins = fifty_at_a_time(emails.iter().map(|email| join(&app, &key, email, VENUE))).await;
    let letters = letters(&app).await;
    let confirm = async |(reply, email): (Reply, &String)| {
        let ticket = Ticket::of(&reply.is(202).json());
        let code = code_in(&letters[email]);
        let body = json!({"token": ticket.token, "code": code, "clientIp": VENUE});
        relay(&app, &key, "/ticket/confirm", body).await.is(200);
    };
    fifty_at_a_time(joins.into_iter().zip(&emails).map(confirm)).await;
    assert_eq!(app.count("confirmed").await, 300);
}

#[tokio::test]
async fn a_relayed_visitor_has_the_limits_of_their_own_network() {
    let app = public_server(&[]).await;
    let emails = addresses(CROWD + 30);
    let joins =
        fifty_at_a_time(emails.iter().map(|email| join(&app, ADMIN_TOKEN, email, VENUE))).await;
    assert!(joins.iter().all(|reply| reply.status == 202));
    join(&app, ADMIN_TOKEN, "ann@example.com", VENUE).await.is(429);

    let typo = join(&app, ADMIN_TOKEN, "ann@exmaple.com", "2001:db8::1").await.is(202).json();
    for (visitor, status) in [(VENUE, 429), ("2001:db8::1", 202)] {
        let token = &typo["ticket"]["token"];
        let body = json!({"token": token, "email": "ann@example.com", "clientIp": visitor});
        relay(&app, ADMIN_TOKEN, "/ticket/correct", body).await.is(status);
    }

    // Without a key, neither the captcha nor the limit can be talked away.
    let script = Visitor::at(&app, VENUE);
    let mut body = json!({"email": "bo@example.com", "product": "launch", "clientIp": "192.0.2.1"});
    script.send("POST", "/v1/waitlist", Some(body.clone())).await.is_problem(400, "captcha-failed");
    body["captchaToken"] = script.solve().await.0.into();
    script.send("POST", "/v1/waitlist", Some(body)).await.is(429);
}

#[tokio::test]
async fn only_a_key_that_may_write_to_the_product_relays() {
    let app = public_server(&[("WAITLIST_PRODUCTS", "launch,other")]).await;
    let ticket = only(Visitor::at(&app, VENUE).join_many("ann", 1).await);
    let body = json!({
        "email": "bo@example.com", "product": "launch", "token": ticket.token, "code": "123456",
    });
    for wrong in [
        "wrong".into(),
        "wlk_wrong".into(),
        key(&app, &[("scope", "read")]).await,
        key(&app, &[("scope", "write"), ("product", "other")]).await,
    ] {
        for route in ["", "/ticket/confirm", "/ticket/correct"] {
            relay(&app, &wrong, route, body.clone()).await.is_problem(403, "admin-forbidden");
        }
    }
    assert_eq!(app.texts("SELECT email FROM entries").await, ["ann0@example.com"]);

    let key = key(&app, &[("scope", "write"), ("product", "launch")]).await;
    let refused = join(&app, &key, "bo@example.com", "unknown").await;
    refused.is_problem(400, "validation-failed").has("clientIp");
    assert_eq!(relay(&app, &key, "", body).await.is(202).header("x-quota-used"), "2");
}
