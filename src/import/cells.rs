//! Reads addresses and numbers as spreadsheets and other tools write them.

use domain::line::address::{AddressError, EmailAddress};

const MAX_COUNT: i64 = 1_000_000_000;

/// Also takes `Ann <ann@example.com>` and `mailto:ann@example.com`, as address books write them.
pub fn address_in(cell: &str) -> Result<EmailAddress, AddressError> {
    let cell = cell.trim();
    let bracketed = cell.strip_suffix('>').and_then(|rest| rest.split_once('<'));
    let bare =
        bracketed.filter(|(name, _)| !name.contains('@')).map_or(cell, |(_, address)| address);
    let bare = bare.strip_prefix("mailto:").unwrap_or(bare);
    // Autocorrection curls apostrophes, and no address can have a curly one.
    bare.parse().or_else(|error| {
        if bare.contains('’') { bare.replace('’', "'").parse() } else { Err(error) }
    })
}

/// Takes `#1,204`, `1.204` and `3.0`. In a whole number, three digits after a mark are thousands.
pub fn whole_number(cell: &str) -> Option<i64> {
    let mut groups: Vec<_> =
        cell.trim_start_matches('#').split([',', '.', '\'', ' ', '\u{a0}', '\u{202f}']).collect();
    if groups.len() > 1 {
        groups.pop_if(|last| matches!(*last, "0" | "00"));
    }
    if groups.iter().skip(1).any(|group| group.len() != 3) {
        return None;
    }
    let number: i64 = groups.concat().parse().ok()?;
    (-MAX_COUNT..=MAX_COUNT).contains(&number).then_some(number)
}
