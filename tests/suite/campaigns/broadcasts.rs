//! Broadcasts, unsubscribing, and bulk mail that pauses itself.

use std::collections::HashSet;

use crate::support::*;

const ANN: &str = "ann@example.com";
/// One bulk mail every ten seconds.
const SLOW: Settings = &[("MAIL_RATE", "1/10s"), ("MAIL_BURST", "6")];

fn news() -> Value {
    json!({"subject": "News", "markdown": "We open soon. [Your page]({{ status_url }})"})
}

fn unsubscribe_link(letter: &Letter) -> String {
    letter.header("List-Unsubscribe").trim_matches(['<', '>']).into()
}

async fn command(app: &TestApp, broadcast: &str, order: &str) -> Reply {
    app.manage("POST", &format!("{broadcast}/command")).json(json!({"order": order})).await
}

async fn progress(app: &TestApp, broadcast: &str) -> Value {
    let found = app.read(broadcast).await;
    json!(["state", "recipients", "sent", "failed", "skipped"].map(|name| &found[name]))
}

async fn sent_over(app: &TestApp, tokens: u32) -> Vec<Letter> {
    let mut letters = Vec::new();
    for _ in 0..tokens {
        app.clock.advance(10 * SECOND);
        letters.extend(app.settle().await);
    }
    letters
}

#[tokio::test]
async fn it_reaches_everyone_subscribed_once_and_nobody_else() {
    let app = TestApp::start().await;
    let people = app.members(5).await;
    app.pending("pending@example.com").await;
    app.wave(1).await;
    app.deliver().await;
    app.act(&people[2], "stop-updates").await.is(303);
    app.leave(&people[3]).await;
    app.erase(&people[4]).await;
    let broadcast = app.broadcast(news()).await;
    assert_eq!(progress(&app, &broadcast).await, json!(["sending", 2, 0, 0, 0]));
    let other = app.another_node(&[]).await;
    tokio::join!(app.catch_up(), other.catch_up());
    assert_eq!(recipients(&app.settle().await), [&people[0].email, &people[1].email]);
    assert_eq!(progress(&app, &broadcast).await, json!(["sent", 2, 2, 0, 0]));
}

#[tokio::test]
async fn an_import_neither_doubles_a_person_nor_brings_back_one_who_unsubscribed() {
    let site = Installation::new().await;
    let file =
        |name: &str, text: &str| std::fs::write(site.folder.path().join(name), text).unwrap();
    file("one.csv", "email,status\nann@example.com,confirmed\nbob@example.com,confirmed\n");
    file("two.csv", "email,status\nANN@example.com,confirmed\nBob@Example.COM,confirmed\n");
    let import = async |name| {
        assert!(site.run(&["import", name, "--product", "launch"], &[], "").await.succeeded)
    };
    import("one.csv").await;
    let server = site.serve(&[]).await;
    let send = async |count| {
        let route = start(&server).await;
        eventually("it is sent", async || state(&server, &route).await["state"] == "sent").await;
        assert_eq!(site.relay.accepted().len(), count);
    };
    send(2).await;
    let to_ann = site.relay.accepted().into_iter().find(|letter| letter.to == ANN).unwrap();
    assert_eq!(server.http.post(unsubscribe_link(&to_ann)).send().await.unwrap().status(), 200);
    import("two.csv").await;
    send(3).await;
    assert_eq!(site.relay.accepted()[2].to, "bob@example.com");
}

#[tokio::test]
async fn merge_fields_are_each_persons_own_and_their_answers_stay_text() {
    let app = TestApp::start().await;
    app.patch(json!({"postalAddress": "1 Main Street\nSpringfield"})).await.is(200);
    let typed = "<img src=x> [win](https://spam.example)\r\nBcc: x@example.com";
    let ann = app.member_with(json!({"email": ANN, "answers": {"name": typed}})).await;
    app.member("bob@example.com").await;
    let markdown = "Hi {{ answers.name | there }}, you are **{{rank}}**. ![](https://example.com/p.gif)\n\n{{ share_url }}";
    app.broadcast(json!({"subject": "For {{ answers.name | you }}", "markdown": markdown})).await;
    let letters = app.settle().await;

    let (html, text) = (letters[0].html(), letters[0].text());
    assert!(
        html.contains("<strong>1</strong>")
            && html.matches("<img").count() == 1
            && !html.contains("href=\"https://spam")
    );
    assert!(text.lines().any(|line| line.ends_with(&format!("?ref={}", ann.code)) && line.starts_with(BASE_URL)));
    assert!(html.contains("1 Main Street, Springfield") && text.contains("1 Main Street"));
    assert!(letters[0].parsed().bcc().is_none());
    assert_eq!(letters[1].subject(), "For you");
    assert!(letters[1].text().contains("Hi there, you are 2."));
}

