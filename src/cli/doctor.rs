//! `waitlist doctor`

use std::io::Write;
use std::sync::Arc;

use crate::actions::data::doctor::{self, Finding};
use crate::app::App;

pub async fn run(app: Arc<App>) -> anyhow::Result<()> {
    let mut out = std::io::stdout();
    let mut failed = Vec::new();
    for Finding { subject, result } in doctor::examine(&app).await? {
        match result {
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
    for warning in app.config.warnings() {
        writeln!(out, "warn  settings {warning}")?;
    }
    anyhow::ensure!(failed.is_empty(), "these checks failed: {}", failed.join(", "));
    Ok(())
}
