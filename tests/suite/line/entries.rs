//! Finding entries in the console, reading one, and changing them.

use actions::products::demo;

use crate::support::*;

const LIST: &str = "/admin/products/launch/entries";
const ANN: &str = "ann@example.com";
const BOB: &str = "bob@example.com";

/// The IDs on a page of the list, in order.
fn ids_on(page: &Reply) -> Vec<String> {
    let links = page.attributes("href").into_iter();
    let ids = links.filter_map(|link| Some(link.strip_prefix(LIST)?.strip_prefix('/')?.to_owned()));
    ids.filter(|id| id.starts_with(|c: char| c.is_ascii_digit())).collect()
}

/// The IDs on all the pages of a filter.
async fn listed(owner: &Browser, query: &str) -> Vec<String> {
    let (mut ids, mut next) = (Vec::new(), Some(format!("{LIST}?{query}")));
    while let Some(link) = next {
        let page = owner.get(&link).await.is(200);
        ids.extend(ids_on(&page));
        next = page.attributes("href").into_iter().find(|link| link.contains("cursor="));
    }
    ids
}

/// The IDs on all the pages of a filter, read from the last page back to the first.
async fn listed_backwards(owner: &Browser, query: &str) -> Vec<String> {
    let link =
        |page: &Reply, name| page.attributes("href").into_iter().find(|it| it.contains(name));
    let mut page = owner.get(&format!("{LIST}?{query}")).await;
    while let Some(next) = link(&page, "cursor=") {
        page = owner.get(&next).await;
    }
    let mut ids = ids_on(&page);
    while let Some(previous) = link(&page, "before=") {
        page = owner.get(&previous).await.is(200).has("Next page");
        ids.splice(..0, ids_on(&page));
    }
    ids
}

async fn ids_of(app: &TestApp, emails: &[&str]) -> Vec<String> {
    join_all(emails.iter().map(|email| app.entry_id(email))).await
}

async fn change(owner: &Browser, ids: &[String], fields: &[(&str, &str)]) -> Reply {
    let mut fields = fields.to_vec();
    fields.extend(ids.iter().map(|id| ("id", id.as_str())));
    owner.post(LIST).form(&fields).await
}

async fn ranks(app: &TestApp, members: &[Member]) -> Value {
    let statuses = join_all(members.iter().map(|member| app.status(member))).await;
    statuses.iter().map(|status| status["rank"].clone()).collect()
}

#[tokio::test]
async fn paging_meets_every_entry_once_in_each_order() {
    let app = TestApp::start().await;
    demo::fill(&app.node, &"launch".parse().unwrap(), 260, |_| ()).await.unwrap();
    // These share one second.
    app.join_all(&addresses(60)).await;
    let owner = app.owner().await;
    let podcast = "source LIKE '%podcast%'";
    for (query, condition, order) in [
        ("", "true", "created_at DESC, id DESC"),
        ("sort=oldest", "true", "created_at, id"),
        ("sort=rank", "score IS NOT NULL", "score, position DESC"),
        ("status=pending", "status = 'pending'", "created_at DESC, id DESC"),
        ("status=pending&sort=rank", "status = 'pending'", "created_at, id"),
        ("source=podcast&sort=oldest", podcast, "created_at, id"),
        ("source=podcast&sort=rank", podcast, "score, position DESC"),
        ("search=1&sort=oldest", "email LIKE '%1%'", "created_at, id"),
    ] {
        let sql = format!("SELECT id FROM entries WHERE {condition} ORDER BY {order}");
        assert_eq!(listed(&owner, query).await, app.texts(&sql).await, "{query}");
        assert_eq!(listed_backwards(&owner, query).await, app.texts(&sql).await, "{query}");
    }
    // More than two pages of people have referrals, with ties across the pages' ends.
    app.execute("UPDATE entries SET referrals = 1 + position % 3 WHERE position <= 170").await;
    let by_referrals = listed(&owner, "sort=referrals").await;
    assert_eq!(by_referrals.len(), 320);
    assert_eq!(listed_backwards(&owner, "sort=referrals").await, by_referrals);
}

#[tokio::test]
async fn a_search_or_label_that_matches_thousands_gives_the_same_first_page() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let question = [("label_1", "Beta"), ("kind_1", "tick_box"), ("required_1", "on")];
    owner.post("/admin/products/launch/questions").form(&question).await.is(303);
    demo::fill(&app.node, &"launch".parse().unwrap(), 5100, |_| ()).await.unwrap();
    app.join("new@elsewhere.example").await;
    for (query, order) in [
        ("search=example.com", "created_at DESC, id DESC"),
        ("answer=beta&sort=rank", "score, position DESC"),
    ] {
        let sql = format!("SELECT id FROM entries WHERE position > 0 ORDER BY {order} LIMIT 50");
        assert_eq!(ids_on(&owner.get(&format!("{LIST}?{query}")).await), app.texts(&sql).await);
    }
}

