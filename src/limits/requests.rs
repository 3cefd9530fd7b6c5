//! The request limiter: so many requests per window, which starts at a subject's first request.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

use clock::{Clock, MINUTE, Throttle, Time};
use config::Rate;
use domain::boxed;

/// The longest that a backend may hold up a request, with room to spare below 100 ms.
const DEADLINE: Duration = Duration::from_millis(80);
/// Probes get longer, so that a slow first connection is not reported as an outage.
const PROBE_DEADLINE: Duration = Duration::from_secs(1);

/// A keyed hash of a bucket and its subject, so that no backend holds an address.
pub type BucketKey = String;

pub struct Count {
    /// Requests in the current window, counting this one.
    pub requests: u64,
    pub window_left: Duration,
}

/// Where requests are counted.
#[async_trait]
pub trait RequestCounter: Send + Sync {
    fn name(&self) -> &'static str;

    /// An amount of zero only looks, and a negative one gives back. Neither opens a window, and a
    /// count never falls below zero.
    async fn add(
        &self,
        key: BucketKey,
        amount: i64,
        window: Duration,
        now: Time,
    ) -> anyhow::Result<Count>;
}

pub struct RequestLimiter {
    counter: Arc<dyn RequestCounter>,
    clock: Clock,
    warnings: Throttle,
}

impl RequestLimiter {
    pub fn new(counter: Arc<dyn RequestCounter>, clock: Clock) -> Self {
        Self { counter, clock, warnings: Throttle::new(MINUTE) }
    }

    /// Counts a request, and says how long to wait if it is one too many.
    /// Lets it through when the backend fails, since the other limits still bound the harm.
    #[boxed]
    pub async fn refuses(&self, key: BucketKey, rate: Rate) -> Option<Duration> {
        let count = self.add(key, 1, rate.period).await;
        (count.requests > rate.count.into()).then_some(count.window_left)
    }

    /// Counts a request, and says how many came before it in this window. That is zero if the
    /// backend fails.
    #[boxed]
    pub async fn count_earlier(&self, key: BucketKey, window: Duration) -> u32 {
        let count = self.add(key, 1, window).await.requests.saturating_sub(1);
        u32::try_from(count).unwrap_or(u32::MAX)
    }

    /// Like [`RequestCounter::add`], with a count of zero if the backend fails.
    #[boxed]
    pub async fn add(&self, key: BucketKey, amount: i64, window: Duration) -> Count {
        let counted = self.add_within(key, amount, window, DEADLINE).await;
        if let Err(error) = &counted
            && self.warnings.allows(self.clock.now())
        {
            let backend = self.counter.name();
            tracing::warn!(backend, %error, "the request limiter is down, so requests pass uncounted");
        }
        counted.unwrap_or(Count { requests: 0, window_left: window })
    }

    /// Does what a request does, so it also finds a backend that answers but cannot count.
    #[boxed]
    pub async fn probe(&self) -> anyhow::Result<()> {
        self.add_within("probe".into(), 1, MINUTE, PROBE_DEADLINE).await.map(drop)
    }

    pub fn backend(&self) -> &'static str {
        self.counter.name()
    }

    async fn add_within(
        &self,
        key: BucketKey,
        amount: i64,
        window: Duration,
        deadline: Duration,
    ) -> anyhow::Result<Count> {
        let added = self.counter.add(key, amount, window, self.clock.now());
        tokio::time::timeout(deadline, added).await?
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::memory_counter::MemoryCounter;

    #[derive(Debug, Clone, Copy, PartialEq)]
    enum Behaviour {
        Works,
        Fails,
        Hangs,
    }

    struct Flaky(Mutex<Behaviour>, MemoryCounter);

    #[async_trait]
    impl RequestCounter for Flaky {
        fn name(&self) -> &'static str {
            "flaky"
        }

        async fn add(
            &self,
            key: BucketKey,
            amount: i64,
            window: Duration,
            now: Time,
        ) -> anyhow::Result<Count> {
            let behaviour = *self.0.lock().unwrap();
            match behaviour {
                Behaviour::Works => self.1.add(key, amount, window, now).await,
                Behaviour::Fails => anyhow::bail!("down"),
                Behaviour::Hangs => std::future::pending().await,
            }
        }
    }

    /// Runs on tokio's paused clock, so the waits are exact and take no real time.
    #[tokio::main(flavor = "current_thread", start_paused = true)]
    async fn check(behaviours: Vec<Behaviour>) {
        let counter = Arc::new(Flaky(Mutex::new(Behaviour::Works), MemoryCounter::default()));
        let limiter = RequestLimiter::new(counter.clone(), Clock::stopped());
        let mut counted = 0;
        for behaviour in behaviours {
            *counter.0.lock().unwrap() = behaviour;
            let started = tokio::time::Instant::now();
            let refusal = limiter.refuses("client".into(), Rate::new(3, MINUTE)).await;
            assert!(started.elapsed() <= Duration::from_millis(100));
            counted += u32::from(behaviour == Behaviour::Works);
            assert_eq!(refusal, (behaviour == Behaviour::Works && counted > 3).then_some(MINUTE));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn no_sequence_of_failures_refuses_or_holds_up_a_request(
            behaviours in prop::collection::vec(
                prop::sample::select(&[Behaviour::Works, Behaviour::Fails, Behaviour::Hangs][..]), 0..40)
        ) {
            check(behaviours);
        }
    }
}
