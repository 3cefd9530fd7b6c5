//! One attempt at a delivery, bounded in where it may go, how long it takes and what it reads.

use std::error::Error;
use std::time::Duration;

use anyhow::Context;
use reqwest::header::RETRY_AFTER;
use reqwest::{Client, Response, StatusCode, redirect};
use url::Url;

use crate::address_policy::{AddressPolicy, Unreachable};
use crate::message;
use clock::{HOUR, Time};
use db::webhooks::deliveries::Delivery;
use db::webhooks::endpoints::Endpoint;
use domain::boxed;
use domain::webhooks::chat::Chat;

/// The deadline for one attempt, from the DNS look-up to the last byte that is read.
pub const SEND_TIMEOUT: Duration = Duration::from_secs(15);
const LOOK_UP_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_ANSWER_BYTES: usize = 1024;
const USUAL_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = HOUR;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum DeliveryOutcome {
    Delivered,
    /// This delivery was not taken, though another may be.
    Refused,
    /// The endpoint as a whole is down or overloaded, and should be left alone for this long.
    Unavailable(Duration),
    Gone,
}

pub struct Attempt {
    pub verdict: DeliveryOutcome,
    /// The status line, or why there was none. It never holds the URL.
    pub outcome: String,
    answer: String,
}

impl Attempt {
    pub fn unanswered(outcome: String) -> Self {
        Self { verdict: DeliveryOutcome::Unavailable(USUAL_PAUSE), outcome, answer: String::new() }
    }

    pub fn timed_out(after: Duration) -> Self {
        Self::unanswered(format!("No answer within {} seconds.", after.as_secs()))
    }

    /// Records the attempt in its delivery. The answer's body is not kept for an event about a
    /// person, since it could quote their data in any encoding.
    pub fn note_in(&self, delivery: &mut Delivery, now: Time) {
        delivery.note_attempt(&self.outcome, now);
        let is_kept = delivery.entry_id.is_none() && !self.answer.is_empty();
        delivery.answer = is_kept.then(|| self.answer.clone());
    }
}

pub struct Sender {
    client: Client,
    policy: AddressPolicy,
}

impl Sender {
    pub fn new(may_be_private: bool) -> anyhow::Result<Self> {
        let policy = AddressPolicy { may_be_private };
        let client = Client::builder()
            .user_agent(concat!("waitlist/", env!("CARGO_PKG_VERSION")))
            .dns_resolver(policy)
            // A proxy or a redirect would connect to an address that nothing has checked.
            .no_proxy()
            .redirect(redirect::Policy::none())
            .timeout(SEND_TIMEOUT)
            .build()
            .context("cannot set up HTTPS for webhooks")?;
        Ok(Self { client, policy })
    }

    /// Refuses a URL that is known to be out of reach. A name that does not resolve yet passes,
    /// since each connection is checked again.
    #[boxed]
    pub async fn check_url(&self, url: &Url) -> Result<(), Unreachable> {
        let Some(name) = url.domain() else { return self.policy.check_literal(url) };
        match tokio::time::timeout(LOOK_UP_TIMEOUT, self.policy.look_up(name)).await {
            Ok(Err(refusal @ (Unreachable::Private | Unreachable::Special))) => Err(refusal),
            _ => Ok(()),
        }
    }

    #[boxed]
    pub async fn send(&self, endpoint: &Endpoint, delivery: &Delivery, now: Time) -> Attempt {
        let body = message::payload(endpoint, delivery).to_string();
        self.post(&endpoint.url, &message::headers(endpoint, delivery, &body, now), body, now).await
    }

    async fn post(
        &self,
        url: &Url,
        headers: &[(&str, String)],
        body: String,
        now: Time,
    ) -> Attempt {
        if let Err(refusal) = self.policy.check_literal(url) {
            return Attempt::unanswered(refusal.to_string());
        }
        let mut request = self.client.post(url.clone());
        for (name, value) in headers {
            request = request.header(*name, value);
        }
        let response = match request.body(body).send().await {
            Ok(response) => response,
            Err(error) if error.is_timeout() => return Attempt::timed_out(SEND_TIMEOUT),
            Err(error) => return Attempt::unanswered(explain(&error.without_url())),
        };
        let status = response.status();
        let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok());
        let verdict = judge(url, status, retry_after, now);
        let reason = status.canonical_reason().unwrap_or_default();
        let hint = if status.is_redirection() { ", and redirects are not followed" } else { "" };
        let outcome = format!("{} {reason}{hint}", status.as_u16());
        Attempt { verdict, outcome, answer: start_of(response).await }
    }
}

