//! The link in the confirmation mail: who it confirms for, and for how long.

use actions::privacy::purge;

use crate::support::*;

const ANN: &str = "ann@example.com";
const EXPIRED_PAGE: &str = "http://127.0.0.1:8080/expired";

#[tokio::test]
async fn a_mail_filter_that_opens_the_link_confirms_nobody_and_the_person_still_can() {
    let app = TestApp::start().await;
    let bob = app.member("bob@example.com").await;
    let browser = app.browser();
    browser.post("/waitlist/launch").form(&[("email", ANN), ("ref", &bob.code)]).await.is(200);
    let link = app.letter_to(ANN).await.link("/confirm/");

    let filter = app.browser();
    filter.call("HEAD", &link).await.is(200);
    filter.get(&link).await.is(200);
    filter.get(&link).await.is(200);
    filter.call("HEAD", &format!("/v1/waitlist/confirm?token={}", token_in(&link))).await.is(200);
    browser.call("HEAD", &link).await.is(200);
    assert_eq!(app.export().await[1]["status"], "pending");
    assert_eq!(app.status(&bob).await["referrals"], 0);

    app.clock.advance(4 * MINUTE);
    browser.follow(browser.get(&link).await).await.is(200).has("<strong>#2</strong>");
    assert_eq!(app.status(&bob).await["referrals"], 1);
}

#[tokio::test]
async fn another_device_is_told_that_it_is_not_finished_above_one_button() {
    let app = TestApp::start().await;
    let link = app.pending(ANN).await;
    let page = app.get(&link).await.is(200).has("You are not finished yet").lacks("<input");
    assert_eq!(page.body.matches("<button").count(), 1);
    app.browser().follow(app.post(&link).await).await.is(200).has("<strong>#1</strong>");
}

#[tokio::test]
async fn the_join_cookie_confirms_only_the_address_that_was_typed() {
    let app = TestApp::start().await;
    let link = app.pending(ANN).await;
    let browser = app.browser();
    browser.post("/waitlist/launch").form(&[("email", "bob@example.com")]).await.is(200);
    let cookie = browser.cookie("waitlist_joined_launch").unwrap();
    assert_eq!((cookie.http_only(), cookie.same_site()), (Some(true), Some(cookie::SameSite::Lax)));
    assert!(cookie.value().bytes().all(|byte| byte.is_ascii_hexdigit()));
    browser.get(&link).await.is(200).has("One step left");
}

#[tokio::test]
async fn a_link_copied_with_the_punctuation_after_it_still_works() {
    let app = TestApp::start().await;
    for (email, mark) in addresses(2).iter().zip([".", ")"]) {
        let link = app.pending(email).await + mark;
        app.get(&link).await.is(200).has("One step left");
        let member = app.confirm(email, &link).await;
        app.get(&format!("/status?token={}{mark}", member.token)).await.is(200);
    }
}

#[tokio::test]
async fn the_api_confirms_once_and_always_redirects_to_the_same_status_page() {
    let app = TestApp::start().await;
    let route = format!("/v1/waitlist/confirm?token={}", token_in(&app.pending(ANN).await));
    let first = app.get(&route).await.is(303);
    assert!(first.location().starts_with(&format!("{BASE_URL}/status?token=")));
    let rows = app.export().await;

    app.clock.advance(HOUR);
    let repeat = app.get(&format!("{route}&redirect=https://elsewhere.example&next=/x")).await;
    assert_eq!(repeat.is(303).location(), first.location());
    assert_eq!(app.export().await, rows);
    assert_eq!(app.deliver().await.len(), 1);

    let status =
        app.get(&format!("/v1/waitlist/status?token={}", token_in(first.location()))).await;
    let code = &rows[0]["referral_code"];
    assert!(
        code.len() == 8 && code.chars().all(|c| "0123456789abcdefghjkmnpqrstvwxyz".contains(c))
    );
    assert_eq!(
        status.json(),
        json!({
            "product": "launch", "status": "confirmed", "position": 1, "rank": 1, "waiting": 1,
            "referrals": 0, "referralCode": code,
            "shareUrl": format!("{BASE_URL}/waitlist/launch?ref={code}"),
        })
    );
}

#[tokio::test]
async fn a_token_that_is_forged_or_made_for_another_purpose_opens_nothing() {
    let app = TestApp::start().await;
    let link = app.pending(ANN).await;
    let ann = app.confirm(ANN, &link).await;
    let forged = ann.token.chars().rev().collect::<String>();
    for token in [token_in(&link), &forged, "", "%00"] {
        app.get(&format!("/v1/waitlist/status?token={token}"))
            .await
            .is_problem(400, "invalid-token");
        app.get(&format!("/status?token={token}")).followed().await.has("Send me a new link");
    }
    for token in [&ann.token, &forged, "%00"] {
        assert_eq!(app.get(&format!("/confirm/{token}")).await.location(), EXPIRED_PAGE);
        assert_eq!(
            app.get(&format!("/v1/waitlist/confirm?token={token}")).await.location(),
            EXPIRED_PAGE
        );
        app.get(&format!("/data/{token}/download")).await.is(400);
        app.post(&format!("/data/{token}/erase")).await.is(400);
    }
}

