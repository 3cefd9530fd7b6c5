//! Background work that fails, hangs or waits holds up nothing else, and is seen.

use actions::access::admission;
use actions::campaigns::sequence;
use actions::hosting::doctor;
use actions::line::entries::rerank;
use app::{Actor, UnitOfWork};
use worker::jobs::Job;
use worker::{step, upkeep};

use crate::support::*;

const ANN: &str = "ann@example.com";
const TWO_PRODUCTS: Settings = &[("WAITLIST_PRODUCTS", "beta,launch")];

async fn finding(app: &TestApp, subject: &str) -> Result<String, String> {
    let findings = doctor::examine(&app.node).await.unwrap().into_iter();
    findings.into_iter().find(|finding| finding.subject == subject).unwrap().result
}

/// Whether a node whose jobs are asleep would wake them.
async fn is_any_job_due(app: &TestApp) -> bool {
    let mut conn = app.node.db.read().await.unwrap();
    upkeep::is_any_job_due(&mut conn, app.clock.now(), None).await.unwrap()
}

/// A list with one person in line, and nothing left to do.
async fn idle_list() -> TestApp {
    let app = TestApp::start().await;
    app.member(ANN).await;
    app.deliver().await;
    assert!(!is_any_job_due(&app).await);
    app
}

#[tokio::test]
async fn a_launch_wakes_the_jobs_until_everyone_is_admitted() {
    let app = idle_list().await;
    let settings = json!({"name": "\"launched\":true", "launchUrl": "https://app.example.com/"});
    app.patch(settings).await.is(200);
    assert!(!is_any_job_due(&app).await);

    let owner = Actor::named("the owner");
    admission::set_launched(&app.node, &owner, &"launch".parse().unwrap(), true).await.unwrap();
    assert!(is_any_job_due(&app).await);

    while admission::step(&app.node).await.unwrap() {}
    app.deliver().await;
    assert!(!is_any_job_due(&app).await);
}

#[tokio::test]
async fn gaps_in_the_turns_wake_the_jobs_once_the_turns_may_change() {
    let app = idle_list().await;
    let until = (app.clock.now() + MINUTE).millis();
    app.execute(&format!("UPDATE products SET unused_turns = 1, turns_fixed_until = {until}"))
        .await;
    assert!(!is_any_job_due(&app).await);

    app.clock.advance(MINUTE);
    assert!(is_any_job_due(&app).await);

    while rerank::step(&app.node).await.unwrap() {}
    assert!(!is_any_job_due(&app).await);
}

#[tokio::test]
async fn a_step_with_people_to_release_wakes_the_jobs() {
    let app = idle_list().await;
    let step =
        json!({"after": "confirmed", "delay": "2d", "subject": "Hello", "markdown": "Soon."});
    app.manage("POST", "/products/launch/sequence").json(step).await.is(201);
    assert!(!is_any_job_due(&app).await);

    app.execute("UPDATE sequence_steps SET releasing = 1").await;
    assert!(is_any_job_due(&app).await);

    while sequence::step(&app.node).await.unwrap() {}
    assert!(!is_any_job_due(&app).await);
}

#[tokio::test]
async fn a_draw_that_waits_after_a_restore_lets_the_jobs_sleep() {
    let app = idle_list().await;
    app.execute(
        "INSERT INTO contests (id, product, starts_at, ends_at, terms, state, outcome, due_at)
         VALUES ('00000000000000000000000001', 'launch', 0, 1, '{}', 'published', '{}', 1)",
    )
    .await;
    assert!(is_any_job_due(&app).await);

    app.execute("UPDATE mail_state SET restored_from = 1").await;
    assert!(!is_any_job_due(&app).await);
}

#[tokio::test]
async fn an_item_that_keeps_failing_starves_no_other_and_is_reported_everywhere() {
    let app = TestApp::with(TWO_PRODUCTS).await;
    let owner = app.owner().await;
    for product in ["beta", "launch"] {
        for email in addresses(3) {
            app.member_with(json!({"email": email, "product": product})).await;
        }
        let wave = app.manage("POST", &format!("/products/{product}/waves"));
        wave.json(json!({"size": 1})).await.is(201);
        app.deliver().await;
    }
    app.execute(
        "UPDATE waves SET size = 3, finished_at = NULL;
         CREATE UNIQUE INDEX trap ON entries (product) WHERE status = 'invited' AND product = 'beta'",
    )
    .await;
    let worker = tokio::spawn(upkeep::run(app.node.clone()));
    eventually("the other wave ends", async || app.count("invited").await == 3).await;
    let is_noted = async || owner.open("/admin/jobs").await.text().contains("Failing");
    eventually("the failure is noted", is_noted).await;
    eventually("the failure is stored", async || app.rows_in("nodes").await == 1).await;
    worker.abort();

    owner.open("/admin/jobs").await.says("Failing");
    app.get("/metrics")
        .bearer(ADMIN_TOKEN)
        .await
        .has("job_last_success_seconds{job=\"reranking\"}");
    app.clock.advance(MINUTE);
    owner.open("/admin").await.says("The job “Waves” has made no progress");
    let command = app.another_node(&[]).await;
    assert!(finding(&command, "jobs").await.unwrap_err().contains("Waves"));
}

