//! Filters, the audit log and test mails that name an address, when it is corrected and erased.

use super::*;

const TYPO: &str = "ann@exmaple.com";

#[tokio::test]
async fn a_corrected_and_then_erased_address_is_in_no_table_and_no_filter_widens() {
    let app = TestApp::start().await;
    let endpoint = json!({"url": "https://example.com/"});
    app.manage("POST", "/webhooks").json(endpoint).await.is(201);
    let subject = format!("For {TYPO}.");
    let renamed = add_step(&app, &subject, "1h", json!({"search": TYPO})).await;
    app.manage("PATCH", &renamed).json(json!({"subject": "Hello"})).await.is(200);
    app.member(TYPO).await;
    app.member_with(json!({"email": BOB, "answers": {"why": "Well…"}})).await;
    app.manage("POST", &format!("{renamed}/test")).json(json!({"email": TYPO})).await.is(202);
    correct(&app, TYPO, ANN).await;
    app.patch(json!({"severalStepsADay": true})).await.is(200);
    for email in [TYPO, ANN] {
        for filter in [
            json!({"search": email.to_uppercase()}),
            json!({"answerText": format!("sent by <{email}>")}),
            json!({"answerText": email}),
            json!({"anyTag": [email]}),
        ] {
            let step = add_step(&app, "Hi", "1h", filter.clone()).await;
            app.manage("POST", &format!("{step}/earlier")).await.is(202);
            let mut broadcast = news();
            broadcast["filter"] = filter;
            broadcast["sendAt"] = (app.clock.now() + HOUR).to_string().into();
            app.broadcast(broadcast).await;
        }
    }
    app.settle().await;

    erase_as_owner(&app, ANN).await;
    assert!(!app.everything_stored().await.contains("ann@"));
    app.clock.advance(DAY);
    assert_eq!(recipients(&app.settle().await), [""; 0]);
}

#[tokio::test]
async fn an_upload_that_holds_the_earlier_address_goes_with_the_erasure() {
    let app = TestApp::start().await;
    app.member(TYPO).await;
    let file = format!("email\n{TYPO}\n");
    let upload = app.owner().await.post("/admin/products/launch/import");
    upload.multipart(&[], &[("file", file.as_bytes())]).await.is(303);
    correct(&app, TYPO, ANN).await;
    assert_ne!(app.rows_in("import_chunks").await, 0);
    erase_as_owner(&app, ANN).await;
    assert_eq!(app.rows_in("import_chunks").await, 0);
}

#[tokio::test]
async fn a_filter_that_searches_for_an_address_follows_its_correction() {
    let app = TestApp::start().await;
    add_step(&app, "Hello", "1h", json!({"search": TYPO})).await;
    app.member(TYPO).await;
    correct(&app, TYPO, ANN).await;
    app.member(TYPO).await;
    app.clock.advance(HOUR);
    assert_eq!(recipients(&app.settle().await), [ANN]);
}

#[tokio::test]
async fn an_earlier_address_that_someone_else_has_joined_with_stays_in_their_filter() {
    let app = TestApp::start().await;
    app.member(TYPO).await;
    correct(&app, TYPO, ANN).await;
    add_step(&app, "Hello", "1h", json!({"search": TYPO})).await;
    app.member(TYPO).await;
    erase_as_owner(&app, ANN).await;
    app.clock.advance(HOUR);
    assert_eq!(recipients(&app.settle().await), [TYPO]);
}
