//! The program itself: starting, stopping, crashing, logging, and its other commands.

use std::collections::HashSet;

use crate::support::*;

const ANN: &str = "ann@example.com";

async fn printed_link(server: &Server, part: &str) -> String {
    let find =
        || server.printed().split_whitespace().find(|word| word.contains(part)).map(String::from);
    eventually(part, async || find().is_some()).await;
    find().unwrap()
}

/// Creates the admin through the printed link, and gives the session's cookie.
async fn set_up(server: &Server) -> String {
    let request = server.http.post(printed_link(server, "/admin/set-up/").await);
    let reply = request.form(&[("email", OWNER), ("password", PASSWORD)]).send().await.unwrap();
    let mut cookies =
        reply.headers().get_all("set-cookie").iter().map(|line| line.to_str().unwrap());
    cookies
        .find(|line| line.starts_with("waitlist_session"))
        .unwrap()
        .split(';')
        .next()
        .unwrap()
        .into()
}

async fn text(request: reqwest::RequestBuilder) -> String {
    request.send().await.unwrap().text().await.unwrap()
}

#[tokio::test]
async fn with_no_settings_a_join_is_confirmed_from_the_printed_mail_and_exported() {
    let site = Installation::new().await;
    let unset =
        ["DATABASE_URL", "SMTP_URL", "MAIL_FROM", "MAIL_RATE", "CAPTCHA"].map(|name| (name, ""));
    let server = site.serve(&unset).await;
    assert!(server.printed().contains(&format!("{}/admin", server.url)));
    let inbox = text(server.post("/waitlist/launch").form(&[("email", ANN)])).await;
    assert!(inbox.contains("printed in the terminal"));

    server.http.post(printed_link(&server, "/confirm/").await).send().await.unwrap();
    let status = text(server.http.get(printed_link(&server, "/status?").await)).await;
    assert!(status.contains("<strong>#1</strong>"));
    let printed = server.printed();
    let (subject, _) = printed.split_once(" is your verification code.").unwrap();
    let code = subject.rsplit_once("Subject: ").unwrap().1;
    assert!(code.len() == 6 && printed.lines().any(|line| line == code), "{printed}");
    let csv = text(server.get("/admin/export.csv").header("cookie", set_up(&server).await)).await;
    assert!(csv.contains("ann@example.com,launch,confirmed,1,"));
    assert_eq!(site.run(&["export"], &unset, "").await.stdout, csv);
    assert!(site.folder.path().join("waitlist.db").exists());
}

#[tokio::test]
async fn every_answered_join_gets_its_mail_after_a_kill_and_a_restart() {
    let site = Installation::new().await;
    let settings = [("MAIL_TIMEOUT_SECONDS", "3")];
    let mut messages = 0;
    site.relay.script(move |step| {
        messages += usize::from(matches!(step, Step::Message(_)));
        match step {
            Step::Message(_) if messages > 16 => Act::Stall,
            _ => Act::AcceptAfter(SECOND / 50),
        }
    });
    let mut server = site.serve(&settings).await;
    for emails in addresses(200).chunks(25) {
        assert_eq!(join_all(emails.iter().map(|email| server.join(email))).await, [202; 25]);
    }
    eventually("mail is in flight", async || site.relay.offered().len() > 16).await;
    assert!(!server.end_with("KILL").await.success());

    site.relay.accept_everything();
    let _server = site.serve(&settings).await;
    let reached = || HashSet::<_>::from_iter(recipients(&site.relay.accepted())).len();
    eventually("all 200 have their mail", async || reached() == 200).await;
    assert!(site.relay.accepted().len() <= 200 + 8, "only what eight senders held can repeat");
}

#[tokio::test]
async fn sigterm_lets_a_mail_in_flight_finish_and_exits_cleanly() {
    let site = Installation::new().await;
    site.relay.when(|step| matches!(step, Step::Message(_)), Act::AcceptAfter(SECOND));
    let mut server = site.serve(&[]).await;
    assert_eq!(server.join(ANN).await, 202);
    eventually("the mail is in flight", async || site.relay.offered().len() == 1).await;
    assert!(server.end_with("TERM").await.success());

    assert!(!server.log().contains("WARN") && !server.log().contains("ERROR"), "{}", server.log());
    assert_eq!(recipients(&site.relay.accepted()), [ANN]);
    assert!(site.run(&["doctor"], &[], "").await.stdout.contains("outbox   0 waiting"));
}

