//! The outbox: what is waiting, what became of the rest, and why.

use std::collections::HashMap;

use askama::Template;
use strum::VariantArray;

use super::console::Console;
use crate::actions::data::purge::MAIL_RETENTION;
use crate::actions::mail::{backlog, mail_admin};
use crate::app::Backlog;
use crate::clock::Time;
use crate::db::outbox_reports::{self, Listed};
use crate::db::tallies;
use crate::domain::id::Id;
use crate::domain::mail::MailState;
use crate::domain::mail_kind::MailKind;
use crate::web::Answer;
use crate::web::body::Form;
use crate::web::paged::Paged;

const PAGE: usize = 50;
/// More mails are too slow to count for a page, which then shows the worker's own counts.
const MOST_TO_COUNT: i64 = 10_000;

#[derive(Template)]
#[template(path = "admin/outbox.html")]
struct Outbox<'a> {
    console: &'a Console,
    backlog: Backlog,
    totals: HashMap<String, i64>,
    state: MailState,
    mails: Paged<Listed>,
}

impl Outbox<'_> {
    fn total(&self, state: &MailState) -> i64 {
        match state {
            MailState::Queued => self.backlog.mails,
            finished => self.totals.get(&finished.to_string()).copied().unwrap_or(0),
        }
    }

    fn has_reasons(&self) -> bool {
        self.mails.rows.iter().any(|row| row.mail.reason.is_some())
    }

    fn older(&self) -> Option<String> {
        let last = &self.mails.continues_after()?.mail;
        Some(format!("?state={}&before={}&id={}", self.state, last.finished_at?.millis(), last.id))
    }
}

pub async fn show(console: Console) -> Answer {
    let Console { app, query, .. } = &console;
    let backlog = match backlog::last_known(app) {
        known if known.mails > MOST_TO_COUNT => known,
        _ => backlog::measure(app).await?,
    };
    let busiest = if backlog.mails > 0 { MailState::Queued } else { MailState::Sent };
    let state = query.get("state").parse().unwrap_or(busiest);
    let before = Time::from_millis(query.get("before").parse().unwrap_or(i64::MAX));
    let before = (before, query.get("id").parse().unwrap_or(Id::MAX));
    let mut conn = console.read().await?;
    let mails = match state {
        MailState::Queued => outbox_reports::next_to_leave(&mut conn, PAGE as i64 + 1).await?,
        _ => outbox_reports::finished(&mut conn, state, before, PAGE as i64 + 1).await?,
    };
    let mails = Paged::cut(mails, PAGE);
    let mut totals = tallies::totals_from(&mut conn, app.clock.now() - MAIL_RETENTION).await?;
    // A tally also has what was since retried or erased.
    for &state in MailState::VARIANTS {
        let counted = outbox_reports::count_finished(&mut conn, state, MOST_TO_COUNT).await?;
        let total = totals.entry(state.to_string()).or_default();
        *total = if counted < MOST_TO_COUNT { counted } else { counted.max(*total) };
    }
    console.answer(&Outbox { console: &console, backlog, totals, state, mails })
}

pub async fn send_test(console: Console, Form(form): Form) -> Answer {
    match mail_admin::send_test(&console.app, &console.actor(), form.get("email")).await {
        Ok(()) => console.done("/outbox", "The test mail is queued. Its outcome will show below."),
        Err(error) => show(console.refusing(form, error)).await,
    }
}

pub async fn retry(console: Console, Form(form): Form) -> Answer {
    let state = form.parsed("state", "a state such as failed")?.unwrap_or(MailState::Queued);
    let only = form.parsed("id", "a mail's ID")?;
    let notice = match mail_admin::retry(&console.app, &console.actor(), state, only).await? {
        _ if state == MailState::Queued => {
            "What is waiting will be tried as soon as it may.".into()
        }
        0 => format!("That mail was no longer {state}, so nothing was queued."),
        mails => format!("Queued again: {}.", console.number(mails as i64)),
    };
    console.done("/outbox", &notice)
}
