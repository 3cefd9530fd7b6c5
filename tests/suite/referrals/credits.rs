//! Who earns a credit, what the status page says about it, and what it leads to.

use crate::support::*;

const ANN: &str = "ann@example.com";
const BOB: &str = "bob@example.com";

async fn referrals(app: &TestApp, member: &Member) -> Value {
    app.status(member).await["referrals"].clone()
}

#[tokio::test]
async fn a_friend_counts_and_is_listed_masked_only_once_confirmed() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    let before = app.status_page(&ann).await.has("once they have confirmed").page();
    app.join_with(json!({"email": "robert@friends.example", "ref": ann.code.to_uppercase()}))
        .await
        .is(202);
    assert_eq!(app.status_page(&ann).await.page(), before);

    let link = app.letter_to("robert@friends.example").await.link("/confirm/");
    for _ in 0..2 {
        app.post(&link).await.is(303);
        assert_eq!(referrals(&app, &ann).await, 1);
    }
    app.status_page(&ann).await.has("ro•••@friends.example").has("Counted").lacks("robert");
}

#[tokio::test]
async fn a_code_counts_only_on_its_own_product() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,beta")]).await;
    let ann = app.member(ANN).await;
    app.member_with(json!({"email": BOB, "product": "beta", "ref": ann.code})).await;
    assert_eq!(referrals(&app, &ann).await, 0);
    assert_eq!(app.export().await[1]["referred_by"], "");
}

#[tokio::test]
async fn ones_own_mailbox_earns_nothing_and_dots_matter_only_outside_gmail() {
    let app = TestApp::start().await;
    let at_gmail = app.member("ann@gmail.com").await;
    app.friend_of(&at_gmail, "ann+1@gmail.com").await;
    app.friend_of(&at_gmail, "a.nn@gmail.com").await;
    assert_eq!(referrals(&app, &at_gmail).await, 0);
    assert_eq!(
        app.status_page(&at_gmail).await.body.matches("this is your own mailbox").count(),
        2
    );

    let elsewhere = app.member(ANN).await;
    app.friend_of(&elsewhere, "a.nn@example.com").await;
    assert_eq!(referrals(&app, &elsewhere).await, 1);
}

#[tokio::test]
async fn a_mailbox_counts_once_even_when_its_entries_confirm_together() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    for email in ["bob+1@example.com", "bob+2@example.com", "bob+3@example.com"] {
        app.join_with(json!({"email": email, "ref": ann.code})).await.is(202);
    }
    let letters = app.deliver().await;
    join_all(letters.iter().map(|letter| app.post(&letter.link("/confirm/")).into_future())).await;
    app.friend_of(&ann, BOB).await;
    assert_eq!(referrals(&app, &ann).await, 1);
    assert_eq!(app.status_page(&ann).await.body.matches("already counted once").count(), 3);
}

#[tokio::test]
async fn leaving_or_erasing_and_joining_again_earns_no_new_credit() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    let bob = app.friend_of(&ann, BOB).await;
    let bob = app.leave(&bob).await;
    app.act(&bob, "come-back").await.is(303);
    app.erase(&bob).await;
    app.friend_of(&ann, BOB).await;
    assert_eq!(referrals(&app, &ann).await, 1);

    app.erase(&app.member("eve@example.com").await).await;
    app.friend_of(&ann, "eve@example.com").await;
    assert_eq!(referrals(&app, &ann).await, 1);
    app.status_page(&ann).await.has("had been on the list before").has("whose data is erased");
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_burst_earns_one_credit_for_one_confirmation_and_the_owner_can_withdraw_it() {
    let app = TestApp::start().await;
    app.members(3).await;
    let ann = app.member(ANN).await;
    for number in 0..20 {
        app.join_with(json!({"email": format!("burst{number}@example.com"), "ref": ann.code}))
            .await
            .is(202);
    }
    let letter = app.deliver().await.remove(0);
    let friend = app.confirm(&letter.to, &letter.link("/confirm/")).await;
    app.act(&friend, "stop-updates").await.is(303);
    app.clock.advance(HOUR);
    app.join_with(json!({"email": friend.email, "ref": ann.code})).await.is(202);
    app.post(&letter.link("/confirm/")).await.is(303);
    assert_eq!(referrals(&app, &ann).await, 1);

    let (owner, route) = (app.owner().await, "/admin/products/launch/referrals");
    let id = app.entry_id(&friend.email).await;
    owner.get(route).await.has("Part of a burst").has(&id);
    for (decision, rank, reason) in
        [("withdraw", 4, "withdrawn after a review"), ("restore", 1, "Counted")]
    {
        for _ in 0..2 {
            owner.post(route).form(&[(decision, &id)]).await.is(303);
        }
        assert_eq!(app.status(&ann).await["rank"], rank);
        app.status_page(&ann).await.has(reason);
        app.assert_consistent().await;
    }
}

