//! What each mail says, and pages and mails in other languages.

use std::collections::HashSet;

use db::mail::outbox::{NewMail, enqueue};
use domain::mail::content::MailContent;
use domain::mail::content::{AdminLink, Digest, DigestLine, EarnedReward};
use domain::mail::kind::MailKind;
use strum::VariantArray;

use crate::support::*;

const ANN: &str = "ann@example.com";
/// The mails that [`journey`] causes, in order.
const JOURNEY: [MailKind; 17] = [
    MailKind::Confirmation,
    MailKind::ConfirmationReminder,
    MailKind::Welcome,
    MailKind::Reminder,
    MailKind::Reward,
    MailKind::DataLink,
    MailKind::Message,
    MailKind::Test,
    MailKind::NewLinks,
    MailKind::Broadcast,
    MailKind::Invite,
    MailKind::InviteReminder,
    MailKind::Left,
    MailKind::Rejection,
    MailKind::CodeConfirmation,
    MailKind::Admission,
    MailKind::Passes,
];

/// Takes Ann from joining to being let in, and gives one of each of [`JOURNEY`].
async fn journey(app: &TestApp, locale: &str) -> Vec<Letter> {
    // A message from a status page needs an owner to go to.
    app.owner().await;
    app.patch(
        json!({"rewards": [{"referrals": 1, "title": "Early access"}], "remindUnconfirmed": true}),
    )
    .await
    .is(200);
    app.join_with(json!({"email": ANN, "locale": locale})).await.is(202);
    app.deliver().await;
    app.clock.advance(DAY);
    let ann = app.confirm(ANN, &only(app.remind().await).link("/confirm/")).await;
    app.clock.advance(HOUR);
    app.join(ANN).await.is(202);
    app.deliver().await;
    app.friend_of(&ann, "bob@example.com").await;
    app.data_link(&ann).await;
    app.post("/status/message")
        .form(&[("token", &ann.token), ("message", "When?\nAnn")])
        .await
        .is(303);
    app.deliver().await;
    app.owner().await.post("/admin/outbox").form(&[("email", OWNER)]).await.is(303);
    app.deliver().await;
    app.act(&ann, "replace-links").await.is(303);
    let token = token_in(&app.letter_to(ANN).await.link("/status")).into();
    let news = "Hello! You are **number {{ rank }}**.\n\n- One\n- Two";
    app.broadcast(json!({"subject": "News of {{ product }}", "markdown": news})).await;
    app.settle().await;
    app.wave(1).await;
    app.settle().await;
    app.clock.advance(days(5));
    app.settle().await;
    let ann = app.leave(&Member { token, ..ann }).await;
    app.act(&ann, "come-back").await;
    app.change_all(json!({"search": ANN}), json!({"action": "reject", "tell": true})).await;
    app.clock.advance(MINUTE);
    app.deliver().await;
    app.change_all(json!({"search": ANN}), json!({"action": "reinstate"})).await;
    app.manage("POST", "/products/launch/codes")
        .json(json!({"code": "PRESS", "uses": 1}))
        .await
        .is(201);
    app.join_with(json!({"email": ANN, "accessCode": "PRESS"})).await.is(202);
    app.confirm_by_mail(ANN).await;
    app.change_all(json!({"search": ANN}), json!({"action": "give_passes", "passes": 2})).await;
    app.deliver().await;

    let mut letters = app.relay.accepted();
    letters.retain(|letter| letter.to != "bob@example.com");
    assert_eq!(letters.len(), JOURNEY.len());
    letters
}

