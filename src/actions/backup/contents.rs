//! Counts what a backup holds.

use std::fmt;

use i18n::group_digits;

/// What a backup holds, in the numbers by which an owner knows it for the right one.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Contents {
    pub products: i64,
    pub entries: i64,
    pub admins: i64,
}

impl Contents {
    pub(super) fn count(&mut self, table: &str, rows: i64) {
        match table {
            "products" => self.products += rows,
            "entries" => self.entries += rows,
            "admins" => self.admins += rows,
            _ => {}
        }
    }
}

impl fmt::Display for Contents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |number: i64, one: &str, many: &str| {
            format!("{} {}", group_digits(number, ","), if number == 1 { one } else { many })
        };
        write!(
            f,
            "{}, {} and {}",
            count(self.products, "product", "products"),
            count(self.entries, "entry", "entries"),
            count(self.admins, "admin", "admins")
        )
    }
}
