//! Rewards and their coupons.

use crate::support::*;

const ANN: &str = "ann@example.com";
const BOB: &str = "bob@example.com";
const PRODUCT: &str = "/admin/products/launch";
const COUPONS: &str = "/products/launch/rewards/1/coupons";

#[tokio::test]
async fn each_coupon_goes_to_one_person_and_those_who_came_too_late_get_theirs_afterwards() {
    let app = TestApp::start().await;
    app.patch(json!({"rewards": [{"referrals": 1, "title": "Tea"}]})).await.is(200);
    app.patch(json!({"holdCoupons": false})).await.is(200);
    let owner = app.owner().await;
    let page = owner.open(&format!("{PRODUCT}/rewards/1")).await;
    app.patch(json!({"rewardMails": {"1": {"subject": "Tea for you"}}})).await.is(200);
    page.form("Add the codes")
        .with("codes", "Code\r\nTEA-1\r\n\r\n\"TEA-2\",\r\nTEA-1")
        .submit()
        .await
        .says("Added 2 new codes.");

    let people = app.members(3).await;
    for (number, referrer) in people.iter().enumerate() {
        app.friend_of(referrer, &plain_address(number)).await;
    }
    let got = |code: &str| {
        let letters = app.relay.accepted().into_iter();
        Vec::from_iter(
            letters
                .filter(|it| it.subject() == "Tea for you" && it.text().contains(code))
                .map(|it| it.to),
        )
    };
    assert_eq!([got("TEA-1"), got("TEA-2"), got("run out")].concat(), addresses(3));
    owner.open(PRODUCT).await.says("Tea");
    let pool = app.manage("POST", COUPONS).json(json!({"codes": ["TEA-2", "TEA-3"]})).await.is(200);
    assert_eq!(pool.json(), json!({"left": 0, "given": 3, "owed": 0}));
    app.deliver().await;
    assert_eq!(got("TEA-3"), [people[2].email.clone()]);

    app.clock.advance(HOUR);
    let own = app.browser().open(&format!("/status?token={}", people[0].token)).await;
    own.never_says("TEA-1").form("Mail me the code again").double_click().await;
    assert!(only(app.deliver().await).text().contains("TEA-1"));
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_new_coupon_passes_over_someone_who_has_been_rejected() {
    let app = TestApp::start().await;
    app.patch(json!({"rewards": [{"referrals": 1, "title": "Tea"}]})).await.is(200);
    app.patch(json!({"holdCoupons": false})).await.is(200);
    app.manage("POST", COUPONS).json(json!({"codes": ["TEA-1"]})).await.is(200);
    let people = app.members(3).await;
    for (number, referrer) in people.iter().enumerate() {
        app.friend_of(referrer, &plain_address(number)).await;
    }
    app.change_entry(&people[1].email, json!({"action": "reject"})).await;
    app.status_page(&people[1]).await.lacks("We will mail you yours");
    let pool = app.manage("POST", COUPONS).json(json!({"codes": ["TEA-2"]})).await.is(200);
    assert_eq!(pool.json(), json!({"left": 0, "given": 2, "owed": 0}));
    assert!(app.letter_to(&people[2].email).await.text().contains("TEA-2"));
    app.assert_consistent().await;
}

#[tokio::test]
async fn throwaway_friends_earn_no_reward_until_they_are_accepted() {
    let app = TestApp::start().await;
    app.patch(json!({"rewards": [{"referrals": 1, "title": "Tea"}]})).await.is(200);
    app.patch(json!({"holdRewards": true})).await.is(200);
    let form = app.owner().await.open("/admin/throwaway-domains").await.form("Save");
    form.with_file("file", b"\xef\xbb\xbf# A list\r\nTrash.Example\r\n\r\n")
        .submit()
        .await
        .says("1 domain");
    let ann = app.member(ANN).await;
    app.friend_of(&ann, "bob@mail.trash.example").await;

    let was_rewarded =
        || app.relay.accepted().iter().any(|it| it.to == ANN && it.subject().contains("reward"));
    assert!(!was_rewarded());
    app.status_page(&ann).await.has("Being reviewed");
    app.accept_flags().await;
    app.deliver().await;
    assert!(was_rewarded());
}

#[tokio::test]
async fn friends_who_look_alike_are_flagged_and_friends_at_a_large_provider_are_not() {
    for (friends, flagged) in [
        (["al@gmail.com", "bo@gmail.com", "cy@gmail.com"], 0),
        (["al@odd.example", "bo@odd.example", "cy@odd.example"], 3),
        (["al1@gmail.com", "al2@gmail.com", "al33@gmail.com"], 3),
    ] {
        let app = TestApp::start().await;
        let ann = app.member(ANN).await;
        for friend in friends {
            let body = json!({"email": friend, "product": "launch", "ref": ann.code});
            app.post("/v1/waitlist")
                .peer(&format!("192.0.2.{}", friend.bytes().fold(0, u8::wrapping_add)))
                .json(body)
                .await
                .is(202);
            app.confirm(friend, &app.letter_to(friend).await.link("/confirm/")).await;
        }
        assert_eq!(
            app.rows_in("credits WHERE flag IN ('shared_domain', 'numbered')").await,
            flagged,
            "{friends:?}"
        );
    }
}

#[tokio::test]
async fn a_digest_comes_once_a_day_from_two_nodes_and_stops_when_asked() {
    let app = TestApp::start().await;
    let other = app.another_node(&[]).await;
    let choose = async |period| {
        app.owner()
            .await
            .open("/admin/notifications")
            .await
            .form("Save")
            .with("digest", period)
            .submit()
            .await
            .is(200)
    };
    choose("daily").await;
    app.member_with(json!({"email": ANN, "source": {"utm_source": "blog"}})).await;
    app.pending(BOB).await;

    app.clock.advance(DAY);
    tokio::join!(app.catch_up(), other.catch_up());
    let text = app.letter_to(OWNER).await.text();
    for part in ["Joined: 2. Confirmed: 1.", "blog (1)", "no trouble with email"] {
        assert!(text.contains(part), "{text}");
    }
    choose("").await;
    assert!(app.after(days(8)).await.iter().all(|letter| letter.to != OWNER));
}

#[tokio::test]
async fn a_boost_that_is_lost_in_the_line_is_pointed_out() {
    let app = TestApp::start().await;
    app.fill(1000).await;
    let page = app.owner().await.open(PRODUCT).await.says("20 places");
    app.patch(json!({"boost": 20})).await.is(200);
    page.reload().await.never_says("20 places");
}
