//! The period that the Overview is about, and the one before it.

use std::ops::Range;

use jiff::civil::Date;

use crate::Console;
use actions::page::funnel::over_time;
use clock::{DAY, Time};
use domain::page::funnel::{self, Counts};
use domain::products::Slug;
use web::fields::Fields;

/// In days, each with its name. One day is the last 24 hours.
pub const RECENT_PERIODS: [(u64, &str); 5] = [
    (1, "24 hours"),
    (7, "7 days"),
    (30, "30 days"),
    (90, "90 days"),
    (funnel::MAX_DAYS, "365 days"),
];
const USUAL_DAYS: u64 = 30;

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Last(u64),
    Day(Date),
}

pub struct Period {
    choice: Choice,
    /// Its days or hours.
    pub intervals: Vec<Range<Time>>,
    /// The counts in each interval.
    pub counts: Vec<Counts>,
    /// The counts of the period before, up to the same point. `None` if counting began later.
    pub before: Option<Counts>,
    /// Whether anyone has ever visited or joined.
    pub has_begun: bool,
    query: Fields,
}

impl Period {
    pub async fn read(console: &Console, product: &Slug) -> db::Result<Self> {
        let Console { app, zone, .. } = console;
        let mut query = console.query.only(&["days", "day", "source", "chart", "by", "order"]);
        if !query.all("source").iter().all(|name| console.admin.role.may_read_origin(name)) {
            query = query.without("source");
        }
        let now = app.clock.now();
        let began_at = db::page::funnel::began_at(&mut *console.read().await?, product).await?;
        let is_first_day = began_at.is_some_and(|time| time > now - DAY);
        let asked = query.get("days").parse().ok();
        let asked = asked.filter(|asked| RECENT_PERIODS.iter().any(|(days, _)| days == asked));
        let date = query.get("day").parse::<Date>().ok();
        let (choice, intervals) = match date.zip(date.and_then(|date| funnel::day(date, zone))) {
            Some((date, day)) => (Choice::Day(date), funnel::hours_of(day)),
            None => match asked.unwrap_or(if is_first_day { 1 } else { USUAL_DAYS }) {
                1 => (Choice::Last(1), funnel::last_hours(now, zone)),
                days => (Choice::Last(days), funnel::last_days(days, now, zone)),
            },
        };
        // A hidden code has no figures under its own name, which would confirm a guess at it.
        let source = query.find("source").map(|name| console.hidden_codes.masked(name));
        let counts = over_time(app, product, source, &intervals).await?;

        // Today is not over, so it is compared with as much of its counterpart.
        let Range { start, end } = funnel::whole(&intervals);
        let length = end.since(start);
        let mut before = None;
        if began_at.is_some_and(|time| time < start) && start <= now {
            let earlier = start - length..end.min(now) - length;
            before = over_time(app, product, source, &[earlier]).await?.pop();
        }
        Ok(Self { choice, intervals, counts, before, has_begun: began_at.is_some(), query })
    }

    pub fn whole(&self) -> Range<Time> {
        funnel::whole(&self.intervals)
    }

    /// The one source that the figures and the chart are of, if one was chosen.
    pub fn source(&self) -> Option<&str> {
        self.query.find("source")
    }

    pub fn is_by_day(&self) -> bool {
        matches!(self.choice, Choice::Last(2..))
    }

    pub fn is_last(&self, days: &u64) -> bool {
        self.choice == Choice::Last(*days)
    }

    fn length(&self) -> &'static str {
        RECENT_PERIODS.iter().find(|(days, _)| self.is_last(days)).map_or("day", |(_, name)| name)
    }

    pub fn name(&self) -> String {
        match self.choice {
            Choice::Last(_) => format!("Last {}", self.length()),
            Choice::Day(date) => date.strftime("%-d %b %Y").to_string(),
        }
    }

    pub fn name_of_before(&self) -> String {
        format!("the {} before", self.length())
    }

    /// The page's query, with this one part changed. An empty value leaves the part out.
    pub fn with(&self, name: &str, value: &str) -> String {
        let mut query = self.query.without(name);
        if !value.is_empty() {
            query.push(name, value);
        }
        query.encode()
    }

    pub fn of_days(&self, days: &u64) -> String {
        let mut query = self.apart_from_dates();
        query.push("days", days.to_string());
        query.encode()
    }

    pub fn apart_from_dates(&self) -> Fields {
        self.query.without("day").without("days")
    }

    /// The filter for those who joined in this period.
    pub fn filter(&self) -> Fields {
        let Range { start, end } = self.whole();
        let mut filter = Fields::from_iter([("since", start.to_string())]);
        if matches!(self.choice, Choice::Day(_)) {
            filter.push("until", Time::from_seconds(end.seconds() - 1).to_string());
        }
        filter
    }
}
