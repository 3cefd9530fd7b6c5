//! A bar chart of days or hours, as SVG. It is laid out in percent, so that it stretches and its text does not.

use askama::Template;

use i18n::group_digits;

/// The part of a day's width that its bar fills.
const FILL: f64 = 0.72;

#[derive(Template)]
#[template(path = "admin/overview/chart.html")]
pub struct Chart {
    title: &'static str,
    /// `day` or `hour`.
    unit: &'static str,
    bars: Vec<Bar>,
    /// What the lines stand for, from the top down.
    scale: [String; 3],
}

struct Bar {
    when: String,
    text: String,
    x: f64,
    width: f64,
    height: f64,
}

impl Chart {
    /// Takes for each bar its time, its value, and that value as it is shown.
    pub fn new(
        title: &'static str,
        unit: &'static str,
        values: Vec<(String, f64, String)>,
        is_rate: bool,
    ) -> Self {
        let most = values.iter().map(|(_, value, _)| value.ceil() as i64).max();
        let top = round_up(most.unwrap_or(0));
        let step = 100.0 / values.len() as f64;
        let bar = |(index, (when, value, text)): (usize, (String, f64, String))| Bar {
            when,
            text,
            x: (index as f64 + (1.0 - FILL) / 2.0) * step,
            width: FILL * step,
            height: 100.0 * value / top as f64,
        };
        let sign = if is_rate { "%" } else { "" };
        Self {
            title,
            unit,
            bars: values.into_iter().enumerate().map(bar).collect(),
            scale: [top, top / 2, 0].map(|line| group_digits(line, ",") + sign),
        }
    }

    fn highest(&self) -> Option<&Bar> {
        self.bars.iter().filter(|bar| bar.height > 0.0).max_by(|a, b| a.height.total_cmp(&b.height))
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
