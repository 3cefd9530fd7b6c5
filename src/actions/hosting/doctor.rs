//! Checks the settings, the services and the data's invariants.

use futures_util::future::join_all;

use super::{certificate, jobs};
use crate::limits::proxies;
use crate::line::sign_in::providers;
use crate::mail::{backlog, opt_outs};
use crate::team::admins::rights;
use crate::{backup, products};
use app::{App, Result};
use clock::Time;
use config::{Config, sqlite_file};
use db::engine::room::Shortage;
use db::hosting::invariants;
use domain::boxed;

pub const BACKUPS: &str = "backups";
/// A finding with this subject is a warning.
pub const PROXIES: &str = "proxies";

/// What a check found: `Ok` if all is well, and `Err` if the owner has to act.
pub type Outcome = std::result::Result<String, String>;

pub struct Finding {
    pub subject: &'static str,
    pub result: Outcome,
}

#[boxed]
pub async fn examine(app: &App) -> Result<Vec<Finding>> {
    let settings = match ephemeral_database(&app.config) {
        Some(refusal) => Err(refusal),
        None => Ok(format!("serving {}", app.config.base_url.url("/"))),
    };
    let database = examine_database(app).await;
    let backend = app.limiter.backend();
    let limiter = match app.limiter.probe().await {
        Ok(()) => Ok(format!("counting in {backend}")),
        Err(error) => Err(format!("cannot count in {backend} (REDIS_URL): {error}")),
    };
    let backlog = backlog::measure(app).await?;
    let outbox = match backlog.fault() {
        Some(fault) => Err(format!("{} waiting, and sending is paused: {fault}", backlog.mails)),
        None => match backlog.forecast.brake.reason() {
            Some(reason) if backlog.forecast.brake.is_just_restored(app.clock.now()) => {
                Ok(format!("bulk mail waits until you resume it in the console. {reason}"))
            }
            Some(reason) => {
                Err(format!("bulk mail is paused until you resume it in the console. {reason}"))
            }
            None => Ok(format!("{} waiting", backlog.mails)),
        },
    };
    let violations = violations(app).await?;
    let data = if violations.is_empty() {
        Ok("positions, turns, tickets, counts, scores, ranks, credits and codes agree with a recount".into())
    } else {
        Err(violations.join("; "))
    };
    let findings = [
        ("settings", settings),
        ("database", database),
        ("limiter", limiter),
        ("mail", examine_mail(app).await?),
        ("outbox", outbox),
        ("sign-in", examine_sign_in(app).await?),
        ("jobs", examine_jobs(app).await?),
        ("contests", examine_contests(app).await?),
        (BACKUPS, backup::examine(app).await?),
        ("data", data),
    ];
    let https = certificate::examine(app).await?.map(|result| ("https", result));
    let proxies = proxies::warning(app).await?.map(|warning| (PROXIES, Ok(warning)));
    let team = rights::warning(app).await?.map(|warning| ("team", Ok(warning)));
    Ok(findings
        .into_iter()
        .chain(https)
        .chain(proxies)
        .chain(team)
        .map(|(subject, result)| Finding { subject, result })
        .collect())
}

/// Why the database is no place for this server's list, if it will not last.
pub fn ephemeral_database(config: &Config) -> Option<String> {
    config.lasting_disk.refusal(&sqlite_file(&config.database_url)?)
}

async fn examine_database(app: &App) -> Outcome {
    let written = jobs::report(app).await;
    if let Some(shortage) = app.db.shortage().filter(Shortage::stops_writes) {
        return Err(shortage.to_string());
    }
    let engine = if app.db.is_sqlite() { "SQLite" } else { "PostgreSQL" };
    written.map_err(|error| format!("a write to {engine} failed: {error}"))?;
    let space = app.db.space().map(|space| format!(". On its disk, {space}")).unwrap_or_default();
    Ok(format!("{engine} takes writes, and its schema is up to date{space}"))
}

