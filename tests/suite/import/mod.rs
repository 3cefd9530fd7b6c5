//! Importing: who gets in, and where they stand.

mod command;
mod containers;
mod doubts;
mod erasure;
mod files;
mod opt_outs;
mod restart;
mod round_trip;
mod undo;
mod upload;
mod workbooks;

use import::{Choice, Standing};
use std::collections::HashMap;
use std::io::Write;

use actions::import::{Counts, Job};
use actions::products;
use app::Actor;
use import::{FileError, Options};

use crate::support::*;

type Row = HashMap<String, String>;

async fn prepare(
    app: &TestApp,
    product: &str,
    bytes: impl AsRef<[u8]>,
    options: Options,
) -> Result<Job, FileError> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    let product = products::named(&app.node, product).await.unwrap();
    Job::prepare(file, (*product).clone(), options, app.clock.now()).await
}

/// Every import here also shows that a dry run foretells it, and that the data stays sound.
async fn finish(app: &TestApp, mut job: Job) -> Counts {
    let before = app.export().await;
    let foretold = job.dry_run(&app.node, |_| ()).await.unwrap();
    assert!(app.export().await == before, "the dry run changed entries");
    while job.advance(&app.node, &Actor::command_line()).await.unwrap() {}
    assert_eq!(job.counts, foretold);
    app.assert_consistent().await;
    job.counts
}

async fn import_with(app: &TestApp, bytes: impl AsRef<[u8]>, options: Options) -> String {
    finish(app, prepare(app, "launch", bytes, options).await.unwrap()).await.to_string()
}

/// Gives the counts, like `2 added, 1 skipped`.
pub async fn import(app: &TestApp, bytes: impl AsRef<[u8]>) -> String {
    import_with(app, bytes, assuming("all-subscribed")).await
}

fn assuming(answer: &str) -> Options {
    serde_json::from_value(json!({"assume": [answer]})).unwrap()
}

/// Uploads a file in the console, and gives its preview.
async fn preview(app: &TestApp, bytes: impl AsRef<[u8]>) -> Tab {
    let start = app.owner().await.open("/admin/products/launch/import").await;
    start.form("Upload and preview").with_file("file", bytes.as_ref()).submit().await
}

async fn run_uploads(app: &TestApp) {
    while actions::import::step(&app.node).await.unwrap() {}
}

async fn export_as(app: &TestApp, query: &str) -> Reply {
    app.manage("GET", &format!("/export.csv?{query}")).await.is(200)
}

fn column(rows: &[Row], name: &str) -> Vec<String> {
    rows.iter().map(|row| row[name].clone()).collect()
}

/// The part before the @ of those who are waiting, in order of rank.
async fn line(app: &TestApp) -> Vec<String> {
    let emails = column(&export_as(app, "sort=rank").await.rows(), "email");
    emails.iter().map(|email| email.split('@').next().unwrap().into()).collect()
}

async fn mailable(app: &TestApp) -> Vec<String> {
    column(&export_as(app, "format=safe-to-mail").await.rows(), "email")
}

fn file_of(emails: &[String]) -> String {
    format!("email\n{}\n", emails.join("\n"))
}

fn choosing(values: &[(&str, &str, Standing)]) -> Options {
    let choice = |&(column, value, standing): &(&str, &str, _)| Choice {
        column: column.into(),
        value: value.into(),
        standing,
    };
    Options { values: values.iter().map(choice).collect(), ..Options::default() }
}

fn ahead() -> Options {
    Options { ahead: true, ..Options::default() }
}

#[tokio::test]
async fn people_keep_the_order_of_position_else_date_else_rows() {
    for (file, order) in [
        (
            "email,position,date\na@x.org,30,2020-01-01\nb@x.org,4,2020-01-03\nc@x.org,,2019-01-02",
            "bac",
        ),
        ("email,date\na@x.org,2020-01-03\nb@x.org,\nc@x.org,2020-01-02", "cab"),
        ("email\nb@x.org\nc@x.org\na@x.org", "bca"),
    ] {
        let app = TestApp::start().await;
        assert_eq!(import(&app, file).await, "3 added");
        assert_eq!(line(&app).await.concat(), order);
        assert_eq!(app.outbox().await, [""; 0]);
    }
}

