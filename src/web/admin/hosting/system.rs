//! Whether all is well with the server, with a row that leads to each of its parts.

use askama::Template;

use crate::Console;
use crate::limits::crowds::Notices;
use crate::line::visitor_sign_in;
use crate::text::counted;
use actions::backup;
use actions::hosting::jobs;
use app::Result;
use db::referrals::throwaway_domains;
use web::Answer;

/// It displays as the class of a tag.
#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "snake_case")]
enum Tone {
    Plain,
    Good,
    Warn,
    Bad,
}

struct Row {
    route: &'static str,
    title: &'static str,
    detail: String,
    tone: Tone,
    state: String,
}

#[derive(Template)]
#[template(path = "admin/hosting/system.html")]
struct Page<'a> {
    console: &'a Console,
    rows: [Row; 6],
}

impl Page<'_> {
    /// The titles of the rows that need an owner, separated by commas.
    fn troubled(&self) -> String {
        let troubled = self.rows.iter().filter(|row| matches!(row.tone, Tone::Warn | Tone::Bad));
        Vec::from_iter(troubled.map(|row| row.title)).join(", ")
    }

    /// Whether the top of the page has one of the alerts that no row stands for.
    fn has_alerts(&self) -> bool {
        let app = &self.console.app;
        app.db.shortage().is_some()
            || !app.config.warnings().is_empty()
            || app.https.trouble().is_some()
            || self.console.mail_fault().is_some()
            || self.console.backlog().forecast.brake.is_on()
    }

    fn version(&self) -> &'static str {
        env!("CARGO_PKG_VERSION")
    }
}

pub async fn show(console: Console) -> Answer {
    let rows = [
        backups(&console).await?,
        background_jobs(&console).await?,
        rate_limits(&console).await?,
        time_zone(&console),
        sign_in(&console).await?,
        throwaway(&console).await?,
    ];
    console.answer(&Page { console: &console, rows })
}

async fn backups(console: &Console) -> Result<Row> {
    let health = backup::health(&console.app).await?;
    let (tone, state) = if health.failure.is_some() {
        (Tone::Bad, "Failing")
    } else if health.warning().is_some() {
        (Tone::Warn, "At risk")
    } else if health.is_automatic() {
        (Tone::Good, "Automatic")
    } else {
        (Tone::Plain, "By hand")
    };
    let detail = match &health.last {
        Some(last) => format!("Last made {}", console.time(last.at)),
        None => "None made yet".into(),
    };
    Ok(Row { route: "/backups", title: "Backups", detail, tone, state: state.into() })
}

async fn background_jobs(console: &Console) -> Result<Row> {
    let jobs = jobs::of_all_nodes(&console.app).await?.concat();
    let (tone, state) = match jobs.iter().filter(|job| job.failure.is_some()).count() {
        0 if jobs.is_empty() => (Tone::Plain, "None has run".into()),
        0 => (Tone::Good, "Running".into()),
        failing => (Tone::Bad, format!("{failing} failing")),
    };
    let detail = "Sending, inviting and tidying up".into();
    Ok(Row { route: "/jobs", title: "Background jobs", detail, tone, state })
}

async fn rate_limits(console: &Console) -> Result<Row> {
    let notices = Notices::read(&console.app).await?;
    let (tone, state) = if console.app.limiter.probe().await.is_err() {
        (Tone::Bad, "Not counting")
    } else if !notices.unconfirmed_proxies.is_empty() {
        (Tone::Warn, "Confirm a proxy")
    } else {
        (Tone::Good, "Working")
    };
    let detail = match notices.turned_away.iter().map(|(requests, _)| requests).sum::<i64>() {
        0 => "Nobody turned away since yesterday".into(),
        sum => format!("{} turned away since yesterday", counted(sum, "request", "requests")),
    };
    Ok(Row { route: "/rate-limits", title: "Rate limits", detail, tone, state: state.into() })
}

fn time_zone(console: &Console) -> Row {
    Row {
        route: "/time-zone",
        title: "Time zone",
        detail: "For dates, charts and digests".into(),
        tone: Tone::Plain,
        state: console.zone_name(),
    }
}

async fn sign_in(console: &Console) -> Result<Row> {
    let mut slots = visitor_sign_in::visitors_slots(console).await?;
    slots.retain(|slot| slot.is_on);
    let names = Vec::from_iter(slots.iter().map(|slot| slot.provider.name.as_str())).join(", ");
    let (tone, state, detail) = if slots.is_empty() {
        (Tone::Plain, "Off", "Join with Google, GitHub and others".into())
    } else if slots.iter().any(|slot| slot.failure.is_some()) {
        (Tone::Warn, "Last try failed", names)
    } else {
        (Tone::Good, "On", names)
    };
    let state = state.into();
    Ok(Row { route: "/visitor-sign-in", title: "Visitor sign-in", detail, tone, state })
}

async fn throwaway(console: &Console) -> Result<Row> {
    let count = throwaway_domains::count(&mut *console.read().await?).await?;
    Ok(Row {
        route: "/throwaway-domains",
        title: "Throwaway domains",
        detail: "Flag referrals from disposable inboxes".into(),
        tone: Tone::Plain,
        state: if count == 0 { "None".into() } else { counted(count, "domain", "domains") },
    })
}