async fn examine_mail(app: &App) -> Result<Outcome> {
    let setup = app.mail_setup().await?;
    let checks = setup.providers.iter().map(|it| it.check(&setup.senders, app.config.mail.timeout));
    let mut found = Vec::new();
    let mut is_sound = true;
    for (provider, result) in setup.providers.iter().zip(join_all(checks).await) {
        if result.is_err() {
            is_sound = false;
        }
        let name = if setup.providers.len() > 1 {
            format!("{}: ", provider.config.name)
        } else {
            String::new()
        };
        let warning = if provider.config.exposes_password() {
            ". Warning: its password travels unencrypted, in the clear. Use STARTTLS or TLS"
        } else {
            ""
        };
        let text = result.unwrap_or_else(|fault| fault);
        let may_be_cut_short = provider.is_from_environment() && text.contains("refused the login");
        let hint = if may_be_cut_short {
            ". In .env, put SMTP_URL in single quotes, or a $ cuts its password short"
        } else {
            ""
        };
        found.push(format!("{name}{text}{hint}{warning}"));
    }
    if found.is_empty() {
        let advice = "no provider is connected, so mail is kept. Connect one in the console, or \
                      set SMTP_URL or RESEND_API_KEY";
        return Ok(Err(advice.into()));
    }
    let found = found.join("; ");
    Ok(if is_sound { Ok(found) } else { Err(found) })
}

async fn examine_sign_in(app: &App) -> Result<Outcome> {
    if let Some(provider) = providers::get(app, config::SignInProvider::TEAM).await?
        && let Err(cause) = app.sign_in.check(&provider, app.clock.now()).await
    {
        return Ok(Err(format!("admins cannot sign in with {}: {cause:#}", provider.name)));
    }
    let providers = providers::all(app).await?;
    for provider in providers.iter() {
        if let Err(cause) = app.sign_in.check(provider, app.clock.now()).await {
            return Ok(Err(format!("visitors cannot sign in with {}: {cause:#}", provider.name)));
        }
    }
    let names = Vec::from_iter(providers.iter().map(|provider| provider.name.as_str())).join(", ");
    if names.is_empty() {
        return Ok(Ok("visitors confirm by mail alone".into()));
    }
    Ok(Ok(format!("visitors are offered {names}. Only a sign-in tests a client's secret")))
}

async fn examine_contests(app: &App) -> Result<Outcome> {
    let awaited =
        db::contests::due(&mut *app.db.read().await?, Time::from_millis(i64::MAX)).await?;
    for contest in &awaited {
        if let Some(why) = &contest.relay_failure {
            let title = &contest.terms.title;
            return Ok(Err(format!(
                "the draw of “{title}” waits for DRAND_URL, or for its round to be pasted in the \
                 console. {why}"
            )));
        }
    }
    Ok(Ok("no draw is held up".into()))
}

async fn examine_jobs(app: &App) -> Result<Outcome> {
    let nodes = jobs::of_all_nodes(app).await?;
    let now = app.clock.now();
    let troubles: Vec<_> = nodes.iter().flatten().filter_map(|job| job.trouble(now)).collect();
    if !troubles.is_empty() {
        return Ok(Err(troubles.join("; ")));
    }
    Ok(match nodes.iter().flatten().min_by_key(|job| job.last_success) {
        None => Ok("no server is running on this database".into()),
        Some(slowest) => {
            Ok(format!("none is stuck, and each has made progress since {}", slowest.last_success))
        }
    })
}

pub async fn violations(app: &App) -> Result<Vec<String>> {
    let mut violations = Vec::new();
    for product in products::all(app).await? {
        violations.extend(invariants::violations(&mut *app.db.read().await?, &product).await?);
        let wrong = opt_outs::disagreements(app, &product.slug).await?.len();
        if wrong > 0 {
            let problem = "entries differ from their addresses' opt-outs";
            violations.push(format!("{}: {problem} ({wrong} wrong)", product.slug));
        }
    }
    Ok(violations)
}
