//! Phrases that many console pages use.

use std::borrow::Borrow;

/// Like `1 entry` or `1,200 entries`.
pub fn counted(count: impl Borrow<i64>, one: &str, many: &str) -> String {
    let count = *count.borrow();
    format!("{} {}", i18n::group_digits(count, ","), if count == 1 { one } else { many })
}

/// Like `12%`. Some are never rounded to none, nor most to all.
pub fn percent(part: impl Borrow<i64>, whole: impl Borrow<i64>) -> String {
    let (part, whole) = (*part.borrow(), *whole.borrow().max(&1));
    match (100.0 * part as f64 / whole as f64).round() as i64 {
        0 if part > 0 => "<1%".into(),
        100 if part < whole => ">99%".into(),
        rounded => format!("{rounded}%"),
    }
}

/// Shows an entry's email address, or "Erased" for the empty address of an erased entry.
pub fn who(email: &str) -> &str {
    if email.is_empty() { "Erased" } else { email }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_none_is_0_percent_and_only_all_is_100() {
        let parts = [0, 1, 120, 999, 1000].map(|part| percent(part, 1000));
        assert_eq!(parts, ["0%", "<1%", "12%", ">99%", "100%"]);
    }
}
