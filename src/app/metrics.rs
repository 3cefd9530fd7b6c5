//! This node's counters, in Prometheus's text format.

use std::time::Duration;

use prometheus_client::encoding::EncodeLabelSet;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use clock::Time;

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct RequestLabels {
    route: String,
    status: u16,
}

/// A counter with one label.
type LabelledCounter = Family<[(&'static str, &'static str); 1], Counter>;

pub struct Metrics {
    registry: Registry,
    requests: Family<RequestLabels, Counter>,
    request_seconds: Histogram,
    refusals: LabelledCounter,
    mails: LabelledCounter,
    webhooks: LabelledCounter,
    jobs: Family<[(&'static str, &'static str); 1], Gauge>,
    pub joins: Counter,
    pub confirms: Counter,
    pub outbox_depth: Gauge,
    pub outbox_age: Gauge,
    pub mail_paused: Gauge,
}

impl Default for Metrics {
    fn default() -> Self {
        let mut registry = Registry::with_prefix("waitlist");
        let request_seconds = Histogram::new(exponential_buckets(0.001, 2.5, 11));
        let help = "Time until the answer's headers";
        registry.register("request_duration_seconds", help, request_seconds.clone());
        let r = &mut registry;
        Self {
            requests: register(r, "requests", "Requests by route and status"),
            request_seconds,
            refusals: register(r, "refusals", "Refusals by the limit that caused them"),
            mails: register(r, "mails", "Attempts to send a mail, by outcome"),
            webhooks: register(r, "webhooks", "Attempts to deliver a webhook, by outcome"),
            jobs: register(
                r,
                "job_last_success_seconds",
                "Unix time at which a job last ended a step well",
            ),
            joins: register(r, "joins", "New entries"),
            confirms: register(r, "confirms", "Entries confirmed"),
            outbox_depth: register(r, "outbox_depth", "Mails waiting, over all nodes"),
            outbox_age: register(r, "outbox_age_seconds", "Age of the oldest waiting mail"),
            mail_paused: register(r, "mail_paused", "1 while a fault of ours holds up all mail"),
            registry,
        }
    }
}

fn register<M>(registry: &mut Registry, name: &str, help: &str) -> M
where
    M: prometheus_client::registry::Metric + Clone + Default,
{
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}

impl Metrics {
    pub fn count_request(&self, route: &str, status: u16, elapsed: Duration) {
        self.requests.get_or_create(&RequestLabels { route: route.into(), status }).inc();
        self.request_seconds.observe(elapsed.as_secs_f64());
    }

    pub fn count_refusal(&self, limit: &'static str) {
        self.refusals.get_or_create(&[("limit", limit)]).inc();
    }

    pub fn count_mail(&self, outcome: &'static str) {
        self.mails.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub fn count_webhook(&self, outcome: &'static str) {
        self.webhooks.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub fn note_progress(&self, job: &'static str, now: Time) {
        self.jobs.get_or_create(&[("job", job)]).set(now.seconds());
    }

    pub fn render(&self) -> Result<String, std::fmt::Error> {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)?;
        Ok(text)
    }
}
