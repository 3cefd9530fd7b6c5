//! What a product's Overview counts, warns of and suggests.

use actions::privacy::purge;
use actions::products::demo;
use worker::upkeep;

use crate::support::*;
use crate::team::client;

const DASHBOARD: &str = "/admin/products/launch";

const BROWSER: &str = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";

/// So many people see the page through this source, and the first of them join.
async fn traffic(app: &TestApp, source: &str, visitors: usize, joins: usize) {
    let page = &format!("/waitlist/launch?utm_source={source}");
    for _ in 0..visitors {
        app.get(page).header("user-agent", BROWSER).await.is(200);
    }
    for number in 0..joins {
        let email = format!("{source}{number}.{}@example.com", app.clock.now().date());
        app.join_with(json!({"email": email, "source": {"utm_source": source}})).await.is(202);
    }
    actions::page::funnel::save_views(&app.node).await.unwrap();
}

/// The page's words, with one space between them.
async fn words(app: &TestApp, query: &str) -> String {
    let page = app.owner().await.get(&format!("{DASHBOARD}{query}")).await.is(200).body;
    let texts = page.split('<').filter_map(|tag| Some(tag.split_once('>')?.1));
    texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_says(words: &str, parts: &[&str]) {
    for part in parts {
        assert!(words.contains(part), "no {part:?} in:\n{words}");
    }
}

/// This many join today, and the owner confirms some of them.
async fn cohort(app: &TestApp, name: &str, joined: usize, confirmed: usize) {
    let emails: Vec<_> = (0..joined).map(|number| format!("{name}{number}@example.com")).collect();
    app.join_all(&emails).await;
    let sql = format!("SELECT id FROM entries WHERE email LIKE '{name}%' LIMIT {confirmed}");
    let ids = app.texts(&sql).await;
    let mut form = vec![("action", "confirm")];
    form.extend(ids.iter().map(|id| ("id", id.as_str())));
    app.owner().await.post(&format!("{DASHBOARD}/entries")).form(&form).await.is(303);
}

#[tokio::test]
async fn the_figures_follow_joins_referrals_sources_and_answers() {
    let app = TestApp::start().await;
    assert_says(&words(&app, "").await, &["Nobody has come yet", "Your link"]);
    let question = [("label_1", "Role"), ("kind_1", "one_choice"), ("choices_1", "Cook\nPilot")];
    app.owner().await.post(&format!("{DASHBOARD}/questions")).form(&question).await.is(303);
    let ann =
        app.member_with(json!({"email": "ann@example.com", "answers": {"role": "Cook"}})).await;
    app.clock.advance(days(10));
    for email in addresses(3) {
        app.member_with(json!({"email": email, "ref": ann.code, "answers": {"role": "Pilot"}}))
            .await;
    }
    let form = [("email", "eve@example.com"), ("utm_source", "Podcast")];
    app.post("/waitlist/launch").form(&form).await.is(200);

    assert_says(
        &words(&app, "").await,
        &[
            "4 waiting, 1 not yet confirmed",
            "Visitors 0 Joined 5 Confirmed 4 Visitors who join – Joiners who confirm 80%",
            "Too few people so far to read much into the rates. There is no earlier period",
            "Latest people See all eve@example.com Just now · podcast · not confirmed",
            "Came by referral 75%",
            "Referrals per person 0.75",
            "Joined 5 100% Confirmed 4 80% Invited 0 0% Admitted 0 0%",
            "podcast 0 1 0 0",
            "Top referrers ann@example.com 3",
            "3 to 5 1 25%",
        ],
    );
    assert_says(&words(&app, "?by=answer").await, &["Role Pilot 3 75% Cook 1 25%"]);
    assert_says(&words(&app, "?days=7").await, &["Joined 4 +3 Confirmed 3 +2"]);
    let owner = app.owner().await;
    for (query, heights) in
        [("", ["25.00%", "100.00%"]), ("?chart=confirmed", ["25.00%", "75.00%"])]
    {
        let mut bars = owner.get(&format!("{DASHBOARD}{query}")).await.attributes("height");
        bars.retain(|height| height.ends_with('%'));
        assert_eq!(bars, heights);
    }
}

#[tokio::test]
async fn today_is_compared_with_as_much_of_the_period_before() {
    let app = TestApp::start().await;
    let morning = app.clock.now().start_of_day() + DAY + 8 * HOUR + MINUTE;
    app.clock.advance(morning.since(app.clock.now()));
    traffic(&app, "blog", 20, 2).await;
    app.clock.advance(10 * HOUR);
    traffic(&app, "evening", 9, 0).await;
    app.clock.advance(days(7) - 10 * HOUR);
    traffic(&app, "blog", 30, 6).await;
    let changes =
        ["Visitors 30 +50% Joined 6 +4", "who join 20% +10 pts", "against the 7 days before"];
    assert_says(&words(&app, "?days=7").await, &changes);
}

#[tokio::test]
async fn a_long_period_counts_each_join_once_from_its_first_local_midnight() {
    // It begins in the past, since a session's end is set by the real clock.
    let app = TestApp::at(1_780_000_000_000, &[]).await;
    let form = app.owner().await.open("/admin/time-zone").await.form("Save time zone");
    form.with("zone", "Asia/Kolkata").submit().await.is(200);
    let midnight = app.clock.now().start_of_day() + DAY + 18 * HOUR + 30 * MINUTE;
    app.clock.advance(midnight.since(app.clock.now()) - MINUTE);
    traffic(&app, "before", 1, 1).await;
    app.clock.advance(MINUTE);
    for (number, wait) in [2 * HOUR, 7 * HOUR, days(3), days(40), days(46)].into_iter().enumerate()
    {
        traffic(&app, &format!("site{number}x"), 2, 1).await;
        app.clock.advance(wait);
    }
    traffic(&app, "today", 2, 1).await;

    let page = app.owner().await.open(&format!("{DASHBOARD}?days=90")).await;
    assert_eq!(page.all("#breakdown td[data-unit=joined]"), ["1"; 6]);
    assert_says(&words(&app, "?days=90").await, &["Visitors 12", "Joined 6"]);
    assert_says(&words(&app, "?days=365").await, &["Visitors 13 Joined 7"]);
    app.assert_consistent().await;
}

#[tokio::test]
async fn it_names_the_source_that_converts_and_each_row_opens_its_people() {
    let app = TestApp::start().await;
    traffic(&app, "blog", 1, 1).await;
    let earlier = format!("blog0.{}", app.clock.now().date());
    app.clock.advance(days(8));
    traffic(&app, "ads", 40, 1).await;
    assert_says(&words(&app, "").await, &["Too few people so far to say which source"]);
    traffic(&app, "blog", 20, 8).await;

    let owner = app.owner().await;
    let page = owner.open(&format!("{DASHBOARD}?days=7")).await;
    let page = page.says("blog converts best: 40% of its 20 visitors joined.");
    let links = page.reply.attributes("href");
    let link =
        links.iter().find(|link| link.contains("/entries?") && link.contains("blog")).unwrap();
    let people = owner.open(link).await;
    people.says("blog7.").never_says("ads0.").never_says(&earlier);
    assert_says(&words(&app, "?days=7&source=ads").await, &["Visitors 40", "Only ads"]);

    traffic(&app, "forum", 90, 9).await;
    traffic(&app, "lucky", 2, 2).await;
    let sorted = owner.open(&format!("{DASHBOARD}?days=7&order=conversion")).await;
    assert_eq!(sorted.all("#breakdown .people"), ["blog", "forum", "ads", "lucky"]);
}

#[tokio::test]
async fn a_member_who_has_only_reports_sees_figures_and_no_address_or_dead_link() {
    let app = TestApp::start().await;
    app.patch(json!({"questions": [{"label": "Why", "kind": "short_text"}]})).await.is(200);
    let ann = json!({
        "email": "ann@example.com",
        "answers": {"why": "A secret"},
        "source": {"utm_source": "ann@example.com", "utm_campaign": "ann@example.com"},
    });
    app.friend_of(&app.member_with(ann).await, "bo@example.com").await;
    app.join("cy@example.com").await.is(202);
    app.clock.advance(20 * MINUTE);
    upkeep::measure(&app.node).await.unwrap();
    let owner = app.owner().await;
    owner.open(DASHBOARD).await.says("Email is stuck");

    let reader = client(&app, &owner, "reader@client.example", "reports", &["launch"]).await;
    for by in ["source", "campaign", "answer"] {
        let page = reader.get(&format!("{DASHBOARD}?by={by}")).await.is(200).has("Joined");
        let page = page.lacks("example.com").lacks("A secret").lacks("Next step").lacks("stuck");
        for link in page.attributes("href").iter().filter(|link| link.starts_with("/admin")) {
            reader.get(link).followed().await.is(200);
        }
    }
    let guess = format!("{DASHBOARD}?source=ann@example.com");
    owner.open(&guess).await.says("Only ann@example.com");
    reader.get(&guess).await.is(200).lacks("example.com");
    let editor = client(&app, &owner, "editor@client.example", "editor", &["launch"]).await;
    editor.open(DASHBOARD).await.says("ann@example.com").never_says("stuck");
}

#[tokio::test]
async fn a_sources_figures_do_not_confirm_a_guess_at_a_shared_code() {
    let app = TestApp::start().await;
    app.code("PRESS", 5).await;
    traffic(&app, "press", 40, 1).await;
    let owner = app.owner().await;
    let reader = client(&app, &owner, "reader@client.example", "reports", &["launch"]).await;
    let guess = format!("{DASHBOARD}?source=press");
    owner.open(&guess).await.says("Visitors 40");
    reader.open(&guess).await.says("Visitors 0");
}

#[tokio::test]
async fn each_products_steps_tick_themselves_and_go_when_done_or_skipped() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,other")]).await;
    let owner = app.owner().await;
    let next = async |page: &str| owner.open(page).await.all("#next-step").concat();
    assert_eq!(next(DASHBOARD).await, "Name your product");
    app.patch(json!({"name": "Lantern"})).await.is(200);
    assert_eq!(next(DASHBOARD).await, "Design your page");
    owner.post("/admin/outbox").form(&[("email", OWNER)]).await.is(303);
    let page = owner.open(DASHBOARD).await.press("Skip").await.says("Import your list");
    assert_eq!(page.all(".checklist .done").len(), 3);
    let page = page.press("Skip").await.press("Skip").await;
    assert_eq!(page.all(".checklist"), [""; 0]);
    assert_eq!(next("/admin/products/other").await, "Name your product");
}

