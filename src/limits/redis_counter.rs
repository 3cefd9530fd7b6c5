//! Counts requests in Redis, for all nodes together.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Client, Script};
use tokio::time::Instant;

use crate::requests::{BucketKey, Count, RequestCounter};
use clock::Time;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// A connection that has owed an answer for this long is replaced.
const STALLED_AFTER: Duration = Duration::from_secs(2);
const RECONNECT_AFTER: Duration = Duration::from_millis(500);

/// A script runs atomically, so no counter is ever left without an expiry.
const COUNT: &str = "
    local amount = tonumber(ARGV[2])
    if amount <= 0 then
        local before = tonumber(redis.call('GET', KEYS[1]) or '0')
        if before == 0 then return {0, tonumber(ARGV[1])} end
        amount = math.max(amount, -before)
    end
    local requests = redis.call('INCRBY', KEYS[1], amount)
    local left = redis.call('PTTL', KEYS[1])
    if left < 0 or left > tonumber(ARGV[1]) then
        left = tonumber(ARGV[1])
        redis.call('PEXPIRE', KEYS[1], left)
    end
    return {requests, left}";

type Connecting = Shared<BoxFuture<'static, Result<MultiplexedConnection, String>>>;

#[derive(Default)]
struct Link {
    connection: Option<Connecting>,
    /// When to give up on this connection, unless an answer comes first.
    replace_at: Option<Instant>,
}

pub struct RedisCounter {
    client: Client,
    script: Script,
    link: Mutex<Link>,
}

impl RedisCounter {
    pub fn new(client: Client) -> Self {
        Self { client, script: Script::new(COUNT), link: Mutex::default() }
    }

    fn link(&self) -> MutexGuard<'_, Link> {
        self.link.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Connects in a task of its own, since a TLS handshake can outlast a request's patience.
    fn connection(&self) -> Connecting {
        let now = Instant::now();
        let mut link = self.link();
        if link.replace_at.is_some_and(|replace_at| replace_at <= now) {
            *link = Link::default();
        }
        let patience = if link.connection.is_some() { STALLED_AFTER } else { CONNECT_TIMEOUT };
        link.replace_at.get_or_insert(now + patience);
        let connect = || {
            let client = self.client.clone();
            let config = AsyncConnectionConfig::new().set_connection_timeout(Some(CONNECT_TIMEOUT));
            let connecting = async move {
                let connected = client.get_multiplexed_async_connection_with_config(&config).await;
                connected.map_err(|error| error.to_string())
            };
            let connecting = connecting.boxed().shared();
            tokio::spawn(connecting.clone());
            connecting
        };
        link.connection.get_or_insert_with(connect).clone()
    }

    async fn run_script(
        &self,
        key: BucketKey,
        amount: i64,
        window: Duration,
    ) -> anyhow::Result<(u64, u64)> {
        let mut connection = self.connection().await.map_err(anyhow::Error::msg)?;
        let mut call = self.script.key(format!("waitlist:requests:{key}"));
        Ok(call.arg(window.as_millis() as u64).arg(amount).invoke_async(&mut connection).await?)
    }
}

#[async_trait]
impl RequestCounter for RedisCounter {
    fn name(&self) -> &'static str {
        "redis"
    }

    async fn add(
        &self,
        key: BucketKey,
        amount: i64,
        window: Duration,
        _: Time,
    ) -> anyhow::Result<Count> {
        let answer = self.run_script(key, amount, window).await;
        let mut link = self.link();
        if answer.is_ok() {
            link.replace_at = None;
        } else {
            let soon = Instant::now() + RECONNECT_AFTER;
            link.replace_at = Some(link.replace_at.map_or(soon, |at| at.min(soon)));
        }
        let (requests, millis_left) = answer?;
        Ok(Count { requests, window_left: Duration::from_millis(millis_left.max(1)) })
    }
}
