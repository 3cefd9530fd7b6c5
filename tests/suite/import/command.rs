//! `waitlist import`, and `waitlist export` with it.

use std::fs;

use crate::support::*;

/// Gives whether it succeeded, and all that it printed.
async fn run(site: &Installation, command: &str) -> (bool, String) {
    let finished = site.run(&Vec::from_iter(command.split(' ')), &[], "").await;
    (finished.succeeded, finished.stdout + &finished.stderr)
}

async fn expect(site: &Installation, command: &str, succeeds: bool, texts: &[&str]) {
    let (succeeded, printed) = run(site, command).await;
    assert_eq!(succeeded, succeeds, "{command}: {printed}");
    assert!(texts.iter().all(|text| printed.contains(text)), "{command}: {printed}");
}

#[tokio::test]
async fn the_command_stops_at_a_value_that_is_not_certain_and_names_the_option() {
    let site = Installation::new().await;
    fs::write(site.folder.path().join("in.csv"), "Status,Email\n1,ann@x.org\n0,bo@x.org").unwrap();
    let command = "import in.csv --product launch --value Status:1=waiting";
    expect(&site, command, false, &["--value \"Status:0=MEANING\"", "opted-out"]).await;
    let command = format!("{command} --value #1:0=opted-out");
    expect(
        &site,
        &format!("{command} --value Status:2=bounced"),
        false,
        &["no column of statuses has that"],
    )
    .await;
    expect(&site, &command, true, &["1 added", "1 opted out"]).await;
}

#[tokio::test]
async fn the_command_says_what_it_understood_and_which_option_settles_a_doubt() {
    let site = Installation::new().await;
    let file = b"Contact;When;Name\nann@x.org;01/02/2024;Zo\xeb\nnobody;;\n";
    fs::write(site.folder.path().join("in.csv"), file).unwrap();

    let mut command = String::from("import in.csv --product launch");
    expect(&site, &command, false, &["Line 2", "--encoding"]).await;
    command += " --encoding windows-1252 --column when=date";
    expect(&site, &command, false, &["01/02/2024", "--date-order"]).await;
    command += " --date-order day-first";
    let understood = ["semicolons", "Zoë", "2024-02-01", "1 added", "1 refused", "Line 3"];
    expect(&site, &format!("{command} --dry-run"), true, &understood).await;
    expect(&site, &format!("{command} --refused in.csv"), false, &["cannot create"]).await;
    assert!(!run(&site, "export").await.1.contains("ann@"));

    expect(&site, &format!("{command} --refused out.csv"), true, &understood).await;
    assert!(fs::read_to_string(site.folder.path().join("out.csv")).unwrap().contains("nobody"));
    expect(&site, &command, true, &["0 added", "1 already here"]).await;
    expect(&site, "export --format jsonl", true, &[r#""answers":{"Name":"Zoë"}"#]).await;
    expect(
        &site,
        "import out.csv --product launch --column contact=address",
        false,
        &["nobody was"],
    )
    .await;
}

#[tokio::test]
async fn the_option_that_the_command_names_works_for_a_value_with_colons() {
    let site = Installation::new().await;
    let file = "email,Note: ours\nann@x.org,\nbo@x.org,unsubscribed:14:30";
    fs::write(site.folder.path().join("in.csv"), file).unwrap();
    let command = "import in.csv --product launch";
    expect(&site, command, false, &["--value \"Note: ours:unsubscribed:14:30=MEANING\""]).await;
    let command = format!("{command} --value #2:unsubscribed:14:30=opted-out");
    expect(&site, &command, true, &["1 added", "1 opted out"]).await;
}

#[tokio::test]
async fn a_product_is_created_only_by_our_own_export_of_it() {
    let (source, copy) = (Installation::new().await, Installation::new().await);
    expect(&source, "demo --product beta --entries 30", true, &[]).await;
    let (_, export) = run(&source, "export").await;
    fs::write(copy.folder.path().join("in.csv"), &export).unwrap();

    let advice = ["who has unsubscribed", "--assume all-subscribed"];
    expect(&copy, "import in.csv --product beta", false, &advice).await;
    let import = "import in.csv --assume all-subscribed --product";
    expect(&copy, &format!("{import} betta"), false, &["no product betta"]).await;
    expect(&copy, &format!("{import} beta --dry-run"), true, &["30 added"]).await;
    expect(&copy, "export --product beta", false, &[]).await;
    expect(&copy, &format!("{import} beta"), true, &["30 added"]).await;
    assert_eq!(run(&copy, "export").await.1, export);
    expect(&copy, "doctor", true, &[]).await;
}
