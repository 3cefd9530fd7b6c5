//! The real binary, in a folder of its own, on the system's clock.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use serde_json::json;
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};

use super::app::usual_settings;
use super::database::TestDatabase;
use super::{Relay, Settings};

/// Only ends a test that would otherwise hang.
const PATIENCE: Duration = Duration::from_secs(90);

/// Waits for something that another process does in its own time.
pub async fn eventually(what: &str, mut happened: impl AsyncFnMut() -> bool) {
    let waiting = async {
        while !happened().await {
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
    };
    tokio::time::timeout(PATIENCE, waiting).await.expect(what);
}

pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// A database, a relay and settings, for any number of runs of the binary.
pub struct Installation {
    pub relay: Relay,
    pub folder: TempDir,
    settings: HashMap<String, String>,
    _database: TestDatabase,
}

#[derive(Debug)]
pub struct Finished {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Installation {
    pub async fn new() -> Self {
        let (database, relay) = (TestDatabase::create().await, Relay::start().await);
        let mut settings = usual_settings(&database, &relay);
        // The temporary folder may be in memory, or on a container's own disk.
        settings.insert("WAITLIST_ALLOW_EPHEMERAL".into(), "true".into());
        Self { relay, folder: TempDir::new().unwrap(), settings, _database: database }
    }

    fn command(&self, overrides: Settings) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_waitlist"));
        command.env_clear().envs(&self.settings).envs(overrides.iter().copied());
        command.current_dir(self.folder.path()).kill_on_drop(true);
        command
    }

    /// Runs a command to its end, with `input` as its standard input.
    pub async fn run(&self, arguments: &[&str], overrides: Settings<'_>, input: &str) -> Finished {
        let mut command = self.command(overrides);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).await.unwrap();
        let output =
            tokio::time::timeout(PATIENCE, child.wait_with_output()).await.unwrap().unwrap();
        Finished {
            succeeded: output.status.success(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Starts a server, and waits until it has said where to go.
    pub async fn serve(&self, overrides: Settings<'_>) -> Server {
        let port = free_port();
        let file = |name| self.folder.path().join(format!("{port}.{name}"));
        let (stdout, stderr) = (file("stdout"), file("stderr"));
        let child = (self.command(overrides).env("WAITLIST_LISTEN", format!("127.0.0.1:{port}")))
            .stdout(File::create(&stdout).unwrap())
            .stderr(File::create(&stderr).unwrap())
            .spawn()
            .unwrap();
        let url = format!("http://127.0.0.1:{port}");
        let mut server = Server { url, http: client(), child, stdout, stderr };
        eventually("the server starts", async || {
            assert_eq!(server.child.try_wait().unwrap(), None, "{}", server.log());
            server.printed().contains("Console")
        })
        .await;
        server
    }
}

fn client() -> reqwest::Client {
    #[allow(deprecated, reason = "the product uses this provider")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
    client.build().unwrap()
}

pub struct Server {
    pub url: String,
    pub http: reqwest::Client,
    child: Child,
    stdout: PathBuf,
    stderr: PathBuf,
}

impl Server {
    pub fn printed(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.stdout).unwrap()).into()
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.stderr).unwrap()).into()
    }

    /// The most memory that it has held so far.
    #[cfg(target_os = "linux")]
    pub fn peak_mebibytes(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id().unwrap()));
        let (_, rest) = status.as_ref().unwrap().split_once("VmHWM:").unwrap();
        rest.split_whitespace().next().unwrap().parse::<u64>().unwrap() / 1024
    }

    pub fn get(&self, route: &str) -> reqwest::RequestBuilder {
        self.http.get(format!("{}{route}", self.url))
    }

    pub fn post(&self, route: &str) -> reqwest::RequestBuilder {
        self.http.post(format!("{}{route}", self.url))
    }

    /// Gives the answer's status.
    pub async fn join(&self, email: &str) -> u16 {
        let body = json!({"email": email, "product": "launch"});
        self.post("/v1/waitlist").json(&body).send().await.unwrap().status().as_u16()
    }

    /// Sends a signal such as `TERM` or `KILL`, and waits for the end.
    pub async fn end_with(&mut self, signal: &str) -> ExitStatus {
        send_signal(&self.child, signal).await;
        tokio::time::timeout(PATIENCE, self.child.wait()).await.unwrap().unwrap()
    }
}

pub async fn send_signal(child: &Child, signal: &str) {
    let kill = format!("kill -s {signal} {}", child.id().unwrap());
    assert!(Command::new("sh").args(["-c", &kill]).status().await.unwrap().success());
}
