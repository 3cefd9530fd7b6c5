//! Checks for free text, from visitors and owners alike.

use i18n::Phrase;

/// Trimmed text on one line, of at most `limit` characters.
pub fn line(text: &str, limit: usize) -> Result<String, Phrase> {
    if text.trim().contains(['\n', '\r']) {
        return Err(Phrase::new("text-one-line"));
    }
    paragraphs(&text.replace('\t', " "), limit)
}

/// Trimmed text with `\n` between its lines, of at most `limit` characters.
pub fn paragraphs(text: &str, limit: usize) -> Result<String, Phrase> {
    let text = text.trim().replace("\r\n", "\n").replace('\r', "\n");
    if text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')) {
        return Err(Phrase::new("text-control-characters"));
    }
    let length = text.chars().count();
    if length > limit {
        let problem = Phrase::new("text-too-long").number("length", length as i64);
        return Err(problem.number("limit", limit as i64));
    }
    Ok(text)
}
