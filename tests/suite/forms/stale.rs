//! Saving from a page that was opened before someone else's change.

use super::*;

#[tokio::test]
async fn every_setting_survives_saving_each_form_as_it_was_shown() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let stored = async || -> Value {
        serde_json::from_str(&only(app.texts("SELECT settings FROM products").await)).unwrap()
    };
    let usual = stored().await;
    let settings = json!({
        "name": "Zoë & <Co>", "description": "One.\n\n\"Two\".", "accent": [255, 213, 0], "open": false,
        "show_count": true, "referrals": false, "leaderboard": true, "boost": 7, "logo_version": "1",
        "rewards": [{"referrals": 2, "title": "Tea: green"}, {"referrals": 5, "title": "Cake"}],
        "questions": [
            {"key": "role", "label": "Role?", "kind": "one_choice", "required": true, "choices": ["A", "B"]},
            {"key": "why", "label": "Why?", "kind": "long_text", "required": false, "choices": []},
        ],
        "privacy_url": "https://example.com/privacy", "site_url": "https://example.com/",
        "sender_name": "Zoë", "reply_to": "zoe@example.com", "postal_address": "1 Road\nTown",
        "consent": "I agree.\nTruly.", "launch_url": "https://app.example.com/", "invite_days": 3,
        "autopilot": {"plan": {"kind": "seats", "seats": 9}, "paused": true, "done_until": app.clock.now().millis()},
        "launched": true, "order": "confirmed", "remind_unconfirmed": false, "imported_answers": ["plan"],
        "look": {
            "theme": "poster", "scheme": "dark", "background": [1, 2, 3], "headline": "Hi", "tagline": "There",
            "button_text": "Go", "picture": null, "picture_text": "Us", "preview_picture": null, "share_message": "Come",
            "picture_fit": "whole", "logo_name": "hidden",
        },
        "address": "launch", "hold_rewards": true, "hold_coupons": false, "several_steps_a_day": true, "contest": "01ARZ3NDEKTSV4RRFFQ69G5FAV",
        "removed_rewards": [{"referrals": 9, "title": "Pie"}],
        "reward_mails": {"2": {"subject": "Tea", "text": "Enjoy."}},
        "keep_unconfirmed": true, "hide_ranks": true, "asks_for_code": true, "guest_passes": 2, "guests_get_passes": false,
        "max_guest_passes": 9, "answer_columns": ["why"],
        "edition": {"version": "1", "has_css": false}, "starter_page": false, "languages": ["de", "fr"],
        "listed": false, "home": true, "analytics": "<script></script>",
        "wordings": {"confirmation": {"subject": "Hi {{ product }}", "text": "One.\n\nTwo."}},
    });
    for (name, value) in usual.as_object().unwrap() {
        assert!(settings.get(name).is_some_and(|ours| ours != value), "give {name} a value above");
    }
    for (route, button, launched) in [
        ("/settings", "Save settings", true),
        ("/questions", "Save form", true),
        ("/mails?kind=confirmation", "Save", true),
        ("/mails?reward=2", "Save", true),
        ("/emails", "Save settings", true),
        ("/share", "Save URL", true),
        ("/invites/settings", "Save", true),
        ("/passes", "Save", true),
        ("/rewards", "Save", true),
        ("/invites/autopilot", "Change the plan", false),
    ] {
        let mut settings = settings.clone();
        settings["launched"] = launched.into();
        app.execute(&format!("UPDATE products SET settings = '{settings}'")).await;
        tab(&owner, route).await.press(button).await.is(200);
        assert_eq!(stored().await, settings, "{button}");
    }
}

#[tokio::test]
async fn an_older_tab_keeps_what_it_did_not_change_and_is_refused_once_where_both_did() {
    let app = TestApp::start().await;
    let older = tab(&app.owner().await, "/settings").await.form("Save settings");
    app.patch(json!({"open": false, "name": "Theirs"})).await.is(200);
    older.clone().with("hide_ranks", "on").submit().await.says("changed elsewhere").says("is kept");
    let settings = async || {
        let product = app.read("/products/launch").await;
        json!([product["open"], product["name"], product["hideRanks"]])
    };
    assert_eq!(settings().await, json!([false, "Theirs", true]));

    let refused = older.with("name", "Mine").submit().await.is(409).says("It is now “Theirs”");
    assert_eq!((refused.value_of("name"), &settings().await[1]), ("Mine".into(), &json!("Theirs")));
    refused.press("Save settings").await.says("Saved.");
    assert_eq!(settings().await, json!([false, "Mine", true]));
}

