//! Credits that count only after review, and credits that come to count after a contest's end.

use crate::support::*;

const ANN: &str = "ann@example.com";
const BOB: &str = "bob@example.com";
const PRODUCT: &str = "/admin/products/launch";
const FRIEND: &str = "friend@gmail.com";

impl TestApp {
    /// The friend's address is entered through two links, of which this one is the later.
    async fn disputed_friend(&self, code: &str, email: &str) {
        let rival = self.ticket(&format!("rival.{email}")).await;
        for code in [&*rival.code, code] {
            self.clock.advance(SECOND);
            self.join_with(json!({"email": email, "ref": code})).await.is(202);
        }
        self.confirm_by_mail(email).await;
    }

    /// Gives how many credits it changed.
    async fn judge(&self, friend: &str, verdict: &str) -> Value {
        let review = json!({"friends": [self.entry_id(friend).await], "verdict": verdict});
        let answer = self.manage("POST", "/products/launch/credits").json(review).await;
        self.assert_consistent().await;
        answer.is(200).json()["changed"].take()
    }

    async fn in_doubt(&self) -> Vec<Value> {
        self.listed("flag=disputed").await.iter().map(|entry| entry["email"].clone()).collect()
    }

    async fn referrals_of(&self, email: &str) -> Value {
        self.looked_up(email).await["referrals"].take()
    }

    async fn credit_of(&self, friend: &str) -> Value {
        self.read(&format!("/entries/{}", self.entry_id(friend).await)).await["credit"].take()
    }
}

#[tokio::test]
async fn a_disputed_credit_does_nothing_until_it_is_accepted_and_then_does_it_all_once() {
    let app = TestApp::start().await;
    app.patch(json!({"rewards": [{"referrals": 1, "title": "Tea"}]})).await.is(200);
    let hook = json!({"url": "https://example.com/", "events": ["waitlist.referral_credited"]});
    app.manage("POST", "/webhooks").json(hook).await.is(201);
    app.member(BOB).await;
    let ann = app.member(ANN).await;
    let contest = app.contest(DAY, &["Gold"], &[]).await;
    app.disputed_friend(&ann.code, FRIEND).await;

    let effects = async || {
        let rank = app.status(&ann).await["rank"].as_i64().unwrap();
        let entrants = app.entrants(&contest).await.len() as i64;
        [rank, app.rows_in("grants").await, entrants, app.rows_in("webhook_deliveries").await]
    };
    assert_eq!(effects().await, [2, 0, 0, 0]);
    assert_eq!(app.in_doubt().await, [FRIEND]);
    assert_eq!(app.credit_of(FRIEND).await, "in_review");
    app.status_page(&ann).await.has("Not counted yet: waiting for a review");
    app.assert_consistent().await;

    let owner = app.owner().await;
    owner.open(PRODUCT).await.says("1 referral counts only once you accept it");
    owner.open(&format!("/admin{contest}")).await.says("1 referral counts in this contest only if");
    let page = owner.open(&format!("{PRODUCT}/referrals")).await.says("1 in doubt and not counted");
    page.press("Accept 1").await.says("Nothing awaits review");
    assert_eq!(app.judge(FRIEND, "accept").await, 0);
    assert_eq!(effects().await, [1, 1, 1, 1]);
    assert!(app.letter_to(ANN).await.text().contains("Tea"));
    assert!(app.in_doubt().await.is_empty());
    app.status_page(&ann).await.has("Counted").lacks("waiting for a review");
}

#[tokio::test]
async fn withdrawing_and_restoring_it_never_counts_it() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    app.disputed_friend(&ann.code, FRIEND).await;
    for (verdict, changed, credit, referrals) in [
        ("restore", 0, "in_review", 0),
        ("withdraw", 1, "withdrawn", 0),
        ("accept", 0, "withdrawn", 0),
        ("restore", 1, "in_review", 0),
        ("accept", 1, "counted", 1),
        ("withdraw", 1, "withdrawn", 0),
        ("restore", 1, "counted", 1),
    ] {
        assert_eq!(app.judge(FRIEND, verdict).await, changed, "{verdict}");
        assert_eq!(app.credit_of(FRIEND).await, credit, "{verdict}");
        assert_eq!(app.referrals_of(ANN).await, referrals, "{verdict}");
        assert_eq!(app.in_doubt().await.len(), usize::from(credit == "in_review"), "{verdict}");
    }
}

#[tokio::test]
async fn with_a_pending_referrer_it_waits_and_then_goes_to_review() {
    let app = TestApp::start().await;
    app.disputed_friend(&app.ticket(ANN).await.code, FRIEND).await;
    assert_eq!(app.judge(FRIEND, "accept").await, 0);
    assert_eq!(app.credit_of(FRIEND).await, "waiting");
    assert!(app.in_doubt().await.is_empty());

    app.confirm_by_mail(ANN).await;
    assert_eq!(app.in_doubt().await, [FRIEND]);
    assert_eq!(app.referrals_of(ANN).await, 0);
    let page = format!("{PRODUCT}/entries/{}", app.entry_id(ANN).await);
    app.owner().await.open(&page).await.says("Counts once you accept it").press("Accept").await;
    assert_eq!(app.referrals_of(ANN).await, 1);
    app.assert_consistent().await;
}

