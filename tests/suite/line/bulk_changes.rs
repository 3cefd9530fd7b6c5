//! One change to all the entries that match a filter.

use crate::support::*;

const ALL: &str = "/admin/products/launch/entries/all";
const CHANGES: &str = "/products/launch/entries/changes";

/// A line of 600 in the order of joining, of whom every other one has a tag.
async fn tagged_line() -> (TestApp, Vec<String>, Vec<String>) {
    let app = TestApp::start().await;
    let rows = addresses(600)
        .into_iter()
        .zip(0..)
        .map(|(email, at)| format!("{email},{}\n", ["", "vip"][at % 2]));
    crate::import::import(&app, &("email,tags\n".to_owned() + &rows.collect::<String>())).await;
    let line = app.line().await;
    let every_other = |first| line.iter().skip(first).step_by(2).cloned().collect();
    let (others, tagged) = (every_other(0), every_other(1));
    (app, tagged, others)
}

#[tokio::test]
async fn a_move_meets_each_entry_once_and_keeps_their_order() {
    let vip = json!({"tag": ["vip"]});
    for (change, in_front) in [
        (json!({"action": "to_front"}), true),
        (json!({"action": "bump", "places": 900}), true),
        (json!({"action": "bump", "places": -900}), false),
    ] {
        let (app, tagged, others) = tagged_line().await;
        assert_eq!(app.change_all(vip.clone(), change.clone()).await["seen"], 300, "{change}");
        assert!(
            app.line().await == if in_front { [tagged, others] } else { [others, tagged] }.concat(),
            "{change}"
        );
        app.assert_consistent().await;
    }
}

#[tokio::test]
async fn a_long_list_is_counted_only_when_that_is_asked_for() {
    let app = TestApp::start().await;
    app.members(2).await;
    app.execute("UPDATE entry_counts SET entries = 10001 WHERE status = 'confirmed'").await;
    let owner = app.owner().await;
    let page = owner.open(&format!("{ALL}?action=remove")).await.never_says("Apply to");
    assert!(app.texts("SELECT count_id FROM counted_entries").await.is_empty());
    assert_eq!(page.all("form:has([name=audience]):has([value=remove]) button"), ["Continue"]);
    let counted = owner.open(&format!("{ALL}?audience=everyone&action=remove")).await;
    let counted = counted.says("Apply to 2");
    assert_eq!(counted.all("#action [selected]"), ["Remove"]);
}

#[tokio::test]
async fn every_action_can_apply_to_all_that_match() {
    let app = TestApp::start().await;
    app.join_all(&addresses(3)).await;
    app.pending("other@elsewhere.example").await;
    app.clock.advance(days(2));
    for change in [
        json!({"action": "ask_again"}),
        json!({"action": "resend"}),
        json!({"action": "confirm"}),
        json!({"action": "tag", "tag": "Zelda"}),
        json!({"action": "note", "note": "Zelda called"}),
        json!({"action": "untag", "tag": "Zelda"}),
        json!({"action": "remove"}),
        json!({"action": "reinstate"}),
        json!({"action": "erase"}),
    ] {
        let done = app.change_all(json!({"domain": "Example.com"}), change.clone()).await;
        assert_eq!([&done["total"], &done["changed"]], [3, 3], "{change}");
        app.assert_consistent().await;
    }
    assert_eq!([app.count("erased").await, app.count("pending").await], [3, 1]);
    let stored = app.everything_stored().await;
    assert!(!stored.contains("zelda") && !stored.contains("example.com"));
}