fn judge(url: &Url, status: StatusCode, retry_after: Option<&str>, now: Time) -> DeliveryOutcome {
    match status.as_u16() {
        200..300 => DeliveryOutcome::Delivered,
        410 => DeliveryOutcome::Gone,
        // This is how Discord and Slack answer for a webhook that has been deleted.
        404 if Chat::at(url).is_some() => DeliveryOutcome::Gone,
        429 | 502..=504 => {
            let asked = retry_after.and_then(|text| parse_wait(text, now));
            let pause = asked.unwrap_or(USUAL_PAUSE);
            DeliveryOutcome::Unavailable(pause.clamp(Duration::from_secs(1), LONGEST_PAUSE))
        }
        _ => DeliveryOutcome::Refused,
    }
}

/// `Retry-After` is a number of seconds or a date.
fn parse_wait(text: &str, now: Time) -> Option<Duration> {
    if let Ok(seconds) = text.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok()?;
    Some(Time::from_millis(date.as_millisecond()).since(now))
}

/// The status has decided already, so a body that breaks off or never ends changes nothing.
async fn start_of(mut response: Response) -> String {
    let mut bytes = Vec::new();
    while bytes.len() < MAX_ANSWER_BYTES
        && let Ok(Some(chunk)) = response.chunk().await
    {
        bytes.extend(chunk.iter().take(MAX_ANSWER_BYTES - bytes.len()));
    }
    String::from_utf8_lossy(&bytes)
        .replace(|c: char| c.is_control() && c != '\n', " ")
        .trim()
        .into()
}

fn explain(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(Some(error as &dyn Error), |cause| (*cause).source());
    match causes.last().unwrap_or(error) {
        cause if cause.is::<Unreachable>() => cause.to_string(),
        cause => format!("The connection failed: {:.200}", cause.to_string().replace('\0', " ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clock::MINUTE;

    #[test]
    fn a_pause_is_as_long_as_asked_within_bounds() {
        let now = Time::from_seconds(1_614_265_330);
        for (asked, pause) in [
            (Some("120"), 2 * MINUTE),
            (Some("Thu, 25 Feb 2021 15:03:10 GMT"), MINUTE),
            (Some("0"), Duration::from_secs(1)),
            (Some("999999999"), LONGEST_PAUSE),
            (Some("-1"), USUAL_PAUSE),
            (Some("NaN"), USUAL_PAUSE),
            (None, USUAL_PAUSE),
        ] {
            let verdict = judge(
                &"https://example.com".parse().unwrap(),
                StatusCode::TOO_MANY_REQUESTS,
                asked,
                now,
            );
            assert_eq!(verdict, DeliveryOutcome::Unavailable(pause), "{asked:?}");
        }
    }

    #[test]
    fn only_a_chats_404_is_for_good() {
        let verdict =
            |url: &str| judge(&url.parse().unwrap(), StatusCode::NOT_FOUND, None, Time::LONG_AGO);
        assert_eq!(verdict("https://discord.com/api/webhooks/1/a"), DeliveryOutcome::Gone);
        assert_eq!(verdict("https://example.com/hook"), DeliveryOutcome::Refused);
    }

    #[tokio::test(start_paused = true)]
    async fn a_silent_endpoint_is_given_up_on() {
        #[allow(deprecated, reason = "the provider that the product installs")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", silent.local_addr().unwrap()).parse().unwrap();
        let sender = Sender::new(true).unwrap();
        let attempt = sender.post(&url, &[], String::new(), Time::LONG_AGO).await;
        assert_eq!(attempt.outcome, "No answer within 15 seconds.");
    }
}
