//! Backups in S3-compatible storage.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use futures_util::TryStreamExt;
use object_store::aws::AmazonS3Builder;
use object_store::buffered::BufWriter;
use object_store::path::Path as Key;
use object_store::{ClientOptions, ObjectStore, ObjectStoreExt, RetryConfig};
use tempfile::NamedTempFile;
use tokio::io::AsyncWriteExt;

use super::names;
use config::{Bucket, web_url};
use domain::boxed;

/// All but the last part of an upload must have at least 5 MiB.
const PART_BYTES: usize = 8 * 1024 * 1024;
const READ_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Storage {
    store: Arc<dyn ObjectStore>,
    bucket: String,
    path: Key,
}

impl Storage {
    pub fn open(bucket: &Bucket) -> anyhow::Result<Self> {
        app::tls_provider();
        let (name, path) = Bucket::split(&bucket.url)
            .with_context(|| format!("the URL must be {}", Bucket::A_URL))?;
        let is_plain_http = web_url(&bucket.endpoint).is_some_and(|url| url.scheme() == "http");
        let options = ClientOptions::new()
            .with_allow_http(Bucket::is_safe_endpoint(&bucket.endpoint) && is_plain_http)
            .with_timeout_disabled()
            .with_read_timeout(READ_TIMEOUT);
        let mut builder = AmazonS3Builder::new()
            .with_bucket_name(name)
            .with_region(if bucket.region.is_empty() { "us-east-1" } else { &bucket.region })
            .with_access_key_id(&bucket.key_id)
            .with_secret_access_key(&bucket.secret)
            // Not every service that calls itself compatible can delete in bulk.
            .with_disable_bulk_delete(true)
            .with_retry(RetryConfig { max_retries: 2, ..RetryConfig::default() })
            .with_client_options(options);
        if !bucket.endpoint.is_empty() {
            builder = builder.with_endpoint(bucket.endpoint.trim_end_matches('/'));
        }
        Ok(Self { store: Arc::new(builder.build()?), bucket: name.into(), path: Key::parse(path)? })
    }

    fn key(&self, name: &str) -> Key {
        self.path.clone().join(name)
    }

    pub fn url_of(&self, name: &str) -> String {
        format!("s3://{}/{}", self.bucket, self.key(name))
    }

    #[boxed]
    pub async fn names(&self) -> anyhow::Result<Vec<String>> {
        let found = self.store.list_with_delimiter(Some(&self.path)).await.map_err(explain)?;
        Ok(found
            .objects
            .iter()
            .filter_map(|object| object.location.filename().map(String::from))
            .collect())
    }

    /// Uploads a file, which appears whole or not at all.
    pub async fn upload(&self, file: &Path, name: &str) -> anyhow::Result<()> {
        let mut writer = BufWriter::with_capacity(self.store.clone(), self.key(name), PART_BYTES)
            .with_max_concurrency(1);
        if let Err(error) =
            tokio::io::copy(&mut tokio::fs::File::open(file).await?, &mut writer).await
        {
            let _ = writer.abort().await;
            return Err(explain(error));
        }
        writer.shutdown().await.map_err(explain)
    }

    pub async fn delete(&self, name: &str) -> anyhow::Result<()> {
        self.store.delete(&self.key(name)).await.map_err(explain)
    }

    /// Tries all that an automatic backup needs: listing, writing and deleting.
    #[boxed]
    pub async fn check(&self) -> anyhow::Result<()> {
        const PROBE: &str = "waitlist-test";
        self.names().await?;
        self.store.put(&self.key(PROBE), "It can be deleted.".into()).await.map_err(explain)?;
        self.delete(PROBE).await
    }

    /// The backup that the path names, or the newest automatic one in it. Gives its URL too.
    #[boxed]
    pub async fn download(&self) -> anyhow::Result<(NamedTempFile, String)> {
        let key = if matches!(self.path.extension(), Some("gz" | "jsonl")) {
            self.path.clone()
        } else {
            self.key(&names::newest(self.names().await?)?)
        };
        let file = NamedTempFile::new()?;
        let mut chunks = self.store.get(&key).await.map_err(explain)?.into_stream();
        let mut writer = tokio::fs::File::from_std(file.reopen()?);
        while let Some(chunk) = chunks.try_next().await.map_err(explain)? {
            writer.write_all(&chunk).await?;
        }
        writer.flush().await?;
        Ok((file, format!("s3://{}/{key}", self.bucket)))
    }
}

/// Shortens an error to its cause, since the library's messages quote whole responses.
fn explain(error: impl std::fmt::Display) -> anyhow::Error {
    let text = error.to_string();
    let causes = [
        ("NoSuchBucket", "there is no such bucket"),
        ("NoSuchKey", "there is no such file"),
        ("InvalidAccessKeyId", "the storage does not know that access key"),
        ("SignatureDoesNotMatch", "the secret key is wrong"),
        // Garage gives these two the code AccessDenied.
        ("No such key", "the storage does not know that access key"),
        ("Invalid signature", "the secret key is wrong"),
        ("AuthorizationHeaderMalformed", "the bucket is in another region"),
        ("redirect", "the bucket is in another region"),
        ("AccessDenied", "that key may not list, write and delete there"),
        ("error sending request", "the storage cannot be reached"),
    ];
    causes
        .into_iter()
        .find(|(mark, _)| text.contains(mark))
        .map_or_else(|| anyhow!("{:.300}", text.replace('\n', " ")), |(_, cause)| anyhow!(cause))
}
