//! The form that connects a mail provider, or changes one.

use askama::Template;
use strum::VariantArray;

use super::OVERVIEW;
use crate::console::Console;
use crate::edit::Edit;
use crate::question::{Question, is_sure};
use actions::mail::providers::{self, Typed};
use actions::mail::senders::{self, Changes};
use app::{Error, Result};
use config::{
    BROADCAST_STREAM, Carries, Connection, Login, MailProvider, Preset, PresetFacts, SmtpConfig,
    SmtpSecurity, User, parse_host, parse_word,
};
use domain::field_error::FieldError;
use domain::id::Id;
use domain::text;
use i18n::Phrase;
use mail::Senders;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

const MAX_LOGIN_CHARS: usize = 1000;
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

fn preset_fields(preset: Preset) -> Fields {
    let PresetFacts { name, host, rate, burst, quotas, .. } = preset.facts();
    Fields::from_iter([
        ("name", if preset == Preset::Smtp { "" } else { name }),
        ("host", host),
        ("port", "587"),
        ("security", "start_tls"),
        ("carries", "all"),
        ("rate", rate),
        ("burst", &burst.to_string()),
        ("quota", quotas),
        ("bulk_stream", if preset == Preset::Postmark { BROADCAST_STREAM } else { "" }),
    ])
}

