//! What a product's dashboard counts, and what it warns of.

use actions::privacy::purge;
use actions::products::demo;
use worker::upkeep;

use crate::support::*;

const DASHBOARD: &str = "/admin/products/launch";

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
    assert_says(&words(&app, "").await, &["Nobody has joined yet"]);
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
            "Waiting 4 1 not yet confirmed",
            "Confirmation rate 80% of 5 joins",
            "Came by referral 75%",
            "Referrals per person 0.75",
            "Joins 5 in 30 days",
            "Confirmations 4 in 30 days",
            "Joined 5 100% Confirmed 4 80% Invited 0 0% Admitted 0 0%",
            "podcast 0 1 0 0",
            "Top referrers ann@example.com 3",
            "3 to 5 1 25%",
            "Role Pilot 3 75% Cook 1 25%",
        ],
    );
    assert_says(&words(&app, "?days=7").await, &["Joins 4 in 7 days"]);
    let bars = app.owner().await.get(DASHBOARD).await.attributes("height");
    assert_eq!(bars, ["25.00%", "100.00%", "25.00%", "75.00%"]);
}

#[tokio::test]
async fn a_purged_entry_still_counts_as_a_join_that_did_not_confirm() {
    let app = TestApp::with(&[("WAITLIST_RETENTION_DAYS_PENDING", "7")]).await;
    cohort(&app, "early", 4, 1).await;
    app.deliver().await;
    app.clock.advance(days(8));
    purge::step(&app.node).await.unwrap();
    assert_says(&words(&app, "").await, &["0 not yet confirmed", "25% of 4 joins"]);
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
        words(&app, "").await.contains("Mail is stuck")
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
    let role = json!({"label": "Role", "kind": "one_choice", "choices": ["Cook", "Pilot"]});
    app.patch(json!({"questions": [role]})).await.is(200);
    for (email, role) in addresses(3).iter().zip(["Cook", "Cook", "Pilot"]) {
        app.member_with(json!({"email": email, "answers": {"role": role}})).await;
    }
    let before = (words(&app, "").await, sources(&app).await);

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
    let after = (words(&app, "").await, sources(&app).await);
    assert_says(&after.0, &["Confirmation rate 100% of 3 joins", "Cook 2 67% Pilot 1 33%"]);
    assert_eq!(after, before);
    assert_eq!(app.rows_in("funnel_sources").await, 0);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_source_keeps_its_name_when_its_last_entry_is_removed() {
    let app = TestApp::start().await;
    app.member_with(json!({"email": "ann@example.com", "source": {"utm_source": "blog"}})).await;
    join_form(&app.browser(), "?utm_source=podcast", "bo@example.com").await.submit().await;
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
    assert_says(&words(&app, "").await, &["Saw 2 100% Axe 1 50% Of 2 who answered."]);
    app.assert_consistent().await;
}
