//! Which row of a breakdown converts best, if the numbers can tell.

use super::percent::{ENOUGH, conversion, rate_text};
use domain::page::funnel::Counts;
use i18n::group_digits;

/// A row needs this many joins to lead.
const FEWEST_JOINS: i64 = 3;
/// A lead of fewer standard errors than this could well be chance.
const CLEAR_LEAD: f64 = 2.0;

pub struct Verdict {
    /// The best row's name, with which the sentence starts, if there is one.
    pub best: Option<String>,
    pub sentence: String,
}

impl Verdict {
    /// `what` is the word for a row, such as `source`.
    pub fn of(what: &str, rows: &[(&str, Counts)]) -> Self {
        let mut compared = Vec::new();
        for &(name, counts) in rows.iter().filter(|(_, counts)| counts.views >= ENOUGH) {
            compared.extend(conversion(counts).map(|rate| (rate, name, counts)));
        }
        compared.sort_by(|a, b| b.0.total_cmp(&a.0));
        match compared[..] {
            [(rate, _, best), (second, ..), ..]
                if best.joins >= FEWEST_JOINS
                    && rate_text(Some(rate)) == rate_text(Some(second)) =>
            {
                Self { best: None, sentence: format!("No {what} converts better than all others.") }
            }
            [(rate, name, best), (_, _, second), ..] if best.joins >= FEWEST_JOINS => {
                let share = rate_text(Some(rate));
                let joined =
                    format!("{share} of its {} visitors joined", group_digits(best.views, ","));
                let sentence = if lead(best, second) >= CLEAR_LEAD {
                    format!("converts best: {joined}.")
                } else {
                    format!("converts best so far: {joined}. Its lead could still be chance.")
                };
                Self { best: Some(name.into()), sentence }
            }
            _ => {
                let sentence = format!("Too few people so far to say which {what} converts best.");
                Self { best: None, sentence }
            }
        }
    }
}

/// The gap between two conversions, in standard errors.
fn lead(best: Counts, second: Counts) -> f64 {
    let rate = |it: Counts| it.joins as f64 / it.views as f64;
    let pooled = (best.joins + second.joins) as f64 / (best.views + second.views) as f64;
    let variance = pooled * (1.0 - pooled) * (1.0 / best.views as f64 + 1.0 / second.views as f64);
    if variance > 0.0 { (rate(best) - rate(second)) / variance.sqrt() } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(rows: &[(&'static str, i64, i64)]) -> String {
        let row = |&(name, views, joins)| (name, Counts { views, joins, ..Counts::default() });
        let Verdict { best, sentence } =
            Verdict::of("source", &Vec::from_iter(rows.iter().map(row)));
        format!("{} {sentence}", best.unwrap_or_default())
    }

    #[test]
    fn a_row_wins_only_with_enough_visitors_and_a_clear_lead() {
        let clear =
            verdict(&[("ads", 400, 20), ("blog", 100, 30), ("lucky", 2, 2), ("file", 30, 900)]);
        assert_eq!(clear, "blog converts best: 30% of its 100 visitors joined.");
        assert!(verdict(&[("ads", 40, 10), ("blog", 30, 9)]).ends_with("could still be chance."));
        assert!(verdict(&[("ads", 4000, 1000), ("blog", 4000, 1001)]).contains("No source"));
        assert!(verdict(&[("ads", 400, 20), ("lucky", 2, 2)]).contains("Too few"));
        assert!(verdict(&[("ads", 400, 1), ("blog", 100, 1)]).contains("Too few"));
    }
}
