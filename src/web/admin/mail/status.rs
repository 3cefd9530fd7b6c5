//! Whether email is being sent, in an owner's words.

use std::sync::Arc;
use std::time::Duration;

use crate::console::Console;
use crate::text::counted;
use actions::mail::backlog;
use app::Backlog;
use clock::HOUR;
use domain::mail::kind::Priority;
use i18n::Phrase;
use limits::capacity::Capacity;

pub struct Status {
    /// A class: `success`, `note` or `alert`.
    pub tone: &'static str,
    pub headline: &'static str,
    pub detail: String,
    /// The page that helps, by its route and its button's label.
    pub help: Option<(String, String)>,
    pub may_try_again: bool,
}

impl Console {
    pub fn backlog(&self) -> Arc<Backlog> {
        backlog::last_known(&self.app)
    }

    /// Why no mail is leaving, for a banner. The pages that show [`Self::mail_status`] or connect a
    /// provider have no banner.
    pub fn mail_fault(&self) -> Option<String> {
        let is_told =
            ["/admin/mail", "/admin/outbox"].iter().any(|route| self.current(route) == "page");
        let is_connecting =
            ["/providers/new", "/providers/{id}"].iter().any(|route| self.current(route) == "page");
        if is_told || is_connecting { None } else { self.backlog().fault() }
    }

    pub fn mail_status(&self) -> Status {
        let backlog = self.backlog();
        let forecast = &backlog.forecast;
        let providers = &forecast.providers;
        let troubled = providers.iter().find(|it| it.state.trouble().is_some());
        let connect = |label: &str| Some(("/mail/providers/new".to_owned(), label.to_owned()));
        let change = |it: &Capacity| {
            let provider = &it.provider;
            (!provider.is_from_environment()).then(|| {
                (
                    format!("/mail/providers/{}", provider.id),
                    format!("Edit {}", provider.config.name),
                )
            })
        };
        let mend = || {
            troubled.and_then(change).or_else(|| {
                connect(if providers.is_empty() {
                    "Connect a provider"
                } else {
                    "Connect another provider"
                })
            })
        };
        let kept = match backlog.mails {
            0 => "New email is kept until it can be sent.".to_owned(),
            mails => {
                format!("{} kept, and none is lost.", counted(mails, "email is", "emails are"))
            }
        };
        let waiting = match (backlog.awaited + backlog.bulk, backlog.clears_in()) {
            (0, _) => "Nothing is waiting.".to_owned(),
            (mails, None) => format!("{} waiting.", counted(mails, "email is", "emails are")),
            (mails, Some(time)) => format!(
                "{} waiting, and the last should be sent {}.",
                counted(mails, "email is", "emails are"),
                within(time)
            ),
        };
        let is_used_up = |priority| {
            providers
                .iter()
                .filter(|it| it.carries(priority) && it.state.trouble().is_none())
                .all(|it| it.quota_left(priority) == 0)
        };
        let next = |time: Option<Duration>| {
            time.map(|time| format!("The next can be sent {}. ", within(time))).unwrap_or_default()
        };

        let passed_over = troubled.map_or(String::new(), |it| {
            let fault = sentence(it.state.trouble().unwrap_or_default());
            format!("{} is passed over until it works again. {fault} ", it.provider.config.name)
        });

        let (tone, headline, detail, help) = if let Some(fault) = backlog.fault() {
            (
                "alert",
                if troubled.is_some() { "Email is paused" } else { "Email is not being sent" },
                format!("{} {kept}", sentence(&fault)),
                mend(),
            )
        } else if backlog.is_printed() {
            (
                "note",
                "Email reaches nobody yet",
                "It is printed in the server's terminal until you connect a provider.".into(),
                connect("Connect a provider"),
            )
        } else if is_used_up(Priority::Personal) {
            (
                "alert",
                "Your quota is used up, so email is waiting",
                next(forecast.time_for_awaited(1)) + &passed_over + &waiting,
                mend(),
            )
        } else if let Some(fault) = backlog.bulk_fault() {
            let help = if forecast.brake.is_on() { None } else { mend() };
            (
                "note",
                "Confirmations are being sent, but invites and broadcasts are not",
                format!("{} {waiting}", sentence(&fault)),
                help,
            )
        } else if let Some(it) = troubled {
            (
                "note",
                "Email is being sent, but one provider is failing",
                passed_over + &waiting,
                change(it),
            )
        } else if backlog.bulk > 0 && is_used_up(Priority::Bulk) {
            let detail = format!(
                "The rest is kept for confirmations. {}{waiting}",
                next(forecast.time_for_bulk(1, 0))
            );
            ("note", "Invites and broadcasts have used their part of the quota", detail, mend())
        } else if backlog.is_put_off() {
            let detail =
                format!("It is tried again and again, and the outbox has the reasons. {kept}");
            ("alert", "Email is delayed", detail, Some(("/outbox".into(), "See the outbox".into())))
        } else if backlog.awaited > 0
            && backlog.mails == backlog.awaited
            && backlog.oldest > HOUR
            && backlog.held_for.is_some()
        {
            (
                "note",
                "Some email is delayed",
                format!("The outbox has the reasons. {waiting}"),
                Some(("/outbox".into(), "See the outbox".into())),
            )
        } else if providers.iter().all(|it| it.state.last_success.is_none()) {
            ("success", "Ready to send", waiting, None)
        } else {
            ("success", "Email is working", waiting, None)
        };
        Status { tone, headline, detail, help, may_try_again: troubled.is_some() }
    }
}

fn within(time: Duration) -> String {
    if time.as_secs() < 5 {
        "in a moment".into()
    } else {
        format!("in about {}", Phrase::duration(time))
    }
}

/// A server's words, which may lack a full stop, as a sentence among ours.
pub fn sentence(text: &str) -> String {
    if text.ends_with(['.', '!', '?']) { text.into() } else { format!("{text}.") }
}
