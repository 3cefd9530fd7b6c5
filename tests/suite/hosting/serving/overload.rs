//! The real binary, with more clients than it has room for, and with slow ones.

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::time::{sleep, timeout};

use super::ANN;
use crate::support::*;

/// And so eight requests.
const SMALL: (&str, &str) = ("WAITLIST_MAX_CONNECTIONS", "16");
const IMPATIENT: (&str, &str) = ("WAITLIST_CLIENT_TIMEOUT_SECONDS", "3");
/// Leaves the want of room as the only reason to close a connection.
const PATIENT: (&str, &str) = ("WAITLIST_CLIENT_TIMEOUT_SECONDS", "3600");

const HEALTH: &str = "GET /health HTTP/1.1\r\nhost: a\r\nconnection: close\r\n\r\n";
const HALF_A_HEAD: &str = "GET /health HTTP/1.1\r\nhost:";
const LAST_CHUNK: &str = "\r\n0\r\n\r\n";

/// A client that sends and reads only when it is told to.
struct Raw(TcpStream);

impl Raw {
    async fn open(url: &str, first: &str) -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.set_recv_buffer_size(64 * 1024).unwrap();
        let address = url.trim_start_matches("http://").parse().unwrap();
        let mut client = Self(socket.connect(address).await.unwrap());
        client.send(first).await;
        client
    }

    async fn many(count: usize, url: &str, first: &str) -> Vec<Self> {
        join_all((0..count).map(|_| Self::open(url, first))).await
    }

    async fn send(&mut self, text: &str) {
        self.0.write_all(text.as_bytes()).await.unwrap();
    }

    /// All that arrives until the server closes or resets the connection.
    async fn rest(mut self) -> String {
        let mut bytes = Vec::new();
        let _ = timeout(MINUTE, self.0.read_to_end(&mut bytes)).await.expect("it is still open");
        String::from_utf8(bytes).unwrap()
    }

    /// The head of an answer that has no body.
    async fn head(&mut self) -> String {
        let mut bytes = Vec::new();
        while !bytes.ends_with(b"\r\n\r\n") {
            assert!(self.0.read_buf(&mut bytes).await.unwrap() > 0, "closed with no answer");
        }
        String::from_utf8(bytes).unwrap()
    }

    async fn status(self) -> u16 {
        self.rest().await.split(' ').nth(1).expect("no answer").parse().unwrap()
    }
}

fn head_of_post(route: &str, body: &str) -> String {
    let length = body.len();
    format!(
        "POST {route} HTTP/1.1\r\nhost: a\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n"
    )
}

fn join_body(email: &str) -> String {
    json!({"email": email, "product": "launch", "captchaToken": "token"}).to_string()
}

async fn refusals(server: &Server, limit: &str) -> usize {
    let reply = server.get("/metrics").bearer_auth(ADMIN_TOKEN).send().await.unwrap();
    let (metrics, name) = (reply.text().await.unwrap(), format!("{{limit=\"{limit}\"}} "));
    metrics.lines().find_map(|line| line.split_once(&name)?.1.parse().ok()).unwrap_or(0)
}

/// Makes the export 3 MB, which is far more than the buffers on its way can hold.
async fn fill_export(server: &Server) {
    for email in addresses(60) {
        let body = json!({"email": email, "product": "launch", "answers": "x".repeat(50_000)});
        assert_eq!(server.post("/v1/waitlist").json(&body).send().await.unwrap().status(), 202);
    }
}

async fn start_export(server: &Server) -> Raw {
    let request = format!(
        "GET /v1/waitlist/admin/export.csv HTTP/1.1\r\nhost: a\r\n\
         authorization: Bearer {ADMIN_TOKEN}\r\n\r\n"
    );
    let client = Raw::open(&server.url, &request).await;
    client.0.readable().await.unwrap();
    client
}

#[tokio::test]
async fn a_newcomer_takes_the_place_of_the_connection_that_has_been_idle_longest() {
    let site = Installation::new().await;
    let server = site.serve(&[SMALL, PATIENT]).await;
    let oldest = Raw::open(&server.url, HALF_A_HEAD).await;
    let others = Raw::many(15, &server.url, "").await;

    assert_eq!(Raw::open(&server.url, HEALTH).await.status().await, 200);
    assert_eq!(oldest.rest().await, "");
    for mut other in others {
        other.send(HEALTH).await;
        assert_eq!(other.status().await, 200);
    }
    assert_eq!(refusals(&server, "connections").await, 1);
}

