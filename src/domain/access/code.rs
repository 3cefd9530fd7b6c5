//! Codes that skip the line. A shared code, such as `PRESS`, has many uses. A [guest
//! pass](super::passes) is a code with one use and a host.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::invite::InviteCode;
use crate::id::Id;
use crate::line::label::{Label, LabelKind};
use crate::products::Slug;
use crate::products::form_fields::{ACCESS_CODE, CODE_IN_LINK};
use clock::Time;
use i18n::Phrase;

/// How many uses an owner can give a shared code.
pub const USES: RangeInclusive<i64> = 1..=10_000_000;
/// How many letters and digits a shared code can have.
const SYMBOLS: RangeInclusive<usize> = 3..=32;
/// The name under which a link gives an invite's code to the owner's app.
pub const INVITE_IN_LINK: &str = "invite";
/// The characters that end a value in a link.
const LINK_MARKS: [char; 3] = ['?', '&', '#'];

/// A row of `codes`. The migration explains the columns.
#[derive(Debug, Clone, Serialize, row_derive::FromRow)]
pub struct Code {
    pub id: Id,
    pub product: Slug,
    pub text: String,
    pub key: String,
    pub host_id: Option<Id>,
    pub uses: i64,
    pub used: i64,
    pub expires_at: Option<Time>,
    pub ended_at: Option<Time>,
}

/// Why a code lets nobody in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CodeRefusal {
    Unknown,
    Used,
    Ended,
}

impl CodeRefusal {
    /// The key of the phrase that tells a visitor of the refusal.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Unknown => "code-unknown",
            Self::Used => "code-used",
            Self::Ended => "code-ended",
        }
    }

    /// Like [`Self::explanation`], but with a hint if `text` looks like the six digits of a
    /// confirmation mail, typed into the wrong field.
    pub fn explanation_for(self, text: &str) -> &'static str {
        let symbols = symbols_in(text);
        let is_six_digits = symbols.len() == 6 && symbols.chars().all(|c| c.is_ascii_digit());
        match self {
            Self::Unknown if is_six_digits => "code-unknown-digits",
            _ => self.explanation(),
        }
    }
}

impl Code {
    pub fn new(id: Id, product: Slug, text: String, uses: i64) -> Self {
        Self {
            id,
            product,
            key: key_of(&text),
            text,
            host_id: None,
            uses,
            used: 0,
            expires_at: None,
            ended_at: None,
        }
    }

    pub fn is_pass(&self) -> bool {
        self.host_id.is_some()
    }

    /// Why the code lets nobody in at this time, or `None` if it works.
    pub fn refusal(&self, now: Time) -> Option<CodeRefusal> {
        if self.used >= self.uses {
            return Some(CodeRefusal::Used);
        }
        let has_ended = self.ended_at.is_some() || self.expires_at.is_some_and(|end| end <= now);
        has_ended.then_some(CodeRefusal::Ended)
    }

    /// The tag of everyone who has come in with this shared code.
    pub fn tag(&self) -> Label {
        Label::new(LabelKind::Tag, self.text.to_lowercase())
    }
}

/// The key by which a code is looked up. It ignores letter case and look-alike letters.
pub fn key_of(text: &str) -> String {
    symbols_in(text).to_ascii_lowercase().replace('o', "0").replace(['i', 'l'], "1")
}

/// The letters and digits of the code in what someone has typed or pasted. The text can be the
/// code's whole link, or end in parameters that another site has added.
pub fn symbols_in(text: &str) -> String {
    let text: String = text.chars().map(to_half_width).collect();
    let in_link = text.split(LINK_MARKS).find_map(|pair| {
        let (name, value) = pair.split_once('=')?;
        [CODE_IN_LINK, ACCESS_CODE, INVITE_IN_LINK].contains(&name).then_some(value)
    });
    let from_code = in_link.unwrap_or(&text).trim_start_matches(|c: char| !c.is_alphanumeric());
    let code = from_code.chars().take_while(|c| !LINK_MARKS.contains(c));
    code.filter(|c| c.is_alphanumeric()).take(SYMBOLS.end() + 1).collect()
}

/// Turns a full-width character, as Chinese, Japanese and Korean keyboards type it, into ASCII.
/// Unicode has both sets in the same order.
fn to_half_width(symbol: char) -> char {
    match symbol {
        '！'..='～' => char::from(b'!' + (u32::from(symbol) - u32::from('！')) as u8),
        _ => symbol,
    }
}

/// Checks the text that the owner has typed for a shared code. An empty text gives a random one.
pub fn chosen_text(text: &str) -> Result<String, Phrase> {
    let text = text.trim();
    if text.is_empty() {
        return Ok(InviteCode::generate().to_string().to_uppercase());
    }
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
        && text.ends_with(|c: char| c.is_ascii_alphanumeric());
    if is_plain && text.len() <= *SYMBOLS.end() && SYMBOLS.contains(&key_of(text).len()) {
        return Ok(text.into());
    }
    Err(Phrase::english(format!(
        "Use {} to {} letters, digits and inner hyphens, such as PRESS.",
        SYMBOLS.start(),
        SYMBOLS.end()
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_found_however_it_is_typed() {
        for typed in ["polo-26", " P0L0 26.", "PO1O26?utm_source=x"] {
            assert_eq!(key_of(typed), key_of("POLO-26"));
        }
    }

    #[test]
    fn an_owners_code_fits_in_a_link_and_a_tag() {
        for refused in ["AB", "a-b", "two words", "CAFÉ", "END-", &"A".repeat(33)] {
            assert!(chosen_text(refused).is_err(), "{refused}");
        }
        assert_eq!(chosen_text(" Press-26 "), Ok("Press-26".into()));
    }
}
