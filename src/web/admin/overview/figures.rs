//! The period's figures, each against the period before, above the chart of one of them.

use std::cmp::Ordering;

use askama::Template;
use strum::VariantArray;

use super::chart::Chart;
use super::percent::{ENOUGH, confirmation_rate, conversion, rate_text};
use super::period::Period;
use crate::Console;
use domain::page::funnel::Counts;
use i18n::group_digits;

#[derive(Clone, Copy, PartialEq, strum::EnumString, strum::IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
enum Measure {
    Visitors,
    Joined,
    Confirmed,
    Conversion,
    ConfirmationRate,
}

impl Measure {
    fn title(self) -> &'static str {
        match self {
            Self::Visitors => "Visitors",
            Self::Joined => "Joined",
            Self::Confirmed => "Confirmed",
            Self::Conversion => "Visitors who join",
            Self::ConfirmationRate => "Joiners who confirm",
        }
    }

    fn is_rate(self) -> bool {
        matches!(self, Self::Conversion | Self::ConfirmationRate)
    }

    fn of(self, counts: Counts) -> Option<f64> {
        match self {
            Self::Visitors => Some(counts.views as f64),
            Self::Joined => Some(counts.joins as f64),
            Self::Confirmed => Some(counts.confirms as f64),
            Self::Conversion => conversion(counts),
            Self::ConfirmationRate => confirmation_rate(counts),
        }
    }

    fn text(self, counts: Counts) -> String {
        let value = self.of(counts);
        if self.is_rate() {
            rate_text(value)
        } else {
            group_digits(value.unwrap_or(0.0) as i64, ",")
        }
    }

    /// A rate changes by points. So few people that a percentage would mislead change by a count.
    fn change(self, now: Counts, before: Counts) -> Option<Change> {
        let earlier = self.of(before)?;
        let difference = self.of(now)? - earlier;
        let (amount, unit) = if self.is_rate() {
            (difference, if difference.abs().round() == 1.0 { " pt" } else { " pts" })
        } else if earlier < ENOUGH as f64 {
            (difference, "")
        } else {
            (100.0 * difference / earlier, "%")
        };
        let amount = amount.round() as i64;
        let size = group_digits(amount.abs(), ",");
        Some(match amount.cmp(&0) {
            Ordering::Greater => Change { text: format!("+{size}{unit}"), class: "up" },
            Ordering::Less => Change { text: format!("−{size}{unit}"), class: "down" },
            Ordering::Equal => Change { text: "No change".into(), class: "level" },
        })
    }
}

struct Change {
    text: String,
    class: &'static str,
}

struct Figure {
    title: &'static str,
    text: String,
    change: Option<Change>,
    query: String,
    is_charted: bool,
}

#[derive(Template)]
#[template(path = "admin/overview/figures.html")]
pub struct Figures<'a> {
    console: &'a Console,
    period: &'a Period,
    figures: Vec<Figure>,
    chart: Chart,
    has_too_few: bool,
}

impl<'a> Figures<'a> {
    pub fn new(console: &'a Console, period: &'a Period) -> Self {
        let charted = console.query.get("chart").parse().unwrap_or(Measure::Joined);
        let (unit, pattern) =
            if period.is_by_day() { ("day", "%-d %b") } else { ("hour", "%H:%M") };
        let mut total = Counts::default();
        let mut values = Vec::new();
        for (interval, &counts) in period.intervals.iter().zip(&period.counts) {
            total += counts;
            let when = interval.start.in_zone(&console.zone).strftime(pattern).to_string();
            values.push((when, charted.of(counts).unwrap_or(0.0), charted.text(counts)));
        }
        let figure = |&measure: &Measure| Figure {
            title: measure.title(),
            text: measure.text(total),
            change: period.before.and_then(|before| measure.change(total, before)),
            query: period.with("chart", measure.into()),
            is_charted: measure == charted,
        };
        Self {
            console,
            period,
            figures: Measure::VARIANTS.iter().map(figure).collect(),
            chart: Chart::new(charted.title(), unit, values, charted.is_rate()),
            has_too_few: total != Counts::default() && total.joins < ENOUGH,
        }
    }
}
