//! The pages that connect, change, reorder and remove a mail provider.

use askama::Template;
use strum::VariantArray;

use super::overview::OVERVIEW;
use super::provider_form::{self, preset_fields, stored_fields};
use crate::console::Console;
use crate::edit::Edit;
use crate::question::{Question, is_sure};
use actions::mail::providers;
use actions::mail::senders::{self, SenderChanges};
use app::Error;
use config::{Carries, MailProvider, Preset, PresetFacts, SmtpSecurity, User};
use domain::id::Id;
use mail::Senders;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

const SECURITIES: [(SmtpSecurity, &str); 4] = [
    (SmtpSecurity::StartTls, "STARTTLS (587)"),
    (SmtpSecurity::Tls, "TLS (465)"),
    (SmtpSecurity::Plain, "STARTTLS, only if there is a password"),
    (SmtpSecurity::Unencrypted, "None, even for the password"),
];

#[derive(Template)]
#[template(path = "admin/mail/presets.html")]
struct Presets<'a> {
    console: &'a Console,
    presets: Vec<Preset>,
}

#[derive(Template)]
#[template(path = "admin/mail/provider.html")]
struct Page<'a> {
    console: &'a Console,
    id: Id,
    preset: Preset,
    facts: PresetFacts,
    is_new: bool,
    asks_for_sender: bool,
}

impl Page<'_> {
    fn login_hint(&self) -> &'static str {
        if self.is_new {
            "It is never shown again."
        } else {
            "Leave it empty to keep the one that is stored."
        }
    }

    fn title(&self) -> String {
        let name = if self.preset == Preset::Smtp { "an SMTP server" } else { self.facts.name };
        format!("{} {name}", if self.is_new { "Connect" } else { "Edit" })
    }

    /// Whether the server's name differs between accounts. The others' is under "Advanced".
    fn asks_for_server(&self) -> bool {
        matches!(self.preset, Preset::Smtp | Preset::Ses | Preset::Mailgun)
    }

    /// Whether what was refused may be under "Advanced", as a blocked port is.
    fn opens_advanced(&self) -> bool {
        let has_error = |names: &[&str]| names.iter().any(|it| self.console.error(it).is_some());
        let did_not_connect = self.console.problem.as_ref().is_some_and(|it| it.fields.is_empty());
        let hides_server = self.preset != Preset::Resend && !self.asks_for_server();
        has_error(&["name", "rate", "burst", "ehlo_name", "bulk_stream", "carries"])
            || (hides_server && (did_not_connect || has_error(&["host", "port", "security"])))
    }
}

fn route(id: Id) -> String {
    format!("{OVERVIEW}/providers/{id}")
}

async fn render(console: Console, id: Id, preset: Preset, stored: Option<&MailProvider>) -> Answer {
    let console = &match stored {
        Some(stored) => console.editing(&stored_fields(stored)),
        None => console,
    };
    let asks_for_sender = !console.app.mail_setup().await?.has_chosen_sender;
    console.answer(&Page {
        console,
        id,
        preset,
        facts: preset.facts(),
        is_new: stored.is_none(),
        asks_for_sender,
    })
}

pub async fn new(console: Console) -> Answer {
    let Ok(preset) = console.query.get("preset").parse() else {
        let mut presets = Preset::VARIANTS.to_vec();
        presets.sort_by_key(|preset| (*preset == Preset::Smtp, preset.facts().name));
        return console.answer(&Presets { console: &console, presets });
    };
    // The ID is made now, so that submitting the form twice connects one provider.
    let id = Id::new(&console.app.clock);
    render(console.showing(preset_fields(preset)), id, preset, None).await
}

pub async fn show(console: Console, Segments(id): Segments<Id>) -> Answer {
    match providers::get(&console.app, id).await {
        Ok(stored) => render(console, id, stored.preset, Some(&stored)).await,
        Err(Error::NotFound) => console.done(OVERVIEW, "That provider is not connected."),
        Err(error) => Err(error.into()),
    }
}

pub async fn save(console: Console, Segments(id): Segments<Id>, Form(form): Form) -> Answer {
    let app = &console.app;
    let actor = &console.actor();
    let setup = app.mail_setup().await?;
    let stored = setup.provider(&id.to_string()).map(|provider| &provider.config);
    let preset =
        stored.map(|it| it.preset).or(form.get("preset").parse().ok()).ok_or(Error::NotFound)?;
    let edit = Edit::new(&form, &stored.map(stored_fields).unwrap_or_default());
    let saved = async {
        if stored.is_none() && form.has("was_saved") {
            return Err(Error::Conflict("This provider was removed since you opened the page. Give its login to connect it again.".into()));
        }
        let form = edit.checked()?;
        let provider = provider_form::read(form, preset, stored)?;
        let typed_sender = senders::parse("from", form.get("from"))?;
        let sender = if setup.has_chosen_sender { None } else { typed_sender };
        // Only a changed connection is tested, so that limits can be changed while the provider is
        // down.
        let is_tested = stored.is_none_or(|stored| stored.connection != provider.connection);
        let senders =
            Senders { usual: sender.clone().unwrap_or(setup.senders.usual.clone()), bulk: None };
        if is_tested
            && let Some(problem) =
                providers::test_connection(app, &provider, &senders, "host").await?
        {
            return Err(Error::Conflict(format!("Nothing was saved. {problem}")));
        }
        if sender.is_some() {
            senders::change(
                app,
                actor,
                SenderChanges { from: form.find("from"), ..SenderChanges::default() },
            )
            .await?;
        }
        providers::save(app, actor, id, &provider).await?;
        Ok(if is_tested {
            format!("{} is connected. Now send a test email.", provider.name)
        } else {
            "Saved.".into()
        })
    };
    match saved.await {
        Ok(notice) => console.done(OVERVIEW, &edit.notice(&notice)),
        Err(error) => render(edit.refused(console, error), id, preset, stored).await,
    }
}

pub async fn move_to(console: Console, Segments(id): Segments<Id>, Form(form): Form) -> Answer {
    let place = form.parsed("place", "a number such as 1")?.unwrap_or(1);
    match providers::move_to(&console.app, &console.actor(), id, place).await {
        Ok(()) => console.done(OVERVIEW, "They are now tried in this order."),
        Err(Error::NotFound) => console.done(OVERVIEW, "That provider is not connected."),
        Err(error) => Err(error.into()),
    }
}

pub async fn ask_to_remove(console: Console, Segments(id): Segments<Id>) -> Answer {
    let setup = console.app.mail_setup().await?;
    let Some(provider) = setup.provider(&id.to_string()) else { return console.redirect(OVERVIEW) };
    let then = match setup.providers.len() {
        1 if console.app.config.base_url.is_public() => {
            "No email is sent until you connect another, and all of it is kept."
        }
        1 => "Email is then printed in the server's terminal, and reaches nobody.",
        _ => "Email is then sent through the others, as far as they carry it.",
    };
    let question = Question {
        title: format!("Remove {}?", provider.config.name),
        consequence: format!("Its login is deleted. {then}"),
        button: "Remove it",
        action: &format!("{}/remove", route(id)),
        form: &Fields::default(),
        back: OVERVIEW,
    };
    question.ask(&console)
}

pub async fn remove(console: Console, Segments(id): Segments<Id>, Form(form): Form) -> Answer {
    if !is_sure(&form) {
        return console.redirect(&format!("{}/remove", route(id)));
    }
    match providers::remove(&console.app, &console.actor(), id).await {
        Ok(()) | Err(Error::NotFound) => console.done(OVERVIEW, "It is removed."),
        Err(error) => Err(error.into()),
    }
}