#[tokio::test]
async fn it_moves_nobody_who_has_left_since_and_ends_with_their_erasure() {
    let app = TestApp::start().await;
    app.patch(json!({"rewards": [{"referrals": 1, "title": "Tea"}]})).await.is(200);
    let ann = app.member(ANN).await;
    let friends = ["a@gmail.com", "b@gmail.com", "c@gmail.com", "d@gmail.com"];
    for friend in friends {
        app.disputed_friend(&ann.code, friend).await;
    }
    let ann = app.leave(&ann).await;
    assert_eq!(app.judge(friends[0], "accept").await, 1);
    assert_eq!(app.rows_in("grants").await, 0);

    app.clock.advance(SECOND);
    app.act(&ann, "come-back").await.is(303);
    assert_eq!(app.judge(friends[1], "accept").await, 1);
    let entry = app.looked_up(ANN).await;
    assert_eq!([&entry["referrals"], &entry["rank"]], [2, 5]);

    app.judge(friends[2], "withdraw").await;
    app.manage("DELETE", &format!("/entries/{}", app.entry_id(ANN).await)).await.is(204);
    assert!(app.in_doubt().await.is_empty());
    assert_eq!(app.judge(friends[2], "restore").await, 0);
    assert_eq!(app.judge(friends[3], "accept").await, 0);
    assert_eq!(app.credit_of(friends[3]).await, "referrer_away");
}

#[tokio::test]
async fn it_still_awaits_review_after_an_export_and_import() {
    let source = TestApp::start().await;
    source.disputed_friend(&source.member(ANN).await.code, FRIEND).await;
    source.disputed_friend(&source.ticket(BOB).await.code, "other@gmail.com").await;
    let sheet = async |app: &TestApp| {
        app.manage("GET", "/export.csv?format=spreadsheet").await.is(200).body
    };
    let file = sheet(&source).await;

    let app = TestApp::start().await;
    crate::import::import(&app, &file).await;
    assert_eq!(app.in_doubt().await, [FRIEND]);
    app.change_all(json!({"search": BOB}), json!({"action": "confirm"})).await;
    for (friend, referrer) in [(FRIEND, ANN), ("other@gmail.com", BOB)] {
        assert_eq!(app.referrals_of(referrer).await, 0);
        assert_eq!(app.judge(friend, "accept").await, 1);
        assert_eq!(app.referrals_of(referrer).await, 1);
    }
}

#[tokio::test]
async fn the_doctor_finds_a_credit_that_is_in_review_for_no_reason() {
    let app = TestApp::start().await;
    app.disputed_friend(&app.member(ANN).await.code, FRIEND).await;
    app.execute("UPDATE credits SET flag = NULL").await;
    let found = only(actions::hosting::doctor::violations(&app.node).await.unwrap());
    assert!(found.contains("in review"), "{found}");
}

/// Each friend confirms within a first contest. Their credit comes to count once it has frozen, or
/// during the next.
#[tokio::test]
async fn a_credit_that_comes_to_count_after_a_contests_end_enters_no_contest() {
    const CY: &str = "cy@example.com";
    const DEE: &str = "dee@example.com";
    for has_next in [false, true] {
        let app = TestApp::start().await;
        let ann = app.member(ANN).await;
        app.member(CY).await;
        let mut contest = app.contest(2 * HOUR, &["Gold"], &[]).await;
        app.clock.advance(HOUR);
        app.disputed_friend(&ann.code, FRIEND).await;
        let (pending, later, typo) =
            (app.ticket(BOB).await, app.ticket(CY).await, app.ticket("dee@exmaple.com").await);
        let code = app.letter_to(CY).await.subject()[..6].to_owned();
        for (number, ticket) in [&pending, &later, &typo].into_iter().enumerate() {
            app.ticket_through(ticket, &plain_address(number)).await;
            app.confirm_by_mail(&plain_address(number)).await;
        }

        app.clock.advance(HOUR);
        if has_next {
            app.command(&contest, json!({"order": "publish"})).await.is(200);
            contest = app.contest(DAY, &["Gold"], &[]).await;
        }
        app.judge(FRIEND, "accept").await;
        app.confirm_by_mail(BOB).await;
        let proof = json!({"token": later.token, "code": code});
        app.post("/v1/waitlist/ticket/confirm").json(proof).await.is(200);
        let correction = json!({"token": typo.token, "email": DEE});
        app.post("/v1/waitlist/ticket/correct").json(correction).await.is(202);
        app.confirm_by_mail(DEE).await;

        for referrer in [ANN, BOB, CY, DEE] {
            assert_eq!(app.referrals_of(referrer).await, 1, "{referrer}");
        }
        assert!(app.entrants(&contest).await.is_empty());
        app.assert_consistent().await;
    }
}