#[tokio::test]
async fn clients_that_never_finish_a_request_keep_nobody_from_joining() {
    let site = Installation::new().await;
    let server = site.serve(&[SMALL, PATIENT]).await;
    // A sign-in's body has no deadline that could free its connection.
    let no_body = head_of_post("/admin/sign-in", "never sent");
    for unfinished in ["", HALF_A_HEAD, &no_body] {
        let _slow = Raw::many(40, &server.url, unfinished).await;
        let body = join_body(ANN);
        let join = Raw::open(&server.url, &(head_of_post("/v1/waitlist", &body) + &body)).await;
        assert_eq!(join.status().await, 202);
    }
}

#[tokio::test]
async fn ten_times_as_many_busy_clients_as_connections_take_turns() {
    let site = Installation::new().await;
    let server = site.serve(&[SMALL, PATIENT]).await;
    let server = &server;
    // A pool would leave some connections idle, and those may rightly be closed.
    let keep_asking = async |_| {
        let mut kept = None;
        for _ in 0..5 {
            let mut client = match kept.take() {
                Some(client) => client,
                None => Raw::open(&server.url, "").await,
            };
            client.send("HEAD /health HTTP/1.1\r\nhost: a\r\n\r\n").await;
            let head = client.head().await;
            assert!(head.starts_with("HTTP/1.1 200"), "{head}");
            kept = (!head.contains("connection: close")).then_some(client);
        }
    };
    timeout(MINUTE, join_all((0..160).map(keep_asking))).await.unwrap();
    assert!(refusals(server, "connections").await > 0);
}

#[tokio::test]
async fn a_full_server_says_when_to_come_back_and_still_answers_its_probes() {
    // A join is in progress for as long as this provider leaves its captcha unverified.
    let provider = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let verify_url = format!("http://{}", provider.local_addr().unwrap());
    let site = Installation::new().await;
    let captcha = [
        ("CAPTCHA", "turnstile"),
        ("CAPTCHA_SITE_KEY", "key"),
        ("CAPTCHA_SECRET", "secret"),
        ("CAPTCHA_VERIFY_URL", &verify_url),
    ];
    let server = site.serve(&[&captcha[..], &[SMALL]].concat()).await;
    let body = join_body(ANN);
    let joins = Raw::many(8, &server.url, &(head_of_post("/v1/waitlist", &body) + &body)).await;
    let _held = timeout(MINUTE, join_all((0..8).map(|_| provider.accept()))).await.unwrap();

    for route in ["/health", "/ready", "/static/base.css"] {
        assert_eq!(server.get(route).send().await.unwrap().status(), 200);
    }
    let page = server.get("/waitlist/launch/embed").send().await.unwrap();
    assert_eq!(page.status(), 503);
    assert!(page.headers()["content-type"].to_str().unwrap().starts_with("text/html"));
    assert!(!page.headers().contains_key("x-frame-options"));

    let refused = server.post("/v1/waitlist").body(body).send().await.unwrap();
    assert_eq!(refused.status(), 503);
    assert_eq!(refused.headers()["retry-after"], "2");
    assert_eq!(refused.headers()["access-control-allow-origin"], "*");
    let problem: Value = refused.json().await.unwrap();
    assert!(problem["type"].as_str().unwrap().ends_with("/overloaded"), "{problem}");
    assert_eq!(refusals(&server, "requests").await, 2);

    drop(joins);
    let is_back = async || server.get("/").send().await.unwrap().status() == 200;
    eventually("those who hung up give back their places", is_back).await;
}

#[tokio::test]
async fn a_flood_of_sign_ins_is_shed_while_a_join_goes_through() {
    let site = Installation::new().await;
    let server = site.serve(&[]).await;
    let form = "email=owner%40example.com&password=a+wrong+guess";
    let head = head_of_post("/admin/sign-in", form);
    let mut flood = Raw::many(100, &server.url, &head).await;
    let sign_in = async |form: &str| {
        let request = server.post("/admin/sign-in").body(form.to_owned());
        request.send().await.unwrap().status()
    };
    assert_eq!(sign_in(form).await, 400, "a form that has yet to arrive holds no place");

    for client in &mut flood {
        client.send(form).await;
    }
    assert_eq!(server.join(ANN).await, 202);
    let statuses = join_all(flood.into_iter().map(Raw::status)).await;
    let shed = statuses.iter().filter(|status| **status == 503).count();
    assert!(shed > 0 && statuses.contains(&400), "{statuses:?}");
    assert_eq!(refusals(&server, "sign_ins").await, shed);
    assert_eq!(sign_in(&"x".repeat(64 * 1024 + 1)).await, 413);
}