#[tokio::test]
async fn the_system_page_names_what_needs_attention_and_failing_jobs_come_first() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    step::watch::<(), String>(&app.node, Job::Broadcasting, async { Ok(()) }).await;
    let system = owner.open("/admin/system").await.says("All is well");
    let system = system.says(env!("CARGO_PKG_VERSION"));
    let links = system.reply.attributes("href");
    for page in
        ["backups", "jobs", "rate-limits", "time-zone", "visitor-sign-in", "throwaway-domains"]
    {
        let path = format!("/admin/{page}");
        assert!(links.contains(&path), "{path}");
        owner.get(&path).await.is(200);
    }

    step::watch::<(), String>(&app.node, Job::Reranking, async { Err("no luck".into()) }).await;
    app.join(ANN).await.is(202);
    let system = system.reload().await.never_says("All is well").says("1 failing");
    system.says("Needs attention: Backups, Background jobs");
    let rows = owner.open("/admin/jobs").await.all(".rows > *");
    assert!(rows[0].contains("no luck") && rows[1].starts_with("1 job is working"), "{rows:?}");
}

#[tokio::test]
async fn a_step_that_panics_or_hangs_is_ended_and_noted() {
    let app = TestApp::start().await;

    let panicking = async { panic!("on purpose") };
    assert_eq!(step::watch::<(), String>(&app.node, Job::Purging, panicking).await, None);

    tokio::time::pause();
    step::watch::<(), String>(&app.node, Job::Reranking, std::future::pending()).await;
    tokio::time::resume();
    app.owner()
        .await
        .open("/admin/jobs")
        .await
        .says("a step panicked")
        .says("took over 30 seconds");
}

#[tokio::test]
#[ignore = "needs PostgreSQL, since SQLite has one lock for all: set TEST_DATABASE_URL"]
async fn while_one_products_lock_is_held_only_that_products_joins_wait() {
    let app = TestApp::with(TWO_PRODUCTS).await;
    let other = app.another_node(&[]).await;
    let held = UnitOfWork::on_product(&other.node, &"beta".parse().unwrap()).await.unwrap();
    let meanwhile = async {
        app.until_a_writer_waits().await;
        app.join_all(&addresses(20)).await;
        assert_eq!(app.rows_in("entries WHERE product = 'beta'").await, 0);
        held.commit().await.unwrap();
    };
    let (waited, ()) =
        tokio::join!(app.join_with(json!({"email": ANN, "product": "beta"})), meanwhile);
    waited.is(202);
}

#[tokio::test]
#[ignore = "needs PostgreSQL, since SQLite has one lock for all: set TEST_DATABASE_URL"]
async fn an_erasure_takes_its_locks_in_the_mail_workers_order() {
    let app = TestApp::start().await;
    let other = app.another_node(&[]).await;
    let link = app.data_link(&app.member(ANN).await).await;
    let mut worker = other.node.db.write().await.unwrap();
    sqlx::query("UPDATE mail_state SET rota_step = 0").execute(&mut *worker).await.unwrap();
    let record_a_result = async {
        app.until_a_writer_waits().await;
        let saved = sqlx::query("UPDATE outbox SET attempts = 2").execute(&mut *worker).await;
        assert_eq!(saved.unwrap().rows_affected(), 3);
        worker.commit().await.unwrap();
    };
    let (erased, ()) = tokio::join!(app.post(&format!("{link}/erase")).followed(), record_a_result);
    erased.has("Your data is erased");
}

#[tokio::test]
async fn a_confirm_leaves_a_setting_from_a_newer_version_alone_and_so_does_a_save() {
    let app = TestApp::start().await;
    app.execute(r#"UPDATE products SET settings = '{"name":"Launch","from_the_future":[1]}'"#)
        .await;
    app.member(ANN).await;
    app.patch(json!({"boost": 9})).await.is(200);
    assert!(only(app.texts("SELECT settings FROM products").await).contains("from_the_future"));
}

#[tokio::test]
async fn mail_goes_on_within_seconds_of_a_faster_rate() {
    let app = TestApp::with(&[("MAIL_RATE", "1900/1d"), ("MAIL_BURST", "100")]).await;
    app.join_all(&addresses(130)).await;
    assert_eq!(app.deliver().await.len(), 100);
    let app = app.restart(&[("MAIL_RATE", "10/1s")]).await;
    app.deliver().await;
    app.clock.advance(3 * SECOND);
    assert_eq!(app.deliver().await.len(), 30);
}

#[tokio::test]
async fn mail_that_a_fast_clock_left_in_the_future_is_brought_back() {
    let app = TestApp::with(&[("MAIL_RATE", "10/1s")]).await;
    app.member(ANN).await;
    app.join("bob@example.com").await.is(202);
    // A mail's ID starts with the time, so that is ahead too.
    app.execute(
        "UPDATE outbox SET due_at = due_at + 3600000, round = 0, id = '1' || substr(id, 2);
         UPDATE transports SET full_at = full_at + 3600000000",
    )
    .await;
    let worker = tokio::spawn(upkeep::run(app.node.clone()));
    let due = format!("outbox WHERE state = 'queued' AND due_at <= {}", app.clock.now().millis());
    eventually("the mail is due", async || app.rows_in(&due).await == 1).await;
    worker.abort();
    let mut sent = app.deliver().await;
    app.clock.advance(SECOND);
    sent.extend(app.deliver().await);
    assert_eq!(recipients(&sent), ["bob@example.com"]);
}

#[tokio::test]
async fn a_refused_login_hints_at_a_dollar_that_has_cut_the_password_short() {
    let app = TestApp::start().await;
    let url = app.relay.url().replace("//", "//user:pa@");
    let app = app.restart(&[("SMTP_URL", &url)]).await;
    app.relay.when(|step| step == Step::Login, Act::Refuse("535 5.7.8 wrong password"));
    assert!(finding(&app, "mail").await.unwrap_err().contains('$'));
}
