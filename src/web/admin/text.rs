//! Phrases that many console pages use.

use std::borrow::Borrow;

pub use i18n::percent;

/// Like `1 entry` or `1,200 entries`.
pub fn counted(count: impl Borrow<i64>, one: &str, many: &str) -> String {
    let count = *count.borrow();
    format!("{} {}", i18n::group_digits(count, ","), if count == 1 { one } else { many })
}

/// Shows an entry's email address, or "Erased" for the empty address of an erased entry.
pub fn who(email: &str) -> &str {
    if email.is_empty() { "Erased" } else { email }
}