/// Causes a mail of a kind that the journey does not.
async fn example_of(kind: MailKind) -> Letter {
    let app = &TestApp::start().await;
    match kind {
        MailKind::ImportConfirmation => {
            app.pending(ANN).await;
            send_to_ann(app, MailContent::ImportConfirmation).await
        }
        MailKind::LastCall => {
            app.patch(json!({"keepUnconfirmed": true})).await.is(200);
            app.fill(1).await;
            app.pending(ANN).await;
            app.clock.advance(DAY);
            app.wave(1).await;
            app.settle().await.pop().unwrap()
        }
        MailKind::RewardAgain => {
            app.friend_of(&app.member(ANN).await, "bob@example.com").await;
            let reward =
                EarnedReward { id: "0".repeat(26).parse().unwrap(), title: "Early access".into() };
            send_to_ann(app, MailContent::RewardAgain(reward)).await
        }
        MailKind::InviteAgain => {
            app.member(ANN).await;
            app.wave(1).await;
            app.settle().await;
            let code = app.looked_up(ANN).await["inviteCode"].as_str().unwrap().parse().unwrap();
            send_to_ann(app, MailContent::InviteAgain(code)).await
        }
        MailKind::PassesAgain => {
            journey(app, "en").await;
            send_to_ann(app, MailContent::PassesAgain).await
        }
        MailKind::Step => {
            let step = json!({
                "after": "confirmed", "delay": "1h", "subject": "Hello from {{ product }}", "markdown": "**Soon.**",
            });
            app.manage("POST", "/products/launch/sequence").json(step).await.is(201);
            app.member(ANN).await;
            app.clock.advance(HOUR);
            only(app.settle().await)
        }
        MailKind::Prize => {
            app.member(ANN).await;
            send_to_ann(app, MailContent::Prize("A golden ticket".into())).await
        }
        MailKind::PrizeDeclined => {
            app.member(ANN).await;
            send_to_ann(app, MailContent::PrizeDeclined("A golden ticket".into())).await
        }
        MailKind::Digest => {
            let lines = vec![
                DigestLine::Text("There is no trouble with mail.".into()),
                DigestLine::Heading("Launch".into()),
                DigestLine::Text("Joined: 3. Confirmed: 2. Waiting now: 2.".into()),
            ];
            let digest = Digest {
                to: OWNER.into(),
                subject: "Your waitlist yesterday".into(),
                lines,
                reader: None,
            };
            send(app, NewMail::to_given_address(MailContent::Digest(digest))).await
        }
        MailKind::PasswordReset => send_link_to_owner(app, MailContent::PasswordReset).await,
        MailKind::TeamInvitation => send_link_to_owner(app, MailContent::TeamInvitation).await,
        MailKind::Confirmation
        | MailKind::ConfirmationReminder
        | MailKind::Welcome
        | MailKind::Reminder
        | MailKind::Reward
        | MailKind::DataLink
        | MailKind::Message
        | MailKind::Test
        | MailKind::NewLinks
        | MailKind::Broadcast
        | MailKind::Invite
        | MailKind::InviteReminder
        | MailKind::Left
        | MailKind::Rejection
        | MailKind::CodeConfirmation
        | MailKind::Admission
        | MailKind::Passes => panic!("{kind} belongs in JOURNEY"),
    }
}

async fn send(app: &TestApp, mail: NewMail) -> Letter {
    let mut tx = app.node.db.write().await.unwrap();
    enqueue(&mut tx, &[mail], &app.clock).await.unwrap();
    tx.commit().await.unwrap();
    only(app.deliver().await)
}

async fn send_to_ann(app: &TestApp, content: MailContent) -> Letter {
    send(app, NewMail::to(app.entry_id(ANN).await.parse().unwrap(), content)).await
}

async fn send_link_to_owner(app: &TestApp, content: fn(AdminLink) -> MailContent) -> Letter {
    app.owner().await;
    let admin = app.texts("SELECT id, CAST(generation AS TEXT) FROM admins").await;
    let link = AdminLink {
        to: OWNER.into(),
        admin: admin[0].parse().unwrap(),
        generation: admin[1].parse().unwrap(),
    };
    send(app, NewMail::to_given_address(content(link))).await
}

/// Hides a mail's six digits, but not a colour that happens to have the same.
fn masked_digits(text: &str, digits: &str) -> String {
    ["Subject: ", "\n", ">"].into_iter().fold(text.into(), |text: String, before| {
        text.replace(&format!("{before}{digits}"), &format!("{before}DIGITS"))
    })
}

/// Hides the tokens and referral codes, which differ from run to run.
fn masked(text: &str) -> String {
    let starts = [
        ("/confirm/", "TOKEN"),
        ("/data/", "TOKEN"),
        ("/unsubscribe/", "TOKEN"),
        ("/invite/", "TOKEN"),
        ("/admin/join/", "TOKEN"),
        ("/reset/", "TOKEN"),
        ("token=", "TOKEN"),
        ("?ref=", "CODE"),
        ("code=", "CODE"),
    ];
    starts.into_iter().fold(text.into(), |text, (start, mask)| {
        let pieces = text.split(start).enumerate().map(|(index, piece)| match index {
            0 => piece,
            _ => piece.trim_start_matches(|c: char| c.is_ascii_alphanumeric()),
        });
        Vec::from_iter(pieces).join(&format!("{start}{mask}"))
    })
}

