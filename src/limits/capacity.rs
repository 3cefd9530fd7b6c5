//! How much mail one provider can take, now or by some later time. The worker and every estimate ask here.

use std::sync::Arc;
use std::time::Duration;

use crate::budget::{Bucket, Budget};
use clock::Time;
use config::{Carries, Rate};
use db::mail::transports::ProviderState;
use domain::mail::kind::Priority;
use mail::Provider;

/// Bulk mail leaves one part in this many of each quota.
const KEPT_BACK: i64 = 5;

#[derive(Clone)]
pub struct Capacity {
    pub provider: Arc<Provider>,
    pub state: ProviderState,
    pub bucket: Bucket,
    pub now: Time,
}

impl Capacity {
    pub fn new(provider: Arc<Provider>, state: ProviderState, reserve: i64, now: Time) -> Self {
        let bucket = Budget::new(&provider.config, reserve).bucket(state.full_at, now);
        Self { provider, state, bucket, now }
    }

    pub fn carries(&self, priority: Priority) -> bool {
        self.provider.config.carries.includes(priority == Priority::Bulk)
    }

    /// Pays for one request, which counts this many mails against the quotas.
    pub fn charge(&mut self, mails: usize) {
        self.bucket.take();
        self.state.full_at = self.bucket.full_at();
        self.state.sent.add(mails as i64, self.now, &self.provider.config.quotas);
    }

    pub fn used(&self, quota: &Rate) -> i64 {
        self.state.sent.after(self.now - quota.period)
    }

    /// The part of a quota that mail of this priority may fill.
    pub fn share(&self, quota: &Rate, priority: Priority) -> i64 {
        let whole = i64::from(quota.count);
        let is_shared = priority == Priority::Bulk && self.provider.config.carries == Carries::All;
        if is_shared { (whole * (KEPT_BACK - 1) / KEPT_BACK).max(1) } else { whole }
    }

    /// The mails that its quotas allow now.
    pub fn quota_left(&self, priority: Priority) -> i64 {
        self.quotas_allow(priority, Duration::ZERO, 0)
    }

    /// The mails that it can have taken by `later`, after `ahead` more urgent ones. Nobody can say when
    /// a provider that is in trouble will take any.
    pub fn mails_within(&self, later: Duration, priority: Priority, ahead: i64) -> i64 {
        let is_throttled = self.state.paused_until > Some(self.now + later);
        if !self.carries(priority) || self.state.trouble().is_some() || is_throttled {
            return 0;
        }
        let requests = self.bucket.available(priority, later);
        let paid_for = requests.saturating_mul(self.provider.parcel_size() as i64);
        (paid_for - ahead).min(self.quotas_allow(priority, later, ahead)).max(0)
    }

    fn quotas_allow(&self, priority: Priority, later: Duration, ahead: i64) -> i64 {
        let quotas = &self.provider.config.quotas;
        let allows = |quota: &Rate| {
            let (windows, rest) = split(later, quota.period);
            let alone = self.quota_allows(quota, priority, later, ahead);
            // Mail that a long window frees up can still leave only as fast as the shorter windows
            // allow.
            let shorter = quotas.iter().filter(|other| other.period < quota.period && windows > 0);
            let since = shorter
                .map(|other| {
                    self.share(other, priority).saturating_mul(split(rest, other.period).0 + 1)
                })
                .min();
            let before = || {
                self.quota_allows(quota, priority, later - rest - Duration::from_millis(1), ahead)
            };
            since.map_or(alone, |since| alone.min(before().saturating_add(since)))
        };
        quotas.iter().map(allows).min().unwrap_or(i64::MAX)
    }

    fn quota_allows(&self, quota: &Rate, priority: Priority, later: Duration, ahead: i64) -> i64 {
        let whole = i64::from(quota.count);
        let share = self.share(quota, priority);
        let (windows, rest) = split(later, quota.period);
        // What was sent beyond a quota that has since been lowered is no debt for later windows.
        let most = if ahead > 0 { whole } else { share };
        let still_counted = self.state.sent.after(self.now + rest - quota.period).min(most);
        // Windows that the more urgent mail fills are filled to the top.
        let filled = windows.min((ahead + still_counted) / whole);
        share
            .saturating_mul(windows + 1)
            .saturating_add((whole - share) * filled)
            .saturating_sub(still_counted + ahead)
            .max(0)
    }

    /// The limit that holds mail back most in the long run, as mails of this priority in a period.
    pub fn tightest_limit(&self, priority: Priority) -> Option<Rate> {
        let config = &self.provider.config;
        let rate = config.rate.map(|rate| {
            Rate::new(rate.count.saturating_mul(self.provider.parcel_size() as u32), rate.period)
        });
        let quotas = config
            .quotas
            .iter()
            .map(|quota| Rate::new(self.share(quota, priority) as u32, quota.period));
        quotas.chain(rate).min_by(|one, other| one.per_second().total_cmp(&other.per_second()))
    }
}

/// Splits a length of time into whole periods and what is left over.
fn split(time: Duration, period: Duration) -> (i64, Duration) {
    let time = time.as_millis();
    let period = period.as_millis();
    ((time / period) as i64, Duration::from_millis((time % period) as u64))
}