#[tokio::test]
async fn every_form_that_edits_what_is_stored_notices_an_older_tab() {
    let app = TestApp::with(&[("WEBHOOK_ALLOW_PRIVATE", "true")]).await;
    let owner = app.owner().await;
    let endpoint = app.manage("POST", "/webhooks").json(json!({"url": "http://127.0.0.1:9/"}));
    let id = endpoint.await.is(201).json()["id"].as_str().unwrap().to_owned();
    let autopilot = tab(&owner, "/invites/autopilot").await;
    autopilot.form("Switch on").with("zone", "UTC").submit().await.is(200);
    let provider = app
        .manage("POST", "/mail-providers")
        .json(json!({"name": "Spare", "smtpUrl": app.relay.url()}));
    let provider = provider.await.is(201).json()["id"].as_str().unwrap().to_owned();
    let page = |route| format!("{PRODUCT}{route}");
    for (page, button, field, theirs, ours) in [
        (page("/questions"), "Save form", "label_1", "Role", "Name"),
        (page("/mails?kind=welcome"), "Save", "subject", "Hello", "Hi"),
        (page("/emails"), "Save settings", "sender_name", "Ann", "Bob"),
        (page("/invites/settings"), "Save", "invite_days", "3", "4"),
        (page("/invites/autopilot"), "Change the plan", "size", "3", "4"),
        (page("/rewards"), "Save", "boost", "4", "5"),
        (draft(&owner).await.url.into(), "Save draft", "markdown", "Later.", "Now."),
        (format!("/admin/webhooks/{id}/settings"), "Save", "name", "Theirs", "Ours"),
        ("/admin/suppressions".into(), "Save domains", "domains", "a.example", "b.example"),
        ("/admin/rate-limits".into(), "Save reserve", "reserve", "1", "2"),
        ("/admin/mail".into(), "Save", "bulk_from", "a@example.com", "b@example.com"),
        (format!("/admin/mail/providers/{provider}"), "Save", "quota", "1 a day", "2 a day"),
    ] {
        let (older, newer) = (owner.open(&page).await, owner.open(&page).await);
        newer.form(button).with(field, theirs).submit().await.is(200);
        let before = app.everything_stored().await;
        older.form(button).with(field, ours).submit().await.is(409).says("changed elsewhere");
        assert_eq!(app.everything_stored().await, before, "{button}");
    }
}

#[tokio::test]
async fn a_test_from_an_older_tab_leaves_a_scheduled_broadcast_scheduled() {
    let app = TestApp::start().await;
    let older = draft(&app.owner().await).await;
    let tomorrow = (app.clock.now() + DAY).date() + "T09:00";
    let later = older.reload().await.form("Send…").with("when", "later");
    let question = later.with("send_at", &tomorrow).with("zone", "UTC").submit().await;
    question.press("Schedule it").await.says("It is scheduled.");
    let refused =
        older.form("Save and send test").with("markdown", "Typed.").submit().await.is(409);
    assert_eq!(refused.says("was scheduled since").value_of("markdown"), "Typed.");
    older.press("Delete the draft").await.is(409);
    assert_eq!(app.texts("SELECT state FROM broadcasts").await, ["scheduled"]);
}

#[tokio::test]
async fn withdrawing_all_spares_a_credit_that_came_after_the_page() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    for email in addresses(3) {
        app.friend_of(&ann, &email).await;
    }
    let page = tab(&app.owner().await, "/referrals").await;
    app.clock.advance(SECOND);
    app.friend_of(&ann, "late@example.com").await;
    page.press("Withdraw 3").await.says("Withdrew 3 referrals").says("late@example.com");
    assert_eq!(app.status(&ann).await["referrals"], 1);
}

#[tokio::test]
async fn a_broadcast_is_not_sent_with_words_that_its_sender_has_not_seen() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    let page = draft(&app.owner().await).await;
    let question = page.reload().await.press("Send…").await;
    page.reload().await.form("Save draft").with("markdown", "Half-written").submit().await;
    for (older, button) in [(question, "Send it now"), (page, "Send…")] {
        let refused = older.press(button).await.is(409).says("nothing was sent");
        assert_eq!(refused.value_of("markdown"), "Half-written");
    }
    assert!(app.settle().await.is_empty());
}

#[tokio::test]
async fn words_typed_into_a_draft_that_was_sent_or_deleted_can_become_a_new_one() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    let owner = app.owner().await;
    let (sent, deleted) = (draft(&owner).await, draft(&owner).await);
    sent.reload().await.press("Send…").await.press("Send it now").await;
    deleted.reload().await.press("Delete the draft").await;
    for (older, why) in [(sent, "already been started"), (deleted, "was deleted")] {
        let refused = older.form("Save draft").with("markdown", "Typed.").submit().await;
        refused.is(409).says(why).press("Save draft").await.says("Saved as a draft");
    }
    assert_eq!(app.rows_in("broadcasts WHERE state = 'draft' AND markdown = 'Typed.'").await, 2);
}

#[tokio::test]
async fn an_older_tab_neither_switches_the_autopilot_back_on_nor_invites_others_than_it_showed() {
    let app = TestApp::start().await;
    app.fill(10).await;
    let owner = app.owner().await;
    let page = tab(&owner, "/invites/autopilot").await;
    page.form("Switch on").with("zone", "UTC").submit().await;
    let older = page.reload().await;
    older.reload().await.press("Switch off").await;
    older.press("Change the plan").await.is(409).says("it is still off");

    let preview = tab(&owner, "/invites/wave?people=2").await;
    preview.reload().await.press("Invite 2").await.says("Invited 2.");
    preview.press("Invite 2").await.says("nobody was invited").press("Invite 2").await;
    assert_eq!(app.count("invited").await, 4);
}

#[tokio::test]
async fn an_older_tab_of_something_deleted_says_so_within_the_console() {
    let app = TestApp::start().await;
    let older = tab(&app.owner().await, "/mails?kind=welcome").await;
    app.manage("DELETE", "/products/launch").await.is(204);
    older.press("Save").await.is(404).says("may have been deleted").says("Go to your products");
}