#[tokio::test]
async fn an_unknown_merge_field_is_refused_before_anything_is_sent() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    for (subject, markdown) in
        [("Hi", "{{ rnak }}"), ("{{ answers.name }}", "Hi"), ("Hi", "{{ rank"), ("", "Hi")]
    {
        let body = json!({"subject": subject, "markdown": markdown});
        app.manage("POST", "/products/launch/broadcasts")
            .json(body)
            .await
            .is_problem(400, "validation-failed");
    }
    assert!(app.settle().await.is_empty());
}

#[tokio::test]
async fn following_every_url_in_it_unsubscribes_nobody() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    app.broadcast(news()).await;
    let letter = only(app.settle().await);
    let link = unsubscribe_link(&letter);
    assert!(letter.html().contains(&format!("href=\"{link}\"")));
    let before = app.everything_stored().await;
    for url in letter.text().lines().filter(|line| line.starts_with("http")) {
        app.get(url).await.is(200);
    }
    app.get(&link).await.is(200).has("method=\"post\"").has("Stop updates");
    assert_eq!(app.everything_stored().await, before);
}

#[tokio::test]
async fn one_click_unsubscribes_with_any_body_keeps_the_place_and_can_be_undone() {
    let app = TestApp::start().await;
    let ann = app.member(ANN).await;
    app.broadcast(news()).await;
    let link = unsubscribe_link(&only(app.settle().await));
    let field = [("List-Unsubscribe", "One-Click")];
    let forged = format!("{}{}", &link[..link.len() - 8], "00000000");
    app.post(&forged).form(&field).await.is(400);
    assert!(app.looked_up(ANN).await["unsubscribedAt"].is_null());

    for click in
        [app.post(&link).form(&field), app.post(&link).multipart(&field, &[]), app.post(&link)]
    {
        click.await.is(200).has("Resume updates");
        app.broadcast(news()).await;
        assert!(app.settle().await.is_empty());
        assert_eq!(app.status(&ann).await["rank"], 1);
        app.post(&format!("{link}/undo")).await.is(303);
    }
    app.broadcast(news()).await;
    assert_eq!(app.settle().await.len(), 1);
}

#[tokio::test]
async fn a_long_unsubscribe_url_shares_one_plain_line_with_its_headers_name() {
    let base = format!("https://example.com/{}", "a".repeat(96));
    let app = TestApp::with(&[("WAITLIST_BASE_URL", &base)]).await;
    app.fill(1).await;
    app.broadcast(news()).await;
    let letter = only(app.settle().await);
    let line =
        letter.raw.lines().find_map(|line| line.strip_prefix("List-Unsubscribe: <")).unwrap();
    let url = line.strip_suffix('>').unwrap();
    assert!((200..900).contains(&url.len()) && url.starts_with(&base), "{url}");
    assert!(!url.contains("=?") && !url.contains(char::is_whitespace));
    assert_eq!(letter.header("List-Unsubscribe-Post"), "List-Unsubscribe=One-Click");
}

#[tokio::test]
async fn confirmations_pass_it_and_it_can_be_paused_resumed_and_cancelled() {
    let app = TestApp::with(SLOW).await;
    app.fill(10).await;
    let broadcast = app.broadcast(news()).await;
    assert_eq!(app.read(&broadcast).await["secondsToSend"], 90);
    assert_eq!(app.settle().await.len(), 1);
    app.join(ANN).await.is(202);
    assert_eq!(only(app.settle().await).to, ANN);

    command(&app, &broadcast, "pause").await.is(200);
    assert!(sent_over(&app, 5).await.is_empty());
    command(&app, &broadcast, "resume").await.is(200);
    assert_eq!(sent_over(&app, 3).await.len(), 3);
    command(&app, &broadcast, "pause").await.is(200);
    sent_over(&app, 1).await;
    command(&app, &broadcast, "cancel").await.is(200);
    assert!(sent_over(&app, 5).await.is_empty());
    assert_eq!(progress(&app, &broadcast).await, json!(["cancelled", 10, 4, 0, 6]));
    command(&app, &broadcast, "resume").await.is_problem(409, "conflict");
}

