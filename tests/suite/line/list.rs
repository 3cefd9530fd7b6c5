//! The list of people: its chips, what its form keeps, and inviting from it.

use std::collections::BTreeSet;

use crate::support::*;

const LIST: &str = "/admin/products/launch/entries";
const ANN: &str = "ann@example.com";
const BOB: &str = "bob@example.com";

/// Where the chip that has these words leads.
fn without(page: &Tab, words: &str) -> String {
    let html = scraper::Html::parse_document(&page.reply.body);
    let chips = scraper::Selector::parse(".filter-chip").unwrap();
    let chip = html.select(&chips).find(|chip| chip.text().any(|text| text.contains(words)));
    chip.expect(words).attr("href").unwrap().into()
}

#[tokio::test]
async fn each_part_of_a_filter_is_a_chip_that_takes_off_only_itself() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    let owner = app.owner().await;
    let page = owner.open(&format!("{LIST}?search=ann&tag=a&tag=b&anySource=x&sort=rank")).await;
    assert_eq!(page.all(".filter-chip").len(), 5);
    for (words, rest) in [
        ("Tag: a", "search=ann&status=confirmed&tag=b&anySource=x&sort=rank"),
        ("source of: x", "search=ann&status=confirmed&tag=a&tag=b&sort=rank"),
        ("By rank", "search=ann&status=confirmed&tag=a&tag=b&anySource=x"),
        ("Status: waiting", "search=ann&tag=a&tag=b&anySource=x"),
    ] {
        assert_eq!(without(&page, words), format!("{LIST}?{rest}"));
    }
}

#[tokio::test]
async fn the_form_sends_again_every_part_of_a_filter_whether_or_not_it_has_a_field() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    let owner = app.owner().await;
    let query = format!(
        "source=direct&tag=unused&anyTag=a&anyAnswer=gone%3Dyes&answerText=hi&network={}\
         &since=2026-03-01T14:05:00Z&maxReferrals=2&campaign=spring&language=de&device=phone",
        "a".repeat(32)
    );
    let mut page = owner.open(&format!("{LIST}?{query}")).await;
    let chips = BTreeSet::from_iter(page.all(".filter-chip"));
    assert_eq!(chips.len(), 11);

    // A tab gives the fields of only those forms that post.
    page.reply.body = page.reply.body.replace("class=\"filter\"", "method=\"post\"");
    let mut sent = url::form_urlencoded::Serializer::new(String::new());
    let sent = sent.extend_pairs(page.form("Find").fields).finish();
    let again = owner.open(&format!("{LIST}?{sent}")).await;
    assert_eq!(BTreeSet::from_iter(again.all(".filter-chip")), chips);
}

#[tokio::test]
async fn inviting_a_selection_stays_on_the_list_and_says_whom_it_skipped() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    app.pending(BOB).await;
    let (ann, bob) = (app.entry_id(ANN).await, app.entry_id(BOB).await);
    let list = app.owner().await.open(&format!("{LIST}?search=example")).await;

    let refused = list.form("Invite").with("id", &bob).submit().await.is(409);
    assert!(refused.all(".alert").concat().contains("Nobody was invited"));
    let invited = refused.form("Invite").and("id", &ann).submit().await;
    assert_eq!(invited.url, list.url);
    invited.says("Invited 1 person. It did not apply to 1.");
    assert_eq!(app.looked_up(ANN).await["status"], "invited");
}

#[tokio::test]
async fn an_empty_list_offers_sharing_and_no_filter() {
    let app = TestApp::start().await;
    let page = app.owner().await.open(LIST).await.says("Nobody has joined yet");
    assert_eq!(page.all("main .primary"), ["Share your page"]);
    assert!(page.all(".filter").is_empty());
}

#[tokio::test]
async fn a_refused_undo_or_decision_in_review_is_an_alert() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    app.member(BOB).await;
    let owner = app.owner().await;
    let review = "/admin/products/launch/review";
    let (first, stale) = (owner.open(review).await, owner.open(review).await);
    let second = first.press("Invite I").await;
    app.clock.advance(MINUTE);
    app.settle().await;

    for (refused, why) in
        [(second.press("Undo U").await, "Too late"), (stale.press("Reject R").await, "now invited")]
    {
        assert!(refused.all(".alert").concat().contains(why), "{}", refused.text());
        assert!(refused.all(".success").is_empty());
        assert_eq!(refused.is(409).all("h2.large"), [BOB]);
    }
}
