//! The request limiter in Redis. Each test starts its own `redis-server`, from `PATH`.

use std::process::Stdio;

use tokio::process::{Child, Command};

use super::crowds::{PUBLIC, Visitor};
use crate::support::*;

const READ: &str = "/v1/waitlist/suggestion";

async fn start_redis(port: u16) -> Child {
    let child = Command::new("redis-server")
        .args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--save", "", "--dir"])
        .arg(std::env::temp_dir())
        .args(["--dbfilename", &format!("unused-{port}.rdb")])
        .stdout(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .expect("redis-server is on PATH");
    let listens = async || tokio::net::TcpStream::connect(("127.0.0.1", port)).await.is_ok();
    eventually("Redis listens", listens).await;
    child
}

async fn app_with_redis(port: u16) -> TestApp {
    let url = format!("redis://127.0.0.1:{port}");
    TestApp::with(&[
        ("RATE_LIMIT_BACKEND", "redis"),
        ("REDIS_URL", &url),
        ("RATE_LIMIT_READ", "4/1h"),
    ])
    .await
}

async fn limiter(app: &TestApp) -> Value {
    app.get("/ready").await.is(200).json()["checks"]["rateLimiter"].clone()
}

async fn until_refused(app: &TestApp) {
    eventually("the limiter is up", async || limiter(app).await == "ok").await;
    eventually("a request is refused", async || app.get(READ).await.status == 429).await;
}

async fn assert_fails_open(app: &TestApp) {
    for _ in 0..10 {
        app.get(READ).await.is(200);
    }
    assert_eq!(limiter(app).await, "down");
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn two_nodes_share_a_bucket() {
    let port = free_port();
    let _redis = start_redis(port).await;
    let app = app_with_redis(port).await;
    let other = app.another_node(&[]).await;
    assert_eq!([limiter(&app).await, limiter(&other).await], ["ok", "ok"]);

    for node in [&app, &other, &app, &other] {
        node.get(READ).await.is(200);
    }
    // A busy machine can make one count late, and that request then passes.
    for node in [&app, &other] {
        let replies = [node.get(READ).await, node.get(READ).await];
        let refused = replies.iter().find(|reply| reply.status == 429).expect("a refusal");
        assert!((1..=3600).contains(&refused.header("retry-after").parse::<u32>().unwrap()));
    }
    other.get(READ).peer("192.0.2.1").await.is(200);
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_redis_that_is_not_there_lets_requests_through_until_it_is() {
    let port = free_port();
    let app = app_with_redis(port).await;
    for _ in 0..2 {
        assert_fails_open(&app).await;
        let mut redis = start_redis(port).await;
        until_refused(&app).await;
        redis.kill().await.unwrap();
    }
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_frozen_redis_lets_requests_through_until_it_thaws() {
    let port = free_port();
    let redis = start_redis(port).await;
    let app = app_with_redis(port).await;
    until_refused(&app).await;
    send_signal(&redis, "STOP").await;
    assert_fails_open(&app).await;
    send_signal(&redis, "CONT").await;
    until_refused(&app).await;
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn two_nodes_share_a_networks_stock_and_its_refunds() {
    let port = free_port();
    let _redis = start_redis(port).await;
    let url = format!("redis://127.0.0.1:{port}");
    let redis =
        [("RATE_LIMIT_BACKEND", "redis"), ("REDIS_URL", &url), ("RATE_LIMIT_WRITE", "1/1h")];
    let app = TestApp::with(&[PUBLIC, &redis].concat()).await;
    let other = app.another_node(&[]).await;
    assert_eq!([limiter(&app).await, limiter(&other).await], ["ok", "ok"]);

    let visitors = [Visitor::at(&app, "203.0.113.7"), Visitor::at(&other, "203.0.113.7")];
    let join_until_refused = async |name: &str| {
        for number in 0..400 {
            let email = format!("{name}{number}@example.com");
            if visitors[number % 2].join(&email).await.status != 202 {
                return number;
            }
        }
        400
    };
    // A busy machine can make a count late, and that request then passes.
    assert!((301..305).contains(&join_until_refused("first").await));
    for letter in &app.deliver().await[..20] {
        other.post(&letter.link("/confirm/")).await.is(303);
    }
    assert!((15..25).contains(&join_until_refused("second").await));
}