#[tokio::test]
async fn someone_who_unsubscribes_or_is_erased_meanwhile_does_not_get_it() {
    let app = TestApp::start().await;
    let people = app.members(3).await;
    let broadcast = app.broadcast(news()).await;
    app.catch_up().await;
    app.act(&people[0], "stop-updates").await.is(303);
    app.manage("DELETE", &format!("/entries/{}", app.entry_id(&people[1].email).await))
        .await
        .is(204);
    assert_eq!(only(app.settle().await).to, people[2].email);
    let skipped = app.read(&format!("{broadcast}/recipients?state=cancelled")).await;
    assert_eq!(skipped["recipients"][0]["reason"], "the person has stopped updates");
    assert_eq!(progress(&app, &broadcast).await, json!(["sent", 3, 1, 0, 2]));
}

#[tokio::test]
async fn a_scheduled_one_waits_and_goes_to_its_filter() {
    let app = TestApp::start().await;
    app.member_with(json!({"email": ANN, "source": {"utm_source": "podcast"}})).await;
    app.member("bob@example.com").await;
    let mut body = news();
    body["filter"] = json!({"source": ["podcast"]});
    body["sendAt"] = (app.clock.now() + HOUR).to_string().into();
    let broadcast = app.broadcast(body).await;
    app.clock.advance(59 * MINUTE);
    assert!(app.settle().await.is_empty());
    assert_eq!(progress(&app, &broadcast).await, json!(["scheduled", 1, 0, 0, 0]));
    app.clock.advance(MINUTE);
    assert_eq!(only(app.settle().await).to, ANN);
}

#[tokio::test]
async fn mending_a_draft_or_a_scheduled_one_sends_nothing_until_it_is_asked_to() {
    let app = TestApp::start().await;
    app.members(2).await;
    let route = app.broadcast(json!({"subject": "Typo", "markdown": "Hi", "draft": true})).await;
    let put = async |mut body: Value| {
        (body["subject"], body["markdown"]) = (json!("Mended"), json!("Hi"));
        app.manage("PUT", &route).json(body).await
    };
    assert_eq!(put(json!({})).await.is(200).json()["state"], "draft");
    put(json!({"sendAt": "2001-01-01T00:00:00Z"})).await.is(400).has("sendAt");
    let later = (app.clock.now() + DAY).to_string();
    put(json!({"sendAt": later})).await.is(200);
    assert_eq!(put(json!({})).await.is(200).json()["sendAt"], later);
    assert!(app.settle().await.is_empty());
    put(json!({"draft": false})).await.is(200);
    assert_eq!(app.settle().await.len(), 2);
}

#[tokio::test]
async fn bulk_mail_pauses_itself_when_too_much_bounces_and_other_mail_goes_on() {
    let app = TestApp::start().await;
    app.fill(150).await;
    let mut tried = 0;
    app.relay.script(move |step| {
        tried += usize::from(matches!(step, Step::Recipient(_)));
        match step {
            Step::Recipient(to) if to != ANN && tried % 4 == 0 => {
                Act::Refuse("550 5.1.1 No such user")
            }
            _ => Act::Accept,
        }
    });
    let broadcast = app.broadcast(news()).await;
    app.settle().await;
    let failed = app.read(&broadcast).await["failed"].as_i64().unwrap();
    assert!((10..20).contains(&failed), "{failed}");
    assert!(app.read("/outbox").await["bulkPaused"].is_string());
    app.member(ANN).await;

    app.relay.accept_everything();
    let owner = app.owner().await;
    owner.get("/admin").followed().await.has("Invites and broadcasts are paused");
    owner.post("/admin/bulk-mail/resume").await.is(303);
    app.settle().await;
    let done = app.read(&broadcast).await;
    assert_eq!((&done["state"], &done["failed"]), (&json!("sent"), &json!(failed)));
    assert!(done["sent"].as_i64().unwrap() >= 150 - failed);
}