/// All but the login.
fn stored_fields(provider: &MailProvider) -> Fields {
    let mut fields = Fields::from_iter([
        ("name", provider.name.clone()),
        ("carries", provider.carries.to_string()),
        ("rate", provider.rate.map(|rate| rate.in_words()).unwrap_or_default()),
        ("burst", provider.burst.to_string()),
        ("quota", Vec::from_iter(provider.quotas.iter().map(|quota| quota.in_words())).join(", ")),
    ]);
    if let Some(smtp) = provider.smtp() {
        fields.extend(&Fields::from_iter([
            ("host", smtp.host.clone()),
            ("port", smtp.port.to_string()),
            ("security", smtp.security.to_string()),
            ("ehlo_name", smtp.ehlo_name.clone().unwrap_or_default()),
            ("bulk_stream", smtp.bulk_stream.clone().unwrap_or_default()),
        ]));
    }
    fields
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
    // Made now, so that pressing the button twice connects one provider.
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
    let (app, actor, setup) = (&console.app, &console.actor(), console.app.mail_setup().await?);
    let stored = setup.provider(&id.to_string()).map(|provider| &provider.config);
    let preset =
        stored.map(|it| it.preset).or(form.get("preset").parse().ok()).ok_or(Error::NotFound)?;
    let edit = Edit::new(&form, &stored.map(stored_fields).unwrap_or_default());
    let saved = async {
        if stored.is_none() && form.has("was_saved") {
            return Err(Error::Conflict("This provider was removed since you opened the page. Give its login to connect it again.".into()));
        }
        let form = edit.checked()?;
        let provider = read(form, preset, stored)?;
        let sender = senders::parse("from", form.get("from"))?.filter(|_| !setup.has_chosen_sender);
        // Limits can be changed while the provider is down.
        let is_tested = stored.is_none_or(|stored| stored.connection != provider.connection);
        let senders =
            Senders { usual: sender.clone().unwrap_or(setup.senders.usual.clone()), bulk: None };
        if is_tested
            && let Some(problem) = providers::try_out(app, &provider, &senders, "host").await?
        {
            return Err(Error::Conflict(format!("Nothing was saved. {problem}")));
        }
        if sender.is_some() {
            senders::change(app, actor, Changes { from: form.find("from"), ..Changes::default() })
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

fn read(form: &Fields, preset: Preset, stored: Option<&MailProvider>) -> Result<MailProvider> {
    let mut errors = Vec::new();
    let connection = match preset {
        Preset::Resend => resend(form, stored).map_err(|error| vec![error]),
        _ => smtp(form, preset, stored.and_then(MailProvider::smtp)).map(Connection::Smtp),
    };
    let connection = connection.map_err(|found| errors = found).unwrap_or(Connection::Terminal);
    let carries = form.get("carries").parse().unwrap_or_default();
    let mut provider = MailProvider { preset, carries, ..MailProvider::new(connection) };
    let typed = Typed {
        name: form.find("name"),
        rate: Some(form.get("rate")),
        burst: form.find("burst"),
        quota: Some(form.get("quota")),
    };
    errors.extend(typed.apply(&mut provider));
    if errors.is_empty() { Ok(provider) } else { Err(errors.into()) }
}

fn refusal(field: &str, advice: &str) -> FieldError {
    FieldError::new(field, Phrase::english(advice))
}

fn resend(
    form: &Fields,
    stored: Option<&MailProvider>,
) -> std::result::Result<Connection, FieldError> {
    match (form.get("password").trim(), stored) {
        ("", Some(stored)) => Ok(stored.connection.clone()),
        (key, _) => parse_word(key)
            .map(|api_key| Connection::Resend { api_key })
            .ok_or_else(|| refusal("password", "Use a key such as re_123456789.")),
    }
}

fn smtp(
    form: &Fields,
    preset: Preset,
    stored: Option<&SmtpConfig>,
) -> std::result::Result<SmtpConfig, Vec<FieldError>> {
    let mut errors = Vec::new();
    let mut optional = |field, parse: fn(&str) -> Option<String>, advice| {
        let typed =
            Some(form.get(field).trim()).filter(|text| !text.is_empty() || field == "host")?;
        parse(typed).ok_or_else(|| errors.push(refusal(field, advice))).ok()
    };
    let host =
        optional("host", parse_host, "Use the server's name alone, such as smtp.example.com.")
            .unwrap_or_default();
    let ehlo_name = optional("ehlo_name", parse_host, "Use a host name such as app.example.com.");
    let bulk_stream =
        optional("bulk_stream", parse_word, "Use the stream's ID, such as broadcast.");
    let port = form.get("port").trim().parse().ok().filter(|port| *port > 0);
    errors.extend(port.is_none().then(|| refusal("port", "Use a port such as 587.")));
    let security = form.get("security").parse().unwrap_or(SmtpSecurity::StartTls);
    let mut config = SmtpConfig {
        host,
        port: port.unwrap_or_default(),
        security,
        login: None,
        ehlo_name,
        bulk_stream,
    };
    match login(form, preset, &config, stored) {
        Ok(login) => config.login = login,
        Err(error) => errors.push(error),
    }
    if errors.is_empty() { Ok(config) } else { Err(errors) }
}

fn login(
    form: &Fields,
    preset: Preset,
    new: &SmtpConfig,
    stored: Option<&SmtpConfig>,
) -> std::result::Result<Option<Login>, FieldError> {
    let read = |field| {
        text::line(form.get(field), MAX_LOGIN_CHARS)
            .map_err(|problem| FieldError::new(field, problem))
    };
    let (user, mut password) = (read("user")?, read("password")?);
    if preset == Preset::Google {
        // Google shows an app password in groups of four.
        password.retain(|c| !c.is_whitespace());
    }
    let kept = stored.and_then(|stored| stored.login.clone());
    if password.is_empty() {
        // A stored password goes only where it was given for, and never with less protection.
        let is_as_safe = |old: &SmtpConfig| {
            let is_encrypted = matches!(new.security, SmtpSecurity::StartTls | SmtpSecurity::Tls);
            old.host == new.host && (is_encrypted || old.security == new.security)
        };
        return match kept {
            Some(_) if user.is_empty() && stored.is_some_and(is_as_safe) => Ok(kept),
            Some(_) => Err(refusal(
                "password",
                "Enter it again, since the server, the encryption or the user name has changed.",
            )),
            None if user.is_empty() && preset == Preset::Smtp => Ok(None),
            None => Err(refusal("password", "This cannot be empty.")),
        };
    }
    let user = match preset.facts().user {
        User::Fixed(user) => user.into(),
        User::SameAsPassword => password.clone(),
        User::Asked(_) if user.is_empty() => {
            kept.map(|it| it.user).ok_or_else(|| refusal("user", "This cannot be empty."))?
        }
        User::Asked(_) => user,
    };
    Ok(Some(Login { user, password }))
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