#[tokio::test]
async fn referrals_move_people_up_unless_the_files_positions_count_them_already() {
    let app = TestApp::start().await;
    import(&app, "email,referrals\na@x.org,0\nb@x.org,0\nc@x.org,1").await;
    assert_eq!(line(&app).await, ["c", "a", "b"]);

    let app = TestApp::start().await;
    import(&app, "email,position,referrals\na@x.org,1,0\nb@x.org,2,0\nc@x.org,3,7").await;
    assert_eq!(line(&app).await, ["a", "b", "c"]);
    assert_eq!(column(&app.export().await, "referrals"), ["0", "0", "7"]);
}

#[tokio::test]
async fn a_link_shared_from_the_old_tool_still_earns_credit() {
    let app = TestApp::start().await;
    let file = "email,referral_link,total_referrals\n\
                a@x.org,,0\nb@x.org,https://old.example/join?ref_id=AB-12xyz,0\nc@x.org,,0";
    import(&app, file).await;
    app.get("/waitlist/launch?ref=AB-12xyz").await.is(200).has("name=\"ref\"");
    app.member_with(json!({"email": "friend@x.org", "ref": "AB-12xyz"})).await;
    assert_eq!(line(&app).await, ["b", "a", "c", "friend"]);
    assert_eq!(import(&app, file).await, "0 added, 3 already here");
    assert_eq!(column(&app.export().await, "referrals"), ["0", "1", "0", "0"]);
}

#[tokio::test]
async fn someone_who_is_here_already_keeps_their_entry_and_gains_their_balance_once() {
    let app = TestApp::start().await;
    let ann = app.member("ann@example.com").await;
    app.friend_of(&ann, "friend@example.com").await;
    for _ in 0..2 {
        let file = "email,referrals,tags\nAnn@Example.COM,4,Early";
        assert_eq!(import(&app, file).await, "0 added, 1 already here");
        assert_eq!(app.status(&ann).await["referrals"], 5);
    }
    assert_eq!(mailable(&app).await, ["ann@example.com", "friend@example.com"]);
    for query in ["search=Ann@Example.COM", "search=ann@example.com", "tag=early"] {
        assert_eq!(only(export_as(&app, query).await.rows())["email"], "ann@example.com");
    }
}

#[tokio::test]
async fn a_pending_entry_is_confirmed_in_silence_and_credits_its_referrer() {
    let app = TestApp::start().await;
    let ann = app.member("ann@example.com").await;
    app.join_with(json!({"email": "bob@example.com", "ref": ann.code})).await.is(202);
    app.pending("cy@example.com").await;
    let file = "email,status\nBOB@example.com,subscribed\ncy@example.com,pending";
    assert_eq!(import(&app, file).await, "0 added, 1 confirmed, 1 already here");
    assert_eq!(line(&app).await, ["ann", "bob"]);
    assert_eq!(app.status(&ann).await["referrals"], 1);
    assert!(app.deliver().await.is_empty());
}

#[tokio::test]
async fn nobody_who_unsubscribed_left_was_erased_or_is_suppressed_is_revived() {
    let app = TestApp::start().await;
    let members = app.members(3).await;
    app.act(&members[0], "stop-updates").await.is(303);
    app.leave(&members[1]).await;
    app.erase(&members[2]).await;
    import(&app, "email,status\nperson3@example.com,bounced\nperson4@example.com,complained").await;
    // A stranger types the erased address, which is no consent.
    app.join(&members[2].email).await.is(202);

    let file = file_of(&addresses(6)).to_uppercase();
    assert_eq!(import(&app, &file).await, "1 added, 5 skipped");
    assert_eq!(mailable(&app).await, ["PERSON5@EXAMPLE.COM"]);
}

#[tokio::test]
async fn a_files_opt_outs_hold_whichever_file_or_row_comes_first() {
    let (list, out) = ("email\nann@x.org\nbob@x.org", "email,unsubscribed\nann@x.org,yes");
    let both = "email,unsubscribed\nann@x.org,no\nbob@x.org,no\nANN@x.org,yes";
    for (files, last) in [
        (vec![list, out], "0 added, 1 opted out"),
        (vec![out, list], "1 added, 1 skipped"),
        (vec![both], "1 added, 1 opted out, 1 repeated"),
    ] {
        let app = TestApp::start().await;
        let mut counts = String::new();
        for file in files {
            counts = import(&app, file).await;
        }
        assert_eq!(counts, last);
        assert_eq!(mailable(&app).await, ["bob@x.org"]);
    }
}