#[tokio::test]
async fn search_takes_part_of_an_address_or_a_code_and_stays_in_its_product() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,beta")]).await;
    let ann = app.member("Ann_Lee@example.com").await;
    app.member("annxlee@example.com").await;
    let other = app.member_with(json!({"email": BOB, "product": "beta"})).await;
    let (owner, id) = (app.owner().await, app.entry_id(&ann.email).await);
    for search in ["N_L", "ann_lee@EXAMPLE.com", &ann.code.to_uppercase()] {
        assert_eq!(listed(&owner, &format!("search={search}")).await, [id.as_str()], "{search}");
    }
    for search in ["%25", "bob", &other.code] {
        owner.get(&format!("{LIST}?search={search}")).await.is(200).has("Nobody matches");
    }
    let elsewhere = ids_of(&app, &[BOB]).await;
    owner.get(&format!("{LIST}/{}", elsewhere[0])).await.is(404);
    change(&owner, &elsewhere, &[("action", "erase"), ("sure", "yes")]).await.is(404);
    change(&owner, &elsewhere, &[("invite", "yes")]).await.is(404);
    assert_eq!(app.status(&other).await["status"], "confirmed");
    owner.get(&format!("{LIST}?status=waiting")).await.is(400).has("Use one of pending");
}

#[tokio::test]
async fn filters_combine_and_are_passed_on_to_exports_invites_and_broadcasts() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let question = [("label_1", "Role"), ("kind_1", "one_choice"), ("choices_1", "R&D\nSales")];
    owner.post("/admin/products/launch/questions").form(&question).await.is(303);
    for (email, role) in [(ANN, "R&D"), (BOB, "R&D"), ("eve@example.com", "Sales")] {
        app.member_with(json!({"email": email, "answers": {"role": role}})).await;
    }
    let tagged = ids_of(&app, &[ANN, "eve@example.com"]).await;
    change(&owner, &tagged, &[("action", "tag"), ("tag", "VIP")]).await.is(303);

    let query = "answer=role%3DR%26D&tag=vip";
    let page = owner.get(&format!("{LIST}?{query}")).await.has("Role: R&#38;D (2)");
    assert_eq!(ids_on(&page), tagged[..1]);
    for route in ["export", "invites", "broadcasts/new"] {
        let link = format!("/admin/products/launch/{route}?{query}");
        assert!(page.attributes("href").contains(&link), "{link}");
    }
    let untagged = change(&owner, &tagged[..1], &[("action", "untag"), ("tag", "vip")]).await;
    owner.follow(untagged).await.has("Took the tag off 1 person.");
    assert_eq!(listed(&owner, "tag=vip").await, tagged[1..]);
    app.assert_consistent().await;
}

#[tokio::test]
async fn an_entry_tells_its_whole_story_with_the_visitors_text_as_text() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    let form = [("email", BOB), ("ref", &ann.code), ("utm_source", "<i>podcast")];
    app.post("/waitlist/launch").form(&form).await.is(200);
    let bob = app.confirm(BOB, &app.letter_to(BOB).await.link("/confirm/")).await;
    let answers = json!({"why": "<b>speed", "tools": ["saw", "drill"]});
    app.member_with(json!({"email": "eve@example.com", "ref": bob.code, "answers": answers})).await;
    let (owner, page) = (app.owner().await, format!("{LIST}/{}", app.entry_id(BOB).await));
    owner.post(&page).form(&[("action", "note"), ("note", "Met at <u>the fair")]).await.is(303);

    let mut story = owner.get(&page).await.is(200).lacks("<i>").lacks("<u>");
    for part in [ANN, "eve@example.com", "podcast", "I agree to get emails", "Welcome", "the fair"]
    {
        story = story.has(part);
    }
    story.has(">sent<").has("by owner@example.com").has(&bob.code);
    let eve = format!("{LIST}/{}", app.entry_id("eve@example.com").await);
    owner.get(&eve).await.has("saw, drill").has("speed").lacks("<b>speed");
}

#[tokio::test]
async fn confirming_a_selection_credits_referrers_and_skips_those_already_in_line() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    app.join_with(json!({"email": BOB, "ref": ann.code})).await.is(202);
    app.deliver().await;
    let (owner, ids) = (app.owner().await, ids_of(&app, &[ANN, BOB]).await);

    change(&owner, &ids, &[("action", "resend")]).await.is(303);
    let letters = app.deliver().await;
    letters[0].link("/status");
    letters[1].link("/confirm/");

    let confirmed = change(&owner, &ids, &[("action", "confirm")]).await;
    owner.follow(confirmed).await.has("Confirmed 1 person. It did not apply to 1.");
    assert!(app.letter_to(BOB).await.subject().contains("number 2"));
    assert_eq!(app.status(&ann).await["referrals"], 1);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_bump_passes_that_many_people_and_the_front_keeps_the_order_of_those_moved() {
    let app = TestApp::start().await;
    let members = app.members(5).await;
    let owner = app.owner().await;
    let ids = app.texts("SELECT id FROM entries ORDER BY position").await;
    change(&owner, &ids[4..], &[("action", "bump"), ("places", "2")]).await.is(303);
    assert_eq!(ranks(&app, &members).await, json!([1, 2, 4, 5, 3]));
    change(&owner, &ids[3..], &[("action", "front")]).await.is(303);
    assert_eq!(ranks(&app, &members).await, json!([3, 4, 5, 2, 1]));
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_refused_change_says_why_and_keeps_the_selection() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    let (owner, ids) = (app.owner().await, ids_of(&app, &[ANN]).await);
    for (action, field, why) in [
        ("bump", ("places", "many"), "whole number"),
        ("bump", ("places", "-9223372036854775808"), "whole number from"),
        ("tag", ("tag", "a,b"), "without commas"),
        ("note", ("note", " "), "Write the note"),
        ("", ("note", "Hello"), "Choose what to do"),
    ] {
        change(&owner, &ids, &[("action", action), field]).await.is(400).has(why).has(" checked");
    }
    change(&owner, &[], &[("action", "confirm")]).await.is(400).has("Select 1 to 100");
    assert_eq!(app.rows_in("audit_log WHERE entry_id IS NOT NULL").await, 0);
}

