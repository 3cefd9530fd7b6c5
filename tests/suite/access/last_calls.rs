//! Keeping unconfirmed people until the launch, and asking each of them once.

use actions::access::last_calls;
use worker::upkeep;

use super::*;

const SUBJECT: &str = "People are being let in to Launch: confirm your address";

/// A product that keeps unconfirmed people, with so many who have confirmed.
async fn keeping(members: u64) -> TestApp {
    // Console sessions expire by the real clock, so these months must pass before today.
    let app = TestApp::at(1_700_000_000_000, &[]).await;
    let changes = json!({"keepUnconfirmed": true, "launchUrl": "https://app.example.com/"});
    assert_eq!(app.patch(changes).await.is(200).json()["keepUnconfirmed"], true);
    app.fill(members).await;
    app
}

impl TestApp {
    /// Lets time pass, and the purge run.
    async fn age(&self, span: Duration) {
        self.clock.advance(span);
        self.settle().await;
        self.purge().await;
    }

    async fn launch_now(&self) {
        self.manage("PUT", "/products/launch/launch").await.is(200);
    }

    /// Sends all that can leave, and gives the last calls among it.
    async fn last_calls(&self) -> Vec<Letter> {
        let mut letters = self.settle().await;
        letters.retain(|letter| letter.subject() == SUBJECT);
        letters
    }
}

#[tokio::test]
async fn a_wave_asks_someone_kept_for_months_who_then_has_their_answers_and_friend() {
    let app = keeping(2).await;
    let join = json!({"email": ANN, "ticket": true, "answers": {"name": "TYPED WORDS"}});
    let ticket = Ticket::of(&app.join_with(join).await.is(202).json());
    app.ticket_through(&ticket, BOB).await;
    app.confirm_by_mail(BOB).await;
    app.age(days(100)).await;

    let owner = app.owner().await;
    owner
        .open(&format!("{PRODUCT}/invites"))
        .await
        .says("the next wave sends 1 of them one last call");
    let launch = owner.open(&format!("{PRODUCT}/invites/launch")).await;
    launch.says("the launch sends 1 of them one last call");
    let preview = owner.open(&format!("{PRODUCT}/invites/wave?people=1")).await;
    preview.says("a wave sends 1 of them one last call").press("Invite 1").await;
    let letters = app.settle().await;
    assert_eq!(letters.len(), 2);
    let call = &letters[1];
    assert_eq!((&*call.to, &*call.subject()), (ANN, SUBJECT));
    assert!(!call.text().contains("TYPED") && !call.html().contains("TYPED"));
    assert!(call.header("List-Unsubscribe").contains("/unsubscribe/"));

    let ann = app.confirm(ANN, &call.link("/confirm/")).await;
    let status = app.status(&ann).await;
    assert_eq!((&status["status"], &status["referrals"]), (&json!("confirmed"), &json!(1)));
    assert_eq!(app.looked_up(ANN).await["answers"]["name"], "TYPED WORDS");
    app.assert_consistent().await;
}

#[tokio::test]
async fn without_the_setting_nobody_is_asked_or_kept() {
    let app = keeping(2).await;
    app.patch(json!({"keepUnconfirmed": false})).await.is(200);
    app.pending(ANN).await;
    app.age(days(2)).await;
    app.owner().await.open(&format!("{PRODUCT}/invites")).await.never_says("last call");
    app.wave(1).await;
    app.launch_now().await;
    assert!(app.last_calls().await.is_empty());
    app.age(days(28)).await;
    assert_eq!(app.count("pending").await, 0);
}

#[tokio::test]
async fn an_address_is_asked_once_over_waves_nodes_a_restore_a_new_entry_and_the_launch() {
    let app = keeping(5).await;
    app.pending(ANN).await;
    app.age(DAY).await;
    app.wave(1).await;
    app.deliver().await;
    let other = app.another_node(&[]).await;
    let (one, two) = tokio::join!(last_calls::step(&app.node), last_calls::step(&other.node));
    assert!(one.unwrap() | two.unwrap());
    assert_eq!(recipients(&app.last_calls().await), [ANN]);

    // The mail's own row is gone by then, and so is the entry that it was for.
    app.age(days(40)).await;
    app.change_all(json!({"status": "pending"}), json!({"action": "remove"})).await;
    for email in ["ANN@example.com", BOB] {
        app.pending(email).await;
    }
    let app = crate::backup::restored(&app).await;
    app.age(DAY).await;
    let seats = json!({"plan": {"kind": "seats", "seats": 1}});
    app.manage("PUT", "/products/launch/autopilot").json(seats).await.is(200);
    assert_eq!(recipients(&app.last_calls().await), [BOB]);

    let app = app.restart(&[]).await;
    app.owner().await.open(&format!("{PRODUCT}/invites")).await.says("None of them will be asked");
    app.wave(1).await;
    app.launch_now().await;
    assert!(app.last_calls().await.is_empty());
    assert_eq!(app.count("pending").await, 2);
}

#[tokio::test]
async fn those_who_must_not_be_mailed_are_neither_counted_nor_asked_and_an_opt_out_is_not_kept() {
    let app = keeping(2).await;
    for email in [ANN, BOB, CY, "dee@junk.example"] {
        app.pending(email).await;
    }
    crate::import::import(&app, format!("email,status\n{BOB},unsubscribed")).await;
    app.relay.when(|step| step == Step::Recipient(CY), Act::Refuse("550 5.1.1 no such user"));
    app.clock.advance(HOUR);
    app.join(CY).await.is(202);
    app.deliver().await;
    app.relay.accept_everything();
    let owner = app.owner().await;
    owner.post("/admin/blocked-domains").form(&[("domains", "junk.example")]).await.is(303);
    app.clock.advance(HOUR);

    owner.open(&format!("{PRODUCT}/invites")).await.says("4 people have").says("sends 1 of them");
    app.wave(1).await;
    assert_eq!(recipients(&app.last_calls().await), [ANN]);
    app.age(days(31)).await;
    let kept = app.listed("status=pending").await;
    assert_eq!(kept.len(), 3);
    assert!(kept.iter().all(|entry| entry["email"] != BOB));
}

