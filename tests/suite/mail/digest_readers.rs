//! A member's digest holds only what they may see, when it is written and when it is sent.

use actions::campaigns::digest;

use super::ANN;
use crate::support::*;
use crate::team::{client, colleague, member_page};

const VAL: &str = "val@example.com";
const TWO_PRODUCTS: Settings = &[("WAITLIST_PRODUCTS", "launch,secret")];

async fn ask_for_daily(member: &Browser) -> Tab {
    let form = member.open("/admin/notifications").await.form("Save").with("digest", "daily");
    form.submit().await.says("Your next digest is due")
}

#[tokio::test]
async fn a_reader_of_reports_gets_the_figures_of_their_products_and_nothing_else() {
    let app = TestApp::with(TWO_PRODUCTS).await;
    let reader = client(&app, &app.owner().await, VAL, "reports", &["launch"]).await;
    ask_for_daily(&reader).await.never_says("Slack");
    app.member_with(json!({"email": ANN, "source": {"utm_source": "bob@example.com"}})).await;

    app.clock.advance(DAY);
    digest::step(&app.node).await.unwrap();
    let text = app.letter_to(VAL).await.text();
    assert!(text.contains("Joined: 1. Confirmed: 1."), "{text}");
    for hidden in ["Secret", "@example.com", "trouble"] {
        assert!(!text.contains(hidden), "{text}");
    }
    reader.open("/admin").await.is(200);
}

#[tokio::test]
async fn a_digest_that_waited_is_not_sent_to_a_member_who_has_lost_a_product() {
    let app = TestApp::with(TWO_PRODUCTS).await;
    let owner = app.owner().await;
    ask_for_daily(&colleague(&app, &owner, VAL, "viewer").await).await;
    app.deliver().await;
    app.clock.advance(DAY);
    digest::step(&app.node).await.unwrap();

    let narrower = [("role", "viewer"), ("product", "launch")];
    owner.post(&member_page(&app, VAL).await).form(&narrower).await.is(303);
    assert!(app.deliver().await.is_empty());
    assert_eq!(app.texts("SELECT state FROM outbox WHERE kind = 'digest'").await, ["cancelled"]);

    app.clock.advance(DAY);
    digest::step(&app.node).await.unwrap();
    let text = app.letter_to(VAL).await.text();
    assert!(text.contains("Launch") && !text.contains("Secret"), "{text}");
}
