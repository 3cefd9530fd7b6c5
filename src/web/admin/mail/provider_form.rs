//! Turns a mail provider into the fields of its form, and the submitted fields into a provider.

use actions::mail::providers::ProviderInput;
use app::Result;
use config::{
    BROADCAST_STREAM, Connection, Login, MailProvider, Preset, PresetFacts, SmtpConfig,
    SmtpSecurity, User, parse_host, parse_word,
};
use domain::field_error::FieldError;
use domain::text;
use i18n::Phrase;
use web::fields::Fields;

const MAX_LOGIN_CHARS: usize = 1000;

pub fn preset_fields(preset: Preset) -> Fields {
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

/// The fields of a stored provider, without its login, which is never shown.
pub fn stored_fields(provider: &MailProvider) -> Fields {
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

pub fn read(form: &Fields, preset: Preset, stored: Option<&MailProvider>) -> Result<MailProvider> {
    let mut errors = Vec::new();
    let connection = match preset {
        Preset::Resend => resend(form, stored).map_err(|error| vec![error]),
        _ => smtp(form, preset, stored.and_then(MailProvider::smtp)).map(Connection::Smtp),
    };
    let connection = match connection {
        Ok(connection) => connection,
        Err(found) => {
            errors = found;
            // A stand-in lets the other fields be checked too. It is never saved.
            Connection::Terminal
        }
    };
    let carries = form.get("carries").parse().unwrap_or_default();
    let mut provider = MailProvider { preset, carries, ..MailProvider::new(connection) };
    let typed = ProviderInput {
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
        let typed = form.get(field).trim();
        // Only the host is required.
        if typed.is_empty() && field != "host" {
            return None;
        }
        let parsed = parse(typed);
        if parsed.is_none() {
            errors.push(refusal(field, advice));
        }
        parsed
    };
    let host =
        optional("host", parse_host, "Use the server's name alone, such as smtp.example.com.")
            .unwrap_or_default();
    let ehlo_name = optional("ehlo_name", parse_host, "Use a host name such as app.example.com.");
    let bulk_stream =
        optional("bulk_stream", parse_word, "Use the stream's ID, such as broadcast.");
    let port = form.get("port").trim().parse().ok().filter(|port| *port > 0);
    if port.is_none() {
        errors.push(refusal("port", "Use a port such as 587."));
    }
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
    let user = read("user")?;
    let mut password = read("password")?;
    if preset == Preset::Google {
        // Google shows an app password in groups of four.
        password.retain(|c| !c.is_whitespace());
    }
    let kept = stored.and_then(|stored| stored.login.clone());
    if password.is_empty() {
        // A stored password is sent only to the host that it was given for, and never with less
        // protection.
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