#[tokio::test]
async fn an_expired_link_leads_to_a_page_that_offers_a_new_one() {
    let app = TestApp::with(&[("WAITLIST_CONFIRM_TTL_DAYS", "2")]).await;
    let link = app.pending(ANN).await;
    app.clock.advance(days(2) - SECOND);
    app.get(&link).await.is(200);
    app.clock.advance(SECOND);
    assert_eq!(app.post(&link).await.location(), format!("{EXPIRED_PAGE}?product=launch"));

    let browser = app.browser();
    browser.get(EXPIRED_PAGE).await.is(200).has("Send me a new link");
    browser.post("/expired").form(&[("email", ANN), ("product", "launch")]).await.is(200);
    let new_link = app.letter_to(ANN).await.link("/confirm/");
    browser.follow(browser.get(&new_link).await).await.has("<strong>#1</strong>");
}

#[tokio::test]
async fn a_site_with_its_own_pages_chooses_where_a_confirmation_lands() {
    let app = TestApp::with(&[
        ("WAITLIST_STATUS_REDIRECT", "https://site.example/thanks?from=mail"),
        ("WAITLIST_EXPIRED_REDIRECT", "https://site.example/sorry"),
    ])
    .await;
    let link = app.pending(ANN).await;
    let page = app.get(&link).await;
    assert!(page.header("content-security-policy").contains(" https://site.example"));
    let reply = app.post(&link).await;
    assert!(reply.location().starts_with("https://site.example/thanks?from=mail&token="));
    assert_eq!(app.get("/confirm/bad").await.location(), "https://site.example/sorry");
}

#[tokio::test]
async fn links_outlive_one_change_of_key_but_not_two() {
    let [first, second, third] = ["1", "2", "3"].map(|digit| digit.repeat(32));
    let app = TestApp::with(&[("WAITLIST_SECRET", &first)]).await;
    let (ann, link) = (app.member(ANN).await, app.pending("bob@example.com").await);

    let app =
        app.restart(&[("WAITLIST_SECRET", &second), ("WAITLIST_SECRET_PREVIOUS", &first)]).await;
    app.status_page(&ann).await.is(200);
    let bob = app.confirm("bob@example.com", &link).await;

    let app =
        app.restart(&[("WAITLIST_SECRET", &third), ("WAITLIST_SECRET_PREVIOUS", &second)]).await;
    app.status_page(&ann).await.is(400);
    app.status_page(&bob).await.is(200);
}

#[tokio::test]
async fn the_generated_key_survives_a_restart_and_the_first_secret_that_is_set() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    let app = app.restart(&[]).await;
    app.status_page(&ann).await.is(200);
    let app = app.restart(&[("WAITLIST_SECRET", &"s".repeat(32))]).await;
    app.status_page(&ann).await.is(200);
}

#[tokio::test]
async fn only_entries_unconfirmed_for_the_whole_retention_period_are_purged() {
    let app = TestApp::start().await;
    app.member("confirmed@example.com").await;
    app.pending("forgot@example.com").await;
    app.pending("again@example.com").await;
    app.clock.advance(days(29));
    purge::step(&app.node).await.unwrap();
    assert_eq!(app.rows_in("entries").await, 3);

    app.join("again@example.com").await.is(202);
    app.clock.advance(DAY);
    purge::step(&app.node).await.unwrap();
    let left = app.texts("SELECT email FROM entries ORDER BY id").await;
    assert_eq!(left, ["confirmed@example.com", "again@example.com"]);
    assert!(!app.everything_stored().await.contains("forgot"));
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_purged_address_is_gone_from_sqlites_files_too() {
    let folder = tempfile::tempdir().unwrap();
    let app = TestApp::with(&[("DATABASE_URL", &sqlite_in(&folder, "list.db"))]).await;
    let is_on_disk = || {
        let files = ["list.db", "list.db-wal"].map(|name| std::fs::read(folder.path().join(name)));
        files.into_iter().any(|file| String::from_utf8_lossy(&file.unwrap()).contains("forgot@"))
    };
    app.pending("forgot@example.com").await;
    assert!(is_on_disk());
    app.clock.advance(days(30));
    purge::step(&app.node).await.unwrap();
    app.node.db.empty_log().await.unwrap();
    assert!(!is_on_disk());
}

#[tokio::test]
async fn the_link_of_a_purged_entry_does_nothing_when_its_address_has_joined_again() {
    let app = TestApp::start().await;
    let old_link = app.pending(ANN).await;
    let app = app.restart(&[("WAITLIST_RETENTION_DAYS_PENDING", "1")]).await;
    app.clock.advance(DAY);
    purge::step(&app.node).await.unwrap();

    let new_link = app.pending(ANN).await;
    assert_eq!(app.post(&old_link).await.location(), EXPIRED_PAGE);
    assert_eq!(only(app.export().await)["status"], "pending");
    app.confirm(ANN, &new_link).await;
}

#[tokio::test]
async fn records_are_purged_after_their_stated_time() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    app.owner().await;
    let kept = async || {
        while purge::step(&app.node).await.unwrap() {}
        let tables =
            ["allowance_uses", "sessions", "outbox", "entries WHERE network_hash IS NOT NULL"];
        join_all(tables.map(|table| app.rows_in(table))).await
    };
    assert_eq!(kept().await, [1, 1, 2, 1]);
    app.clock.advance(DAY);
    assert_eq!(kept().await, [0, 1, 2, 1]);
    app.clock.advance(days(28));
    assert_eq!(kept().await, [0, 0, 2, 1]);
    app.clock.advance(DAY);
    assert_eq!(kept().await, [0, 0, 0, 0]);
    assert_eq!(only(app.export().await)["email"], ANN);
}
