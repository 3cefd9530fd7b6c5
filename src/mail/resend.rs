//! Sends through Resend's HTTP API.

use std::collections::BTreeMap;
use std::time::Duration;

use reqwest::header::RETRY_AFTER;
use reqwest::{Method, RequestBuilder, Response};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::outcome::{without_addresses, without_secrets};
use crate::{Outgoing, SendOutcome};
use clock::{DAY, HOUR};
use config::MailConfig;
use domain::boxed;

use domain::id::Id;

pub const MAX_BATCH: usize = 100;
/// How long Resend remembers an idempotency key.
pub const KEY_LIFE: Duration = DAY;

pub struct Resend {
    api_key: String,
    base_url: String,
    deadline: Duration,
    http: reqwest::Client,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Refusal {
    name: String,
    message: String,
}

impl Refusal {
    async fn read(response: Response, api_key: &str) -> Self {
        let Self { name, message } = response.json().await.unwrap_or_default();
        Self { name, message: without_secrets(message, [api_key.into()]) }
    }
}

#[derive(Deserialize)]
struct Accepted {
    errors: Option<Vec<RefusedItem>>,
}

#[derive(Deserialize)]
struct RefusedItem {
    index: usize,
    message: String,
}

impl Resend {
    pub fn new(api_key: String, mail: &MailConfig, http: reqwest::Client) -> Self {
        Self { api_key, base_url: mail.resend_url.clone(), deadline: mail.timeout, http }
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let url = format!("{}{path}", self.base_url);
        self.http.request(method, url).bearer_auth(&self.api_key).timeout(self.deadline)
    }

    /// One request, whose idempotency key is the parcel's ID.
    #[boxed]
    pub async fn send(&self, parcel_id: Id, mails: &[Outgoing]) -> Vec<SendOutcome> {
        let request = match mails {
            [mail] => self.request(Method::POST, "/emails").json(&body(mail)),
            // Unless permissive, one bad address fails the whole batch.
            _ => self
                .request(Method::POST, "/emails/batch")
                .header("x-batch-validation", "permissive")
                .json(&mails.iter().map(body).collect::<Vec<_>>()),
        };
        match submit(request.header("idempotency-key", parcel_id.to_string()), &self.api_key).await
        {
            Ok(refused) => (0..mails.len())
                .map(|index| match refused.iter().find(|item| item.index == index) {
                    Some(item) => invalid(&item.message),
                    None => SendOutcome::Sent,
                })
                .collect(),
            // A rejection of a whole batch does not say which mail was meant.
            Err(SendOutcome::Rejected(reason)) if mails.len() > 1 => {
                vec![SendOutcome::Doubtful(reason); mails.len()]
            }
            Err(outcome) => vec![outcome; mails.len()],
        }
    }

    #[boxed]
    pub async fn check(&self, deadline: Duration) -> Result<String, String> {
        let response = self
            .request(Method::GET, "/domains")
            .timeout(deadline)
            .send()
            .await
            .map_err(unreachable)?;
        let status = response.status();
        let refusal = Refusal::read(response, &self.api_key).await;
        // A key that may only send is refused here, by a name that shows it to be valid.
        if status.is_success() || refusal.name == "restricted_api_key" {
            return Ok("Resend accepts the key".into());
        }
        let what = if matches!(status.as_u16(), 400..=403) {
            "refused the API key"
        } else {
            "could not check the API key"
        };
        Err(format!("Resend {what}. It answered {status}: {}", without_addresses(&refusal.message)))
    }
}

fn body(mail: &Outgoing) -> Value {
    let mut body = json!({
        "from": mail.from.to_string(),
        "to": [mail.to.to_string()],
        "subject": mail.subject,
        "text": mail.text,
        "html": mail.html,
        "headers": BTreeMap::from_iter(mail.headers()),
    });
    if let Some(address) = &mail.reply_to {
        body["reply_to"] = address.to_string().into();
    }
    body
}

async fn submit(request: RequestBuilder, api_key: &str) -> Result<Vec<RefusedItem>, SendOutcome> {
    let lost = |error: reqwest::Error| {
        if error.is_connect() {
            SendOutcome::Fault(unreachable(error), None)
        } else {
            SendOutcome::Unanswered(unreachable(error))
        }
    };
    let response = request.send().await.map_err(lost)?;
    if !response.status().is_success() {
        return Err(judge(response, api_key).await);
    }
    Ok(response.json::<Accepted>().await.map_err(lost)?.errors.unwrap_or_default())
}

fn unreachable(error: reqwest::Error) -> String {
    format!("No usable answer came from Resend: {:#}", anyhow::Error::new(error.without_url()))
}

async fn judge(response: Response, api_key: &str) -> SendOutcome {
    let status = response.status().as_u16();
    let retry_after = response
        .headers()
        .get(RETRY_AFTER)
        .and_then(|value| value.to_str().ok()?.parse().ok())
        .map(|seconds| Duration::from_secs(seconds).min(HOUR));
    let Refusal { name, message } = Refusal::read(response, api_key).await;
    let reason = without_addresses(&format!("Resend answered {status} {name}: {message}"));
    match (status, name.as_str()) {
        (409, "invalid_idempotent_request") => SendOutcome::Conflict(reason),
        (408 | 409 | 425, _) => SendOutcome::Deferred(reason),
        (429, "daily_quota_exceeded" | "monthly_quota_exceeded") => SendOutcome::OverQuota(reason),
        (429, _) => SendOutcome::Throttled(reason, retry_after),
        (400 | 422, name) if name != "invalid_from_address" => invalid(&message),
        // Only a 503 says that the request was not worked on.
        (500..=502 | 504.., _) => SendOutcome::Unanswered(reason),
        _ => SendOutcome::Fault(reason, retry_after),
    }
}

/// Resend has one error name for every field, and tells them apart only in the message.
fn invalid(message: &str) -> SendOutcome {
    let reason = without_addresses(&format!("Resend refused the mail: {message}"));
    if message.contains("`to`") {
        SendOutcome::Rejected(reason)
    } else {
        SendOutcome::Doubtful(reason)
    }
}
