//! Proxies that nobody has listed.

use actions::hosting::doctor;
use worker::upkeep;

use super::*;

const FORWARDED: &str = "x-forwarded-for";
const CONNECTING: &str = "cf-connecting-ip";
const LOOPBACK: &str = "127.0.0.1";
const CLOUDFLARE: &str = "172.70.1.1";
const ONE_READ: Settings = &[("CAPTCHA", "none"), ("RATE_LIMIT_READ", "1/60s")];

/// Whether two visitors who come this way have a limit each, where that is one read a minute.
async fn are_told_apart<'a>(app: &TestApp, visitor: impl Fn(&str) -> Visitor<'a>) -> bool {
    app.clock.advance(MINUTE);
    visitor("198.51.100.1").get("/v1/waitlist/suggestion").await.is(200);
    visitor("198.51.100.1").get("/v1/waitlist/suggestion").await.is(429);
    visitor("198.51.100.2").get("/v1/waitlist/suggestion").await.status == 200
}

async fn doctors_warning(app: &TestApp) -> Option<String> {
    let findings = doctor::examine(&app.node).await.unwrap();
    findings.into_iter().find(|finding| finding.subject == doctor::PROXIES)?.result.ok()
}

#[tokio::test]
async fn three_hundred_behind_an_unlisted_local_proxy_all_join_and_confirm() {
    let app = public_server(&[]).await;
    let visitor = |number| Visitor::at(&app, LOOPBACK).with(FORWARDED, &network(number));
    all_join_and_confirm(&app, visitor).await;
}

#[tokio::test]
async fn loopback_and_cloudflare_are_read_by_default_and_nobody_else_is() {
    for (setting, is_local_read, is_cloudflare_read) in [
        (("TRUSTED_PROXIES", ""), true, true),
        (("TRUSTED_PROXIES", "10.0.0.0/8"), true, true),
        (("TRUSTED_PROXIES", "none"), false, false),
        (("WAITLIST_LISTEN", "0.0.0.0:8080"), false, true),
        (("WAITLIST_BASE_URL", BASE_URL), false, true),
    ] {
        let app = &public_server(&[ONE_READ, &[setting]].concat()).await;
        let local = |address: &str| Visitor::at(app, LOOPBACK).with(FORWARDED, address);
        let cloudflare = |address: &str| Visitor::at(app, CLOUDFLARE).with(CONNECTING, address);
        let both = |address: &str| local(CLOUDFLARE).with(CONNECTING, address);
        let forging =
            |address: &str| local(&format!("{address}, {VENUE}")).with(CONNECTING, address);
        let direct = |address: &str| {
            Visitor::at(app, VENUE).with(FORWARDED, address).with(CONNECTING, address)
        };
        assert_eq!(are_told_apart(app, local).await, is_local_read, "{setting:?}");
        assert_eq!(are_told_apart(app, cloudflare).await, is_cloudflare_read, "{setting:?}");
        assert_eq!(are_told_apart(app, both).await, is_local_read, "{setting:?}");
        assert!(!are_told_apart(app, forging).await, "{setting:?}");
        assert!(!are_told_apart(app, direct).await, "{setting:?}");
    }
}

#[tokio::test]
async fn made_up_addresses_get_ten_stocks_together_until_the_proxy_is_confirmed() {
    let app = public_server(&[]).await;
    let owner = app.owner().await;
    let forger = |number| Visitor::at(&app, LOOPBACK).with(FORWARDED, &network(number));
    // Wrong codes spend the stock fastest: ten for each of 59 addresses, with its join.
    for number in 0..59 {
        let forger = forger(number);
        let ticket = only(forger.join_many(&format!("victim{number}."), 1).await);
        let guesses = fifty_at_a_time((0..10).map(|_| forger.type_code(&ticket, "000000"))).await;
        assert!(number == 58 || guesses.iter().all(|reply| reply.status == 400));
    }
    let ticket = only(forger(100).join_many("another", 1).await);
    forger(100).type_code(&ticket, "000000").await.is(429);
    for number in 101..130 {
        forger(number).join(&format!("junk{number}@example.com")).await.is(202);
    }
    forger(130).join("one-more@example.com").await.is(429);

    let dashboard = owner.open(DASHBOARD).await.says("1 request, because all visitors behind");
    dashboard.press("Confirm this proxy").await.says("A proxy on this machine is confirmed.");
    forger(130).join("one-more@example.com").await.is(202);
}

#[tokio::test]
async fn sign_ins_count_against_the_peer_until_the_owner_confirms_it() {
    let app = public_server(&[]).await;
    let owner = app.owner().await;
    let guess = async |node: &TestApp, number: usize| {
        let call = node.post("/admin/sign-in").header(FORWARDED, &network(number));
        call.form(&[("email", OWNER), ("password", "a wrong password")]).await.status
    };
    owner.open(DASHBOARD).await.never_says("is not confirmed");
    for number in 0..10 {
        assert_ne!(guess(&app, number).await, 429);
    }
    assert_eq!(guess(&app, 10).await, 429);
    let listed = app.another_node(&[("TRUSTED_PROXIES", "loopback")]).await;
    assert_ne!(guess(&listed, 11).await, 429);
    assert!(doctors_warning(&app).await.unwrap().contains("add loopback to TRUSTED_PROXIES"));

    let other = app.another_node(&[]).await;
    let dashboard = owner.open(DASHBOARD).await.says("A proxy on this machine passes on requests");
    let limits = dashboard.press("Confirm this proxy").await;
    upkeep::measure(&other.node).await.unwrap();
    for node in [&app, &other, &app.another_node(&[]).await] {
        assert_ne!(guess(node, 12).await, 429);
    }
    owner.open(DASHBOARD).await.never_says("is not confirmed");
    assert_eq!(doctors_warning(&app).await, None);

    limits.press("Stop trusting it").await;
    assert_eq!(guess(&app, 13).await, 429);
}

#[tokio::test]
async fn trusting_every_peer_does_not_confirm_cloudflare() {
    let as_on_fly = [("TRUSTED_PROXIES", "0.0.0.0/0"), ("CLIENT_IP_HEADER", "Fly-Client-IP")];
    let app = public_server(&as_on_fly).await;
    let visitor = Visitor::at(&app, "172.16.0.2").with("fly-client-ip", CLOUDFLARE);
    visitor.with(CONNECTING, VENUE).get("/v1/waitlist/suggestion").await.is(200);
    app.owner().await.open(DASHBOARD).await.says("Cloudflare passes on requests");
}

#[tokio::test]
async fn a_proxy_on_a_private_network_is_shown_and_read_only_once_it_is_confirmed() {
    let app = public_server(&[ONE_READ, &[("WAITLIST_LISTEN", "0.0.0.0:8080")]].concat()).await;
    let visitor = |address: &str| Visitor::at(&app, "172.18.0.2").with(FORWARDED, address);
    assert!(!are_told_apart(&app, visitor).await);
    let dashboard = app.owner().await.open(DASHBOARD).await.says("A proxy on a private network");
    dashboard.press("Confirm this proxy").await;
    assert!(are_told_apart(&app, visitor).await);

    let without = app.another_node(&[("TRUSTED_PROXIES", "none")]).await;
    let visitor = |address: &str| Visitor::at(&without, "172.18.0.2").with(FORWARDED, address);
    assert!(!are_told_apart(&without, visitor).await);
}