#[tokio::test]
async fn one_suggestion_is_made_at_a_time_and_can_be_dismissed() {
    let app = TestApp::start().await;
    demo::fill(&app.node, &"launch".parse().unwrap(), 60, |_| ()).await.unwrap();
    let mut page = app.owner().await.open(DASHBOARD).await;
    for title in ["Offer a reward", "Send an update", "Invite your first people"] {
        assert_eq!(page.all("#next-step"), [title]);
        page = page.press("Dismiss").await;
    }
    page.never_says("Next step");
}

#[tokio::test]
async fn a_purged_entry_still_counts_as_a_join_that_did_not_confirm() {
    let app = TestApp::with(&[("WAITLIST_RETENTION_DAYS_PENDING", "7")]).await;
    cohort(&app, "early", 4, 1).await;
    app.deliver().await;
    app.clock.advance(days(8));
    purge::step(&app.node).await.unwrap();
    assert_says(&words(&app, "").await, &["0 not yet confirmed", "Joined 4 100% Confirmed 1 25%"]);
}

#[tokio::test]
async fn it_warns_when_a_days_joiners_confirm_far_less_than_usual() {
    let app = TestApp::start().await;
    let warning = "Fewer people are confirming";
    cohort(&app, "early", 40, 32).await;
    app.clock.advance(DAY);
    cohort(&app, "late", 40, 16).await;
    assert!(!words(&app, "").await.contains(warning), "today's joiners need time");
    app.clock.advance(DAY);
    let slump = "40 who joined yesterday, 40% have confirmed, against 80%";
    assert_says(&words(&app, "").await, &[warning, slump]);

    // Confirming today counts for the day of the join.
    for letter in app.deliver().await {
        if letter.to.starts_with("late") && letter.subject().contains("Confirm your") {
            app.post(&letter.link("/confirm/")).await.is(303);
        }
    }
    assert!(!words(&app, "").await.contains(warning));
}

