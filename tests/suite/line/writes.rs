//! Joins and confirms that race, collide or fail.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use actions::products::demo;
use app::write_queue::QUEUE_LENGTH;
use app::{Injected, UnitOfWork};

use crate::support::*;

/// The first `repeats` referral codes are all the same. Also gives how many have been drawn.
async fn app_whose_codes_repeat(repeats: usize) -> (TestApp, Arc<AtomicUsize>) {
    let drawn = Arc::new(AtomicUsize::new(0));
    let counter = drawn.clone();
    let referral_codes = Box::new(move || {
        let number = counter.fetch_add(1, Ordering::Relaxed).saturating_sub(repeats - 1);
        format!("{number:08}").parse().unwrap()
    });
    (TestApp::with_injected(&[], Injected { referral_codes, ..Injected::default() }).await, drawn)
}

async fn confirm_links(app: &TestApp, count: usize) -> Vec<String> {
    app.join_all(&addresses(count)).await;
    app.deliver().await.iter().map(|letter| letter.link("/confirm/")).collect()
}

#[tokio::test]
async fn positions_have_no_gap_or_repeat_when_each_link_is_opened_ten_times_at_once() {
    let app = TestApp::start().await;
    let nodes = [&app, &app.another_node(&[]).await];
    let referrer = app.member("first@example.com").await;
    for email in addresses(20) {
        app.join_with(json!({"email": email, "ref": referrer.code})).await.is(202);
    }
    let links: Vec<_> = app.deliver().await.iter().map(|letter| letter.link("/confirm/")).collect();

    let presses = (0..200).map(|press| nodes[press % 2].post(&links[press / 10]).into_future());
    for replies in join_all(presses).await.chunks(10) {
        assert!(replies[0].location().contains("/status?token="));
        assert!(replies.iter().all(|reply| reply.location() == replies[0].location()));
    }
    let mut positions: Vec<u32> =
        app.export().await.iter().map(|row| row["position"].parse().unwrap()).collect();
    positions.sort_unstable();
    assert_eq!(positions, Vec::from_iter(1..=21));
    assert_eq!(app.status(&referrer).await["referrals"], 20);
    assert_eq!(app.deliver().await.len(), 20);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_referral_code_that_collides_is_drawn_again() {
    let (app, drawn) = app_whose_codes_repeat(3).await;
    let members = app.members(2).await;
    assert_eq!([&members[0].code, &members[1].code], ["00000000", "00000001"]);
    assert_eq!(drawn.load(Ordering::Relaxed), 4);
    assert_eq!(app.status(&members[1]).await["position"], 2);
    app.assert_consistent().await;
}

#[tokio::test]
async fn three_collisions_fail_the_request_whole_and_leave_its_link_good() {
    let (app, drawn) = app_whose_codes_repeat(4).await;
    app.member("ann@example.com").await;
    let link = app.pending("bob@example.com").await;
    app.post(&link).await.is(500).has("Reference:").lacks("referral_code");
    assert_eq!(drawn.load(Ordering::Relaxed), 4);

    let bob = app.confirm("bob@example.com", &link).await;
    assert_eq!(app.status(&bob).await["position"], 2);
}

#[tokio::test]
async fn a_join_that_finds_the_database_busy_is_tried_again() {
    let app = TestApp::start().await;
    let other = app.another_node(&[]).await;
    let lock = UnitOfWork::on_product(&other.node, &"launch".parse().unwrap()).await.unwrap();
    let hold = async {
        // Outlasts the three seconds that one try waits, which the engine times by itself.
        tokio::time::sleep(4 * SECOND).await;
        assert!(app.node.db.retries() > 0, "the first try has failed");
        lock.commit().await.unwrap();
    };
    tokio::join!(app.join("ann@example.com"), hold).0.is(202);
    assert_eq!(app.outbox().await, ["queued"]);
}

#[tokio::test]
async fn a_confirm_that_waited_for_the_lock_sees_what_changed_meanwhile() {
    let app = TestApp::start().await;
    let other = app.another_node(&[]).await;
    let link = app.pending("ann@example.com").await;
    let id = only(app.texts("SELECT id FROM entries").await).parse().unwrap();
    let mut work = UnitOfWork::on_entries(&other.node, &[id]).await.unwrap();
    work.locked.change_standing(id).unwrap().generation += 1;
    let revoke = async {
        app.until_a_writer_waits().await;
        work.commit().await.unwrap();
    };
    let reply = tokio::join!(app.post(&link).into_future(), revoke).0;
    assert!(reply.location().contains("/expired"));
    assert_eq!(only(app.export().await)["status"], "pending");
}

#[tokio::test]
async fn one_bad_write_does_not_fail_the_rest_of_its_batch() {
    let (app, _) = app_whose_codes_repeat(usize::MAX).await;
    app.member("ann@example.com").await;
    let doomed = app.pending("bob@example.com").await;

    let emails = addresses(30);
    let (before, after) = emails.split_at(15);
    let ((), refused, ()) =
        tokio::join!(app.join_all(before), app.post(&doomed).into_future(), app.join_all(after));
    refused.is(500);
    assert_eq!(app.rows_in("entries").await, 32);
    assert_eq!(app.deliver().await.len(), 30);
    app.assert_consistent().await;
}

#[tokio::test]
async fn joins_that_arrive_together_share_a_commit() {
    let app = TestApp::start().await;
    app.get("/waitlist/launch").await.is(200);
    app.join_all(&addresses(100)).await;
    let commits = only(app.texts("SELECT CAST(revision AS TEXT) FROM products").await);
    assert!(commits.parse::<u32>().unwrap() < 10, "{commits}");
}

#[tokio::test]
async fn a_join_that_arrives_while_a_batch_is_beginning_shares_its_commit() {
    // On SQLite, another writer holds up the beginning itself.
    let folder = tempfile::tempdir().unwrap();
    let app = TestApp::with(&[("DATABASE_URL", &sqlite_in(&folder, "list.db"))]).await;
    let other = app.another_node(&[]).await;
    app.get("/waitlist/launch").await.is(200);
    let revision = async || only(app.texts("SELECT CAST(revision AS TEXT) FROM products").await);
    let before: u32 = revision().await.parse().unwrap();

    let (lock, pause) = (other.node.db.write().await.unwrap(), || tokio::time::sleep(SECOND / 4));
    let later = async {
        pause().await;
        let release = async {
            pause().await;
            lock.commit().await.unwrap();
        };
        tokio::join!(app.join("bob@example.com"), release).0
    };
    let (first, second) = tokio::join!(app.join("ann@example.com"), later);
    assert_eq!([first.status, second.status], [202, 202]);
    assert_eq!(revision().await, (before + 1).to_string());
}

#[tokio::test]
async fn a_full_queue_answers_overloaded_and_keeps_every_join_that_it_accepted() {
    let app = TestApp::start().await;
    app.get("/waitlist/launch").await.is(200);
    let emails = addresses(QUEUE_LENGTH + 50);
    // Without tokio's turn-taking, every request is in before the writer gets to run.
    let joins = emails.iter().map(|email| Box::pin(tokio::task::unconstrained(app.join(email))));
    let mut joins: Vec<_> = joins.map(futures_util::future::maybe_done).collect();
    std::future::poll_fn(|context| {
        joins.iter_mut().for_each(|join| _ = std::pin::Pin::new(join).poll(context));
        std::task::Poll::Ready(())
    })
    .await;
    join_all(&mut joins).await;

    let replies = joins.iter_mut().map(|join| std::pin::Pin::new(join).take_output().unwrap());
    let (accepted, refused): (Vec<_>, Vec<_>) = replies.partition(|reply| reply.status == 202);
    assert_eq!((accepted.len(), refused.len()), (QUEUE_LENGTH, 50));
    for reply in refused {
        assert_ne!(reply.is_problem(503, "overloaded").header("retry-after"), "");
    }
    assert_eq!(app.rows_in("entries").await, accepted.len() as i64);
}

#[tokio::test]
async fn racing_joins_of_one_address_cause_one_mail_an_hour() {
    let app = TestApp::start().await;
    let other = app.another_node(&[]).await;
    let same = vec!["ann@example.com".to_owned(); 10];
    for (wait, mails) in [(Duration::ZERO, 1), (HOUR - SECOND, 0), (SECOND, 1)] {
        app.clock.advance(wait);
        tokio::join!(app.join_all(&same), other.join_all(&same));
        assert_eq!(app.deliver().await.len(), mails);
    }
    assert_eq!(app.rows_in("entries").await, 1);
}

#[tokio::test]
async fn no_join_or_confirm_is_lost_beside_long_work_and_sending_on_another_node() {
    let app = TestApp::with(&[("WAITLIST_PRODUCTS", "launch,beta")]).await;
    let other = app.another_node(&[]).await;
    let nodes = [&app, &other];
    let links = confirm_links(&app, 100).await;
    let joins = (0..100).map(|number| {
        let product = ["launch", "beta"][number / 2 % 2];
        nodes[number % 2]
            .join_with(json!({"email": format!("new{number}@example.com"), "product": product}))
    });
    let confirms = (0..100).map(|number| nodes[number % 2].post(&links[number]).into_future());
    let launch = "launch".parse().unwrap();

    let (joined, confirmed, filled, patched, _, _) = tokio::join!(
        join_all(joins),
        join_all(confirms),
        demo::fill(&other.node, &launch, 2500, |_| ()),
        app.patch(json!({"boost": 5})),
        app.deliver(),
        other.deliver(),
    );
    filled.unwrap();
    patched.is(200);
    assert!(joined.iter().all(|reply| reply.status == 202), "{joined:?}");
    assert!(confirmed.iter().all(|reply| reply.location().contains("/status")));
    assert_eq!(app.rows_in("entries WHERE status = 'confirmed'").await, 2600);
    assert_eq!(app.rows_in("entries WHERE status = 'pending'").await, 100);
    app.deliver().await;
    assert_eq!(app.relay.accepted().len(), 300);
    app.assert_consistent().await;
}

#[tokio::test]
async fn with_the_database_gone_joins_are_refused_and_the_node_is_alive_but_not_ready() {
    let app = TestApp::start().await;
    let ready = app.get("/ready").await.is(200).json();
    assert_eq!(ready["checks"], json!({"database": "ok", "rateLimiter": "ok"}));
    app.get("/waitlist/launch").await.is(200);

    app.node.db.close().await;
    let reply = app.join("ann@example.com").await.is_problem(503, "overloaded");
    assert_ne!(reply.header("retry-after"), "");
    for wait in [Duration::ZERO, MINUTE] {
        app.clock.advance(wait);
        let form = app.post("/waitlist/launch").form(&[("email", "ann@example.com")]);
        form.await.is(503).has("value=\"ann@example.com\"");
    }
    app.manage("GET", "/export.csv").await.is_problem(503, "overloaded");
    app.get("/health").await.is(200);
    assert_eq!(app.get("/ready").await.is(503).json()["checks"]["database"], "down");
}
