//! What one network may do before the limits of one client apply.

use super::*;

#[tokio::test]
async fn three_hundred_on_one_address_all_join_and_confirm_and_so_can_the_next() {
    let app = public_server(&[]).await;
    all_join_and_confirm(&app, |_| Visitor::at(&app, VENUE)).await;
    Visitor::at(&app, VENUE).join_many("next", 40).await;
}

#[tokio::test]
async fn three_hundred_get_through_our_own_form_with_its_cookie_and_its_detours() {
    let app = public_server(&[]).await;
    let venue = Visitor::at(&app, VENUE);
    let join = async |email: &String| {
        let browser = app.browser();
        browser.get("/").peer(VENUE).await.is(200);
        // A plain form on the owner's site comes without a captcha, and is sent back for one.
        let post = || browser.post("/waitlist/launch").peer(VENUE);
        post().form(&[("email", email)]).await.is(400).has("One more step");
        post().form(&[("email", email), ("captchaToken", &venue.solve().await.0)]).await.is(200);
        browser
    };
    let emails = addresses(CROWD);
    let browsers = fifty_at_a_time(emails.iter().map(join)).await;
    let letters = letters(&app).await;
    let open = async |(browser, email): (&Browser, &String)| {
        browser.get(&letters[email].link("/confirm/")).peer(VENUE).await.is(303);
    };
    fifty_at_a_time(browsers.iter().zip(&emails).map(open)).await;
    assert_eq!(app.count("confirmed").await, 300);
}

#[tokio::test]
async fn junk_meets_the_clients_limit_and_the_rising_captcha_and_the_owner_is_told() {
    let app = public_server(&[]).await;
    let script = Visitor::at(&app, VENUE);
    script.join_many("junk", CROWD + 30).await;
    let refused = script.join("one-more@example.com").await.is_problem(429, "rate-limited");
    assert_eq!(refused.header("retry-after"), "60");

    let most_guesses = async |visitor: &Visitor<'_>| {
        let solved = fifty_at_a_time((0..40).map(|_| visitor.solve())).await;
        solved.into_iter().map(|(_, guesses)| guesses).max().unwrap()
    };
    assert!((5..=16).contains(&most_guesses(&script).await));
    assert_eq!(most_guesses(&Visitor::at(&app, "203.0.113.8")).await, 1);

    // The owner is at the venue too.
    app.owner().await;
    let form = [("email", OWNER), ("password", PASSWORD)];
    app.post("/admin/sign-in").peer(VENUE).form(&form).await.is(303);
    let dashboard = app.owner().await.open(DASHBOARD).await;
    dashboard.says("1 request, because their network had made 300 joins within an hour");

    app.clock.advance(MINUTE);
    script.join("a-minute-later@example.com").await.is(202);
    app.clock.advance(HOUR);
    assert_eq!(most_guesses(&script).await, 1);
}

#[tokio::test]
async fn challenges_that_were_fetched_while_they_were_easy_end_soon_after_the_stock() {
    let app = public_server(&[]).await;
    let script = Visitor::at(&app, VENUE);
    let (hoarded, _) = script.solve().await;
    script.join_many("junk", CROWD + 30).await;
    app.clock.advance(MINUTE);
    script.join_with("late@example.com", &hoarded).await.is_problem(400, "captcha-failed");
    script.join("late@example.com").await.is(202);
}

#[tokio::test]
async fn a_confirmation_refunds_its_own_join_once_to_the_whole_ipv6_site() {
    let app = public_server(&[("RATE_LIMIT_WRITE", "2/60s")]).await;
    let site = |subnet: usize| Visitor::at(&app, &format!("2001:db8:1:{subnet:x}::1"));
    site(0).join("earlier@example.com").await.is(202);
    app.clock.advance(HOUR);
    site(1).join_many("a", 150).await;
    site(2).join_many("b", 150).await;

    let letters = letters(&app).await;
    for email in ["earlier@example.com", "a0@example.com", "a0@example.com", "b0@example.com"] {
        app.post(&letters[email].link("/confirm/")).await.is(303);
    }
    // Two were refunded, and two more are the client's own.
    site(3).join_many("c", 4).await;
    site(3).join("d@example.com").await.is(429);
}