#[tokio::test]
async fn it_warns_while_mail_is_stuck() {
    let app = TestApp::start().await;
    let is_stuck = async || {
        upkeep::measure(&app.node).await.unwrap();
        words(&app, "").await.contains("Email is stuck")
    };
    app.join("ann@example.com").await.is(202);
    assert!(!is_stuck().await);
    app.clock.advance(20 * MINUTE);
    assert!(is_stuck().await);
    app.deliver().await;
    assert!(!is_stuck().await);
}

#[tokio::test]
async fn sample_entries_have_varied_names_answers_and_days() {
    let app = TestApp::start().await;
    let question = [("label_1", "Role"), ("kind_1", "several_choices"), ("choices_1", "A\nB")];
    app.owner().await.post(&format!("{DASHBOARD}/questions")).form(&question).await.is(303);
    demo::fill(&app.node, &"launch".parse().unwrap(), 600, |_| ()).await.unwrap();

    assert_eq!(app.rows_in("entries WHERE email LIKE '%@example.com'").await, 600);
    assert!(app.texts("SELECT DISTINCT substr(email, 1, 2) FROM entries").await.len() > 10);
    assert_eq!(app.rows_in("figures WHERE kind = 'answer'").await, 2);
    for kind in ["campaign", "language", "device"] {
        assert!(app.rows_in(&format!("figures WHERE kind = '{kind}'")).await > 2, "{kind}");
    }
    assert!(app.rows_in("figures WHERE kind = 'joined' AND total > 35").await > 0);
    assert!(app.rows_in("figures WHERE kind = 'joined' AND total < 15").await > 1);
    app.assert_consistent().await;
}

