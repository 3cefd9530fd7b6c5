//! `waitlist doctor`

use std::io::Write;
use std::sync::Arc;

use actions::hosting::doctor::{self, Finding};
use actions::line::confirming;
use actions::{backup, products};
use app::App;

pub async fn run(app: Arc<App>) -> anyhow::Result<()> {
    let mut out = std::io::stdout();
    let mut failed = Vec::new();
    let is_list_at_risk = backup::health(&app).await?.warning().is_some();
    for Finding { subject, result } in doctor::examine(&app).await? {
        match result {
            Ok(found) if subject == doctor::BACKUPS && is_list_at_risk => {
                writeln!(out, "warn  {subject:9}{found}")?;
            }
            Ok(found) if subject == doctor::PROXIES => writeln!(out, "warn  {subject:9}{found}")?,
            Ok(found) => writeln!(out, "ok    {subject:9}{found}")?,
            Err(cause) => {
                writeln!(out, "FAIL  {subject:9}{cause}")?;
                failed.push(subject);
            }
        }
    }
    if let Some(filling) = app.db.shortage().filter(|shortage| !shortage.stops_writes()) {
        writeln!(out, "warn  database {filling}")?;
    }
    for product in products::all(&app).await? {
        for warning in confirming::warnings(&app, &product.slug).await? {
            let cure = "Mail may be landing in spam. Check your domain at";
            let url = app.config.base_url.url("/admin/mail-domain");
            writeln!(out, "warn  mail     {}: {warning} {cure} {url}", product.slug)?;
        }
    }
    for warning in app.config.warnings() {
        writeln!(out, "warn  settings {warning}")?;
    }
    anyhow::ensure!(failed.is_empty(), "these checks failed: {}", failed.join(", "));
    Ok(())
}
