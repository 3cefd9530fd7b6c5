//! Mail addresses: which are accepted, and when two are the same.

use std::str::FromStr;

use idna::AsciiDenyList;

use crate::field_error::FieldError;
use crate::products::form_fields::EMAIL;
use i18n::Phrase;

const MAX_BYTES: usize = 254;
const MAX_LOCAL_BYTES: usize = 64;
const MAX_LABEL_BYTES: usize = 63;
/// A domain can shrink on its way to ASCII, but not by more than this allows for.
const MAX_TYPED_BYTES: usize = 4 * MAX_BYTES;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EmailAddress {
    typed: String,
    local: String,
    domain: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AddressError {
    Empty,
    NoAtSign,
    TooLong,
    LocalPart,
    Domain,
}

impl From<AddressError> for Phrase {
    fn from(error: AddressError) -> Self {
        Self::new(match error {
            AddressError::Empty => "address-empty",
            AddressError::NoAtSign => "address-no-at-sign",
            AddressError::TooLong => "address-too-long",
            AddressError::LocalPart => "address-local-part",
            AddressError::Domain => "address-domain",
        })
    }
}

impl FromStr for EmailAddress {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let visible = text.replace(is_invisible, "");
        let typed = visible
            .trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200c}' | '\u{200d}'));
        if typed.is_empty() {
            return Err(AddressError::Empty);
        }
        if typed.len() > MAX_TYPED_BYTES {
            return Err(AddressError::TooLong);
        }
        let (local, domain) = typed.rsplit_once('@').ok_or(AddressError::NoAtSign)?;
        if !local.split('.').all(is_atom) {
            return Err(AddressError::LocalPart);
        }
        let domain = ascii_domain(domain).ok_or(AddressError::Domain)?;
        if local.len() > MAX_LOCAL_BYTES || local.len() + 1 + domain.len() > MAX_BYTES {
            return Err(AddressError::TooLong);
        }
        Ok(Self { typed: typed.into(), local: local.into(), domain })
    }
}

/// What copying from a page, a chat or a spreadsheet brings along unseen: soft hyphens, zero-width
/// spaces, marks of direction and byte order marks. Not the two joiners, which some domains have.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

fn is_atom(atom: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-/=?^_`{|}~".contains(c);
    !atom.is_empty() && atom.chars().all(allowed)
}

/// The lower-case ASCII form of a domain that mail can be sent to.
pub fn ascii_domain(domain: &str) -> Option<String> {
    let ascii = idna::domain_to_ascii_cow(domain.as_bytes(), AsciiDenyList::STD3).ok()?;
    let is_label = |label: &str| {
        (1..=MAX_LABEL_BYTES).contains(&label.len())
            && !label.starts_with('-')
            && !label.ends_with('-')
    };
    let (_, last) = ascii.rsplit_once('.')?;
    let valid = ascii.split('.').all(is_label) && !last.bytes().all(|b| b.is_ascii_digit());
    valid.then(|| ascii.into_owned())
}

impl EmailAddress {
    pub fn as_typed(&self) -> &str {
        &self.typed
    }

    pub fn domain(&self) -> &str {
        &self.domain
    }

    /// The domain and each one above it, short of the top level.
    pub fn domain_and_parents(&self) -> impl Iterator<Item = &str> {
        std::iter::successors(Some(self.domain()), |domain| Some(domain.split_once('.')?.1))
            .filter(|domain| domain.contains('.'))
    }

    /// What mail is addressed to: the local part as typed, at the ASCII domain.
    pub fn for_delivery(&self) -> String {
        [&self.local, "@", &self.domain].concat()
    }

    /// The key that entries are found by. It is equal for two spellings of one address.
    pub fn key(&self) -> String {
        let mut key = self.for_delivery();
        key.make_ascii_lowercase();
        key
    }

    /// A key that is equal for addresses that reach one inbox. It caps mail and credit, and never
    /// merges entries.
    pub fn mailbox(&self) -> String {
        let untagged = self.local.split('+').next().unwrap_or_default().to_ascii_lowercase();
        if self.is_at_gmail() {
            return format!("{}@gmail.com", untagged.replace('.', ""));
        }
        format!("{untagged}@{}", self.domain)
    }

    pub fn is_at_gmail(&self) -> bool {
        matches!(self.domain(), "gmail.com" | "googlemail.com")
    }

    /// Whether proving one of these addresses proves the other. Gmail is the only provider whose
    /// spellings we know to have one owner.
    pub fn has_same_owner_as(&self, other: &Self) -> bool {
        self.key() == other.key() || (self.is_at_gmail() && self.mailbox() == other.mailbox())
    }

    /// Hides most of the address, and leaves enough for someone who knows it to recognise it.
    pub fn masked(&self) -> String {
        format!("{}@{}", self.masked_name(), self.domain)
    }

    /// Masks the address for public view. The domain is left out, since it can name a person by
    /// itself.
    pub fn masked_name(&self) -> String {
        let shown = if self.local.len() > 4 { 2 } else { 1 };
        self.local.chars().take(shown).chain("•••".chars()).collect()
    }
}

pub fn parse_address(text: &str) -> Result<EmailAddress, Vec<FieldError>> {
    text.parse().map_err(|error| vec![FieldError::new(EMAIL, Phrase::from(error))])
}

#[cfg(test)]
mod tests {
    use super::AddressError::*;
    use super::*;

    fn parse(text: &str) -> EmailAddress {
        text.parse().unwrap()
    }

    #[test]
    fn each_refusal_names_its_cause() {
        let long_local = format!("{}@example.com", "a".repeat(65));
        let long_label = format!("ann@{}.com", "a".repeat(64));
        let long_whole = format!("{}@{}com", "a".repeat(64), "abcdefghi.".repeat(19));
        for (text, error) in [
            (" \t", Empty),
            ("ann.example.com", NoAtSign),
            ("@example.com", LocalPart),
            ("a..b@example.com", LocalPart),
            ("\"ann\"@example.com", LocalPart),
            ("ann(work)@example.com", LocalPart),
            ("zoë@example.com", LocalPart),
            ("ann\r\nBcc: bob@example.com", LocalPart),
            ("ann@localhost", Domain),
            ("ann@[192.0.2.1]", Domain),
            ("ann@192.0.2.1", Domain),
            ("ann@example.com.", Domain),
            ("ann@-example.com", Domain),
            ("ann@ex_ample.com", Domain),
            ("ann@exam\0ple.com", Domain),
            (&long_label, Domain),
            (&long_local, TooLong),
            (&long_whole, TooLong),
        ] {
            assert_eq!(text.parse::<EmailAddress>(), Err(error), "{text:?}");
        }
    }

    #[test]
    fn spellings_of_one_address_share_a_key_and_stay_as_typed() {
        let address = parse("  O'Neil+Beta@Bücher.Example\n");
        assert_eq!(address.as_typed(), "O'Neil+Beta@Bücher.Example");
        assert_eq!(address.for_delivery(), "O'Neil+Beta@xn--bcher-kva.example");
        assert_eq!(address.key(), parse("o'neil+beta@xn--bcher-kva.example").key());
    }

    #[test]
    fn a_mailbox_drops_tags_everywhere_and_dots_only_at_gmail() {
        assert_eq!(parse("A.nn+1@GoogleMail.com").mailbox(), "ann@gmail.com");
        assert_eq!(parse("A.nn+1@example.com").mailbox(), "a.nn@example.com");
    }
}
