//! Calls a provider, and reads a bounded answer.

use anyhow::{Context, ensure};
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{RequestBuilder, StatusCode};
use serde::de::DeserializeOwned;

const MAX_ANSWER_BYTES: usize = 1024 * 1024;
pub const JSON: &str = "application/json";
const KEY_SET: &str = "application/jwk-set+json";

pub struct Answer {
    pub status: StatusCode,
    /// The type in lower case and without parameters. An answer that names none is taken for JSON.
    pub media_type: String,
    pub body: Vec<u8>,
}

pub async fn send(request: RequestBuilder) -> anyhow::Result<Answer> {
    let mut response = request.send().await?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        ensure!(body.len() + chunk.len() <= MAX_ANSWER_BYTES, "its answer is over 1 MiB");
        body.extend_from_slice(&chunk);
    }
    let content_type = match response.headers().get(CONTENT_TYPE) {
        Some(value) => value.to_str().unwrap_or_default(),
        None => JSON,
    };
    let media_type = content_type.split(';').next().unwrap_or_default().trim().to_lowercase();
    Ok(Answer { status: response.status(), media_type, body })
}

/// Asks for JSON, and fails unless the status is 200.
pub async fn fetch(request: RequestBuilder) -> anyhow::Result<Answer> {
    let answer = send(request.header(ACCEPT, JSON)).await?;
    ensure!(answer.status == StatusCode::OK, "it answered {}", answer.status);
    Ok(answer)
}

impl Answer {
    /// The parser's error can quote the answer, so this is only for answers that are public.
    pub fn public_json<T: DeserializeOwned>(&self) -> anyhow::Result<T> {
        let is_json = self.media_type == JSON || self.media_type == KEY_SET;
        ensure!(is_json, "it answered with {:.60} in place of JSON", self.media_type);
        Ok(serde_json::from_slice(&self.body)?)
    }

    /// Parses an answer that may hold an address or a token, and keeps both out of the error.
    pub fn private_json<T: DeserializeOwned>(&self) -> anyhow::Result<T> {
        self.public_json().ok().context("its answer cannot be read")
    }
}
