//! The first page of Email delivery: how sending goes, through whom and from whom, and a test of it.

use std::sync::Arc;

use askama::Template;
use lettre::message::Mailbox;

use super::reports::Rates;
use super::status::sentence;
use crate::console::Console;
use crate::edit::Edit;
use actions::mail::senders::{self, SenderChanges};
use actions::mail::{backlog, mail_admin, providers};
use app::{Backlog, MailSetup};
use db::mail::outbox::{Mail, reports};
use domain::mail::MailState;
use domain::mail::kind::{MailKind, Priority};
use limits::capacity::Capacity;
use web::Answer;
use web::body::Form;
use web::fields::Fields;

pub const OVERVIEW: &str = "/mail";

#[derive(Template)]
#[template(path = "admin/mail/overview.html")]
struct Overview<'a> {
    console: &'a Console,
    backlog: Arc<Backlog>,
    setup: Arc<MailSetup>,
    rates: Rates,
    test: Option<Mail>,
}

impl Overview<'_> {
    fn providers(&self) -> Vec<&Capacity> {
        self.backlog.forecast.providers.iter().filter(|it| !it.provider.is_terminal()).collect()
    }

    /// Without a provider a test could only fail, so the form would be a wrong turn.
    fn offers_test(&self) -> bool {
        let has_result = self.test.is_some() || self.console.error("email").is_some();
        self.console.may_change() && (has_result || !self.providers().is_empty())
    }

    fn awaits_test(&self) -> bool {
        self.test.as_ref().is_some_and(|mail| mail.state == MailState::Queued)
    }

    /// Whether the status at the top of the page already shows this fault.
    fn is_told(&self, trouble: &str) -> bool {
        self.console.mail_status().detail.contains(trouble)
    }

    /// The place that moves a provider up by one. `None` for the first, and for the environment's.
    fn place_above(&self, provider: &Capacity) -> Option<usize> {
        let mut movable =
            self.providers().into_iter().filter(|it| !it.provider.is_from_environment());
        movable.position(|it| it.provider.id == provider.provider.id).filter(|place| *place > 0)
    }
}

/// A tag's class and words.
fn health(provider: &Capacity) -> (&'static str, &'static str) {
    match provider.state.trouble() {
        Some(_) => ("bad", "Failing"),
        None if provider.quota_left(Priority::Personal) == 0 => ("warn", "Quota used up"),
        None if provider.state.last_success.is_none() => ("", "Nothing sent yet"),
        None => ("good", "Working"),
    }
}

fn stored(setup: &MailSetup) -> Fields {
    let text = |sender: Option<&Mailbox>| sender.map(ToString::to_string).unwrap_or_default();
    Fields::from_iter([
        ("from", text(setup.has_chosen_sender.then_some(&setup.senders.usual))),
        ("bulk_from", text(setup.senders.bulk.as_ref())),
        ("check_domains", if setup.checks_domains { "on" } else { "" }.into()),
    ])
}

pub async fn show(console: Console) -> Answer {
    let setup = console.app.mail_setup().await?;
    let mut console = console.editing(&stored(&setup));
    if console.form.all("email").is_empty() {
        console.form.push("email", &console.admin.email);
    }
    let console = &console;
    let test = match console.query.get("test").parse() {
        Ok(id) => reports::get(&mut *console.read().await?, id)
            .await?
            .filter(|mail| mail.kind == MailKind::Test),
        Err(_) => None,
    };
    // Measured after the test is read, so that a test which has left shows in its provider's state.
    let backlog = backlog::current(&console.app).await?;
    console.answer(&Overview { console, backlog, setup, rates: Rates::read(console).await?, test })
}

pub async fn save_senders(console: Console, Form(form): Form) -> Answer {
    let edit = Edit::new(&form, &stored(&*console.app.mail_setup().await?));
    let saved = async {
        let form = edit.checked()?;
        let changes = SenderChanges {
            from: Some(form.get("from")),
            bulk_from: Some(form.get("bulk_from")),
            check_domains: Some(form.has("check_domains")),
        };
        senders::change(&console.app, &console.actor(), changes).await
    };
    match saved.await {
        Ok(()) => console.done(OVERVIEW, &edit.notice("Saved.")),
        Err(error) => show(edit.refused(console, error)).await,
    }
}

pub async fn send_test(console: Console, Form(form): Form) -> Answer {
    match mail_admin::send_test(
        &console.app,
        &console.actor(),
        form.get("email"),
        form.find("provider"),
    )
    .await
    {
        Ok(id) => console.redirect(&format!("{OVERVIEW}?test={id}#test")),
        Err(error) => show(console.refusing(form, error)).await,
    }
}

pub async fn try_again(console: Console) -> Answer {
    mail_admin::end_pause(&console.app).await?;
    let notice = match backlog::current(&console.app).await?.mails {
        0 => "The next email will try it. To find out now, send a test email.",
        _ => "It is being tried again now.",
    };
    console.done(OVERVIEW, notice)
}

pub async fn resume_bulk(console: Console) -> Answer {
    mail_admin::resume_bulk(&console.app, &console.actor()).await?;
    console.done("/outbox", "Invites and broadcasts are no longer paused.")
}
