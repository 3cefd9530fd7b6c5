//! The export CSV.

mod formats;

use actions::products::demo;
use futures_util::StreamExt;

use crate::support::*;

const HEADER: &str = "id,email,product,status,position,referral_code,referred_by,referrals,created_at,confirmed_at,answers\n";

async fn app_with_samples(count: u64) -> TestApp {
    let app = TestApp::start().await;
    demo::fill(&app.node, &"launch".parse().unwrap(), count, |_| ()).await.unwrap();
    app
}

#[tokio::test]
async fn the_export_needs_the_admin_token() {
    let app = TestApp::start().await;
    let route = "/v1/waitlist/admin/export.csv";
    app.get(route).await.is_problem(401, "admin-unauthorized");
    app.get(route).bearer("wrong").await.is_problem(403, "admin-forbidden");
    app.owner().await.get(route).await.is_problem(401, "admin-unauthorized");
    assert_eq!(app.get(route).bearer(ADMIN_TOKEN).await.is(200).body, HEADER);

    let app = app.restart(&[("ADMIN_TOKEN", "")]).await;
    for token in ["", ADMIN_TOKEN] {
        app.get(route).bearer(token).await.is_problem(401, "admin-unauthorized");
    }
}

#[tokio::test]
async fn a_row_holds_the_referrers_id_whole_seconds_and_the_answers_as_json() {
    let app = TestApp::start().await;
    let joined_at = app.clock.now().to_string();
    let ann = app.member("ann@example.com").await;
    app.clock.advance(MINUTE);
    let answers = json!({"note": "a,\"b\"\n"});
    app.join_with(json!({"email": "bob@example.com", "ref": ann.code, "answers": answers}))
        .await
        .is(202);

    let (ann_id, code) = (app.entry_id("ann@example.com").await, ann.code);
    let (bob_id, later) = (app.entry_id("bob@example.com").await, app.clock.now());
    assert!(joined_at.len() == 20 && joined_at.ends_with('Z'), "{joined_at}");
    assert_eq!(
        app.manage("GET", "/export.csv").await.body,
        format!(
            r#"{HEADER}{ann_id},ann@example.com,launch,confirmed,1,{code},,0,{joined_at},{joined_at},{{}}
{bob_id},bob@example.com,launch,pending,,,{ann_id},0,{later},,"{{""note"":""a,\""b\""\n""}}"
"#
        )
    );
}

#[tokio::test]
async fn no_cell_can_run_as_a_formula() {
    let app = TestApp::start().await;
    let emails = ["=1@example.com", "+1@example.com", "-1@example.com", "'1@example.com"];
    for email in emails {
        app.join_with(json!({"email": email, "answers": -1})).await.is(202);
    }
    let rows = app.export().await;
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| &*row["email"])),
        emails.map(|email| format!("'{email}"))
    );
    assert_eq!(rows[0]["answers"], "'-1");
}

#[tokio::test]
async fn limit_and_offset_page_through_every_row_in_order() {
    let app = app_with_samples(1200).await;
    let all = app.export().await;
    assert_eq!(all.len(), 1200);
    assert!(all.is_sorted_by_key(|row| (&row["created_at"], &row["id"])));
    for (offset, limit, more) in
        [(0, 0, "true"), (3, 700, "true"), (500, 699, "true"), (500, 700, "")]
    {
        let page = app.manage("GET", &format!("/export.csv?offset={offset}&limit={limit}")).await;
        assert_eq!(page.header("x-cf-export-more"), more);
        assert!(page.rows() == all[offset..offset + limit]);
    }
    for beyond in ["1200&limit=10".into(), "5000".into(), format!("{0}&limit={0}", u64::MAX)] {
        let page = app.manage("GET", &format!("/export.csv?offset={beyond}")).await.is(200);
        assert!(page.body == HEADER, "{beyond}");
    }
    app.manage("GET", "/export.csv?limit=-1").await.is_problem(400, "validation-failed");
}

#[tokio::test]
async fn one_product_can_be_exported_alone() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,beta")]).await;
    app.join("ann@example.com").await.is(202);
    app.join_with(json!({"email": "bob@example.com", "product": "beta"})).await.is(202);
    let rows = app.manage("GET", "/export.csv?product=beta").await.rows();
    assert_eq!(only(rows)["email"], "bob@example.com");
    app.manage("GET", "/export.csv?product=other").await.is_problem(400, "unknown-product");
}

#[tokio::test]
async fn more_stalled_readers_than_connections_hold_up_nobody_and_get_every_row() {
    let app = app_with_samples(1200).await;
    let mut downloads = Vec::new();
    for _ in 0..12 {
        let mut chunks =
            app.manage("GET", "/export.csv").start().await.into_body().into_data_stream();
        let first = chunks.next().await.unwrap().unwrap();
        assert!(first.iter().filter(|byte| **byte == b'\n').count() < 1200, "it is not streamed");
        downloads.push((first.to_vec(), chunks));
    }
    app.member("ann@example.com").await;

    let (mut csv, mut chunks) = downloads.remove(0);
    while let Some(chunk) = chunks.next().await {
        csv.extend(chunk.unwrap());
    }
    assert!(csv == app.manage("GET", "/export.csv").await.body.as_bytes());
}

#[tokio::test]
async fn a_failure_midway_breaks_the_download() {
    let app = app_with_samples(600).await;
    let response = app.manage("GET", "/export.csv").start().await;
    app.node.db.close().await;
    let chunks: Vec<_> = response.into_body().into_data_stream().collect().await;
    assert!(matches!(chunks[..], [Ok(_), Err(_)]));
}