#[tokio::test]
async fn removing_asks_first_then_ends_a_place_or_deletes_a_pending_entry() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    app.pending(BOB).await;
    let (owner, ids) = (app.owner().await, ids_of(&app, &[ANN, BOB]).await);
    owner.follow(change(&owner, &ids, &[("action", "remove")]).await).await.has("Remove 2 people?");
    assert_eq!(app.status(&ann).await["rank"], 1);

    for id in &ids {
        let form = [("action", "remove"), ("sure", "yes")];
        let removed = owner.post(&format!("{LIST}/{id}")).form(&form).await;
        owner.follow(removed).await.is(200).has("Removed 1 person.");
    }
    assert_eq!(only(app.export().await)["status"], "left");
    assert!(app.deliver().await.is_empty());
    app.assert_consistent().await;
}

#[tokio::test]
async fn erasing_asks_first_and_leaves_no_tag_note_or_source() {
    let app = TestApp::start().await;
    let form = [("email", "zelda@example.com"), ("utm_source", "zelda-blog")];
    app.post("/waitlist/launch").form(&form).await.is(200);
    let (owner, ids) = (app.owner().await, ids_of(&app, &["zelda@example.com"]).await);
    for action in ["confirm", "tag", "note"] {
        let form = [("action", action), ("tag", "zelda"), ("note", "Zelda rang")];
        change(&owner, &ids, &form).await.is(303);
    }
    owner.follow(change(&owner, &ids, &[("action", "erase")]).await).await.has("Erase 1 person?");
    assert!(app.everything_stored().await.contains("zelda rang"));

    change(&owner, &ids, &[("action", "erase"), ("sure", "yes")]).await.is(303);
    assert!(!app.everything_stored().await.contains("zelda"));
    owner.get(&format!("{LIST}/{}", ids[0])).await.is(200).has("Erased them");
    let again = owner.post(&format!("{LIST}/new")).form(&[("email", "zelda@example.com")]).await;
    again.is(400).has("was erased or opted out");
    app.assert_consistent().await;
}

#[tokio::test]
async fn the_owner_adds_people_to_a_closed_list_as_pending_or_in_line() {
    let app = TestApp::start().await;
    app.patch(json!({"open": false})).await.is(200);
    let (owner, route) = (app.owner().await, format!("{LIST}/new"));
    owner.follow(owner.post(&route).form(&[("email", ANN)]).await).await.has("pending");
    let link = app.letter_to(ANN).await.link("/confirm/");
    owner.post(&route).form(&[("email", BOB), ("confirmed", "on")]).await.is(303);
    assert!(app.letter_to(BOB).await.subject().contains("number 1"));
    assert_eq!(app.status(&app.confirm(ANN, &link).await).await["position"], 2);
    owner.post(&route).form(&[("email", "ANN@example.com")]).await.is(400).has("already on");
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_corrected_address_keeps_its_place_and_gets_the_only_working_link() {
    let app = TestApp::start().await;
    let typo = app.member("ann@exmaple.example").await;
    app.friend_of(&typo, BOB).await;
    let before = app.status(&typo).await;
    let (owner, page) = (app.owner().await, format!("{LIST}/{}", app.entry_id(&typo.email).await));
    let correct = |email| owner.post(&page).form(&[("action", "correct"), ("email", email)]);
    correct("Bob@example.com").await.is(400).has("already on this list");
    correct("ann@").await.is(400);

    correct(ANN).await.is(303);
    app.get(&format!("/v1/waitlist/status?token={}", typo.token)).await.is(400);
    let token = token_in(&app.letter_to(ANN).await.link("/status")).to_owned();
    assert_eq!(app.status(&Member { token, ..typo }).await, before);
    assert!(!app.everything_stored().await.contains("exmaple"));
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_pending_entry_confirms_only_from_its_corrected_address() {
    let app = TestApp::start().await;
    let old_link = app.pending("an@example.com").await;
    let page = format!("{LIST}/{}", app.entry_id("an@example.com").await);
    app.owner().await.post(&page).form(&[("action", "correct"), ("email", ANN)]).await.is(303);
    assert!(app.post(&old_link).await.location().contains("expired"));
    app.confirm(ANN, &app.letter_to(ANN).await.link("/confirm/")).await;
}