#[tokio::test]
async fn each_mail_reads_as_it_did_when_last_reviewed() {
    let from_journey = journey(&TestApp::start().await, "en").await;

    for &kind in MailKind::VARIANTS {
        let letter = match JOURNEY.iter().position(|it| *it == kind) {
            Some(index) => from_journey[index].clone(),
            None => Box::pin(example_of(kind)).await,
        };
        let whole =
            format!("Subject: {}\n\n{}\n\n{}", letter.subject(), letter.text(), letter.html());
        let whole = match letter.subject().split_once(" is your verification code") {
            Some((digits, _)) => masked_digits(&whole, digits),
            None => whole,
        };
        let code =
            whole.split_once("works once:").and_then(|(_, rest)| rest.split_whitespace().next());
        insta::assert_snapshot!(
            kind.to_string(),
            masked(&whole.replace(code.unwrap_or("CODE"), "CODE")),
            "subject, text and HTML"
        );
    }
}

#[tokio::test]
async fn each_mail_has_a_date_its_own_id_and_links_that_stand_alone_and_change_nothing() {
    let app = TestApp::start().await;
    let letters = journey(&app, "en").await;
    let ids: HashSet<_> = letters.iter().map(|letter| letter.header("Message-ID")).collect();
    assert_eq!(ids.len(), letters.len());
    assert!(ids.iter().all(|id| id.starts_with('<') && id.ends_with("@example.com>")));

    let before = app.everything_stored().await;
    for letter in &letters {
        let age = app.clock.now().seconds() - letter.parsed().date().unwrap().to_timestamp();
        assert!(
            age == 0 || [0, 5 * 86_400, 5 * 86_400 + 3600, 6 * 86_400 + 3600].contains(&(age - 60))
        );
        assert!(letter.raw.is_ascii() && letter.raw.lines().all(|line| line.len() < 998));
        for link in letter.text().lines().filter(|line| line.contains("http")) {
            assert!(link.starts_with(BASE_URL) && !link.contains(' '), "{link}");
            assert!(link.ends_with(|c: char| c.is_ascii_alphanumeric()), "{link}");
            assert!(letter.html().contains(&format!("href=\"{link}\"")), "{link}");
            assert!(app.get(link).await.status < 500);
        }
    }
    assert!(app.everything_stored().await == before);
}

#[tokio::test]
async fn every_mail_to_a_person_is_in_their_language_and_those_to_the_owner_are_not() {
    let english = journey(&TestApp::start().await, "en").await;
    for locale in ["de", "fr", "es"] {
        for (letter, original) in
            journey(&TestApp::start().await, locale).await.iter().zip(&english)
        {
            let for_owner = letter.to == OWNER;
            let is_as_written = for_owner || letter.subject().starts_with("News of");
            assert_eq!(
                letter.subject() == original.subject(),
                is_as_written,
                "{}",
                letter.subject()
            );
            let language = if for_owner { "en" } else { locale };
            assert!(letter.html().contains(&format!("<html lang=\"{language}\"")));
        }
    }
}

#[tokio::test]
async fn a_page_follows_locale_and_then_accept_language() {
    let app = TestApp::start().await;
    for (route, accepted, language) in [
        ("/", "de-AT,en;q=0.5", "de"),
        ("/?locale=es-MX", "de", "es"),
        ("/?locale=xx", "ja, fr;q=0.4", "fr"),
        ("/", "ja", "en"),
        ("/nothing", "fr", "fr"),
    ] {
        let page = app.get(route).header("accept-language", accepted).await;
        assert_eq!(page.attributes("lang")[0], language);
    }
}

#[tokio::test]
async fn the_language_chosen_on_the_join_page_lasts_through_a_refusal_to_the_status_page() {
    let app = TestApp::start().await;
    let action = only(app.get("/?locale=de").await.attributes("action"));
    let refused = app.post(&action).form(&[("email", "ann")]).await.is(400).lacks("needs an @");
    let inbox = app.post(&only(refused.attributes("action"))).form(&[("email", ANN)]).await.is(200);
    let link = app.letter_to(ANN).await.link("/confirm/");
    let button = app.get(&link).header("accept-language", "fr").await;
    let status = app.status_page(&app.confirm(ANN, &link).await).await;
    for page in [refused, inbox, button, status] {
        assert_eq!(page.attributes("lang")[0], "de");
    }
}

#[tokio::test]
async fn the_api_takes_the_language_from_accept_language_when_locale_is_missing() {
    let app = TestApp::start().await;
    let call = app.post("/v1/waitlist").header("accept-language", "es");
    call.json(json!({"email": ANN, "product": "launch"})).await.is(202);
    assert!(app.letter_to(ANN).await.html().contains("<html lang=\"es\""));
}