#[tokio::test]
async fn wrong_codes_spend_the_stock_until_not_even_a_right_one_is_looked_at() {
    let app = public_server(&[]).await;
    let guesser = Visitor::at(&app, VENUE);
    let tickets = guesser.join_many("victim", 20).await;
    let letters = letters(&app).await;
    let right = |number: usize| code_in(&letters[&format!("victim{number}@example.com")]);
    let mut looked_at = 0;
    for number in (0..20).cycle().take(80) {
        let wrong = if right(number) == "000000" { "000001" } else { "000000" };
        match guesser.type_code(&tickets[number], wrong).await {
            reply if reply.status == 400 => looked_at += 1,
            reply => drop(reply.is_problem(429, "rate-limited")),
        }
    }
    assert_eq!(looked_at, (300 - 20) / 5);
    guesser.type_code(&tickets[0], &right(0)).await.is(429);
    Visitor::at(&app, "203.0.113.8").type_code(&tickets[0], &right(0)).await.is(200);
    guesser.send("POST", &letters["victim1@example.com"].link("/confirm/"), None).await.is(303);
    app.owner().await.open(DASHBOARD).await.says("25 requests, because their network had typed");
}

#[tokio::test]
async fn requests_that_pass_no_captcha_are_bounded_and_spend_no_join() {
    let app = public_server(&[]).await;
    let script = Visitor::at(&app, VENUE);
    for token in ["", "wrong"].into_iter().cycle().take(30) {
        script.join_with("ann@example.com", token).await.is_problem(400, "captcha-failed");
    }
    for token in ["", "wrong"] {
        script.join_with("ann@example.com", token).await.is_problem(429, "rate-limited");
    }
    script.join("ann@example.com").await.is(202);

    let reader = Visitor::at(&app, "203.0.113.8");
    for _ in 0..100 + 6000 {
        reader.get("/v1/waitlist/suggestion").await.is(200);
    }
    reader.get("/v1/waitlist/suggestion").await.is(429);
    reader.join_with("not an address", "").await.is(429);
}

#[tokio::test]
async fn a_valid_token_has_a_limit_of_its_own_and_a_forged_one_has_its_clients() {
    let limits = [("RATE_LIMIT_READ", "2/60s"), ("RATE_LIMIT_WRITE", "2/60s")];
    let unlimited = TestApp::start().await;
    let app = unlimited.another_node(&limits).await;
    let (members, ticket) = (unlimited.members(2).await, unlimited.ticket("t@example.com").await);
    let link = unlimited.pending("pending@example.com").await;
    for status in [400, 400, 429] {
        app.get("/v1/waitlist/status?token=forged").await.is(status);
    }
    for status in [303, 303, 429] {
        app.post("/confirm/forged").await.is(status);
    }
    for target in [
        format!("/status?token={}", members[0].token),
        format!("/v1/waitlist/status?token={}", members[1].token),
        format!("/v1/waitlist/ticket?token={}", ticket.token),
        unlimited.data_link(&members[0]).await,
        link.clone(),
    ] {
        for status in [200, 200, 429] {
            assert_eq!(app.get(&target).await.status, status, "{target}");
        }
    }
    for status in [303, 303, 429] {
        app.post(&link).await.is(status);
    }
    app.act(&members[1], "data-link").await.is(303);
}

#[tokio::test]
async fn a_valid_token_buys_no_reads_of_a_route_that_takes_none() {
    let unlimited = TestApp::start().await;
    let ticket = unlimited.ticket("t@example.com").await;
    let app = unlimited.another_node(&[("RATE_LIMIT_READ", "1/60s")]).await;
    app.get("/v1/waitlist/suggestion").await.is(200);
    for route in ["/v1/waitlist/challenge", "/waitlist/launch/embed"] {
        app.get(&format!("{route}?token={}", ticket.token)).await.is(429);
    }
}

#[tokio::test]
async fn a_page_from_the_cache_is_not_counted_and_any_other_is() {
    let app = TestApp::with(&[("RATE_LIMIT_READ", "2/60s")]).await;
    for _ in 0..5 {
        app.get("/").await.is(200);
        app.get("/waitlist/launch?utm_source=talk").await.is(200);
    }
    app.get("/waitlist/launch?utm_source=second").await.is(200);
    app.get("/waitlist/launch?utm_source=third").await.is(429);
    app.get("/waitlist/launch?utm_source=fourth").await.is(429);
    app.clock.advance(MINUTE);
    app.get("/").await.is(200);
}

#[tokio::test]
async fn without_a_captcha_there_is_no_stock() {
    let app = public_server(&[("CAPTCHA", "none")]).await;
    app.join_all(&addresses(30)).await;
    app.join("ann@example.com").await.is(429);
}