/// Each source with its views and joins.
async fn sources(app: &TestApp) -> Vec<String> {
    actions::page::funnel::save_views(&app.node).await.unwrap();
    let funnel = app.read("/products/launch/funnel").await;
    let line =
        |it: &Value| format!("{} {} {}", it["source"].as_str().unwrap(), it["views"], it["joins"]);
    funnel["sources"].as_array().unwrap().iter().map(line).collect()
}

#[tokio::test]
async fn cleared_junk_leaves_every_figure_as_it_was_before() {
    let app = TestApp::start().await;
    let set_up = ["name", "test_mail", "import", "embed"].map(|step| ("step", step));
    app.owner().await.post(&format!("{DASHBOARD}/checklist")).form(&set_up).await.is(303);
    let role = json!({"label": "Role", "kind": "one_choice", "choices": ["Cook", "Pilot"]});
    app.patch(json!({"questions": [role]})).await.is(200);
    for (email, role) in addresses(3).iter().zip(["Cook", "Cook", "Pilot"]) {
        app.member_with(json!({"email": email, "answers": {"role": role}})).await;
    }
    let before = (words(&app, "?by=answer").await, sources(&app).await);

    // The first refers the rest, and is removed before them.
    let first = app.ticket("first@junk.example").await;
    for number in 0..30 {
        let source = (number % 2 == 0).then(|| json!({"utm_source": format!("spam{number}")}));
        let email = format!("{number}@junk.example");
        let answers = json!({"role": "Pilot"});
        let join = json!({"email": email, "ref": first.code, "source": source, "answers": answers});
        app.join_with(join).await.is(202);
    }
    for filter in [json!({"search": "first@junk.example"}), json!({"domain": "junk.example"})] {
        app.change_all(filter, json!({"action": "remove"})).await;
    }
    let after = (words(&app, "?by=answer").await, sources(&app).await);
    assert_says(&after.0, &["Joiners who confirm 100%", "Cook 2 67% Pilot 1 33%"]);
    assert_eq!(after, before);
    assert_eq!(app.rows_in("funnel_sources").await, 0);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_source_keeps_its_name_when_its_last_entry_is_removed() {
    let app = TestApp::start().await;
    app.member_with(json!({"email": "ann@example.com", "source": {"utm_source": "blog"}})).await;
    traffic(&app, "podcast", 1, 1).await;
    assert_eq!(sources(&app).await, ["blog 0 1", "podcast 1 1"]);
    app.change_all(json!({}), json!({"action": "remove"})).await;
    assert_eq!(sources(&app).await, ["blog 0 1", "podcast 1 0"]);
}

#[tokio::test]
async fn a_choices_share_is_of_those_who_answered_its_question() {
    let app = TestApp::start().await;
    app.members(5).await;
    let tools = json!({"label": "Tools", "kind": "several_choices", "choices": ["Saw", "Axe"]});
    app.patch(json!({"questions": [tools]})).await.is(200);
    let answer = async |email: &str, tools: Value| {
        app.member_with(json!({"email": email, "answers": {"tools": tools}})).await
    };
    answer("ann@example.com", json!(["Saw", "Axe"])).await;
    answer("bo@example.com", json!(["Saw"])).await;
    app.erase(&answer("cy@example.com", json!(["Saw", "Axe"])).await).await;
    assert_says(&words(&app, "?by=answer").await, &["Saw 2 100% Axe 1 50% Of 2 who answered."]);
    app.assert_consistent().await;
}
