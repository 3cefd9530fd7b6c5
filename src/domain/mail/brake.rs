//! Stops bulk mail when too much of it bounces or is reported as spam, before a provider stops all of
//! the owner's mail.

use crate::webhooks::event::{Event, EventKind};
use clock::{HOUR, Time};

pub struct Threshold {
    /// The name of the daily tally of these events, which counts them for all mail, bulk or not.
    pub tally: &'static str,
    /// Fewer events than this never pause mail, since so few say little whatever their share.
    pub fewest: i64,
    /// The share of bulk mail above which it is paused.
    pub percent: f64,
    /// The share at which the strictest provider, Resend, stops an account.
    pub providers_percent: f64,
    /// The counts are halved at this many mails, so that a good past does not hide a bad list.
    halve_at: i64,
}

pub const BOUNCES: Threshold = Threshold {
    tally: "bounces",
    fewest: 10,
    percent: 3.0,
    providers_percent: 4.0,
    halve_at: 1000,
};
pub const COMPLAINTS: Threshold = Threshold {
    tally: "complaints",
    fewest: 3,
    percent: 0.06,
    providers_percent: 0.08,
    halve_at: 10_000,
};

impl Threshold {
    fn is_passed(&self, count: i64, mails: i64) -> bool {
        count >= self.fewest && count as f64 * 100.0 > mails as f64 * self.percent
    }

    fn add_mail(&self, count: &mut i64, mails: &mut i64) {
        *mails += 1;
        if *mails >= self.halve_at {
            *count /= 2;
            *mails /= 2;
        }
    }
}

/// The counts of recent bulk mail, and whether they have paused it.
#[derive(Debug, Clone, Copy, Default, PartialEq, row_derive::FromRow)]
pub struct Brake {
    pub bulk_sent: i64,
    pub bulk_bounced: i64,
    /// Like `bulk_sent`, but over the longer run of mail that complaints are measured against.
    pub bulk_sent_longer: i64,
    pub bulk_complaints: i64,
    pub bulk_paused_at: Option<Time>,
    /// The time of the backup, if a restore is what paused bulk mail.
    pub restored_from: Option<Time>,
}

impl Brake {
    pub fn is_on(&self) -> bool {
        self.bulk_paused_at.is_some()
    }

    pub fn count_mail(&mut self) {
        if !self.is_on() {
            BOUNCES.add_mail(&mut self.bulk_bounced, &mut self.bulk_sent);
            COMPLAINTS.add_mail(&mut self.bulk_complaints, &mut self.bulk_sent_longer);
        }
    }

    /// Pauses bulk mail if the counts have passed a threshold, and then gives the alert to
    /// announce.
    pub fn apply(&mut self, now: Time) -> Option<Event> {
        let has_too_many_bounces = BOUNCES.is_passed(self.bulk_bounced, self.bulk_sent);
        let should_pause = has_too_many_bounces || self.has_too_many_complaints();
        if self.is_on() || !should_pause {
            return None;
        }
        self.bulk_paused_at = Some(now);
        let reason = self.reason()?;
        tracing::error!(reason, "bulk mail is paused, and kept");
        Some(Event::alert(EventKind::MailPaused).with("reason", reason).with("bulk_only", true))
    }

    fn has_too_many_complaints(&self) -> bool {
        COMPLAINTS.is_passed(self.bulk_complaints, self.bulk_sent_longer)
    }

    /// A pause that a restore has just begun is expected, and no fault yet.
    pub fn is_just_restored(&self, now: Time) -> bool {
        self.restored_from.is_some() && self.bulk_paused_at.is_some_and(|since| now < since + HOUR)
    }

    /// Why bulk mail is paused, if it is.
    pub fn reason(&self) -> Option<String> {
        if let Some(time) = self.restored_from {
            return Some(format!(
                "The data is from a backup of {time}, and what has been sent since could go out again."
            ));
        }
        if !self.is_on() {
            return None;
        }
        let (count, mails, what) = if self.has_too_many_complaints() {
            (self.bulk_complaints, self.bulk_sent_longer, "were reported as spam")
        } else {
            (self.bulk_bounced, self.bulk_sent, "bounced")
        };
        Some(format!("About {count} of the last {} bulk mails {what}.", mails.max(count)))
    }
}
