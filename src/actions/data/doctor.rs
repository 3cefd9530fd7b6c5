//! Checks the settings, the services and the data's invariants.

use super::jobs;
use crate::actions::mail::backlog;
use crate::actions::products;
use crate::app::{App, Result};
use crate::config::SHORT_ADMIN_TOKEN;
use crate::db::invariants;
use crate::limits::bounces;

pub struct Finding {
    pub subject: &'static str,
    /// What was found, be it good or bad.
    pub result: std::result::Result<String, String>,
}

pub async fn examine(app: &App) -> Result<Vec<Finding>> {
    let settings = match app.config.check_for_serving() {
        Err(error) => Err(error.to_string()),
        Ok(()) if app.config.has_short_admin_token() => Err(SHORT_ADMIN_TOKEN.into()),
        Ok(()) => Ok(()),
    };
    let engine = if app.db.is_sqlite() { "SQLite" } else { "PostgreSQL" };
    let backend = app.limiter.backend();
    let limiter = match app.limiter.probe().await {
        Ok(()) => Ok(format!("counting in {backend}")),
        Err(error) => Err(format!("cannot count in {backend} (REDIS_URL): {error}")),
    };
    let backlog = backlog::measure(app).await?;
    let outbox = match backlog.transport.fault.as_ref().filter(|_| backlog.is_paused()) {
        Some(fault) => Err(format!("{} waiting, and sending is paused: {fault}", backlog.mails)),
        None => match bounces::reason(&backlog.transport) {
            Some(reason) => {
                Err(format!("bulk mail is paused until you resume it in the console. {reason}"))
            }
            None => Ok(format!("{} waiting", backlog.mails)),
        },
    };
    let violations = violations(app).await?;
    let data = match violations.is_empty() {
        true => Ok("positions, counts, scores, ranks and credits agree with a recount".into()),
        false => Err(violations.join("; ")),
    };
    let findings = [
        ("settings", settings.map(|()| format!("serving {}", app.config.base_url.url("/")))),
        ("database", Ok(format!("{engine} takes writes, and its schema is up to date"))),
        ("limiter", limiter),
        ("mail", app.transport.check().await),
        ("outbox", outbox),
        ("jobs", examine_jobs(app).await?),
        ("data", data),
    ];
    Ok(findings.into_iter().map(|(subject, result)| Finding { subject, result }).collect())
}

async fn examine_jobs(app: &App) -> Result<std::result::Result<String, String>> {
    let (nodes, now) = (jobs::of_all_nodes(app).await?, app.clock.now());
    let troubles: Vec<_> = nodes.iter().flatten().filter_map(|job| job.trouble(now)).collect();
    Ok(match nodes.iter().flatten().min_by_key(|job| job.last_success) {
        _ if !troubles.is_empty() => Err(troubles.join("; ")),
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
    }
    Ok(violations)
}
