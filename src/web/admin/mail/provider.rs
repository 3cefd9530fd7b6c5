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
    (SmtpSecurity::Plain, "Only for a login"),
    (SmtpSecurity::Unencrypted, "None, even for the password"),
];

#[derive(Template)]
#[template(path = "admin/mail/presets.html")]
struct Presets<'a> {
    console: &'a Console,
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

    fn has_unusual_error(&self) -> bool {
        ["name", "rate", "burst", "ehlo_name", "bulk_stream"]
            .iter()
            .any(|name| self.console.error(name).is_some())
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
        return console.answer(&Presets { console: &console });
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
            format!("{} is connected. Now send a test mail.", provider.name)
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
            "No mail leaves until you connect another, and all of it is kept."
        }
        1 => "Mail is then printed in the server's terminal, and reaches nobody.",
        _ => "Mail then leaves through the others, as far as they carry it.",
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
