//! When mail will have left: the one calculation behind every estimate. It cannot know of people who
//! have yet to join, whose mail goes before bulk mail.

use std::time::Duration;

use crate::capacity::Capacity;
use clock::{SECOND, days};
use domain::mail::brake::Brake;
use domain::mail::kind::Priority;

/// Anything that takes longer has no time worth telling.
const HORIZON: Duration = days(100 * 365);

#[derive(Clone, Default)]
pub struct Forecast {
    /// The providers, in the order in which they are tried.
    pub providers: Vec<Capacity>,
    pub brake: Brake,
    /// Mails a second that have really been leaving, while no limit of ours held them back.
    pub pace: Option<f64>,
}

impl Forecast {
    /// Estimates the time until this many mails that someone waits for have left. It is `None` if
    /// no estimate can be made.
    pub fn time_for_awaited(&self, mails: i64) -> Option<Duration> {
        self.time_for(mails, Priority::Personal, &[]).map(|time| time.max(self.at_pace(mails)))
    }

    /// Estimates the time until this many bulk mails have left, behind `awaited` others.
    pub fn time_for_bulk(&self, mails: i64, awaited: i64) -> Option<Duration> {
        if self.brake.is_on() && mails > 0 {
            return None;
        }
        let cleared = self.time_for(awaited, Priority::Personal, &[]).unwrap_or_default();
        let mut left = awaited;
        let take = |provider: &Capacity| {
            let taken = provider.mails_within(cleared, Priority::Personal, 0).min(left);
            left -= taken;
            taken
        };
        let ahead: Vec<_> = self.providers.iter().map(take).collect();
        self.time_for(mails, Priority::Bulk, &ahead)
            .map(|time| time.max(self.at_pace(mails + awaited)))
    }

    /// Whether the providers that carry this mail are as fast as they can be sent to.
    pub fn is_unlimited(&self, priority: Priority) -> bool {
        self.providers.iter().any(|provider| {
            provider.carries(priority) && provider.tightest_limit(priority).is_none()
        })
    }

    /// Why no provider takes mail of this priority, if none does.
    pub fn fault(&self, priority: Priority) -> Option<String> {
        let mut first_trouble = None;
        for provider in self.providers.iter().filter(|it| it.carries(priority)) {
            // One provider with no trouble is enough for the mail to leave.
            let trouble = provider.state.trouble()?;
            first_trouble.get_or_insert(trouble);
        }
        Some(match first_trouble {
            Some(trouble) => trouble.into(),
            None if self.providers.is_empty() => "No mail provider is connected.".into(),
            None if priority == Priority::Bulk => "No provider is set to carry bulk mail.".into(),
            None => "Every provider is set to carry only bulk mail.".into(),
        })
    }

    /// The mails of this priority that could leave at once.
    pub fn room(&self, priority: Priority) -> i64 {
        self.providers
            .iter()
            .map(|it| it.mails_within(Duration::ZERO, priority, 0))
            .fold(0, i64::saturating_add)
    }

    fn at_pace(&self, mails: i64) -> Duration {
        self.pace
            .and_then(|pace| Duration::try_from_secs_f64(mails as f64 / pace).ok())
            .unwrap_or_default()
    }

    /// Finds by bisection the first second by which the providers can have taken `mails`. `ahead`
    /// is what each provider has to send first.
    fn time_for(&self, mails: i64, priority: Priority, ahead: &[i64]) -> Option<Duration> {
        let suffices = |seconds: u32| {
            let mut total: i64 = 0;
            for (index, provider) in self.providers.iter().enumerate() {
                let ahead = ahead.get(index).copied().unwrap_or(0);
                total =
                    total.saturating_add(provider.mails_within(SECOND * seconds, priority, ahead));
            }
            total >= mails
        };
        let mut least = 0;
        let mut most = if suffices(0) { 0 } else { HORIZON.as_secs() as u32 };
        while least < most {
            let middle = least.midpoint(most);
            if suffices(middle) { most = middle } else { least = middle + 1 }
        }
        suffices(most).then(|| SECOND * most)
    }
}
