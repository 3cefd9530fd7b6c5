//! A list of domains, as people paste or publish one.

use crate::line::address::ascii_domain;
use i18n::Phrase;

/// Parses domains that are separated by lines or commas. They may have `@`, `*.`, quotes or
/// comments around them, and a heading above.
pub fn parse(list: &str, limit: usize) -> Result<Vec<String>, Phrase> {
    let mut domains = Vec::new();
    // A heading is an error only if no domain follows it.
    let mut heading_error = None;
    for (index, line) in list.lines().enumerate() {
        let before_comment = line.split('#').next().unwrap_or_default();
        let words = before_comment.split([',', ';', ' ', '\t', '"', '[', ']', '\u{feff}']);
        for word in words.filter(|word| !word.is_empty()) {
            let not_a_domain = || {
                Phrase::english(format!(
                    "Line {}: “{word:.80}” is not a domain, such as example.com.",
                    index + 1
                ))
            };
            match ascii_domain(word.trim_start_matches(['*', '@', '.'])) {
                Some(domain) => domains.push(domain),
                None if domains.is_empty() && !line.contains('.') => {
                    heading_error.get_or_insert_with(not_a_domain);
                }
                None => return Err(not_a_domain()),
            }
            if domains.len() > limit {
                return Err(Phrase::english(format!(
                    "That is more than {limit} domains, which is the limit."
                )));
            }
        }
    }
    match heading_error {
        Some(error) if domains.is_empty() => Err(error),
        _ => Ok(domains),
    }
}
