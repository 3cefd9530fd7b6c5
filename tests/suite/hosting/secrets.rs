//! A token that can be guessed, and passwords on their way to another machine.

use std::path::Path;
use std::sync::Arc;

use config::Config;
use db::Db;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;

use super::*;

#[test]
fn a_short_admin_token_stops_the_start() {
    let read = |token: &str| Config::read(&|name| (name == "ADMIN_TOKEN").then(|| token.into()));
    let error = read("123456789012345").err().unwrap().to_string();
    assert!(error.starts_with("ADMIN_TOKEN must be at least 16") && error.contains("quotes"));
    assert!(read("1234567890123456").is_ok());
}

/// The relay offers no STARTTLS. `127.1` reaches it, and counts as another machine's name.
fn remote_url(relay: &Relay, query: &str) -> String {
    format!("smtp://user:password@127.1:{}{query}", relay.address.port())
}

#[tokio::test]
async fn a_login_leaves_the_machine_encrypted_unless_the_url_says_otherwise() {
    let relay = Relay::start().await;
    let (logins, heard) = std::sync::mpsc::channel();
    relay.script(move |step| {
        if step == Step::Login {
            logins.send(()).unwrap();
        }
        Act::Accept
    });
    let app = TestApp::with(&[("SMTP_URL", &remote_url(&relay, ""))]).await;
    app.join(ANN).await.is(202);
    app.deliver().await;
    app.owner().await.open("/admin/mail").await.says("offers no STARTTLS");
    let provider = json!({"name": "Theirs", "smtpUrl": remote_url(&relay, "")});
    app.manage("POST", "/mail-providers").json(provider).await.has("tls=none");
    assert_eq!((heard.try_iter().count(), relay.accepted().len()), (0, 0));

    let loopback = format!("smtp://user:password@{}", relay.address);
    for url in [remote_url(&relay, "?tls=none"), loopback] {
        let (app, before) = (TestApp::with(&[("SMTP_URL", &url)]).await, relay.accepted().len());
        app.join(ANN).await.is(202);
        app.deliver().await;
        assert_eq!((heard.try_iter().count(), relay.accepted().len()), (1, before + 1));
    }
}

#[tokio::test]
async fn a_provider_that_was_stored_without_encryption_keeps_its_password_too() {
    let app = TestApp::with(&[("SMTP_URL", "")]).await;
    let url = format!("smtp://user:password@{}", app.relay.address);
    app.manage("POST", "/mail-providers")
        .json(json!({"name": "Old", "smtpUrl": url}))
        .await
        .is(201);
    app.execute("UPDATE mail_providers SET settings = replace(settings, '127.0.0.1', '127.1')")
        .await;
    let app = app.restart(&[]).await;
    app.join(ANN).await.is(202);
    assert_eq!(app.deliver().await.len(), 0);
    app.owner().await.open("/admin/mail").await.says("offers no STARTTLS");
}

fn self_signed_for_localhost(certificate: &Path, key: &Path) -> TlsAcceptor {
    let mut openssl = std::process::Command::new("openssl");
    openssl.args(["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]);
    openssl.args(["-nodes", "-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]);
    openssl.args(["-addext", "basicConstraints=critical,CA:FALSE"]);
    assert!(
        openssl
            .arg("-out")
            .arg(certificate)
            .arg("-keyout")
            .arg(key)
            .output()
            .unwrap()
            .status
            .success()
    );
    #[allow(deprecated, reason = "the product uses this provider")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider);
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let chain = vec![CertificateDer::from_pem_file(certificate).unwrap()];
    let config = config.with_single_cert(chain, PrivateKeyDer::from_pem_file(key).unwrap());
    TlsAcceptor::from(Arc::new(config.unwrap()))
}

#[tokio::test]
#[ignore = "needs openssl, to make a certificate"]
async fn channel_binding_verifies_the_certificate_and_the_host_name() {
    let folder = tempfile::TempDir::new().unwrap();
    let certificate = folder.path().join("certificate.pem");
    let tls = self_signed_for_localhost(&certificate, &folder.path().join("key.pem"));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    let is_trusted = async |host: &str, query: &str| {
        let url = format!("postgres://user@{host}:{port}/list?sslmode=require{query}");
        // PostgreSQL's opening: an 8-byte request for TLS, a yes, and the handshake.
        let server = async {
            let (mut stream, _) = listener.accept().await.unwrap();
            stream.read_u64().await.unwrap();
            stream.write_all(b"S").await.unwrap();
            tls.accept(stream).await.is_ok()
        };
        tokio::join!(server, Db::connect(&url)).0
    };
    let binding = "&channel_binding=require";
    let with_root = format!("{binding}&sslrootcert={}", certificate.display());
    assert!(is_trusted("localhost", "").await);
    assert!(!is_trusted("localhost", binding).await);
    assert!(!is_trusted("127.0.0.1", &with_root).await);
    assert!(is_trusted("localhost", &with_root).await);
}