#[tokio::test]
async fn a_client_that_stands_still_is_cut_off_and_one_that_is_only_slow_is_not() {
    let site = Installation::new().await;
    let server = site.serve(&[IMPATIENT]).await;
    fill_export(&server).await;
    let stalled_download = start_export(&server).await;
    let stalled_upload = Raw::open(&server.url, &head_of_post("/admin/sign-in", "unsent")).await;
    let kept_alive = Raw::open(&server.url, "GET /health HTTP/1.1\r\nhost: a\r\n\r\n").await;

    // Each of these takes longer than the timeout in all.
    let slow_download = async {
        let mut client = start_export(&server).await;
        for _ in 0..55 {
            client.0.read_exact(&mut vec![0; 40_000]).await.unwrap();
            sleep(SECOND / 10).await;
        }
        assert!(client.rest().await.ends_with(LAST_CHUNK));
    };
    let slow_upload = async {
        let body = join_body(ANN);
        let mut client = Raw::open(&server.url, &head_of_post("/v1/waitlist", &body)).await;
        for letter in body.chars() {
            sleep(SECOND / 15).await;
            client.send(&letter.to_string()).await;
        }
        assert_eq!(client.status().await, 202);
    };
    let endless_head = async {
        let mut client = Raw::open(&server.url, HALF_A_HEAD).await;
        eventually("it is cut off", async || client.0.write_all(b"a").await.is_err()).await;
    };
    tokio::join!(slow_download, slow_upload, endless_head);

    assert_eq!(kept_alive.status().await, 200);
    assert_eq!(stalled_upload.rest().await, "");
    eventually("both count", async || refusals(&server, "stalled_transfers").await == 2).await;
    assert!(!stalled_download.rest().await.ends_with(LAST_CHUNK));
}

#[tokio::test]
async fn a_flood_of_idle_connections_spares_a_download() {
    let site = Installation::new().await;
    let server = site.serve(&[SMALL, PATIENT]).await;
    fill_export(&server).await;
    let download = start_export(&server).await;
    let _idle = Raw::many(40, &server.url, "").await;
    assert_eq!(Raw::open(&server.url, HEALTH).await.status().await, 200);
    assert!(download.rest().await.ends_with(LAST_CHUNK));
}

#[tokio::test]
async fn a_head_over_32_kib_is_refused() {
    let site = Installation::new().await;
    let server = site.serve(&[]).await;
    for (bytes, status) in [(31 * 1024, 200), (32 * 1024, 431)] {
        let reply = server.get("/health").header("cookie", "x".repeat(bytes)).send().await;
        assert_eq!(reply.unwrap().status(), status);
    }
}

#[tokio::test]
async fn a_stop_waits_for_a_request_under_way_but_not_for_idle_clients() {
    let site = Installation::new().await;
    let mut server = site.serve(&[PATIENT]).await;
    let (url, body) = (server.url.clone(), join_body(ANN));
    let head = head_of_post("/v1/waitlist", &body).replace("close", "keep-alive");
    let mut joining = Raw::open(&url, &head).await;
    let idle = Raw::open(&url, HALF_A_HEAD).await;
    // Connections are accepted in order, so the two above are in.
    assert_eq!(Raw::open(&url, HEALTH).await.status().await, 200);

    let (ended, answer) = tokio::join!(server.end_with("TERM"), async {
        assert_eq!(idle.rest().await, "");
        joining.send(&body).await;
        joining.rest().await
    });
    assert!(answer.contains(" 202 ") && answer.contains("connection: close"), "{answer}");
    assert!(ended.success() && !server.log().contains("WARN"), "{}", server.log());
}

#[tokio::test]
async fn with_few_files_allowed_it_takes_fewer_connections_and_says_so() {
    let (folder, address) = (tempfile::tempdir().unwrap(), format!("127.0.0.1:{}", free_port()));
    let mut server = tokio::process::Command::new("/bin/sh")
        .args(["-c", "ulimit -n 230 && exec \"$0\"", env!("CARGO_BIN_EXE_waitlist")])
        .env_clear()
        .envs([("WAITLIST_LISTEN", &*address), PATIENT])
        .current_dir(&folder)
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let mut log = BufReader::new(server.stderr.take().unwrap()).lines();
    let mut next_line = async || log.next_line().await.unwrap().unwrap();
    let warning = next_line().await;
    assert!(warning.contains("only 68 connections") && warning.contains("to 1664"), "{warning}");
    assert!(next_line().await.contains("serving"));

    let _idle = Raw::many(240, &address, "").await;
    let ready = Raw::open(&address, &HEALTH.replace("health", "ready")).await;
    assert_eq!(ready.status().await, 200);
}
