//! The binary against a real Postfix, which `.ci/postfix` starts in the folder `TEST_POSTFIX`.

use std::fs;
use std::path::PathBuf;

use crate::support::*;

const PASSWORD: &str = "p%40ss%2Fw%3Ard%3F%23%25";

struct Postfix {
    folder: PathBuf,
    site: Installation,
    authority: String,
}

impl Postfix {
    async fn find() -> Self {
        let folder = PathBuf::from(std::env::var("TEST_POSTFIX").unwrap());
        Self {
            authority: folder.join("authority.pem").display().to_string(),
            folder,
            site: Installation::new().await,
        }
    }

    fn url(&self, scheme: &str, password: &str) -> String {
        let ports = fs::read_to_string(self.folder.join("ports")).unwrap();
        let port = ports.split_whitespace().nth(usize::from(scheme == "smtps")).unwrap();
        format!("{scheme}://mailer:{password}@127.0.0.1:{port}?tls=required")
    }

    async fn serve(&self, url: &str) -> Server {
        self.site.serve(&[("SMTP_URL", url), ("SSL_CERT_FILE", &self.authority)]).await
    }

    fn inbox(&self, name: &str) -> String {
        fs::read_to_string(self.folder.join("mail").join(name)).unwrap()
    }
}

async fn read(server: &Server, route: &str) -> Value {
    let request = server.get(&format!("/v1/waitlist/admin{route}")).bearer_auth(ADMIN_TOKEN);
    request.send().await.unwrap().json().await.unwrap()
}

async fn pause_reason(server: &Server) -> String {
    eventually("mail pauses", async || read(server, "/outbox").await["paused"].is_string()).await;
    read(server, "/outbox").await["paused"].as_str().unwrap().into()
}

#[tokio::test]
#[ignore = "needs Postfix: run .ci/run postfix"]
async fn mail_arrives_encrypted_and_logged_in_and_only_an_unknown_user_is_suppressed() {
    for scheme in ["smtp", "smtps"] {
        let postfix = Postfix::find().await;
        let server = postfix.serve(&postfix.url(scheme, PASSWORD)).await;
        let before = postfix.inbox("ann").len();
        assert_eq!(
            [server.join("nobody@inbox.test").await, server.join("ann@inbox.test").await],
            [202; 2]
        );

        eventually("the mail arrives", async || {
            postfix.inbox("ann")[before..].contains("/confirm/")
        })
        .await;
        let mail = &postfix.inbox("ann")[before..];
        assert!(
            mail.contains("using TLSv1.3") && mail.contains("Authenticated sender: mailer"),
            "{mail}"
        );
        eventually("the outbox empties", async || read(&server, "/outbox").await["waiting"] == 0)
            .await;
        let suppressed =
            only(read(&server, "/suppressions").await["suppressions"].as_array().unwrap().clone());
        assert_eq!(
            json!([suppressed["hint"], suppressed["reason"]]),
            json!(["no•••@inbox.test", "bounce"])
        );
    }
}

#[tokio::test]
#[ignore = "needs Postfix: run .ci/run postfix"]
async fn a_wrong_password_pauses_mail_which_leaves_once_a_provider_has_the_right_one() {
    let postfix = Postfix::find().await;
    let server = postfix.serve(&postfix.url("smtp", "wrong-password")).await;
    assert_eq!(server.join("bob@inbox.test").await, 202);
    let reason = pause_reason(&server).await;
    assert!(reason.contains("refused the login") && reason.contains("535 5.7.8"), "{reason}");

    let provider = json!({"name": "Right", "smtpUrl": postfix.url("smtp", PASSWORD)});
    let request =
        server.post("/v1/waitlist/admin/mail-providers").bearer_auth(ADMIN_TOKEN).json(&provider);
    assert!(request.send().await.unwrap().json::<Value>().await.unwrap()["problem"].is_null());
    eventually("the mail arrives", async || postfix.inbox("bob").contains("/confirm/")).await;
    assert!(!server.log().contains("wrong-password") && !server.log().contains("p@ss"));
}

#[tokio::test]
#[ignore = "needs Postfix: run .ci/run postfix"]
async fn a_denied_relay_pauses_mail_and_suppresses_nobody() {
    let postfix = Postfix::find().await;
    let server = postfix.serve(&postfix.url("smtp", PASSWORD)).await;
    for email in addresses(20) {
        assert_eq!(server.join(&email).await, 202);
    }
    let reason = pause_reason(&server).await;
    assert!(reason.contains("554 5.7.1") && reason.contains("Relay access denied"), "{reason}");
    assert_eq!(read(&server, "/outbox").await["waiting"], 20);
    assert_eq!(read(&server, "/suppressions").await["suppressions"], json!([]));
}

#[tokio::test]
#[ignore = "needs Postfix: run .ci/run postfix"]
async fn the_doctor_explains_an_untrusted_certificate_and_a_login_without_encryption() {
    let postfix = Postfix::find().await;
    let url = postfix.url("smtp", PASSWORD);
    for (url, words) in [
        (&*url, "certificate is not trusted"),
        (url.trim_end_matches("?tls=required"), "Choose STARTTLS"),
    ] {
        let doctor = postfix.site.run(&["doctor"], &[("SMTP_URL", url)], "").await;
        assert!(!doctor.succeeded && doctor.stdout.contains(words), "{doctor:?}");
    }
}
