//! A flood of junk delays only itself, and the owner is led to it.

use worker::upkeep;

use crate::support::*;

const ANN: &str = "ann@example.com";
const DASHBOARD: &str = "/admin/products/launch";

/// Joins `count` addresses, each with its network's number.
async fn join_from(app: &TestApp, count: usize, sender: impl Fn(usize) -> (String, usize)) {
    let join = |(email, network): (String, usize)| {
        let call = app.post("/v1/waitlist").peer(&format!(
            "192.0.{}.{}",
            2 + network / 250,
            network % 250
        ));
        call.json(json!({"email": email, "product": "launch"})).into_future()
    };
    join_all((0..count).map(sender).map(join))
        .await
        .into_iter()
        .for_each(|reply| drop(reply.is(202)));
}

async fn flood(app: &TestApp) {
    join_from(app, 900, |it| (format!("{it}@junk.example"), it % 30)).await;
}

/// Who is mailed within ten seconds.
async fn soon_mailed(app: &TestApp) -> Vec<String> {
    let mut mailed = Vec::new();
    for _ in 0..100 {
        app.clock.advance(SECOND / 10);
        mailed.extend(app.deliver().await.into_iter().map(|letter| letter.to));
    }
    mailed
}

#[tokio::test]
async fn a_newcomer_a_data_link_and_a_test_mail_leave_within_ten_seconds_at_the_default_budget() {
    for junk_is_deferred in [false, true] {
        let app = TestApp::with(&[("MAIL_RATE", "")]).await;
        let (member, owner) = (app.member("member@example.com").await, app.owner().await);
        if junk_is_deferred {
            app.relay.when(
                |step| matches!(step, Step::Recipient(to) if to.contains("junk")),
                Act::Refuse("451 later"),
            );
        }
        flood(&app).await;
        app.deliver().await;
        soon_mailed(&app).await;
        upkeep::measure(&app.node).await.unwrap();

        app.post("/waitlist/launch")
            .peer("198.51.100.1")
            .form(&[("email", ANN)])
            .await
            .has("within a minute");
        app.post("/waitlist/launch")
            .peer("192.0.2.1")
            .form(&[("email", "more@junk.example")])
            .await
            .has("will take about 2 minutes");
        app.act(&member, "data-link").await.is(303);
        owner.post("/admin/outbox").form(&[("email", OWNER)]).await.is(303);
        let mailed = soon_mailed(&app).await;
        for who in [ANN, &member.email, OWNER] {
            assert!(mailed.iter().any(|to| to == who), "{who}");
        }
    }
}

#[tokio::test]
async fn blocking_the_domain_cancels_its_confirmations_and_one_answer_clears_its_entries_and_tickets()
 {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    app.member("member@junk.example").await;
    flood(&app).await;
    app.join_all(&[ANN.into(), "one@deep.junk.example".into(), "one@notjunk.example".into()]).await;
    app.post("/waitlist/launch")
        .form(&[("email", "bot@example.com"), ("leave_empty", "x")])
        .await
        .is(200);
    owner.open("/admin?all=1").await.says("Junk seems to be flooding this list");

    let page = owner.open(DASHBOARD).await.says("900 of the latest joins are at junk.example");
    let page =
        page.press("Block junk.example").await.says("901 queued confirmations are cancelled");
    assert_eq!(recipients(&app.deliver().await), [ANN, "one@notjunk.example"]);

    remove_flood(&owner, &page, 900).await;
    owner.open(DASHBOARD).await.never_says("flood");
    assert_eq!(app.ticket("next@example.com").await.number, 5);
    assert!(app.rows_in("audit_log").await < 10);
    app.assert_consistent().await;
}

#[tokio::test]
async fn the_worker_cancels_a_confirmation_that_the_blocking_itself_has_missed() {
    let app = TestApp::start().await;
    app.join("one@junk.example").await.is(202);
    app.execute("INSERT INTO blocked_domains VALUES ('junk.example')").await;
    assert_eq!((app.deliver().await.len(), app.outbox().await), (0, vec!["cancelled".into()]));
}

/// Each flood's sign, and how many entries its filter finds.
async fn floods(app: &TestApp) -> Vec<(Value, Value)> {
    let mut found = Vec::new();
    for flood in app.read("/products/launch/floods").await["floods"].as_array().unwrap() {
        let count = json!({"filter": flood["filter"], "action": "remove", "dryRun": true});
        let counted =
            app.manage("POST", "/products/launch/entries/changes").json(count).await.is(200);
        found.push((flood["sign"].clone(), counted.json()["total"].clone()));
    }
    found
}

#[tokio::test]
async fn a_launch_whose_mail_is_held_up_is_no_flood_but_few_networks_are() {
    let app = TestApp::start().await;
    join_from(&app, 300, |it| (format!("{it}@gmail.com"), 100 + it)).await;
    app.clock.advance(DAY);
    assert_eq!(floods(&app).await, []);
    join_from(&app, 150, |it| (format!("someone@{it}.example"), it % 5)).await;
    assert_eq!(floods(&app).await, [(json!("networks"), json!(150))]);
    app.owner()
        .await
        .open(DASHBOARD)
        .await
        .says("150 of the latest joins came from just 5 networks");
}

#[tokio::test]
async fn a_surge_that_does_not_answer_its_mail_is_a_flood() {
    let app = TestApp::start().await;
    app.pending(ANN).await;
    app.clock.advance(DAY);
    join_from(&app, 120, |it| (format!("{it}@gmail.com"), it)).await;
    app.deliver().await;
    assert_eq!(floods(&app).await, []);
    app.clock.advance(HOUR);
    assert_eq!(floods(&app).await, [(json!("silence"), json!(120))]);
    for index in 0..12 {
        app.confirm_by_mail(&format!("{index}@gmail.com")).await;
    }
    assert_eq!(floods(&app).await, []);
}

