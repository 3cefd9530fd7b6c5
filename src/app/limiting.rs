//! Applies request limits and allowances, and counts each refusal.

use crate::{App, Error, Result};
use clock::Time;
use config::Rate;
use db::Tx;
use domain::boxed;
use limits::allowance::Allowance;
use limits::hits::Limit;

impl App {
    pub fn count_hit(&self, limit: Limit) {
        self.hits.count(limit);
        self.metrics.count_refusal(limit.into());
    }

    /// Counts a request against one of the request limiter's buckets.
    #[boxed]
    pub async fn limit_requests(
        &self,
        bucket: Limit,
        rate: Option<Rate>,
        subject: &str,
    ) -> Result<()> {
        let Some(rate) = rate else { return Ok(()) };
        match self.limiter.refuses(self.keys.hash(bucket.into(), subject), rate).await {
            None => Ok(()),
            Some(wait) => {
                self.count_hit(bucket);
                Err(Error::TooManyRequests(wait))
            }
        }
    }

    /// Takes one use of an allowance and gives the time of that use. If none is left, the error
    /// carries the allowance's numbers.
    #[boxed]
    pub async fn allow(&self, tx: &mut Tx, allowance: Allowance, subject: &str) -> Result<Time> {
        let now = self.clock.now();
        let usage = allowance.take(tx, &self.keys, subject, now).await?;
        if usage.allowed {
            return Ok(now);
        }
        self.count_hit(allowance.name);
        Err(Error::AllowanceUsed(allowance, usage))
    }
}
