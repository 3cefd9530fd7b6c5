//! How long some bulk mail will take to send, in an owner's words.

use std::time::Duration;

use super::status::sentence;
use crate::console::Console;
use crate::text::counted;
use clock::DAY;
use config::Rate;
use domain::mail::kind::Priority;
use i18n::Phrase;
use limits::capacity::Capacity;

/// How long some bulk mail would take.
pub struct Outlook {
    pub text: String,
    /// Whether it takes days, or is held up.
    pub is_warning: bool,
}

impl Console {
    /// A warning for whoever sends mail from a laptop that has no provider.
    pub fn printing_warning(&self) -> Option<&'static str> {
        self.backlog().is_printed().then_some(
            "No email provider is connected, so email is only printed in the server's terminal, \
             and reaches nobody.",
        )
    }

    /// The outlook for this many more bulk mails, queued behind all that is waiting.
    pub fn outlook_for(&self, mails: impl std::borrow::Borrow<i64>) -> Option<Outlook> {
        let mails = *mails.borrow();
        if mails <= 0 {
            return None;
        }
        self.outlook(self.backlog().time_for_more(mails), false)
    }

    /// `None` where there is nothing to say, as with a provider that has no limits. The time depends
    /// on every product's waiting mail, so a member with chosen products is told only of a halt.
    pub fn outlook(&self, time: Option<Duration>, has_started: bool) -> Option<Outlook> {
        if let Some(warning) = self.printing_warning() {
            return Some(Outlook { text: warning.into(), is_warning: true });
        }
        let backlog = self.backlog();
        let Some(time) = time else {
            let why = match backlog.bulk_fault() {
                _ if !self.sees_server() => "An owner can see why.".into(),
                Some(fault) => fault,
                None => "The limits that are set allow too little.".into(),
            };
            return Some(Outlook {
                text: format!(
                    "This email cannot be sent at present, and is kept until it can. {}",
                    sentence(&why)
                ),
                is_warning: true,
            });
        };
        if time.is_zero() || !self.sees_server() {
            return None;
        }
        let length = Phrase::duration(time);
        let mut text = if has_started {
            format!("About {length} to go.")
        } else {
            format!("Sending takes about {length}.")
        };
        let working = backlog
            .forecast
            .providers
            .iter()
            .filter(|it| it.carries(Priority::Bulk) && it.state.trouble().is_none());
        let limit = |it: &Capacity| {
            it.tightest_limit(Priority::Bulk)
                .map(|rate| format!("{} takes {}", it.provider.config.name, self.rate(&rate)))
        };
        // The providers' limits are named only when sending takes days, and each provider has one.
        let limits: Option<Vec<_>> = if time >= DAY { working.map(limit).collect() } else { None };
        if let Some(limits) = &limits {
            text += &format!(" Of such email, {}.", limits.join(", and "));
            if !has_started && backlog.awaited + backlog.bulk > 0 {
                text += &format!(
                    " {} ahead of it.",
                    counted(backlog.awaited + backlog.bulk, "email is", "emails are")
                );
            }
            text += " To shorten it, move to a larger plan and enter its limits, or connect another provider.";
        }
        Some(Outlook { text, is_warning: limits.is_some() })
    }

    pub fn rate(&self, rate: &Rate) -> String {
        format!("{} {}", self.number(i64::from(rate.count)), rate.period_in_words())
    }
}