/// Presses "Remove them…" on this dashboard, and then the button of its question.
async fn remove_flood(owner: &Browser, warning: &Tab, count: usize) {
    let links = warning.reply.attributes("href");
    let link = links.into_iter().find(|link| link.contains("action=remove")).unwrap();
    let question = owner.open(&link.replace("&amp;", "&")).await;
    question.press(&format!("Apply to {count}")).await;
}

async fn pending(app: &TestApp) -> Vec<String> {
    app.texts("SELECT email FROM entries WHERE status = 'pending' ORDER BY email").await
}

#[tokio::test]
async fn clearing_a_flood_takes_those_whom_the_warning_counted_and_nobody_else() {
    for (sign, domain, networks) in [
        ("are at junk.example", "junk.example", 120),
        ("came from just 1 network", "gmail.com", 1),
        ("came in a surge", "gmail.com", 120),
    ] {
        let app = TestApp::start().await;
        let address = |name: &str| format!("{name}@{domain}");
        let join = async |name: &str| join_from(&app, 1, |_| (address(name), 0)).await;
        let add_by_hand = async |name: &str| {
            let add = app.owner().await.post("/admin/products/launch/entries/new");
            add.form(&[("email", &address(name))]).await.is(303);
        };
        join("a-before").await;
        app.clock.advance(DAY);
        join_from(&app, 60, |it| (address(&format!("x{it}")), it % networks)).await;
        add_by_hand("b-by-hand").await;
        let header = "id,email,product,status,position,referral_code,referred_by,referrals,\
                      created_at,confirmed_at,answers";
        let id = app.clock.next_ulid();
        let row = format!("{id},{},launch,pending,,,,0,,,{{}}", address("c-imported"));
        crate::import::import(&app, format!("{header}\n{row}")).await;
        join_from(&app, 60, |it| (address(&format!("y{it}")), (60 + it) % networks)).await;
        app.deliver().await;
        app.clock.advance(days(2));
        join("d-later").await;
        add_by_hand("e-by-hand").await;

        let owner = app.owner().await;
        let warning = owner.open(DASHBOARD).await.says(&format!("120 of the latest joins {sign}"));
        join("f-after-the-warning").await;
        remove_flood(&owner, &warning, 120).await;
        let kept =
            ["a-before", "b-by-hand", "c-imported", "d-later", "e-by-hand", "f-after-the-warning"];
        assert_eq!(pending(&app).await, kept.map(address), "{sign}");
        app.assert_consistent().await;
    }
}

#[tokio::test]
async fn silence_spares_whoever_joined_between_two_surges_or_has_had_no_mail_yet() {
    let app = TestApp::start().await;
    app.relay.when(|step| step == Step::Recipient("unmailed@gmail.com"), Act::Refuse("451 later"));
    join_from(&app, 60, |it| (format!("x{it}@gmail.com"), it)).await;
    app.clock.advance(3 * HOUR);
    app.join("between@gmail.com").await.is(202);
    app.clock.advance(3 * HOUR);
    join_from(&app, 30, |it| (format!("y{it}@gmail.com"), 60 + it)).await;
    app.join("unmailed@gmail.com").await.is(202);
    join_from(&app, 30, |it| (format!("z{it}@gmail.com"), 90 + it)).await;
    app.deliver().await;
    app.clock.advance(HOUR);

    let owner = app.owner().await;
    remove_flood(&owner, &owner.open(DASHBOARD).await.says("120 of the latest"), 120).await;
    assert_eq!(pending(&app).await, ["between@gmail.com", "unmailed@gmail.com"]);
}

#[tokio::test]
async fn a_flood_that_began_before_the_joins_that_are_looked_at_is_counted_whole() {
    let app = TestApp::start().await;
    app.join("early@junk.example").await.is(202);
    app.clock.advance(DAY);
    for (hour, count) in [100, 100, 750, 750, 750, 750].into_iter().enumerate() {
        join_from(&app, count, |it| (format!("{hour}.{it}@junk.example"), it)).await;
        app.clock.advance(50 * MINUTE);
    }
    let found = app.read("/products/launch/floods").await;
    assert_eq!(found["floods"][0]["unconfirmed"], 3200);
    assert_eq!(floods(&app).await, [(json!("domain"), json!(3200))]);
}

#[tokio::test]
async fn honeypot_hits_get_the_next_number_and_move_nobody_elses() {
    let app = TestApp::start().await;
    let ann = app.ticket(ANN).await;
    for email in addresses(20) {
        let hit = [("email", &*email), ("leave_empty", "x"), ("ref", &ann.code)];
        app.post("/waitlist/launch").form(&hit).await.has("You are number <strong>2<");
    }
    assert_eq!(app.ticket("bo@example.com").await.number, 2);
    assert_eq!(app.read_ticket(&ann).await["friends"], 0);
    app.assert_consistent().await;
    app.clock.advance(days(31));
    app.catch_up().await;
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_form_that_is_sent_again_without_its_honeypot_filled_joins() {
    let app = TestApp::start().await;
    let form = join_form(&app.browser(), "", ANN).await;
    form.clone().with("leave_empty", "filled by a password manager").submit().await;
    form.submit().await;
    assert_eq!(pending(&app).await, [ANN]);
}