#[tokio::test]
async fn a_referrers_flagged_credits_are_decided_in_one_step_and_the_filter_follows() {
    let app = TestApp::start().await;
    let (ann, bob) = (app.member(ANN).await, app.member(BOB).await);
    let mut friends = Vec::new();
    for (email, referrer) in addresses(4).iter().zip([&ann, &ann, &ann, &bob]) {
        friends.push(app.friend_of(referrer, email).await);
    }
    app.erase(&friends[0]).await;
    let (owner, route) = (app.owner().await, "/admin/products/launch/referrals");
    let id = app.entry_id(ANN).await;
    owner.get(route).await.has("3 on a shared network").has("1 on a shared network");

    for (verdict, notice, counted, flagged) in [
        ("withdraw_all", "Withdrew 3 referrals", 0, 1),
        ("accept_all", "Accepted 0 referrals", 0, 1),
        ("restore_all", "Restored 3 referrals", 3, 3),
        ("accept_all", "Accepted 3 referrals", 3, 1),
        ("withdraw_all", "Withdrew 0 referrals", 3, 1),
    ] {
        let page = owner.follow(owner.post(route).form(&[(verdict, &id)]).await).await.has(notice);
        assert_eq!(page.body.contains(ANN), flagged == 3, "{notice}");
        let withdrawn = owner.get(&format!("{route}?state=withdrawn")).await;
        assert_eq!(withdrawn.body.contains(ANN), counted == 0, "{notice}");
        assert_eq!(referrals(&app, &ann).await, counted);
        let list = owner.get("/admin/products/launch/entries?flag=shared_network").await;
        assert_eq!(list.body.matches(">flagged<").count(), flagged, "{notice}");
        app.assert_consistent().await;
    }
    assert_eq!(referrals(&app, &bob).await, 1);
}

#[tokio::test]
async fn a_shared_network_is_flagged_yet_counts_and_is_stored_only_as_a_hash() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    for (email, peer) in [
        ("al@gmail.com", "127.0.0.1"),
        ("bo@gmail.com", "192.0.2.1"),
        ("cy@gmail.com", "192.0.2.1"),
    ] {
        let body = json!({"email": email, "product": "launch", "ref": ann.code});
        app.post("/v1/waitlist").peer(peer).json(body).await.is(202);
        app.confirm(email, &app.letter_to(email).await.link("/confirm/")).await;
    }
    assert_eq!(referrals(&app, &ann).await, 3);
    let page = app.owner().await.get("/admin/products/launch/referrals").await;
    page.has("Shared network").has("al@").lacks("bo@").has("cy@");
    assert!(!app.everything_stored().await.contains("192.0.2.1"));
}

#[tokio::test]
async fn with_referrals_off_nobody_is_credited_or_asked_to_share() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    app.join_with(json!({"email": BOB, "ref": ann.code})).await.is(202);
    app.patch(json!({"referrals": false})).await.is(200);
    app.post(&app.letter_to(BOB).await.link("/confirm/")).await.is(303);
    assert!(!app.letter_to(BOB).await.text().contains("?ref="));
    app.friend_of(&ann, "eve@example.com").await;
    assert_eq!(referrals(&app, &ann).await, 0);
    app.status_page(&ann).await.is(200).lacks(&ann.code);
}

#[tokio::test]
async fn a_share_link_has_a_preview_and_survives_a_visitor_who_joins_later() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    let share_url = app.status(&ann).await["shareUrl"].as_str().unwrap().to_owned();
    let qr_code = format!("/waitlist/launch/qr/{}", ann.code);
    app.status_page(&ann)
        .await
        .has(&share_url)
        .has("data-copy")
        .has("data-share")
        .has(&qr_code)
        .has("mailto:");
    let drawn =
        qrcode::QrCode::new(&share_url).unwrap().render::<qrcode::render::svg::Color>().build();
    assert_eq!(app.get(&qr_code).await.is(200).body, drawn);
    app.get("/waitlist/launch/qr/no-code").await.is(404);

    let browser = app.browser();
    let page = browser.get(&share_url).await.has("A friend invited you").has("og:title");
    assert!(page.attributes("content").contains(&share_url));
    browser.get("/").await.is(200);
    browser.post("/waitlist/launch").form(&[("email", BOB)]).await.is(200);
    browser.get(&app.letter_to(BOB).await.link("/confirm/")).await.is(303);
    assert_eq!(referrals(&app, &ann).await, 1);
}

