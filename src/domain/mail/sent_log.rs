//! How many mails a provider took when, exactly enough for its quotas and small enough for one row.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use clock::{DAY, Time, days};
use config::Rate;

/// Each quota's window is cut into this many slots. The mails of one slot are counted together, at
/// the time of the last. So a quota is never exceeded, and frees up at most a slot late.
const SLOTS: u32 = 100;
/// These windows are logged even without a quota, so that a quota which is set later knows what has
/// been sent.
const USUAL_WINDOWS: [Duration; 2] = [DAY, days(31)];

/// Times and counts, the oldest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SentLog(Vec<(Time, i64)>);

impl SentLog {
    pub fn after(&self, time: Time) -> i64 {
        self.0.iter().rev().take_while(|(at, _)| *at > time).map(|(_, mails)| mails).sum()
    }

    pub fn add(&mut self, mails: i64, now: Time, quotas: &[Rate]) {
        self.clamp_to(now);
        self.0.push((now, mails));
        let windows = || quotas.iter().map(|quota| quota.period).chain(USUAL_WINDOWS);
        let slot = |at: Time| {
            let window = windows().filter(|window| now.since(at) < *window).min()?;
            Some((window, at.millis() / (window / SLOTS).as_millis().max(1) as i64))
        };
        self.0.retain(|(at, mails)| *mails > 0 && slot(*at).is_some());
        self.0.dedup_by(|later, earlier| {
            let is_same_slot = slot(later.0) == slot(earlier.0);
            if is_same_slot {
                *earlier = (later.0, earlier.1 + later.1);
            }
            is_same_slot
        });
    }

    /// Undoes an [`Self::add`] that was made at `added_at`.
    pub fn take_back(&mut self, mails: i64, added_at: Time) {
        if let Some((_, count)) = self.0.iter_mut().find(|(at, _)| *at >= added_at) {
            *count = (*count - mails).max(0);
        }
    }

    /// Moves times in the future back to `now`, so that a clock that ran fast does not hold a quota
    /// for longer than its window.
    pub fn clamp_to(&mut self, now: Time) {
        for (at, _) in &mut self.0 {
            *at = now.min(*at);
        }
    }

    pub fn is_ahead_of(&self, time: Time) -> bool {
        self.0.last().is_some_and(|(at, _)| *at > time)
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use clock::HOUR;

    #[test]
    fn it_never_counts_too_few_and_at_most_a_fiftieth_of_a_window_too_long() {
        let (quotas, mut random) =
            ([Rate::new(1, HOUR), Rate::new(1, days(30))], StdRng::seed_from_u64(1));
        let (mut log, mut all, mut now) =
            (SentLog::default(), Vec::new(), Time::from_seconds(1_800_000_000));
        for _ in 0..2500 {
            now = now + Duration::from_millis(10_u64.pow(random.random_range(0..8)));
            all.push(now);
            log.add(1, now, &quotas);
            for window in [HOUR, DAY, days(30)] {
                let exactly = |window| all.iter().filter(|at| **at > now - window).count() as i64;
                assert!(
                    (exactly(window)..=exactly(window + window / 50))
                        .contains(&log.after(now - window))
                );
            }
            assert!(log.0.len() <= 4 * (SLOTS as usize + 2));
        }
    }
}
