//! What holds for all providers: who mail comes from, and what is checked before it leaves.

use lettre::message::Mailbox;

use super::mail_admin;
use super::providers::{begin_change, commit_change};
use app::{Actor, App, Error, Result};
use config::{BURSTS, Carries, parse_host, parse_sender};
use db::settings;
use domain::boxed;
use i18n::Phrase;
use mail::dns::{self, Finding};

const MAX_SENDER_BYTES: usize = 500;

/// Parses a sender. Gives `None` if the field is left empty.
pub fn parse(field: &str, text: &str) -> Result<Option<Mailbox>> {
    let advice = "Use an address such as hello@example.com, or Example <hello@example.com>. \
                  Put a name that has a comma or a bracket in double quotes.";
    let text = text.trim();
    if text.is_empty() {
        return Ok(None);
    }
    match parse_sender(text) {
        Some(sender) if text.len() <= MAX_SENDER_BYTES => Ok(Some(sender)),
        _ => Err(Error::invalid(field, Phrase::english(advice))),
    }
}

/// What is `None` stays as it is. An empty sender is taken away.
#[derive(Default)]
pub struct SenderChanges<'a> {
    pub from: Option<&'a str>,
    pub bulk_from: Option<&'a str>,
    pub check_domains: Option<bool>,
}

pub async fn change(app: &App, actor: &Actor, changes: SenderChanges<'_>) -> Result<()> {
    let senders = [
        ("from", settings::MAIL_FROM, changes.from, &app.config.mail.from),
        ("bulk_from", settings::MAIL_BULK_FROM, changes.bulk_from, &app.config.mail.bulk_from),
    ];
    let mut tx = begin_change(app).await?;
    for (field, setting, typed, from_environment) in senders {
        let Some(typed) = typed else { continue };
        let sender = parse(field, typed)?;
        match from_environment {
            None => {
                settings::put(&mut tx, setting, sender.map(|it| it.to_string()).as_deref()).await?
            }
            Some(_) if sender == *from_environment => {}
            Some(_) => {
                return Err(Error::invalid(
                    field,
                    Phrase::english("This is set in the server's environment, so change it there."),
                ));
            }
        }
    }
    if let Some(is_on) = changes.check_domains {
        settings::put(&mut tx, settings::CHECK_DOMAINS, is_on.then_some("on")).await?;
    }
    commit_change(app, actor, tx, "Changed the mail settings".into()).await?;
    // The old sender may be what a provider refused.
    mail_admin::end_pause(app).await
}

/// The reserve can be one less than the largest burst. Reserving all of it would stop bulk mail for
/// good.
pub fn largest_reserve(app: &App) -> i64 {
    let bursts =
        app.known_mail_setup().providers.iter().map(|provider| provider.config.burst.into()).max();
    bursts.unwrap_or(*BURSTS.end() as i64) - 1
}

#[boxed]
pub async fn set_reserve(app: &App, actor: &Actor, reserve: i64) -> Result<()> {
    let most = largest_reserve(app);
    if !(0..=most).contains(&reserve) {
        let range =
            format!("Use a number from 0 to {most}, which is one less than can leave at once.");
        return Err(Error::invalid("reserve", Phrase::english(range)));
    }
    let mut tx = begin_change(app).await?;
    settings::set(&mut tx, settings::MAIL_RESERVE, &reserve.to_string()).await?;
    commit_change(app, actor, tx, format!("Set the mail reserve to {reserve}")).await
}

/// Looks up the records of each sender's domain, for the providers that carry its mail.
#[boxed]
pub async fn check_domains(app: &App, selector: &str) -> Result<Vec<Finding>> {
    // People paste the record's whole name.
    let selector = selector.trim().split("._domainkey").next().filter(|it| !it.is_empty());
    let unfit = || {
        Error::invalid(
            "selector",
            Phrase::english("Use the part before “._domainkey”, such as s1."),
        )
    };
    let selector = selector
        .map(|text| parse_host(text).filter(|it| it.len() <= 100).ok_or_else(unfit))
        .transpose()?;
    let setup = app.mail_setup().await?;
    let usual = setup.senders.usual.email.domain();
    let bulk = setup.senders.bulk.as_ref().map_or(usual, |sender| sender.email.domain());
    let examine = async |domain: &str| {
        let sends_from_it = |carries: Carries| {
            (domain == usual && carries.includes(false))
                || (domain == bulk && carries.includes(true))
        };
        let providers = setup
            .providers
            .iter()
            .filter(|it| !it.is_terminal() && sends_from_it(it.config.carries));
        dns::examine(
            &app.dns,
            domain,
            &Vec::from_iter(providers.map(|it| &it.config)),
            selector.as_deref(),
        )
        .await
    };
    let (mut findings, of_bulk) = tokio::join!(examine(usual), async {
        if bulk == usual { Vec::new() } else { examine(bulk).await }
    });
    findings.extend(of_bulk);
    Ok(findings)
}
