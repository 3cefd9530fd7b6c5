//! The dashboard's funnel: one period, by source and over time.

use std::ops::Range;

use crate::chart::Chart;
use crate::console::Console;
use crate::line::confirming::Panel;
use actions::line::confirming::Confirming;
use actions::page::funnel::Funnel;
use clock::{DAY, Time};
use domain::page::funnel::{self, Counts};
use domain::products::Slug;
use web::fields::Fields;

/// In days. One is the last 24 hours.
pub const SPANS: [u64; 5] = [1, 7, 30, 90, funnel::MAX_DAYS];
const USUAL_SPAN: u64 = 30;

pub struct Period {
    /// `None` for one day that was picked.
    pub span: Option<u64>,
    pub funnel: Funnel,
    pub charts: [Chart; 3],
    pub confirming: Confirming,
    query: Fields,
}

impl Period {
    pub async fn read(console: &Console, product: &Slug) -> db::Result<Self> {
        let query = console.query.only(&["days", "day", "source"]);
        let zone = &console.zone;
        let now = console.app.clock.now();
        let began_at = db::page::funnel::began_at(&mut *console.read().await?, product).await?;
        let is_first_day = began_at.is_some_and(|time| time > now - DAY);
        let span = query.get("days").parse().ok().filter(|span| SPANS.contains(span));
        let (span, intervals) =
            match query.get("day").parse().ok().and_then(|date| funnel::day(date, zone)) {
                Some(day) => (None, funnel::hours_of(day)),
                None => match span.unwrap_or(if is_first_day { 1 } else { USUAL_SPAN }) {
                    1 => (Some(1), funnel::last_hours(now, zone)),
                    days => (Some(days), funnel::last_days(days, now, zone)),
                },
            };
        let confirming = Confirming::read(&console.app, product, &intervals).await?;
        let mut funnel = Funnel::read(&console.app, product, intervals).await?;
        for source in &mut funnel.sources {
            source.name = console.hidden_codes.masked(&source.name).into();
        }
        let is_by_day = span.is_some_and(|days| days > 1);
        let (unit, pattern) = if is_by_day { ("day", "%-d %b") } else { ("hour", "%H:%M") };
        let counts = funnel.over_time(query.find("source"));
        let label =
            |interval: &Range<Time>| interval.start.in_zone(zone).strftime(pattern).to_string();
        let most = |of: fn(&Counts) -> i64| counts.iter().map(of).max().unwrap_or(0);
        let chart = |title, of: fn(&Counts) -> i64, most| {
            Chart::new(
                title,
                unit,
                funnel.intervals.iter().map(label).zip(counts.iter().map(of)).collect(),
                most,
            )
        };
        let most_people = most(|it| it.joins.max(it.confirms));
        let charts = [
            chart("Views", |it| it.views, most(|it| it.views)),
            chart("Joins", |it| it.joins, most_people),
            chart("Confirmations", |it| it.confirms, most_people),
        ];
        Ok(Self { span, funnel, charts, confirming, query })
    }

    pub fn confirming_panel<'a>(&'a self, console: &'a Console) -> Panel<'a> {
        Panel { console, confirming: &self.confirming }
    }

    /// The one whose charts are shown.
    pub fn source(&self) -> Option<&str> {
        self.query.find("source")
    }

    /// The query for this period and another source, or with an empty one all.
    pub fn of_source(&self, source: &str) -> String {
        let mut query = self.query.without("source");
        query.push("source", source);
        query.encode()
    }

    pub fn of_span(&self, days: &u64) -> String {
        let mut query = self.query.only(&["source"]);
        query.push("days", days.to_string());
        query.encode()
    }
}
