//! Stops bulk mail when too much of it bounces or is reported as spam, before a provider stops all of
//! the owner's mail.

use crate::webhooks::event::{Event, EventKind};
use clock::{HOUR, Time};

pub struct Threshold {
    /// The name under which all such mail is counted by day, bulk or not.
    pub tally: &'static str,
    /// Fewer than this say little, whatever their share.
    pub fewest: i64,
    pub percent: f64,
    /// Where the strictest provider, Resend, draws its line.
    pub providers_percent: f64,
    /// The counts are halved at this many mails, so that a good past does not hide a bad list.
    memory: i64,
}

pub const BOUNCES: Threshold =
    Threshold { tally: "bounces", fewest: 10, percent: 3.0, providers_percent: 4.0, memory: 1000 };
pub const COMPLAINTS: Threshold = Threshold {
    tally: "complaints",
    fewest: 3,
    percent: 0.06,
    providers_percent: 0.08,
    memory: 10_000,
};

impl Threshold {
    fn is_passed(&self, count: i64, mails: i64) -> bool {
        count >= self.fewest && count as f64 * 100.0 > mails as f64 * self.percent
    }

    fn add_mail(&self, count: &mut i64, mails: &mut i64) {
        *mails += 1;
        if *mails >= self.memory {
            (*count, *mails) = (*count / 2, *mails / 2);
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, row_derive::FromRow)]
pub struct Brake {
    pub bulk_sent: i64,
    pub bulk_bounced: i64,
    pub bulk_sent_longer: i64,
    pub bulk_complaints: i64,
    pub bulk_paused_at: Option<Time>,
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

    /// Gives the alert, if the counts pause bulk mail now.
    pub fn apply(&mut self, now: Time) -> Option<Event> {
        if self.is_on()
            || !(self.has_too_many_complaints()
                || BOUNCES.is_passed(self.bulk_bounced, self.bulk_sent))
        {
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
        let (count, mails, what) = match self.has_too_many_complaints() {
            true => (self.bulk_complaints, self.bulk_sent_longer, "were reported as spam"),
            false => (self.bulk_bounced, self.bulk_sent, "bounced"),
        };
        self.is_on()
            .then(|| format!("About {count} of the last {} bulk mails {what}.", mails.max(count)))
    }
}
