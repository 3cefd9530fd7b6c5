//! A real S3 server on loopback, with the bucket `safe`.

use std::process::{Output, Stdio};

use tokio::process::{Child, Command};

use super::*;

pub const KEY_ID: &str = "GK0123456789abcdef01234567";
pub const KEY_SECRET: &str = "5ec2e75ec2e75ec2e75ec2e75ec2e75ec2e75ec2e75ec2e75ec2e75ec2e75ec2";
pub const REGION: &str = "garage";

pub struct Garage {
    pub url: String,
    pub server: Child,
    home: TempDir,
}

impl Garage {
    pub async fn start() -> Self {
        let (home, port, rpc_port) = (TempDir::new().unwrap(), free_port(), free_port());
        let settings = format!(
            "metadata_dir = 'meta'
             data_dir = 'data'
             db_engine = 'sqlite'
             replication_factor = 1
             rpc_bind_addr = '127.0.0.1:{rpc_port}'
             rpc_public_addr = '127.0.0.1:{rpc_port}'
             rpc_secret = '{KEY_SECRET}'
             [s3_api]
             s3_region = '{REGION}'
             api_bind_addr = '127.0.0.1:{port}'"
        );
        fs::write(home.path().join("garage.toml"), settings).unwrap();
        let server = command(&home, "server").stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let server = server.expect("garage, which conda-forge has, is not on the PATH");
        let garage = Self { url: format!("http://127.0.0.1:{port}"), server, home };
        eventually("garage starts", async || garage.attempt("status").await.status.success()).await;
        let node = garage.run("node id -q").await;
        let node = node.split('@').next().unwrap();
        garage.run(&format!("layout assign -z here -c 1G {node}")).await;
        garage.run("layout apply --version 1").await;
        garage.run("bucket create safe").await;
        garage.run(&format!("key import --yes {KEY_ID} {KEY_SECRET}")).await;
        garage.run(&format!("bucket allow --read --write safe --key {KEY_ID}")).await;
        garage
    }

    async fn attempt(&self, words: &str) -> Output {
        command(&self.home, words).output().await.unwrap()
    }

    async fn run(&self, words: &str) -> String {
        let output = self.attempt(words).await;
        assert!(output.status.success(), "{words}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// The settings for the folder `list` of its bucket.
    pub fn settings(&self) -> [(&'static str, &str); 5] {
        [
            ("WAITLIST_BACKUP_URL", "s3://safe/list"),
            ("AWS_ENDPOINT_URL", &self.url),
            ("AWS_REGION", REGION),
            ("AWS_ACCESS_KEY_ID", KEY_ID),
            ("AWS_SECRET_ACCESS_KEY", KEY_SECRET),
        ]
    }

    /// That folder.
    pub fn storage(&self) -> backup::Storage {
        let settings = BTreeMap::from(self.settings());
        let lookup = |name: &str| settings.get(name).map(|value| value.to_string());
        let config = config::Config::read(&lookup).unwrap();
        backup::Storage::open(&config.backup_bucket.unwrap()).unwrap()
    }
}

fn command(home: &TempDir, words: &str) -> Command {
    let mut command = Command::new("garage");
    command.args(["-c", "garage.toml"]).args(words.split(' '));
    command.current_dir(home.path()).kill_on_drop(true);
    command
}