#[tokio::test]
async fn it_goes_on_in_the_background_and_leaves_alone_whoever_joins_after_the_count_or_confirms_meanwhile()
 {
    let app = TestApp::start().await;
    for emails in addresses(1200).chunks(600) {
        app.join_all(emails).await;
    }
    app.join("real@example.com").await.is(202);
    let owner = app.owner().await;
    let form =
        owner.open(&format!("{ALL}?status=pending&action=remove")).await.form("Apply to 1,201");
    app.join("later@example.com").await.is(202);
    let progress = form.double_click().await.says("1,000 of 1,201 so far");
    owner.open("/admin/products/launch/entries").await.says("“Remove” is under way");
    app.confirm_by_mail("real@example.com").await;

    let app = app.restart(&[]).await;
    app.catch_up().await;
    app.owner().await.open(progress.url.as_str()).await.says("It changed 1,200 people.");
    assert_eq!(
        app.texts("SELECT email FROM entries ORDER BY email").await,
        ["later@example.com", "real@example.com"]
    );
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_change_that_is_not_understood_changes_nothing() {
    let app = TestApp::start().await;
    let id = [app.entry_id(&app.member("ann@example.com").await.email).await];
    for body in [
        json!({"action": "erase"}),
        json!({"action": "erase", "filter": null}),
        json!({"action": "erase", "ids": id, "filter": {}}),
        json!({"action": "erase", "ids": id, "dryRun": true}),
        json!({"action": "erase", "filter": {"domian": "junk.example"}}),
        json!({"action": "erase", "filter": {"domain": "%"}}),
        json!({"action": "erase", "filter": {"since": "yesterday"}}),
        json!({"action": "erase", "filter": {"network": ["192.0.2.1"]}}),
        json!({"action": "tag", "tag": "", "filter": {}}),
        json!({"action": "erase", "filter": {}, "dry_run": true}),
    ] {
        app.manage("POST", CHANGES).json(body).await.is_problem(400, "validation-failed");
    }
    let page = app.owner().await.open(ALL).await;
    page.press("Apply to 1").await.is(400).says("Choose what to do.");
    page.form("Apply to 1").with("action", "resend").submit().await.says("It changed 1 person.");
    page.form("Apply to 1")
        .with("action", "erase")
        .submit()
        .await
        .says("Another change was made from that count");
    assert_eq!((app.count("confirmed").await, app.rows_in("bulk_changes").await), (1, 1));
}

#[tokio::test]
async fn a_repeat_with_the_same_key_makes_no_second_change() {
    let app = TestApp::start().await;
    app.members(2).await;
    let send = || {
        app.manage("POST", CHANGES)
            .header("idempotency-key", "one")
            .json(json!({"action": "resend", "filter": {}}))
    };
    assert_eq!(send().await.is(200).json(), send().await.is(200).json());
    assert_eq!(app.deliver().await.len(), 2);
}

async fn tag(app: &TestApp, action: &str, member: &Member) {
    let ids = [app.entry_id(&member.email).await];
    let change = json!({"ids": ids, "action": action, "tag": "spam"});
    app.manage("POST", CHANGES).json(change).await.is(200);
}

#[tokio::test]
async fn it_spares_whoever_comes_to_match_after_the_count_or_stops_matching() {
    for in_console in [true, false] {
        let app = TestApp::start().await;
        let members = app.members(3).await;
        tag(&app, "tag", &members[0]).await;
        tag(&app, "tag", &members[1]).await;
        let question = app.owner().await.open(&format!("{ALL}?tag=spam&action=erase")).await;
        let change = json!({"filter": {"tag": ["spam"]}, "action": "erase"});
        let with = |name: &str, value: &Value| {
            let mut change = change.clone();
            change[name] = value.clone();
            app.manage("POST", CHANGES).json(change)
        };
        let count = with("dryRun", &json!(true)).await.is(200).json();

        tag(&app, "untag", &members[1]).await;
        tag(&app, "tag", &members[2]).await;
        if in_console {
            question.press("Apply to 2").await;
        } else {
            let done = with("counted", &count["counted"]).await.is(200).json();
            assert_eq!([&count["total"], &done["total"], &done["changed"]], [2, 2, 1]);
        }
        assert_eq!(app.line().await, [&*members[1].email, &*members[2].email]);
    }
}

#[tokio::test]
async fn a_move_takes_those_counted_in_the_order_that_they_have_when_it_begins() {
    let app = TestApp::start().await;
    let members = app.members(4).await;
    app.pending("late@example.com").await;
    let filter = "status=confirmed&maxReferrals=0&action=front";
    let question = app.owner().await.open(&format!("{ALL}?{filter}")).await;
    app.confirm_by_mail("late@example.com").await;
    for email in [&*members[2].email, "late@example.com"] {
        app.change_all(json!({"search": email}), json!({"action": "to_front"})).await;
    }
    question.press("Apply to 4").await;
    app.catch_up().await;
    let mut expected = Vec::from([2, 0, 1, 3].map(|index| &*members[index].email));
    expected.push("late@example.com");
    assert_eq!(app.line().await, expected);
}

#[tokio::test]
async fn a_count_that_comes_again_with_another_tag_is_refused_and_a_repeat_is_not() {
    let app = TestApp::start().await;
    app.members(2).await;
    let dry_run = json!({"filter": {}, "action": "tag", "tag": "vip", "dryRun": true});
    let count = app.manage("POST", CHANGES).json(dry_run).await.is(200).json();
    for (tag, status) in [("vip", 200), ("vip", 200), ("beta", 409)] {
        let change =
            json!({"filter": {}, "action": "tag", "tag": tag, "counted": count["counted"]});
        app.manage("POST", CHANGES).json(change).await.is(status);
    }
}

#[tokio::test]
async fn a_long_count_is_stored_in_steps_with_each_entry_once_and_serves_only_whole() {
    let app = TestApp::start().await;
    app.fill(5001).await;
    let dry_run = json!({"filter": {}, "action": "tag", "tag": "vip", "dryRun": true});
    let count = app.manage("POST", CHANGES).json(dry_run).await.is(200).json();
    assert_eq!(count["total"], 5001);
    let stored = app.texts("SELECT entry_ids FROM counted_entries ORDER BY part").await;
    let oldest_first = app.texts("SELECT id FROM entries ORDER BY created_at, id").await;
    assert!(stored.join(" ") == oldest_first.join(" "));

    // As when newer counts clear it out between two of its steps.
    app.execute("DELETE FROM counted_entries WHERE part < 5").await;
    let change = json!({"filter": {}, "action": "tag", "tag": "vip", "counted": count["counted"]});
    app.manage("POST", CHANGES).json(change).await.is(409).has("fresh count");
}

#[tokio::test]
async fn a_count_from_days_ago_is_made_afresh_and_counts_do_not_pile_up() {
    let app = TestApp::start().await;
    app.members(2).await;
    let owner = app.owner().await;
    for _ in 0..12 {
        owner.open(ALL).await;
    }
    assert_eq!(app.rows_in("counted_entries").await, 10);
    let question = owner.open(&format!("{ALL}?action=remove")).await;
    app.clock.advance(DAY + MINUTE);
    app.purge().await;
    app.member("later@example.com").await;
    let again = question.press("Apply to 2").await.says("That count is too old");
    assert_eq!(app.count("confirmed").await, 3);
    again.press("Apply to 3").await.says("It changed 3 people.");
    assert_eq!(app.rows_in("counted_entries").await, 0);
}
