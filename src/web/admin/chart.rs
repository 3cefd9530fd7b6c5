//! A bar chart of days or hours, as SVG. It is laid out in percent, so that it stretches and its text does not.

use askama::Template;

use i18n::group_digits;

/// The part of a day's width that its bar fills.
const FILL: f64 = 0.76;

#[derive(Template)]
#[template(path = "admin/chart.html")]
pub struct Chart {
    title: &'static str,
    /// `day` or `hour`.
    unit: &'static str,
    bars: Vec<Bar>,
    /// The count at the top line.
    top: i64,
}

struct Bar {
    when: String,
    count: i64,
    x: f64,
    width: f64,
    height: f64,
}

impl Chart {
    pub fn new(
        title: &'static str,
        unit: &'static str,
        counts: Vec<(String, i64)>,
        most: i64,
    ) -> Self {
        let top = round_up(most);
        let step = 100.0 / counts.len() as f64;
        let bar = |(index, (when, count)): (usize, (String, i64))| Bar {
            when,
            count,
            x: (index as f64 + (1.0 - FILL) / 2.0) * step,
            width: FILL * step,
            height: 100.0 * count as f64 / top as f64,
        };
        Self { title, unit, bars: counts.into_iter().enumerate().map(bar).collect(), top }
    }

    fn total(&self) -> i64 {
        self.bars.iter().map(|bar| bar.count).sum()
    }

    fn busiest(&self) -> Option<&Bar> {
        self.bars.iter().filter(|bar| bar.count > 0).max_by_key(|bar| bar.count)
    }

    fn number(&self, number: impl std::borrow::Borrow<i64>) -> String {
        group_digits(*number.borrow(), ",")
    }
}

/// A round number that is no less than `count`, and whose half is whole.
fn round_up(count: i64) -> i64 {
    let count = count.max(1);
    let unit = 10_i64.pow(count.ilog10());
    let tops = [10, 12, 16, 20, 30, 40, 50, 60, 80, 100].map(|tenths| unit * tenths / 10);
    tops.into_iter().find(|top| *top >= count && top % 2 == 0).unwrap_or(count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scale_ends_on_a_round_number() {
        let tops = [0, 1, 3, 9, 10, 11, 130, 4001, 999_999].map(round_up);
        assert_eq!(tops, [2, 2, 4, 10, 10, 12, 160, 5000, 1_000_000]);
    }
}
