//! Counts requests in this node's memory.

use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use lru::LruCache;

use crate::requests::{BucketKey, Count, RequestCounter};
use clock::Time;

/// Beyond this the bucket unused for longest is forgotten, so a busy client's never is.
const MAX_BUCKETS: NonZeroUsize = NonZeroUsize::new(100_000).unwrap();

struct Window {
    ends_at: Time,
    requests: u64,
}

pub struct MemoryCounter(Mutex<LruCache<BucketKey, Window>>);

impl Default for MemoryCounter {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(MAX_BUCKETS)))
    }
}

#[async_trait]
impl RequestCounter for MemoryCounter {
    fn name(&self) -> &'static str {
        "memory"
    }

    async fn add(
        &self,
        key: BucketKey,
        amount: i64,
        length: Duration,
        now: Time,
    ) -> anyhow::Result<Count> {
        let fresh = || Window { ends_at: now + length, requests: 0 };
        let mut windows = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if amount <= 0 && windows.peek(&key).is_none_or(|window| window.ends_at <= now) {
            return Ok(Count { requests: 0, window_left: length });
        }
        let window = windows.get_or_insert_mut(key, fresh);
        if window.ends_at <= now {
            *window = fresh();
        }
        window.requests = window.requests.saturating_add_signed(amount);
        Ok(Count { requests: window.requests, window_left: window.ends_at.since(now) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clock::MINUTE;

    #[tokio::test]
    async fn a_million_clients_neither_fill_memory_nor_push_out_a_busy_one() {
        let counter = MemoryCounter::default();
        let count = |key: String| counter.add(key, 1, MINUTE, Time::LONG_AGO);
        for client in 0..1_000_000 {
            count(client.to_string()).await.unwrap();
            if client % 50_000 == 0 {
                count("busy".into()).await.unwrap();
            }
        }
        assert_eq!(count("busy".into()).await.unwrap().requests, 21);
        assert_eq!(counter.0.lock().unwrap().len(), MAX_BUCKETS.get());
    }
}
