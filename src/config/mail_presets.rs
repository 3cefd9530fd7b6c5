//! What is known of each mail provider. `docs/mail.md` says how far that was checked.

use serde::{Deserialize, Serialize};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    utoipa::ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Preset {
    Ses,
    Postmark,
    Mailgun,
    SendGrid,
    Brevo,
    Resend,
    Google,
    Smtp,
}

pub struct PresetFacts {
    pub name: &'static str,
    /// The SMTP server, which takes STARTTLS on port 587.
    pub host: &'static str,
    /// Where to find the login.
    pub steps: &'static str,
    pub user: User,
    pub password_label: &'static str,
    /// The limits of a new account, and which plan that is.
    pub rate: &'static str,
    pub burst: u32,
    pub quotas: &'static str,
    pub plan: &'static str,
    /// What the SPF record must include, and what stands before the domain in that record's name.
    /// Where there is none, the provider has SPF checked against a domain that it looks after.
    pub spf: Option<(&'static str, &'static str)>,
    /// This is empty where each account has selectors of its own.
    pub dkim_selectors: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq)]
pub enum User {
    /// The owner enters the user name, in a field with this label.
    Asked(&'static str),
    Fixed(&'static str),
    SameAsPassword,
}

const OTHER: PresetFacts = PresetFacts {
    name: "Other SMTP",
    host: "",
    steps: "Your provider lists these under a heading such as “SMTP settings”. Leave the login empty for a relay that needs none.",
    user: User::Asked("User name"),
    password_label: "Password",
    rate: "10 a second",
    burst: 20,
    quotas: "",
    plan: "Enter whatever your plan allows. Leave it empty if there is no limit.",
    spf: None,
    dkim_selectors: &[],
};

impl Preset {
    pub fn of_host(host: &str) -> Self {
        match host.to_lowercase().as_str() {
            host if host.starts_with("email-smtp.") && host.ends_with(".amazonaws.com") => {
                Self::Ses
            }
            "smtp.postmarkapp.com" => Self::Postmark,
            "smtp.mailgun.org" | "smtp.eu.mailgun.org" => Self::Mailgun,
            "smtp.sendgrid.net" => Self::SendGrid,
            "smtp-relay.brevo.com" => Self::Brevo,
            "smtp.gmail.com" | "smtp-relay.gmail.com" => Self::Google,
            _ => Self::Smtp,
        }
    }

    pub fn facts(self) -> PresetFacts {
        match self {
            Self::Ses => PresetFacts {
                name: "Amazon SES",
                host: "email-smtp.us-east-1.amazonaws.com",
                steps: "In SES, verify your domain. Then open “SMTP settings”, copy the endpoint of your region, and create SMTP credentials. They are not your AWS access keys.",
                user: User::Asked("SMTP user name"),
                password_label: "SMTP password",
                rate: "1 a second",
                burst: 1,
                quotas: "200 a day",
                plan: "This is the sandbox, which mails only addresses that you have verified. Ask for production access, and enter the limits on your account dashboard.",
                ..OTHER
            },
            Self::Postmark => PresetFacts {
                name: "Postmark",
                host: "smtp.postmarkapp.com",
                steps: "In Postmark, verify your domain under “Sender Signatures”. Then open your server, and copy its token from “API Tokens”.",
                user: User::SameAsPassword,
                password_label: "Server API token",
                quotas: "100 a month",
                plan: "This is the free plan. A paid one has no fixed limit, so leave it empty for that.",
                ..OTHER
            },
            Self::Mailgun => PresetFacts {
                name: "Mailgun",
                host: "smtp.mailgun.org",
                steps: "In Mailgun, add your domain. Then open its “SMTP credentials”, and add a user. For a domain in the EU region, the server is smtp.eu.mailgun.org.",
                user: User::Asked("SMTP login"),
                password_label: "SMTP password",
                quotas: "100 a day",
                plan: "This is the free plan. Change it if yours allows more.",
                spf: Some(("mailgun.org", "")),
                dkim_selectors: &["mx", "smtp", "k1", "krs", "pic", "mailo", "s1", "pdk1", "pdk2"],
                ..OTHER
            },
            Self::SendGrid => PresetFacts {
                name: "SendGrid",
                host: "smtp.sendgrid.net",
                steps: "In SendGrid's settings, authenticate your domain under “Sender Authentication”. Then create an API key that may use “Mail Send”.",
                user: User::Fixed("apikey"),
                password_label: "API key",
                quotas: "100 a day",
                plan: "This is the trial. Change it if your plan allows more.",
                dkim_selectors: &["s1", "s2"],
                ..OTHER
            },
            Self::Brevo => PresetFacts {
                name: "Brevo",
                host: "smtp-relay.brevo.com",
                steps: "In Brevo, authenticate your domain. Then open “SMTP & API”, copy the login, and generate an SMTP key. An API key does not work here.",
                user: User::Asked("SMTP login"),
                password_label: "SMTP key",
                quotas: "300 a day",
                plan: "This is the free plan. Change it if yours allows more.",
                dkim_selectors: &["brevo1", "brevo2", "mail"],
                ..OTHER
            },
            Self::Resend => PresetFacts {
                name: "Resend",
                steps: "In Resend, add your domain. Then create an API key. One that may only send is enough.",
                user: User::SameAsPassword,
                password_label: "API key",
                rate: "2 a second",
                burst: 1,
                quotas: "100 a day, 3000 a month",
                plan: "This is the free plan. Change it if yours allows more.",
                spf: Some(("amazonses.com", "send.")),
                dkim_selectors: &["resend"],
                ..OTHER
            },
            Self::Google => PresetFacts {
                name: "Google Workspace",
                host: "smtp.gmail.com",
                steps: "In your Google account, turn on 2-Step Verification, and create an app password. Your usual password does not work here. Send from the account's own address, or one of its aliases.",
                user: User::Asked("The account's address"),
                password_label: "App password",
                rate: "1 a second",
                burst: 10,
                quotas: "2000 a day",
                plan: "A trial allows 500 a day. The mail that you write yourself counts too.",
                spf: Some(("_spf.google.com", "")),
                dkim_selectors: &["google"],
            },
            Self::Smtp => OTHER,
        }
    }
}