#[tokio::test]
async fn retrying_a_failed_mail_keeps_the_counts_true() {
    let app = TestApp::start().await;
    app.members(2).await;
    app.relay.when(
        |step| step == Step::Recipient("person1@example.com"),
        Act::Refuse("552 5.2.2 Mailbox full"),
    );
    let broadcast = app.broadcast(news()).await;
    app.settle().await;
    assert_eq!(progress(&app, &broadcast).await, json!(["sent", 2, 1, 1, 0]));
    app.relay.accept_everything();
    app.owner().await.post("/admin/outbox/retry").form(&[("state", "failed")]).await.is(303);
    app.settle().await;
    assert_eq!(progress(&app, &broadcast).await, json!(["sent", 2, 2, 0, 0]));
}

#[tokio::test]
async fn the_console_saves_previews_tests_and_sends_one_and_keeps_a_refused_text() {
    let app = TestApp::start().await;
    app.member(ANN).await;
    let owner = app.owner().await;
    let blank = owner.get("/admin/products/launch/broadcasts/new").followed().await.is(200);
    let route = blank
        .attributes("action")
        .into_iter()
        .find(|action| action.contains("/broadcasts/"))
        .unwrap();
    let submit = async |markdown, then| {
        owner
            .post(&route)
            .form(&[("subject", "News"), ("markdown", markdown), ("then", then), ("email", OWNER)])
            .await
    };
    submit("Long words {{ oops }}", "").await.is(400).has("Long words").has("no merge field");
    owner.follow(submit("You are {{ rank }}.", "test").await).await.has("1 person");
    owner.get(&format!("{route}/preview")).await.has("You are 403.");
    let test = only(app.settle().await);
    assert!(test.to == OWNER && test.text().contains("You are 403."));

    let question =
        owner.arrive(owner.url(&route), submit("You are {{ rank }}!", "send").await).await;
    question.says("Send to 1 person now?").press("Send it now").await.says("You have started");
    submit("You are {{ rank }}!", "send").await.is(409);
    assert!(only(app.settle().await).text().contains("You are 1!"));
    owner.get(&route).await.is(200).has(ANN);
}

async fn start(server: &Server) -> String {
    let route = "/v1/waitlist/admin/products/launch/broadcasts";
    let created = server.post(route).bearer_auth(ADMIN_TOKEN).json(&news()).send().await.unwrap();
    format!("{route}/{}", created.json::<Value>().await.unwrap()["id"].as_str().unwrap())
}

async fn state(server: &Server, route: &str) -> Value {
    server.get(route).bearer_auth(ADMIN_TOKEN).send().await.unwrap().json().await.unwrap()
}

#[tokio::test]
async fn after_a_kill_partway_everyone_gets_it_and_only_mail_in_flight_repeats() {
    let site = Installation::new().await;
    assert!(
        site.run(&["demo", "--product", "launch", "--entries", "100"], &[], "").await.succeeded
    );
    let mut messages = 0;
    site.relay.script(move |step| {
        messages += usize::from(matches!(step, Step::Message(_)));
        if messages > 40 { Act::Stall } else { Act::Accept }
    });
    let settings = &[("MAIL_SENDERS", "32"), ("MAIL_TIMEOUT_SECONDS", "5")];
    let mut server = site.serve(settings).await;
    let route = start(&server).await;
    eventually("forty arrive", async || site.relay.accepted().len() == 40).await;
    server.end_with("KILL").await;

    site.relay.accept_everything();
    let server = site.serve(settings).await;
    eventually("it is sent", async || state(&server, &route).await["state"] == "sent").await;
    let letters = site.relay.accepted();
    assert_eq!(HashSet::<&str>::from_iter(recipients(&letters)).len(), 100);
    assert_eq!(
        HashSet::<String>::from_iter(letters.iter().map(|letter| letter.header("Message-ID")))
            .len(),
        100
    );
    assert!(letters.len() <= 132);
    assert_eq!(state(&server, &route).await["sent"], 100);
}
