//! Addresses within what the owner has typed, such as a search or a mail's subject.

use std::collections::HashSet;

use crate::line::address::EmailAddress;

/// Stands where something was that could say who a person is. No address holds it.
pub const BLANK: &str = "…";

/// Each address, with its spelling in the text.
pub fn addresses_in(text: &str) -> Vec<(&str, EmailAddress)> {
    let is_between_words = |c: char| c.is_whitespace() || "<>()[],;:=\"“”".contains(c);
    let mut spellings = vec![text.trim()];
    for word in text.split(is_between_words).filter(|word| word.contains('@')) {
        // Punctuation at either end can belong to the address, or to the sentence.
        spellings.extend([word, word.trim_matches(|c: char| !c.is_alphanumeric())]);
    }
    spellings.dedup();
    spellings.into_iter().filter_map(|spelling| Some((spelling, spelling.parse().ok()?))).collect()
}

/// Blanks the addresses that have these keys. False if the text has none of them.
pub fn blank(text: &mut String, keys: &HashSet<String>) -> bool {
    let before = text.clone();
    for (spelling, address) in addresses_in(&before) {
        if keys.contains(&address.key()) {
            *text = text.replace(spelling, BLANK);
        }
    }
    *text != before
}