#[tokio::test]
async fn servers_that_start_together_on_an_empty_database_share_one_schema_and_key() {
    let site = Installation::new().await;
    // A third would not fit a pooler's stock twenty connections.
    let servers = join_all([site.serve(&[]), site.serve(&[])]).await;
    assert_eq!(servers[0].join(ANN).await, 202);
    eventually("the mail arrives", async || !site.relay.accepted().is_empty()).await;
    let link = site.relay.accepted()[0].link("/confirm/");
    for server in &servers {
        let reply = server.post(&format!("/confirm/{}", token_in(&link))).send().await.unwrap();
        assert!(reply.headers()["location"].to_str().unwrap().contains("/status?"));
        assert!(!server.log().contains("ERROR"), "{}", server.log());
    }
}

#[tokio::test]
async fn the_log_is_structured_and_holds_no_address_token_or_password() {
    let site = Installation::new().await;
    let refusal = Act::Refuse("550 5.1.1 <bob@example.com> is unknown");
    site.relay.when(|step| step == Step::Recipient("bob@example.com"), refusal);
    let mut server = site.serve(&[("LOG_FORMAT", "json"), ("LOG_LEVEL", "debug")]).await;
    let session = set_up(&server).await;
    assert_eq!([server.join(ANN).await, server.join("bob@example.com").await], [202; 2]);
    eventually("the mail arrives", async || !site.relay.accepted().is_empty()).await;
    let link = site.relay.accepted()[0].link("/confirm/");
    let confirmed = server.http.post(&link).send().await.unwrap();
    let status_link = confirmed.headers()["location"].to_str().unwrap();
    for url in [status_link, &format!("{link}/no/such/page")] {
        server.http.get(url).bearer_auth(ADMIN_TOKEN).send().await.unwrap();
    }
    eventually("the bounce is logged", async || server.log().contains("is unknown")).await;
    server.end_with("TERM").await;

    let (log, set_up_link) = (server.log(), printed_link(&server, "/set-up/").await);
    let tokens = [&*link, status_link, &set_up_link, &session].map(token_in);
    for secret in tokens.into_iter().chain(["example.com", PASSWORD, ADMIN_TOKEN]) {
        assert!(!log.contains(secret), "{secret} in {log}");
    }
    let id = confirmed.headers()["x-request-id"].to_str().unwrap();
    let lines = log.lines().map(|line| line.parse::<Value>().unwrap());
    let line = only(lines.filter(|line| line["id"] == id).collect());
    assert_eq!(json!([line["route"], line["status"]]), json!(["/confirm/{token}", 303]));
}

#[tokio::test]
async fn an_untrusted_proxy_and_a_limiter_that_is_down_each_get_one_warning() {
    let site = Installation::new().await;
    // It accepts connections, and never answers.
    let redis = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("redis://{}", redis.local_addr().unwrap());
    let settings =
        [("RATE_LIMIT_BACKEND", "redis"), ("REDIS_URL", &url), ("RATE_LIMIT_READ", "1/60s")];
    let server = site.serve(&settings).await;
    server.get("/").send().await.unwrap();
    assert!(!server.log().contains("TRUSTED_PROXIES"));
    for _ in 0..3 {
        let reply = server.get("/").header("x-forwarded-for", "192.0.2.1").send().await.unwrap();
        assert_eq!(reply.status(), 200);
    }
    for warning in ["TRUSTED_PROXIES", "backend=\"redis\""] {
        assert_eq!(server.log().matches(warning).count(), 1, "{}", server.log());
    }
    let doctor = site.run(&["doctor"], &settings, "").await;
    assert!(!doctor.succeeded && doctor.stdout.contains("REDIS_URL"), "{doctor:?}");
}

#[tokio::test]
async fn a_server_that_cannot_work_refuses_to_start_and_names_the_setting() {
    let site = Installation::new().await;
    let public = ("WAITLIST_BASE_URL", "https://list.example");
    let taken = site.relay.address.to_string();
    for (wrong, named) in [
        (("SMTP_URL", "mail.example"), "SMTP_URL"),
        (("MAIL_FROM", "Example, Inc. <a@example.com>"), "Quote a name"),
        (("WAITLIST_PRODUCTS", "a/b"), "WAITLIST_PRODUCTS"),
        (("DATABASE_URL", "sqlite://no/such/folder.db"), "DATABASE_URL"),
        (("CAPTCHA", "none"), "CAPTCHA=none"),
        (("CAPTCHA", "builtin"), "WAITLIST_LISTEN"),
    ] {
        let run = site.run(&[], &[public, ("WAITLIST_LISTEN", &taken), wrong], "").await;
        assert!(!run.succeeded && run.stderr.contains(named), "{run:?}");
    }
}

#[tokio::test]
async fn settings_come_from_a_dot_env_file_unless_the_environment_has_them() {
    let site = Installation::new().await;
    std::fs::write(site.folder.path().join(".env"), "MAIL_SENDERS=0\n").unwrap();
    assert!(site.run(&["export"], &[], "").await.stderr.contains("MAIL_SENDERS must be"));
    assert!(site.run(&["export"], &[("MAIL_SENDERS", "1")], "").await.succeeded);
}