#[tokio::test]
async fn someone_who_opted_out_elsewhere_is_not_stored_and_can_still_join() {
    let app = TestApp::start().await;
    import(&app, "email,status\nann@example.com,unsubscribed").await;
    assert!(!app.everything_stored().await.contains("ann@"));
    app.member("ann@example.com").await;
    assert_eq!(import(&app, "email\nann@example.com").await, "0 added, 1 already here");
}

#[tokio::test]
async fn people_who_are_asked_to_confirm_get_one_mail_and_then_a_place() {
    let app = TestApp::start().await;
    let file =
        "email,status,date\nann@x.org,active,2020-01-01\nbob@x.org,pending,\ncy@x.org,cancelled,";
    let ask = || Options { ask_to_confirm: true, ..Options::default() };
    import(&app, "email,status\nbob@x.org,unconfirmed").await;
    assert_eq!(import_with(&app, file, ask()).await, "0 added, 2 asked to confirm, 1 opted out");
    assert_eq!(import_with(&app, file, ask()).await, "0 added, 2 already here, 1 opted out");
    // The retention period runs from the import, however old the sign-up.
    actions::privacy::purge::step(&app.node).await.unwrap();

    let letters = app.deliver().await;
    assert_eq!(recipients(&letters), ["ann@x.org", "bob@x.org"]);
    assert_eq!(line(&app).await, [""; 0]);
    app.confirm("bob@x.org", &letters[1].link("/confirm/")).await;
    assert_eq!(line(&app).await, ["bob"]);
}

#[tokio::test]
async fn ahead_puts_the_files_people_first_in_its_order_even_those_here_already() {
    let app = TestApp::start().await;
    let first = app.member("first@x.org").await;
    app.friend_of(&first, "friend@x.org").await;
    app.member("b@x.org").await;
    let file = "email,position,referrals\na@x.org,1,0\nb@x.org,2,2\nc@x.org,3,9";
    for counts in ["2 added, 1 already here", "0 added, 3 already here"] {
        assert_eq!(import_with(&app, file, ahead()).await, counts);
        assert_eq!(line(&app).await, ["a", "b", "c", "first", "friend"]);
    }
}

#[tokio::test]
async fn a_run_after_an_interruption_adds_the_rest_in_their_places() {
    for waiting in [&["early"][..], &[]] {
        let app = TestApp::start().await;
        for name in waiting {
            app.member(&format!("{name}@x.org")).await;
        }
        let file = file_of(&addresses(2050));
        let mut job = prepare(&app, "launch", &file, ahead()).await.unwrap();
        assert!(job.advance(&app.node, &Actor::command_line()).await.unwrap());
        let app = app.restart(&[]).await;

        assert_eq!(import_with(&app, &file, ahead()).await, "50 added, 2000 already here");
        let imported = (0..2050).map(|number| format!("person{number}"));
        let expected: Vec<_> = imported.chain(waiting.iter().map(|it| it.to_string())).collect();
        assert!(line(&app).await == expected);
        assert!(!app.everything_stored().await.contains("import_front"));
    }
}

#[tokio::test]
async fn joins_and_confirms_during_an_import_all_succeed() {
    let app = TestApp::start().await;
    let visitors: Vec<_> = (0..100).map(|number| format!("visitor{number}@example.com")).collect();
    app.join_all(&visitors).await;
    let links: Vec<_> = app.deliver().await.iter().map(|letter| letter.link("/confirm/")).collect();
    let people = addresses(4100);
    let mut job = prepare(&app, "launch", file_of(&people), Options::default()).await.unwrap();
    let importer = app.another_node(&[]).await;

    let importing =
        async { while job.advance(&importer.node, &Actor::command_line()).await.unwrap() {} };
    // Some of those who join are in the file too.
    let joiners: Vec<_> = people.iter().step_by(41).cloned().collect();
    let visiting = async {
        for (emails, links) in joiners.chunks(20).zip(links.chunks(20)) {
            let confirms = join_all(links.iter().map(|link| app.post(link).into_future()));
            let ((), replies) = tokio::join!(app.join_all(emails), confirms);
            assert!(replies.iter().all(|reply| reply.location().contains("/status?token=")));
        }
    };
    tokio::join!(importing, visiting);
    assert_eq!(job.counts.added + job.counts.confirmed, 4100);
    assert_eq!(line(&app).await.len(), 4200);
    assert_eq!(app.rows_in("entries").await, 4200);
    app.assert_consistent().await;
}