#[tokio::test]
async fn share_links_forward_to_the_owners_site_with_the_referral() {
    let app = TestApp::start().await;
    app.patch(json!({"siteUrl": "https://site.example/?page=1"})).await.is(200);
    let code = app.member(ANN).await.code;
    let reply = app.get(&format!("/waitlist/launch?ref={code}&utm_source=x")).await;
    assert_eq!(reply.location(), format!("https://site.example/?page=1&utm_source=x&ref={code}"));
    app.get("/waitlist/launch").await.is(200);
    app.get("/waitlist/launch/embed?ref=ab3d1k9z").await.is(200);
}

#[tokio::test]
async fn a_site_url_that_is_a_page_of_ours_does_not_forward_for_ever() {
    let app = TestApp::start().await;
    for route in ["", "/", "/waitlist/launch"] {
        app.patch(json!({"siteUrl": format!("{BASE_URL}{route}")})).await.is(200);
        let mut reply = app.get("/waitlist/launch?ref=ab3d1k9z").await;
        if reply.status != 200 {
            reply = app.browser().follow(reply).await;
        }
        reply.is(200).has("ab3d1k9z");
    }
}

#[tokio::test]
async fn a_referral_works_in_a_frame_with_no_cookies_and_only_that_page_may_be_framed() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    let page = app.get(&format!("/waitlist/launch/embed?ref={}", ann.code)).await.is(200);
    assert!(page.attributes("value").contains(&ann.code));
    let action = only(page.attributes("action"));
    let refused = app.post(&action).form(&[("email", "bob")]).await.is(400);
    let joined = app.post(&action).form(&[("email", BOB), ("ref", &ann.code)]).await.is(200);
    for reply in [page, refused, joined] {
        assert_eq!(reply.header("x-frame-options"), "");
        assert!(!reply.header("content-security-policy").contains("frame-ancestors"));
    }
    app.confirm(BOB, &app.letter_to(BOB).await.link("/confirm/")).await;
    assert_eq!(referrals(&app, &ann).await, 1);
    let console = app.owner().await.get("/admin/products/launch/share").await.is(200);
    assert_eq!(console.header("x-frame-options"), "DENY");
}

#[tokio::test]
async fn each_reward_shows_its_progress_and_is_mailed_once() {
    let app = TestApp::start().await;
    app.patch(json!({"rewards": [{"referrals": 3, "title": "A hoodie"}, {"referrals": 1, "title": "Stickers"}]})).await.is(200);
    let ann = app.member(ANN).await;
    let rewards = || {
        let letters =
            app.relay.accepted().into_iter().filter(|letter| letter.subject().contains("reward"));
        Vec::from_iter(letters.map(|letter| letter.text()))
    };
    app.friend_of(&ann, BOB).await;
    app.status_page(&ann).await.has("Reached").has("1 of 3 friends");

    let (owner, id) = (app.owner().await, app.entry_id(BOB).await);
    for decision in ["withdraw", "restore"] {
        owner.post("/admin/products/launch/referrals").form(&[(decision, &id)]).await.is(303);
    }
    app.friend_of(&ann, "eve@example.com").await;
    assert!(only(rewards()).contains("Stickers"));
    app.friend_of(&ann, "joe@example.com").await;
    app.friend_of(&ann, "kim@example.com").await;
    assert!(only(rewards().split_off(1)).contains("A hoodie"));
}

#[tokio::test]
async fn the_leaderboard_is_optional_masked_and_without_those_who_left() {
    let app = TestApp::start().await;
    let route = "/waitlist/launch/leaderboard";
    app.get(route).await.is(404);
    app.patch(json!({"leaderboard": true})).await.is(200);
    app.get(route).await.has("Nobody has brought a friend yet");

    let (ann, robert) = (app.member(ANN).await, app.member("robert@example.com").await);
    for (email, referrer) in addresses(3).iter().zip([&ann, &robert, &robert]) {
        app.friend_of(referrer, email).await;
    }
    let page = app.get(route).await.has("2 friends").lacks("example.com").lacks("robert");
    assert!(page.body.find("ro•••").unwrap() < page.body.find("a•••").unwrap());
    app.leave(&robert).await;
    app.get(route).await.lacks("ro•••").has("a•••");
}

#[tokio::test]
async fn a_long_list_of_friends_comes_in_pages() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    join_all(
        addresses(55).iter().map(|email| app.join_with(json!({"email": email, "ref": ann.code}))),
    )
    .await;
    let letters = app.deliver().await;
    join_all(letters.iter().map(|letter| app.post(&letter.link("/confirm/")).into_future())).await;
    let first = app.status_page(&ann).await;
    let older = first.attributes("href").into_iter().find(|link| link.contains("before=")).unwrap();
    let pages = [first, app.get(&older).await];
    assert_eq!(pages.map(|page| page.body.matches("pe•••").count()), [50, 5]);
}