#[tokio::test]
async fn completions_need_neither_a_database_nor_valid_settings() {
    let site = Installation::new().await;
    std::fs::write(site.folder.path().join(".env"), "not a setting\n").unwrap();
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let run = site.run(&["completions", shell], &[("DATABASE_URL", "nonsense")], "").await;
        assert!(run.succeeded && run.stdout.contains("reset-password"), "{run:?}");
    }
    assert!(site.run(&["completions", "dos"], &[], "").await.stderr.contains("zsh"));
}

#[tokio::test]
async fn a_database_newer_than_the_program_is_refused() {
    let app = TestApp::start().await;
    app.execute("UPDATE _sqlx_migrations SET version = 9999 WHERE version = 1").await;
    let database = [("DATABASE_URL", &*app.node.config.database_url)];
    let run = Installation::new().await.run(&["export"], &database, "").await;
    assert!(!run.succeeded && run.stderr.contains("newer than this program"), "{run:?}");
}

#[tokio::test]
async fn demo_fills_a_product_that_export_prints_and_the_doctor_finds_sound() {
    let site = Installation::new().await;
    for _ in 0..2 {
        let demo = site.run(&["demo", "--product", "beta", "--entries", "150"], &[], "").await;
        assert!(demo.succeeded && demo.stdout.contains("Added 150"), "{demo:?}");
    }
    let csv = site.run(&["export", "--product", "beta"], &[], "").await.stdout;
    assert_eq!(csv.matches("@example.com,beta,confirmed,").count(), 300);
    assert!(
        csv.lines().skip(1).any(|row| row.split(',').nth(6) != Some("")),
        "nobody was referred"
    );
    assert_eq!(
        site.run(&["export", "--product", "launch"], &[], "").await.stdout.lines().count(),
        1
    );
    assert!(!site.run(&["export", "--product", "other"], &[], "").await.succeeded);
    let doctor = site.run(&["doctor"], &[], "").await;
    assert!(doctor.succeeded && doctor.stdout.contains("outbox   0 waiting"), "{doctor:?}");
}

#[tokio::test]
async fn the_doctor_names_a_refused_login_a_blocked_port_and_broken_data() {
    let site = Installation::new().await;
    let complaint = async |settings: Settings<'_>| {
        let run = site.run(&["doctor"], settings, "").await;
        assert!(!run.succeeded);
        only(run.stdout.lines().filter(|line| line.starts_with("FAIL")).collect()).to_owned()
    };
    let app = TestApp::start().await;
    app.execute("UPDATE products SET last_position = 7").await;
    assert!(
        complaint(&[("DATABASE_URL", &app.node.config.database_url)]).await.contains("positions")
    );

    site.relay.when(|step| step == Step::Login, Act::Refuse("535 Bad credentials"));
    let with_login = format!("smtp://user:password@{}", site.relay.address);
    assert!(complaint(&[("SMTP_URL", &with_login)]).await.contains("refused the login"));
    site.relay.when(|step| step == Step::Greeting, Act::Stall);
    let blocked = format!("Port {} may be blocked", site.relay.address.port());
    assert!(complaint(&[("MAIL_TIMEOUT_SECONDS", "1")]).await.contains(&blocked));
}

#[tokio::test]
async fn resetting_a_password_ends_the_old_one_and_every_session() {
    let app = TestApp::start().await;
    let owner = app.owner().await;
    let (site, database) =
        (Installation::new().await, [("DATABASE_URL", &*app.node.config.database_url)]);
    let reset =
        async |email, input| site.run(&["reset-password", email], &database, input).await.succeeded;
    assert!(!reset(OWNER, "short\n").await && !reset(ANN, "").await);
    owner.get("/admin/account").await.is(200);

    assert!(reset(OWNER, "a brand new password\n").await);
    owner.get("/admin/account").await.is(303);
    let sign_in =
        |password| app.post("/admin/sign-in").form(&[("email", OWNER), ("password", password)]);
    sign_in(PASSWORD).await.is(400);
    sign_in("a brand new password").await.is(303);
}

#[tokio::test]
async fn a_compressed_page_leaves_its_connection_open() {
    let site = Installation::new().await;
    let server = site.serve(&[]).await;
    for route in ["/waitlist/launch", "/static/base.css"] {
        let answer = server.get(route).header("accept-encoding", "gzip").send().await.unwrap();
        assert_eq!(answer.headers()["content-encoding"], "gzip");
        assert_eq!(answer.headers().get("connection"), None, "{route}");
    }
}
