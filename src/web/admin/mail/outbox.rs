//! The outbox: what is waiting, what became of the rest, and why.

use std::collections::HashMap;
use std::sync::Arc;

use askama::Template;
use strum::VariantArray;

use crate::console::Console;
use crate::question::{Question, is_sure};
use crate::text::counted;
use actions::mail::backlog::{self, MOST_TO_COUNT};
use actions::mail::mail_admin::{self, CancelTarget};
use app::Backlog;
use clock::Time;
use db::mail::outbox::reports::{self, ListedMail};
use db::products::tallies;
use domain::id::Id;
use domain::mail::kind::{MailKind, Recipient};
use domain::mail::{MAIL_RETENTION, MailState};
use web::Answer;
use web::body::Form;
use web::fields::Fields;
use web::paged::{CURSOR, Paged, TimeCursor};

const PAGE: usize = 50;

#[derive(Template)]
#[template(path = "admin/mail/outbox.html")]
struct Outbox<'a> {
    console: &'a Console,
    backlog: Arc<Backlog>,
    /// How many of each kind wait.
    kinds: Vec<(MailKind, i64)>,
    totals: HashMap<String, i64>,
    state: MailState,
    mails: Paged<ListedMail>,
}

impl Outbox<'_> {
    fn total(&self, state: &MailState) -> i64 {
        match state {
            MailState::Queued => self.backlog.mails,
            finished => self.totals.get(&finished.to_string()).copied().unwrap_or(0),
        }
    }

    /// The states to choose from. A rare one is offered only while it has any email.
    fn states(&self) -> Vec<MailState> {
        let mut states = MailState::VARIANTS.to_vec();
        states.retain(|state| match state {
            MailState::Queued | MailState::Sent | MailState::Failed => true,
            MailState::Held => false,
            MailState::Capped | MailState::Suppressed | MailState::Cancelled => {
                *state == self.state || self.total(state) > 0
            }
        });
        states
    }

    fn empty_title(&self) -> &'static str {
        match self.state {
            MailState::Queued => "No email is waiting",
            MailState::Sent => "No email has been sent",
            MailState::Failed => "No email has failed",
            _ => "No email is here",
        }
    }

    fn has_kinds_to_cancel(&self) -> bool {
        self.kinds.iter().any(|(kind, _)| *kind != MailKind::Broadcast)
    }

    fn has_reasons(&self) -> bool {
        self.mails.rows.iter().any(|row| row.mail.reason.is_some())
    }

    fn older(&self) -> Option<String> {
        let last = &self.mails.continues_after()?.mail;
        let cursor = TimeCursor { time: last.finished_at?, id: last.id };
        Some(format!("?state={}&{CURSOR}={cursor}", self.state))
    }
}

fn recipient(row: &ListedMail) -> &str {
    let named = match row.mail.kind.recipient() {
        Recipient::Owner => Some("You"),
        Recipient::Given => row.mail.given_address(),
        Recipient::Entry => row.email.as_deref(),
    };
    named.unwrap_or_default()
}

pub async fn show(console: Console) -> Answer {
    let Console { app, query, .. } = &console;
    let backlog = backlog::current(app).await?;
    let busiest = if backlog.mails > 0 { MailState::Queued } else { MailState::Sent };
    let state = query.get("state").parse().unwrap_or(busiest);
    let before = match query.get(CURSOR).parse() {
        Ok(TimeCursor { time, id }) => (time, id),
        Err(_) => (Time::from_millis(i64::MAX), Id::MAX),
    };
    let mut conn = console.read().await?;
    let mails = match state {
        MailState::Queued => reports::next_to_leave(&mut conn, PAGE as i64 + 1).await?,
        _ => reports::finished(&mut conn, state, before, PAGE as i64 + 1).await?,
    };
    let mails = Paged::cut(mails, PAGE);
    let mut totals = tallies::totals_from(&mut conn, app.clock.now() - MAIL_RETENTION).await?;
    // The daily tallies still count mail that was since retried or erased, so the rows are counted
    // instead wherever they are few enough.
    for &state in MailState::VARIANTS {
        let counted = reports::count_finished(&mut conn, state, MOST_TO_COUNT).await?;
        let total = totals.entry(state.to_string()).or_default();
        *total = if counted < MOST_TO_COUNT { counted } else { counted.max(*total) };
    }
    let kinds = if state == MailState::Queued {
        reports::queued_by_kind(&mut conn).await?
    } else {
        Vec::new()
    };
    console.answer(&Outbox { console: &console, backlog, kinds, totals, state, mails })
}

pub async fn ask_to_cancel(console: Console) -> Answer {
    let kind = console.query.get("kind").parse::<MailKind>().ok();
    let before = Id::new(&console.app.clock);
    let queued = reports::queued_by_kind(&mut *console.read().await?).await?;
    let Some((kind, mails)) =
        queued.into_iter().find(|(it, _)| Some(*it) == kind && *it != MailKind::Broadcast)
    else {
        return console.redirect("/outbox");
    };
    let effect = if kind.asks_to_confirm() {
        " Those people cannot confirm by email until they join again, or you ask them once more."
    } else if kind.carries_invite() {
        " The invites stay open, and you can send each again."
    } else {
        ""
    };
    let question = Question {
        title: format!(
            "Cancel {} of the kind “{}”?",
            counted(mails, "waiting email", "waiting emails"),
            kind.name()
        ),
        consequence: format!(
            "They will not be sent.{effect} Email that is queued from now on is left alone."
        ),
        button: "Cancel them",
        action: "/outbox/cancel",
        form: &Fields::from_iter([("kind", kind.to_string()), ("before", before.to_string())]),
        back: "/outbox",
    };
    question.ask(&console)
}

pub async fn cancel(console: Console, Form(form): Form) -> Answer {
    let target = match (
        form.parsed("id", "an email's ID")?,
        form.parsed("kind", "a kind of email")?,
        form.get("before").parse(),
    ) {
        (Some(id), ..) => CancelTarget::One(id),
        (_, Some(kind), Ok(before)) if is_sure(&form) => CancelTarget::Kind(kind, before),
        _ => return console.redirect_with("/outbox/cancel", &form.only(&["kind"])),
    };
    let notice = match mail_admin::cancel(&console.app, &console.actor(), target).await? {
        (0, _) => {
            "Nothing was cancelled, because that email is on its way or no longer waiting.".into()
        }
        (mails, has_more) => format!(
            "Cancelled: {}.{}",
            console.number(mails as i64),
            if has_more { " There are more, so cancel them again." } else { "" }
        ),
    };
    console.done("/outbox", &notice)
}

pub async fn retry(console: Console, Form(form): Form) -> Answer {
    let state = form.parsed("state", "a state such as failed")?.unwrap_or(MailState::Queued);
    let only = form.parsed("id", "an email's ID")?;
    let notice = match mail_admin::retry(&console.app, &console.actor(), state, only).await? {
        _ if state == MailState::Queued => {
            "What is waiting will be tried as soon as it may.".into()
        }
        0 => {
            format!("Nothing was queued, because that email is no longer under “{}”.", state.name())
        }
        mails => format!("Queued again: {}.", console.number(mails as i64)),
    };
    console.done("/outbox", &notice)
}