#[tokio::test]
async fn a_mailbox_gets_no_more_than_its_allowance() {
    let app = keeping(1).await;
    app.join_all(&Vec::from_iter((0..8).map(|tag| format!("ann+{tag}@example.com")))).await;
    app.deliver().await;
    app.age(days(2)).await;
    app.wave(1).await;
    assert_eq!(app.last_calls().await.len(), 5);
}

#[tokio::test]
async fn someone_who_has_just_joined_is_asked_after_an_hour_and_a_later_joiner_by_a_later_wave() {
    let app = keeping(3).await;
    app.pending(ANN).await;
    app.pending(CY).await;
    app.clock.advance(MINUTE);
    app.wave(1).await;
    app.clock.advance(MINUTE);
    app.pending(BOB).await;
    app.confirm_by_mail(CY).await;
    assert!(app.last_calls().await.is_empty());

    app.clock.advance(2 * HOUR);
    let mut conn = app.node.db.read().await.unwrap();
    assert!(upkeep::is_any_job_due(&mut conn, app.clock.now(), None).await.unwrap());
    drop(conn);
    assert_eq!(recipients(&app.last_calls().await), [ANN]);

    // Inviting a chosen person has no preview, and asks nobody.
    let chosen = json!({"entries": [app.entry_id(CY).await]});
    app.manage("POST", "/products/launch/waves").json(chosen).await.is(201);
    assert!(app.last_calls().await.is_empty());
    app.wave(1).await;
    assert_eq!(recipients(&app.last_calls().await), [BOB]);
}

#[tokio::test]
async fn the_launch_asks_before_it_purges_and_lets_in_whoever_confirms() {
    let app = keeping(1).await;
    for email in [ANN, BOB] {
        app.pending(email).await;
    }
    app.age(days(90)).await;
    app.launch_now().await;
    // The server is down for longer than a link lives.
    app.clock.advance(days(10));
    app.purge().await;
    let calls = app.last_calls().await;
    assert_eq!(recipients(&calls), [ANN, BOB]);

    app.age(days(7) - MINUTE).await;
    let link = calls.iter().find(|call| call.to == ANN).unwrap().link("/confirm/");
    assert_eq!(app.status(&app.confirm(ANN, &link).await).await["status"], "admitted");
    app.link_for(ANN, "/invite/").await;
    assert_eq!(app.count("pending").await, 1);
    app.age(MINUTE).await;
    assert_eq!(app.count("pending").await, 0);
    app.assert_consistent().await;
}

#[tokio::test]
async fn with_scarce_mail_every_invite_goes_first_and_the_calls_do_not_fill_the_queue() {
    let app = keeping(6).await;
    app.join_all(&addresses(12)).await;
    app.deliver().await;
    app.age(days(40)).await;
    let app = app.restart(&[("MAIL_QUOTA", "5/1d")]).await;
    app.launch_now().await;
    assert!(!last_calls::step(&app.node).await.unwrap());

    let mut are_calls = Vec::new();
    for _ in 0..6 {
        are_calls.extend(app.settle().await.iter().map(|letter| letter.subject() == SUBJECT));
        assert!(app.rows_in("outbox WHERE kind = 'last_call' AND state = 'queued'").await <= 5);
        app.purge().await;
        app.clock.advance(DAY + HOUR);
    }
    assert_eq!(are_calls, [[false; 6], [true; 6], [true; 6]].concat());
}

#[tokio::test]
async fn switching_it_off_stops_the_asking_and_leaves_a_week_to_switch_it_on_again() {
    let app = keeping(2).await;
    app.pending(ANN).await;
    app.age(days(60)).await;
    app.wave(1).await;
    let settings = app.owner().await.open(&format!("{PRODUCT}/settings")).await;
    let settings = settings.says("Deleting resumes 7 days after");
    settings.form("Save settings").with("keep_unconfirmed", "").submit().await.is(200);
    assert!(app.last_calls().await.is_empty());
    app.age(days(7) - MINUTE).await;
    assert_eq!(app.count("pending").await, 1);
    app.age(MINUTE).await;
    assert_eq!(app.count("pending").await, 0);
}

#[tokio::test]
async fn the_call_is_in_its_readers_language_or_the_owners_words() {
    let app = keeping(2).await;
    app.join_with(json!({"email": ANN, "locale": "de"})).await.is(202);
    app.age(DAY).await;
    app.wave(1).await;
    let subject = app.settle().await.pop().unwrap().subject();
    assert_eq!(subject, "Der Einlass zu Launch hat begonnen: Bestätige deine Adresse");

    app.pending(BOB).await;
    app.age(DAY).await;
    let wording =
        |text| json!({"wordings": {"last_call": {"subject": "Doors open", "text": text}}});
    app.patch(wording("Hi {{ answers.name }}")).await.is(400);
    app.patch(wording("{{ product }} is here.")).await.is(200);
    app.wave(1).await;
    let call = app.settle().await.pop().unwrap();
    assert_eq!((&*call.to, &*call.subject()), (BOB, "Doors open"));
    assert!(call.text().contains("Launch is here.") && call.text().contains("/confirm/"));
}
