//! A reward keeps what is its own through every change, and each coupon reaches one person.

use crate::support::*;

const ANN: &str = "ann@example.com";
const BOB: &str = "bob@example.com";
const PRODUCT: &str = "/admin/products/launch";
const CY: &str = "cy@example.com";

impl TestApp {
    /// Gives the product, as the API answers with it.
    async fn offer(&self, rewards: &[(i64, &str)]) -> Value {
        let rewards =
            rewards.iter().map(|(count, title)| json!({"referrals": count, "title": title}));
        self.patch(json!({"rewards": Vec::from_iter(rewards)})).await.is(200).json()
    }

    async fn stock(&self, reward: i64, codes: &[&str]) {
        let route = format!("/products/launch/rewards/{reward}/coupons");
        self.manage("POST", &route).json(json!({"codes": codes})).await.is(200);
    }

    /// Left, given and owed.
    pub(super) async fn pool_of(&self, reward: impl std::fmt::Display) -> [i64; 3] {
        let pool = self.read(&format!("/products/launch/rewards/{reward}/coupons")).await;
        ["left", "given", "owed"].map(|name| pool[name].as_i64().unwrap())
    }

    /// Confirms a friend from a network of their own, and leaves the mail that follows queued.
    async fn bring_quietly(&self, referrer: &Member, email: &str) {
        let body = json!({"email": email, "product": "launch", "ref": referrer.code});
        let peer = format!("192.0.2.{}", self.rows_in("entries").await % 250);
        self.post("/v1/waitlist").peer(&peer).json(body).await.is(202);
        self.post(&self.letter_to(email).await.link("/confirm/")).await.is(303);
    }

    /// Friends who raise no flag.
    async fn bring(&self, referrer: &Member, friends: usize) {
        for _ in 0..friends {
            let email = plain_address(self.rows_in("entries").await as usize);
            self.bring_quietly(referrer, &email).await;
            self.settle().await;
        }
    }

    /// The recipient of each mail so far that has this text.
    pub(super) async fn told_of(&self, text: &str) -> Vec<String> {
        self.settle().await;
        let letters = self.relay.accepted().into_iter();
        letters.filter(|letter| letter.text().contains(text)).map(|letter| letter.to).collect()
    }
}

