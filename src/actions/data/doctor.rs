//! Checks the settings, the services and the data's invariants.

use crate::actions::mail::backlog;
use crate::actions::products;
use crate::app::{App, Result};
use crate::db::invariants;

pub struct Finding {
    pub subject: &'static str,
    /// What was found, be it good or bad.
    pub result: std::result::Result<String, String>,
}

pub async fn examine(app: &App) -> Result<Vec<Finding>> {
    let settings = app.config.check_for_serving().map_err(|error| error.to_string());
    let engine = if app.db.is_sqlite() { "SQLite" } else { "PostgreSQL" };
    let backend = app.limiter.backend();
    let limiter = match app.limiter.probe().await {
        Ok(()) => Ok(format!("counting in {backend}")),
        Err(error) => Err(format!("cannot count in {backend} (REDIS_URL): {error}")),
    };
    let backlog = backlog::measure(app).await?;
    let outbox = match backlog.transport.fault.as_ref().filter(|_| backlog.is_paused()) {
        Some(fault) => Err(format!("{} waiting, and sending is paused: {fault}", backlog.mails)),
        None => Ok(format!("{} waiting", backlog.mails)),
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
        ("data", data),
    ];
    Ok(findings.into_iter().map(|(subject, result)| Finding { subject, result }).collect())
}

pub async fn violations(app: &App) -> Result<Vec<String>> {
    let mut violations = Vec::new();
    for product in products::all(app).await? {
        violations.extend(invariants::violations(&mut *app.db.read().await?, &product).await?);
    }
    Ok(violations)
}
