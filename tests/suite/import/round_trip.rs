//! Our own exports, imported again.

use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use super::*;

const AWKWARD: [&str; 13] = [
    "=1+1",
    "+1",
    "-1",
    "@SUM(A1)",
    "\tLee",
    "\t",
    "'",
    "''=1",
    "Zoë ʤ",
    " a;b,\"c\" ",
    "",
    "007",
    "one\r\nx,bob@example.com,launch\n",
];

/// A list on which a little of everything has happened, as the seed decides.
async fn lived_in(seed: u64) -> TestApp {
    let (app, rng) = (TestApp::start().await, &mut StdRng::seed_from_u64(seed));
    // Gives `name` and `status` columns of their own in the spreadsheet.
    let columns = vec![("status".into(), "answer".parse().unwrap())];
    let file = "email,name,status,tags\nold@example.com,Old,student,\"a, =b\"";
    import_with(&app, file, Options { columns, ..Options::default() }).await;
    let mut members: Vec<Member> = Vec::new();
    for number in 0..14 {
        app.clock.advance(Duration::from_millis(rng.random_range(0..1500)));
        let start = ["", "", "=", "+", "-", "'", "O'"].choose(rng).unwrap();
        let email = format!("{start}p{number}@example.com");
        let text = *AWKWARD.choose(rng).unwrap();
        let answers = [json!({"name": text}), json!({"name": [text, 2], "status": 1.5}), json!(-1)];
        let locale = ["en", "de", ""].choose(rng);
        let body = json!({
            "email": email,
            "ref": members.choose(rng).map(|member| &member.code),
            "answers": answers.choose(rng),
            "locale": locale,
        });
        app.join_with(body).await.is(202);
        let link = app.letter_to(&email).await.link("/confirm/");
        if rng.random_bool(0.8) {
            app.clock.advance(Duration::from_millis(rng.random_range(0..1500)));
            members.push(app.confirm(&email, &link).await);
        }
    }
    members.shuffle(rng);
    for (member, fate) in members.iter().zip((0..7).cycle()) {
        match fate {
            0 => app.erase(member).await,
            1 => drop(app.leave(member).await),
            2 => drop(app.act(&app.leave(member).await, "come-back").await.is(303)),
            3 => drop(app.act(member, "stop-updates").await.is(303)),
            4 => drop(import(&app, format!("email,status\n{},bounced", member.email)).await),
            _ => {}
        }
    }
    app
}

#[tokio::test]
async fn an_export_imported_into_an_empty_database_exports_again_the_same() {
    for seed in 0..2 {
        let source = lived_in(seed).await;
        for format in ["format=csv", "format=spreadsheet"] {
            let (file, copy) = (export_as(&source, format).await.body, TestApp::start().await);
            assert_eq!(import(&copy, &file).await, "15 added", "seed {seed}");
            assert_eq!(export_as(&copy, format).await.body, file, "seed {seed}");
            assert_eq!(copy.export().await, source.export().await, "seed {seed}");

            for app in [&copy, &source] {
                assert!(import(app, &file).await.starts_with("0 added"), "seed {seed}");
                assert_eq!(export_as(app, format).await.body, file, "seed {seed}");
            }
        }
    }
}

#[tokio::test]
async fn names_that_look_like_formulas_open_as_text_and_come_back_unmarked() {
    let app = TestApp::start().await;
    let name = [("key_1", "name"), ("label_1", "Name")];
    let names = &AWKWARD[..5];
    for (email, name) in addresses(5).iter().zip(names) {
        app.member_with(json!({"email": email, "answers": {"name": name}})).await;
    }
    app.owner().await.post("/admin/products/launch/questions").form(&name).await.is(303);
    let sheet = export_as(&app, "format=spreadsheet").await;
    let guarded: Vec<_> = names.iter().map(|name| format!("'{name}")).collect();
    assert_eq!(column(&sheet.rows(), "name"), guarded);

    // The owner edits one cell, and adds someone by hand.
    let by_hand = format!(",new@example.com{}'=2\n", ",".repeat(sheet.rows()[0].len() - 2));
    let copy = TestApp::start().await;
    import(&copy, sheet.body.replace(",'-1\n", ",'-2\n") + &by_hand).await;
    let mut answers = column(&copy.export().await, "answers");
    let mut expected =
        ["=1+1", "+1", "-2", "@SUM(A1)", "\tLee", "=2"].map(|it| json!({"name": it}).to_string());
    answers.sort();
    expected.sort();
    assert_eq!(answers, expected);
}

#[tokio::test]
async fn a_copy_in_another_product_gets_its_own_ids_and_codes_and_keeps_its_referrers() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,beta")]).await;
    let members = app.members(2).await;
    app.friend_of(&members[0], "friend@example.com").await;
    app.erase(&members[1]).await;
    let launch = export_as(&app, "product=launch").await;
    for added in [3, 0] {
        let job = prepare(&app, "beta", &launch.body, assuming("all-subscribed")).await.unwrap();
        assert_eq!(finish(&app, job).await.added, added);
    }
    let (launch, beta) = (launch.rows(), export_as(&app, "product=beta").await.rows());
    assert_eq!(column(&beta, "status"), ["confirmed", "erased", "confirmed"]);
    assert_eq!(beta[2]["referred_by"], beta[0]["id"]);
    assert_ne!(beta[0]["referral_code"], launch[0]["referral_code"]);

    app.clock.advance(MINUTE);
    let by_old_link =
        json!({"email": "new@example.com", "product": "beta", "ref": members[0].code});
    app.member_with(by_old_link).await;
    assert_eq!(export_as(&app, "product=beta").await.rows()[0]["referrals"], "2");
    assert_eq!(export_as(&app, "product=launch").await.rows(), launch);

    let everything = export_as(&app, "").await.body;
    assert_eq!(import(&TestApp::start().await, everything).await, "3 added, 4 in other products");
}

#[tokio::test]
async fn an_older_export_does_not_bring_back_someone_erased_since() {
    let app = TestApp::start().await;
    let ann = app.member("ann@example.com").await;
    let file = export_as(&app, "format=spreadsheet").await.body;
    app.erase(&ann).await;
    assert_eq!(import(&app, &file).await, "0 added, 1 skipped");
    assert!(!app.everything_stored().await.contains("ann@"));
}

#[tokio::test]
async fn a_row_copied_for_someone_else_is_refused_for_its_id() {
    let app = TestApp::start().await;
    app.member("ann@example.com").await;
    let file = export_as(&app, "").await.body;
    let copied = file.lines().nth(1).unwrap().replace("ann@", "bob@");
    assert_eq!(import(&TestApp::start().await, file + &copied).await, "1 added, 1 refused");
}
