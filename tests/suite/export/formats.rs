//! The exports besides the fixed CSV, and the page that offers them.

use super::app_with_samples;
use crate::import::import;
use crate::support::*;

#[tokio::test]
async fn the_spreadsheet_and_json_lines_say_all_that_is_known_of_someone() {
    let app = TestApp::start().await;
    import(&app, "email,tags,utm_source,Rank?\nzoe@x.org,\"VIP,press\",podcast,Zoë").await;
    app.clock.advance(MINUTE);
    let ann = app.member("ann@x.org").await;
    import(&app, "email,status\nann@x.org,complained").await;

    let sheet = app.manage("GET", "/export.csv?format=spreadsheet").await.is(200);
    assert!(sheet.body.starts_with("\u{feff}id,email,"));
    let rows = sheet.rows();
    let zoe = ["rank", "tags", "utm_source", "answer:Rank?", "unsubscribed", "suppressed"];
    assert_eq!(zoe.map(|name| &*rows[0][name]), ["1", "press, vip", "podcast", "Zoë", "", ""]);
    assert_eq!(rows[1]["unsubscribed"], app.clock.now().to_string());
    assert_eq!(rows[1]["suppressed"], "complaint");
    assert_eq!(rows[1]["share_url"], app.status(&ann).await["shareUrl"]);
    assert!(rows[1]["consent"].contains("Launch"));

    let lines = app.manage("GET", "/export.csv?format=jsonl").await.is(200);
    assert!(lines.header("content-disposition").contains("waitlist.jsonl"));
    let lines: Vec<Value> =
        lines.body.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    assert_eq!(lines[0]["tags"], json!(["press", "vip"]));
    assert_eq!(lines[0]["answers"], json!({"Rank?": "Zoë"}));
    assert_eq!((&lines[1]["rank"], &lines[1]["suppressed"]), (&json!(2), &json!("complaint")));
}

#[tokio::test]
async fn safe_to_mail_goes_on_past_whole_pages_of_people_who_may_not_be_mailed() {
    let app = app_with_samples(1100).await;
    app.execute("UPDATE entries SET unsubscribed_at = 1").await;
    app.member("ann@example.com").await;
    app.pending("pending@example.com").await;
    let rows = app.manage("GET", "/export.csv?format=safe-to-mail").await.rows();
    assert_eq!(only(rows)["email"], "ann@example.com");
}

#[tokio::test]
async fn every_format_pages_through_every_product_and_a_rank_order_is_kept() {
    let app = app_with_samples(1000).await.restart(&[("WAITLIST_PRODUCTS", "launch,next")]).await;
    app.join_with(json!({"email": "ann@example.com", "product": "next"})).await.is(202);
    assert_eq!(app.manage("GET", "/export.csv?format=jsonl").await.body.lines().count(), 1001);
    let rows = app.manage("GET", "/export.csv?format=spreadsheet&sort=rank").await.rows();
    assert!(rows.iter().map(|row| row["rank"].parse::<i64>().unwrap()).eq(1..=1000));
    for query in ["format=xml", "status=gone", "format=jsonl&limit=1"] {
        app.manage("GET", &format!("/export.csv?{query}"))
            .await
            .is_problem(400, "validation-failed");
    }
}

#[tokio::test]
async fn the_pages_downloads_follow_its_filter_and_are_audited_without_the_address() {
    let app = TestApp::start().await;
    app.members(2).await;
    let owner = app.owner().await;
    let page =
        owner.get("/admin/products/launch/export?search=person1%40example.com").await.is(200);
    let chosen = "search=person1%40example.com";
    let page = page.has(&format!("value=\"{chosen}\" data-count=\"1\" checked"));
    let route =
        only(page.attributes("action").into_iter().filter(|it| it.contains("export")).collect());
    for format in ["spreadsheet", "safe-to-mail", "csv", "jsonl"] {
        assert!(page.attributes("value").contains(&format.into()));
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        let query = query.extend_pairs([("audience", chosen), ("format", format)]).finish();
        owner.get(&format!("{route}?{query}")).await.is(200).has("person1@").lacks("person0@");
    }
    app.export().await;

    let audit =
        app.texts("SELECT actor, deed FROM audit_log WHERE deed LIKE 'Exp%' ORDER BY id").await;
    assert_eq!(audit[..2], [OWNER, "Exported people matching “…” as spreadsheet"]);
    assert_eq!(audit[8..], ["ADMIN_TOKEN", "Exported everyone as csv"]);
}
