//! A crowd's mail, beside a flood.

use worker::upkeep;

use super::*;

#[tokio::test]
async fn a_crowd_that_confirms_overtakes_a_flood_and_is_not_called_one() {
    let app = TestApp::with(&[("MAIL_RATE", "")]).await;
    let join = async |email: String, peer: String| {
        let body = json!({"email": email, "product": "launch"});
        app.post("/v1/waitlist").peer(&peer).json(body).await.is(202);
    };
    fifty_at_a_time((0..900).map(|it| join(format!("junk{it}@gmail.com"), network(it % 30)))).await;
    fifty_at_a_time((0..CROWD).map(|it| join(format!("{it}@campus.example"), VENUE.into()))).await;

    // At ten mails a second, taking turns would give the crowd 20 in a minute, and the last of its
    // mails after two. Every second person confirms.
    let mut mailed = 0_usize;
    let mut has_looked_for_floods = false;
    for second in 0..60 {
        app.clock.advance(SECOND);
        for letter in app.deliver().await {
            if letter.to.ends_with("@campus.example") && letter.text().contains("/confirm/") {
                mailed += 1;
                if !mailed.is_multiple_of(2) {
                    app.post(&letter.link("/confirm/")).await.is(303);
                }
            }
        }
        if second % 3 == 0 {
            upkeep::measure(&app.node).await.unwrap();
        }
        if (5..40).contains(&mailed) && !has_looked_for_floods {
            has_looked_for_floods = true;
            let found = app.read("/products/launch/floods").await;
            let flood = only(found["floods"].as_array().unwrap().clone());
            assert_eq!(json!([flood["sign"], flood["unconfirmed"]]), json!(["networks", 900]));
        }
    }
    assert!(has_looked_for_floods && mailed > 200, "{mailed}");
}
