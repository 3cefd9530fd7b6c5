//! The console's Referrals section.

use crate::support::*;

const ANN: &str = "ann@example.com";
const REWARDS: &str = "/admin/products/launch/rewards";

#[tokio::test]
async fn each_reward_says_how_many_have_reached_it_and_leads_to_its_editor_and_email() {
    let app = TestApp::start().await;
    let page = app.owner().await.open(REWARDS).await;
    assert_eq!(page.all("main .primary[href$='/page?only=rewards']"), ["Add a reward"]);

    let rewards = json!([{"referrals": 1, "title": "Tea"}, {"referrals": 2, "title": "<Cake>"}]);
    let product = app.patch(json!({"rewards": rewards})).await.is(200).json();
    let people = app.members(2).await;
    for (number, referrer) in [0, 0, 1].into_iter().enumerate() {
        app.friend_of(&people[referrer], &plain_address(number)).await;
    }
    let page = page.reload().await.says("60% of people").says("too early to conclude");
    assert_eq!(page.all(".reward .fine"), ["Reached by 2 people", "Reached by 1 person"]);
    assert_eq!(
        page.all("a[href$='/page?only=rewards']"),
        ["Edit rewards", "Edit Tea", "Edit <Cake>"]
    );
    let email = format!("/mails?reward={}", product["rewards"][0]["id"].as_str().unwrap());
    assert_eq!(page.all(&format!("a[href$='{email}']")), ["Edit its email"]);
    let old = app.owner().await.get(&format!("{REWARDS}/1/preview")).await.is(303);
    assert!(old.location().ends_with(&email));
}

#[tokio::test]
async fn rewards_are_edited_alone_unless_publishing_would_take_other_changes_too() {
    let app = TestApp::start().await;
    app.patch(json!({"rewards": [{"referrals": 1, "title": "Tea"}]})).await.is(200);
    let owner = app.owner().await;
    let editor = owner.open("/admin/products/launch/page?only=rewards").await;
    assert_eq!(editor.all("[data-place]:not([hidden]) h2"), ["Rewards"]);
    let longer = editor.form("Add reward").with("rewards.0.title", "Coffee").submit().await;
    assert_eq!(longer.all("h1"), ["Edit rewards"]);
    let form = longer.form("Publish").with("rewards.1.referrals", "2");
    let published = form.with("rewards.1.title", "Cake").submit().await.says("Published.");
    assert_eq!(published.all(".reward h3"), ["Coffee", "Cake"]);

    let whole = owner.open("/admin/products/launch/page").await;
    whole.form("Save draft").with("headline", "Not ready").submit().await.is(200);
    let editor = owner.open("/admin/products/launch/page?only=rewards").await;
    assert!(editor.all("[data-place][hidden]").is_empty());
    editor.says("The page's draft has other changes");
}

#[tokio::test]
async fn coupons_and_contests_are_offered_by_the_menu_until_they_are_used() {
    let app = TestApp::start().await;
    app.patch(json!({"rewards": [{"referrals": 1, "title": "Tea"}]})).await.is(200);
    let owner = app.owner().await;
    let page = owner.open(REWARDS).await.never_says("left");
    assert_eq!(page.all(".page-actions .menu a"), ["Start a contest", "Add coupons to “Tea”"]);
    assert!(page.all(".tabs a").is_empty());

    let form = owner.open(&format!("{REWARDS}/1")).await.form("Add the codes");
    form.with("codes", "A\nB").submit().await.is(200);
    let contest = app.contest(DAY, &["Gold"], &[]).await;
    assert_eq!(page.reload().await.says("2 coupons left").all(".tabs a"), ["Rewards", "Contests"]);
    let second = owner.open("/admin/products/launch/contests/new").await;
    assert!(second.url.path().ends_with(&contest));
}

#[tokio::test]
async fn the_settings_are_saved_together_or_not_at_all() {
    let app = TestApp::start().await;
    let stored = async || {
        let product = app.read("/products/launch").await;
        json!(["boost", "leaderboard", "holdRewards", "holdCoupons"].map(|name| &product[name]))
    };
    let form = app.owner().await.open(REWARDS).await.form("Save");
    let form = form.with("leaderboard", "on").with("hold", "none");
    let refused = form.with("boost", "-1").submit().await.is(400);
    assert_eq!(stored().await, json!([3, false, false, true]));
    let saved = refused.form("Save").with("boost", "5").submit().await.says("Saved.");
    assert_eq!(stored().await, json!([5, true, false, false]));
    saved.form("Save").with("hold", "some").submit().await.is(400);
    saved.form("Save").with("referrals", "").submit().await.says("Referrals are off");
}

#[tokio::test]
async fn a_missing_reason_is_asked_for_again_on_its_own_page() {
    let app = TestApp::start().await;
    let contest = format!("/admin{}", app.contest(DAY, &["Gold"], &[]).await);
    let ann = app.member(ANN).await;
    app.friend_of(&ann, "friend@example.com").await;
    let owner = app.owner().await;
    let page = format!("{contest}/disqualify?entry={}", app.entry_id(ANN).await);
    let refused = owner.open(&page).await.press("Disqualify").await.is(400).says("Give a reason.");
    let done = refused.form("Disqualify").with("reason", "A robot").submit().await.says("A robot");
    done.press("Let them take part again").await.never_says("A robot");

    let page = owner.open(&format!("{contest}/cancel")).await;
    let refused = page.press("Cancel it in public").await.is(400).says("Give a reason.");
    refused.form("Cancel it in public").with("reason", "No sponsor").submit().await.is(200);
    page.reload().await.says("Cancelled").says("No sponsor");
}
