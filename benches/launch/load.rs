//! The load generator: each connection sends its next request when the last is answered.

use std::cell::RefCell;
use std::iter::{once, repeat_n};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures_util::future::try_join_all;

use crate::http::Connection;
use crate::options::Options;
use crate::report::Rate;

pub const CONNECTIONS: usize = 64;
/// How long the last answers of a run may take.
const PATIENCE: Duration = Duration::from_secs(60);

/// The answer that counts as success.
#[derive(Clone, Copy)]
pub enum Expect {
    Status(u16),
    /// A dead confirmation link is redirected too, but with no token.
    StatusPage,
    PageOrStatusPage,
}

impl Expect {
    fn is_met(self, status: u16, connection: &Connection) -> bool {
        match self {
            Self::Status(expected) => status == expected,
            Self::StatusPage => status == 303 && connection.location().contains("token="),
            Self::PageOrStatusPage => status == 200 || Self::StatusPage.is_met(status, connection),
        }
    }
}

pub struct Load {
    pub address: SocketAddr,
    pub expect: Expect,
    pub connections: usize,
    /// How long a connection rests after each answer.
    pub rest: Duration,
}

impl Load {
    pub fn full(address: SocketAddr, expect: Expect) -> Self {
        Self { address, expect, connections: CONNECTIONS, rest: Duration::ZERO }
    }

    /// A warm-up and then the runs, each after a call of `before` with its length. Requests that
    /// can run out are shared among them by time.
    pub async fn measure(
        &self,
        options: &Options,
        mut requests: impl Iterator<Item: AsRef<[u8]>>,
        mut before: impl AsyncFnMut(Duration) -> Result<()>,
    ) -> Result<Rate> {
        let (warm_up, length) = (options.warm_up(), options.run_length());
        let supply = requests.size_hint().1.unwrap_or(usize::MAX) as f64;
        let whole = warm_up + length * options.runs;
        let share = |part: Duration| (supply * part.div_duration_f64(whole)) as usize;

        let mut runs = Vec::new();
        for length in once(warm_up).chain(repeat_n(length, options.runs as usize)) {
            before(length).await?;
            runs.push(self.run(length, requests.by_ref().take(share(length))).await?);
        }
        Ok(Rate::after_warm_up(runs))
    }

    /// One run, which ends early if the requests do.
    pub async fn run(
        &self,
        length: Duration,
        requests: impl Iterator<Item: AsRef<[u8]>>,
    ) -> Result<Rate> {
        let opening = (0..self.connections).map(|_| Connection::open(self.address));
        let connections = try_join_all(opening).await?;
        let (requests, rate) = (RefCell::new(requests), RefCell::new(Rate::default()));
        let started = Instant::now();
        let clients = (connections.into_iter())
            .map(|connection| self.drive(connection, started + length, &requests, &rate));
        // All the connections are one task, which Tokio would otherwise keep interrupting.
        let clients = tokio::task::unconstrained(try_join_all(clients));
        let finished = tokio::time::timeout(length + PATIENCE, clients).await;
        finished.context("the server stopped answering")??;

        let mut rate = rate.into_inner();
        rate.runs.push(rate.answered as f64 / started.elapsed().as_secs_f64());
        Ok(rate)
    }

    async fn drive(
        &self,
        mut connection: Connection,
        end: Instant,
        requests: &RefCell<impl Iterator<Item: AsRef<[u8]>>>,
        rate: &RefCell<Rate>,
    ) -> Result<()> {
        loop {
            let sent = Instant::now();
            let request = (sent < end).then(|| requests.borrow_mut().next()).flatten();
            let Some(request) = request else { return Ok(()) };
            let answer = connection.exchange(request.as_ref(), |_| ()).await;
            rate.borrow_mut().latencies.push(sent.elapsed());
            match answer {
                Ok(status) if self.expect.is_met(status, &connection) => {
                    rate.borrow_mut().answered += 1;
                }
                Ok(status) => {
                    count_error(rate, &format!("status {status} {}", connection.location()));
                }
                Err(error) => {
                    count_error(rate, &error.to_string());
                    connection = Connection::open(self.address).await?;
                }
            }
            if !self.rest.is_zero() {
                tokio::time::sleep(self.rest).await;
            }
        }
    }
}

fn count_error(rate: &RefCell<Rate>, what: &str) {
    let errors = &mut rate.borrow_mut().errors;
    if *errors == 0 {
        eprintln!("The run's first error: {what}");
    }
    *errors += 1;
}