#[tokio::test]
async fn a_reward_keeps_its_coupons_mail_and_step_when_its_number_and_title_change() {
    let app = TestApp::start().await;
    let id = app.offer(&[(1, "Mug")]).await["rewards"][0]["id"].take();
    app.patch(json!({"rewardMails": {"1": {"text": "Bottoms up."}}})).await.is(200);
    app.stock(1, &["MUG-1", "MUG-2"]).await;
    app.add_step("How is the mug?", json!({"after": "reward", "reward": 1, "delay": "1h"})).await;
    let (ann, bob) = (app.member(ANN).await, app.member(BOB).await);
    app.bring(&ann, 1).await;
    app.after(HOUR).await;

    let rewards = json!([{"id": id, "referrals": 2, "title": "Coffee cup"}, {"referrals": 1, "title": "Cap"}]);
    let product = app.patch(json!({"rewards": rewards})).await.is(200).json();
    assert_eq!(product["rewardMails"], json!({"2": {"subject": null, "text": "Bottoms up."}}));
    assert_eq!((app.pool_of(1).await, app.pool_of(2).await), ([0, 0, 0], [1, 1, 0]));
    app.status_page(&ann).await.lacks("1 of 2 friends");
    app.bring(&ann, 1).await;
    app.bring(&bob, 1).await;
    assert_eq!(subjects(&app.after(days(2)).await), [""; 0]);

    app.bring(&bob, 1).await;
    assert_eq!(subjects(&app.after(HOUR).await), ["How is the mug?"]);
    assert_eq!(app.told_of("Bottoms up.").await, [ANN, BOB]);
    assert_eq!([app.told_of("MUG-1").await, app.told_of("MUG-2").await], [[ANN], [BOB]]);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_reward_without_an_id_is_known_by_its_title_and_else_by_its_number() {
    let app = TestApp::start().await;
    let ids = |product: Value| {
        let rewards = product["rewards"].as_array().unwrap().iter();
        Vec::from_iter(rewards.map(|reward| reward["id"].as_str().unwrap().to_owned()))
    };
    let first = ids(app.offer(&[(1, "Tea"), (2, "Mug"), (3, "Cap")]).await);
    let second = ids(app.offer(&[(1, "Mug"), (2, "Pen"), (3, "Hat"), (4, "Tea")]).await);
    assert_eq!([&second[0], &second[2], &second[3]], [&first[1], &first[2], &first[0]]);
    assert!(!first.contains(&second[1]));

    let with_id = |id: &str, referrals| json!({"id": id, "referrals": referrals, "title": "Tea"});
    let twice = json!({"rewards": [with_id(&first[0], 1), with_id(&first[0], 2)]});
    app.patch(twice).await.is(400).has("Two rewards");
    app.patch(json!({"rewards": [with_id(&"7".repeat(26), 1)]})).await.is(400).has("No reward");
}

#[tokio::test]
async fn a_removed_rewards_coupons_go_to_no_other_and_come_back_with_it() {
    let app = TestApp::start().await;
    app.offer(&[(1, "Mug")]).await;
    app.stock(1, &["MUG-1", "MUG-2"]).await;
    let (ann, bob) = (app.member(ANN).await, app.member(BOB).await);
    app.bring(&ann, 1).await;
    app.offer(&[(4, "Coffee cup")]).await;
    let product = app.offer(&[(1, "Cap"), (4, "Coffee cup")]).await;
    app.bring(&bob, 1).await;
    assert_eq!(app.told_of("MUG-").await, [ANN]);
    let removed = &product["removedRewards"][0];
    assert_eq!(removed["title"], "Mug");
    assert_eq!(app.pool_of(removed["id"].as_str().unwrap()).await, [1, 1, 0]);
    app.status_page(&ann).await.has("Mail me the code again");

    app.offer(&[(1, "Mug"), (2, "Cap")]).await;
    assert_eq!([app.told_of("MUG-1").await, app.told_of("MUG-2").await], [[ANN], [BOB]]);
    app.assert_consistent().await;
}

#[tokio::test]
async fn the_console_asks_what_becomes_of_a_reward_with_coupons() {
    let app = TestApp::start().await;
    let product = app.offer(&[(3, "Mug")]).await;
    app.stock(3, &["MUG-1", "MUG-2"]).await;
    let owner = app.owner().await;
    let form =
        owner.open(&format!("{PRODUCT}/page")).await.says("2 unused coupons").form("Publish");
    let changed = form.with("rewards.0.referrals", "4").with("rewards.0.title", "Coffee mug");
    let editor = changed.submit().await.says("Published.");
    assert_eq!(app.pool_of(4).await, [2, 0, 0]);

    let form = editor.press("Remove reward 1").await.form("Publish");
    let question =
        form.with("rewards.0.referrals", "3").with("rewards.0.title", "Cap").submit().await;
    let question = question.is(400).says("removes “Coffee mug” (2 unused coupons)");
    assert_eq!(app.pool_of(4).await, [2, 0, 0]);
    question.press("Publish").await.says("Published.");
    assert_eq!(app.pool_of(3).await, [0, 0, 0]);
    let list = owner.open(&format!("{PRODUCT}/rewards")).await.says("2 unused codes are set aside");
    let id = product["rewards"][0]["id"].as_str().unwrap();
    let coupons = format!("{PRODUCT}/rewards/{id}");
    list.reply.has(&coupons);
    owner
        .open(&coupons)
        .await
        .press("Move the codes")
        .await
        .says("Moved 2 codes to “Cap”")
        .never_says("set aside");
    assert_eq!(app.pool_of(3).await, [2, 0, 0]);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_reward_that_is_added_below_someones_highest_is_theirs_with_its_coupon() {
    let app = TestApp::start().await;
    app.offer(&[(3, "Hoodie")]).await;
    let (ann, bob) = (app.member(ANN).await, app.member(BOB).await);
    app.bring(&ann, 3).await;
    app.bring(&bob, 1).await;

    app.offer(&[(2, "Stickers"), (3, "Hoodie")]).await;
    app.stock(2, &["STICK-1", "STICK-2"]).await;
    assert_eq!([app.told_of("Stickers").await, app.told_of("STICK-1").await], [[ANN], [ANN]]);
    app.stock(3, &["HOOD-1"]).await;
    assert_eq!(app.told_of("HOOD-1").await, [ANN]);
    app.bring(&ann, 1).await;
    assert_eq!((app.told_of("Stickers").await.len(), app.pool_of(2).await), (1, [1, 1, 0]));
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_new_reward_reaches_the_end_of_a_long_list_and_no_sample_entry() {
    let app = TestApp::start().await;
    app.fill(2100).await;
    app.bring(&app.member(ANN).await, 1).await;
    app.offer(&[(1, "Stickers")]).await;
    assert_eq!(app.told_of("Stickers").await, [ANN]);
}

#[tokio::test]
async fn a_coupon_waits_for_the_review_of_flagged_friends_by_default() {
    let app = TestApp::start().await;
    app.offer(&[(3, "Mug")]).await;
    app.stock(3, &["MUG-1", "MUG-2"]).await;
    let (ann, bob) = (app.member(ANN).await, app.member(BOB).await);
    for name in ["al", "bo", "cy"] {
        app.bring_quietly(&ann, &format!("{name}@odd.example")).await;
    }
    assert_eq!((app.told_of("MUG-").await.len(), app.pool_of(3).await), (0, [2, 0, 0]));
    app.status_page(&ann).await.has("Being reviewed");
    app.accept_flags().await;
    assert_eq!(app.told_of("MUG-1").await, [ANN]);

    for name in ["al", "bo", "cy"] {
        app.bring_quietly(&bob, &format!("{name}@rare.example")).await;
    }
    assert_eq!(app.pool_of(3).await, [1, 1, 0]);
    app.patch(json!({"holdCoupons": false})).await.is(200);
    assert_eq!(app.told_of("MUG-2").await, [BOB]);
    app.assert_consistent().await;
}

#[tokio::test]
async fn codes_that_are_added_later_wait_for_the_review_too() {
    let app = TestApp::start().await;
    app.offer(&[(1, "Mug")]).await;
    let ann = app.member(ANN).await;
    app.friend_of(&ann, BOB).await;
    app.stock(1, &["MUG-1"]).await;
    assert_eq!(app.pool_of(1).await, [1, 0, 0]);
    app.status_page(&ann).await.has("Being reviewed");
    app.accept_flags().await;
    assert_eq!(app.told_of("MUG-1").await, [ANN]);
}

#[tokio::test]
async fn someone_who_gets_no_updates_uses_no_coupon_until_they_ask_or_resume() {
    let app = TestApp::start().await;
    app.offer(&[(1, "Mug")]).await;
    app.stock(1, &["MUG-1", "MUG-2"]).await;
    let (ann, bob, cy) = (app.member(ANN).await, app.member(BOB).await, app.member(CY).await);
    for member in [&ann, &bob, &cy] {
        app.act(member, "stop-updates").await.is(303);
        app.bring(member, 1).await;
    }
    assert_eq!((app.told_of("Mug").await.len(), app.pool_of(1).await), (0, [2, 0, 0]));

    app.clock.advance(HOUR);
    let page = async |of: &Member| app.browser().open(&format!("/status?token={}", of.token)).await;
    page(&ann).await.form("Mail me my code").double_click().await;
    app.act(&bob, "resume-updates").await.is(303);
    app.act(&ann, "resume-updates").await.is(303);
    page(&cy).await.press("Mail me my code").await.says("no code for you at the moment");
    assert_eq!([app.told_of("MUG-1").await, app.told_of("MUG-2").await], [[ANN], [BOB]]);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_coupon_whose_mail_was_stopped_is_mailed_when_updates_resume() {
    let app = TestApp::start().await;
    app.offer(&[(1, "Mug")]).await;
    app.stock(1, &["MUG-1", "MUG-2"]).await;
    let ann = app.member(ANN).await;
    app.bring_quietly(&ann, "friend@gmail.com").await;
    app.act(&ann, "stop-updates").await.is(303);
    assert!(app.told_of("MUG-").await.is_empty());
    app.status_page(&ann).await.has("Mail me my code");
    for _ in 0..2 {
        app.act(&ann, "resume-updates").await.is(303);
        assert_eq!(app.told_of("MUG-").await, [ANN]);
    }
    assert_eq!(app.pool_of(1).await, [1, 1, 0]);
    app.assert_consistent().await;
}

#[tokio::test]
async fn someone_who_left_while_owed_a_coupon_gets_it_on_coming_back() {
    let app = TestApp::start().await;
    app.offer(&[(1, "Mug")]).await;
    app.stock(1, &["MUG-1"]).await;
    let (ann, bob, cy) = (app.member(ANN).await, app.member(BOB).await, app.member(CY).await);
    for member in [&ann, &bob, &cy] {
        app.bring(member, 1).await;
    }
    let bob = app.leave(&bob).await;
    app.erase(&cy).await;
    app.stock(1, &["MUG-2"]).await;
    assert_eq!(app.pool_of(1).await, [1, 1, 0]);
    app.act(&bob, "come-back").await.is(303);
    assert_eq!(app.told_of("MUG-2").await, [BOB]);
    app.assert_consistent().await;
}

#[tokio::test]
async fn someone_who_left_while_owed_a_coupon_gets_it_on_coming_in_with_a_code() {
    for is_at_the_gate in [false, true] {
        let app = TestApp::start().await;
        app.offer(&[(1, "Mug")]).await;
        let bob = app.member(BOB).await;
        app.bring(&bob, 1).await;
        let bob = app.leave(&bob).await;
        app.stock(1, &["MUG-1"]).await;
        let code = json!({"code": "PRESS", "uses": 1});
        app.manage("POST", "/products/launch/codes").json(code).await.is(201);
        if is_at_the_gate {
            let question = json!({"product": "launch", "email": BOB, "code": "PRESS"});
            app.manage("POST", "/gate").json(question).await.is(200);
        } else {
            let form = [("token", bob.token.as_str()), ("code", "PRESS")];
            app.post("/status/use-code").form(&form).await.is(303);
        }
        assert_eq!(app.told_of("MUG-1").await, [BOB]);
        app.assert_consistent().await;
    }
}

#[tokio::test]
async fn a_removed_reward_comes_back_by_its_title_when_another_has_its_number() {
    let app = TestApp::start().await;
    let mug = app.offer(&[(1, "Mug")]).await["rewards"][0]["id"].take();
    app.offer(&[]).await;
    app.offer(&[(1, "Cap")]).await;
    app.stock(1, &["CAP-1"]).await;
    let product = app.offer(&[(1, "Mug")]).await;
    assert_eq!(product["rewards"][0]["id"], mug);
    assert_eq!(product["removedRewards"][0]["title"], "Cap");
    assert_eq!(app.pool_of(1).await, [0, 0, 0]);
}

#[tokio::test]
async fn mails_that_are_sent_back_as_they_were_read_stay_with_their_rewards() {
    let app = TestApp::start().await;
    app.offer(&[(1, "Mug")]).await;
    let mails = json!({"rewardMails": {"1": {"text": "Bottoms up."}}});
    let read = app.patch(mails).await.is(200).json();
    let rewards = json!([{"referrals": 1, "title": "Cap"}, {"referrals": 2, "title": "Mug"}]);
    let change = json!({"rewards": rewards, "rewardMails": read["rewardMails"]});
    let product = app.patch(change).await.is(200).json();
    assert_eq!(product["rewardMails"], json!({"2": {"subject": null, "text": "Bottoms up."}}));
}

#[tokio::test]
async fn a_new_row_of_the_same_number_does_not_take_over_a_rewards_coupons() {
    let app = TestApp::start().await;
    app.offer(&[(1, "Sticker")]).await;
    app.stock(1, &["STICKER-1"]).await;
    let editor = app.owner().await.open(&format!("{PRODUCT}/page")).await;
    let form = editor.press("Remove reward 1").await.form("Publish");
    let question =
        form.with("rewards.0.referrals", "1").with("rewards.0.title", "Shirt").submit().await;
    question.is(400).says("“Sticker” (1 unused coupon)").press("Publish").await.says("Published.");
    assert_eq!(app.pool_of(1).await, [0, 0, 0]);
}

#[tokio::test]
async fn a_changed_row_does_not_give_a_reward_a_second_time() {
    let app = TestApp::start().await;
    app.offer(&[(1, "Mug")]).await;
    app.bring(&app.member(ANN).await, 2).await;
    let form = app.owner().await.open(&format!("{PRODUCT}/page")).await.form("Publish");
    let changed = form.with("rewards.0.referrals", "2").with("rewards.0.title", "Coffee cup");
    changed.submit().await.says("Published.").says("earned by 1 person");
    assert!(app.told_of("Coffee cup").await.is_empty());
}

#[tokio::test]
async fn doctor_notices_a_coupon_without_a_grant() {
    let app = TestApp::start().await;
    app.offer(&[(1, "Mug")]).await;
    app.stock(1, &["MUG-1"]).await;
    app.bring(&app.member(ANN).await, 1).await;
    app.execute("DELETE FROM grants").await;
    let violations = actions::hosting::doctor::violations(&app.node).await.unwrap();
    assert!(only(violations).contains("were not granted their reward"));
}

#[tokio::test]
async fn the_api_takes_as_many_coupons_at_once_as_the_limit_says() {
    let app = TestApp::start().await;
    app.offer(&[(1, "Mug")]).await;
    let add = |count: usize| {
        let codes = Vec::from_iter((0..count).map(|number| format!("MUG-{number:032}")));
        app.manage("POST", "/products/launch/rewards/1/coupons").json(json!({"codes": codes}))
    };
    add(100_001).await.is(400).has("100000");
    assert_eq!(add(100_000).await.is(200).json()["left"], 100_000);
}

#[tokio::test]
async fn an_invited_entrant_keeps_their_link_while_the_contest_runs() {
    let app = TestApp::start().await;
    app.contest(DAY, &["Gold"], &[]).await;
    let ann = app.member(ANN).await;
    app.bring(&ann, 1).await;
    app.wave(1).await;
    let link = format!("ref={}", ann.code);
    app.status_page(&ann).await.has(&link).has("You are in place 1").lacks("3 places");

    let invites = app.owner().await.open(&format!("{PRODUCT}/invites/launch")).await;
    let invites = invites.says("The contest “Spring” runs until");
    app.clock.advance(DAY);
    app.status_page(&ann).await.lacks(&link);
    invites.reload().await.says("Admit everyone").never_says("Spring");
}
