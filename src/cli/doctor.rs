//! `waitlist doctor`

use std::io::Write;
use std::sync::Arc;

use crate::actions::data::doctor::{self, Finding};
use crate::app::App;
use crate::config::SHORT_ADMIN_TOKEN;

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
    for warning in app.config.warnings().into_iter().filter(|it| *it != SHORT_ADMIN_TOKEN) {
        writeln!(out, "warn  settings {warning}")?;
    }
    anyhow::ensure!(failed.is_empty(), "these checks failed: {}", failed.join(", "));
    Ok(())
}
