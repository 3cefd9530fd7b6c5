//! Shares, and when there are enough people for one to mean something.

use domain::page::funnel::Counts;

/// A share of fewer people than this is mostly chance.
pub const ENOUGH: i64 = 20;

/// Shows a rate that is given in percent. One near either end keeps a decimal, and is never rounded
/// to that end.
pub fn rate_text(rate: Option<f64>) -> String {
    match rate {
        None => "–".into(),
        Some(rate) if (rate > 0.0 && rate < 9.95) || (99.5..100.0).contains(&rate) => {
            format!("{:.1}%", rate.clamp(0.1, 99.9))
        }
        Some(rate) => format!("{rate:.0}%"),
    }
}

/// The percentage of visitors who joined. It is not known where people came without a view, as by
/// an import, and outnumber the visitors.
pub fn conversion(Counts { views, joins, .. }: Counts) -> Option<f64> {
    (views > 0 && joins <= views).then(|| 100.0 * joins as f64 / views as f64)
}

/// Confirmations as a percentage of joins. It stops at 100, which those who joined before the
/// period and confirmed in it could pass.
pub fn confirmation_rate(Counts { joins, confirms, .. }: Counts) -> Option<f64> {
    (joins > 0).then(|| 100.0 * confirms.min(joins) as f64 / joins as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_none_is_0_percent_and_only_all_is_100() {
        let rates = [0.0, 0.02, 4.25, 40.0, 99.96, 100.0].map(|rate| rate_text(Some(rate)));
        assert_eq!(rates, ["0%", "0.1%", "4.2%", "40%", "99.9%", "100%"]);
    }
}
