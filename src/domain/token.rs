//! The signed tokens that links carry. None is stored.
//!
//! The bytes are: version (1), key ID (2), purpose (1), subject (16), generation (4), expiry in
//! Unix seconds or 0 (4), and a MAC of all that (16). Numbers are big-endian.

use std::sync::LazyLock;

use data_encoding::{Encoding, Specification};

use crate::id::Id;
use crate::keys::{KeyId, Keys, MAC_BYTES};
use clock::Time;

const VERSION: u8 = 1;
const LABEL: &str = "token";
/// The length of every token's text.
pub const TEXT_BYTES: usize = 71;

/// Letters and digits only, because mail clients cut `-` and `_` off the end of a link.
#[expect(clippy::expect_used, reason = "the alphabet is a constant")]
pub static BASE32: LazyLock<Encoding> = LazyLock::new(|| {
    let mut specification = Specification::new();
    specification.symbols.push_str(crate::referrals::code::ALPHABET);
    specification.encoding().expect("32 distinct symbols")
});

/// The numbers are in links already sent, and never change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Confirm = 1,
    Status = 2,
    Unsubscribe = 3,
    /// Downloading or erasing one's data.
    Data = 4,
    /// Creating the first admin.
    SetUp = 5,
    /// Accepting an invitation to the console.
    JoinTeam = 6,
    Invite = 7,
    /// The page that follows leaving, erasing or replacing links. It opens nothing else.
    Receipt = 8,
    ResetPassword = 9,
    /// Unsubscribing, with the address that was mailed behind the token.
    UnsubscribeAddress = 10,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Token {
    pub purpose: Purpose,
    pub subject: Id,
    pub generation: i64,
    pub expires_at: Option<Time>,
}

impl Token {
    pub fn lasting(purpose: Purpose, subject: Id, generation: i64) -> Self {
        Self { purpose, subject, generation, expires_at: None }
    }

    pub fn until(self, expires_at: Time) -> Self {
        Self { expires_at: Some(expires_at), ..self }
    }

    pub fn sign(&self, keys: &Keys) -> String {
        self.sign_with(keys, keys.current_id())
    }

    pub fn sign_with(&self, keys: &Keys, key_id: KeyId) -> String {
        let (key_id, key) = keys.signing(key_id);
        let clamp = |number: i64| u32::try_from(number).unwrap_or(u32::MAX).to_be_bytes();
        let mut bytes = [
            &[VERSION][..],
            key_id,
            &[self.purpose as u8],
            &self.subject.to_bytes(),
            &clamp(self.generation),
            &clamp(self.expires_at.map_or(0, Time::seconds)),
        ]
        .concat();
        bytes.extend(key.mac(LABEL, &bytes));
        BASE32.encode(&bytes)
    }

    /// The token in `text`, if it is ours, unexpired and made for `purpose`.
    /// Whether its generation still holds is for the caller to check against the entry.
    pub fn verify(text: &str, purpose: Purpose, keys: &Keys, now: Time) -> Option<Self> {
        let text = bare(text);
        if text.len() != TEXT_BYTES {
            return None;
        }
        let bytes = BASE32.decode(text.as_bytes()).ok()?;
        let (signed, mac) = bytes.split_last_chunk::<MAC_BYTES>()?;
        let (&[version, id_high, id_low, made_for], rest) = signed.split_first_chunk()?;
        let (subject, rest) = rest.split_first_chunk()?;
        let (generation, expiry) = rest.split_first_chunk()?;
        let expiry = u32::from_be_bytes(expiry.try_into().ok()?);

        let token = Self {
            purpose,
            subject: Id::from_bytes(*subject),
            generation: u32::from_be_bytes(*generation).into(),
            expires_at: (expiry != 0).then(|| Time::from_seconds(expiry.into())),
        };
        let ours = keys
            .verifying()
            .any(|(id, key)| *id == [id_high, id_low] && key.verifies(LABEL, signed, mac));
        let alive = token.expires_at.is_none_or(|expires_at| now < expires_at);
        (ours && alive && version == VERSION && made_for == purpose as u8).then_some(token)
    }
}

/// A token without what its link picks up on the way: the punctuation of a sentence around it, or
/// another site's `?utm_source=x` behind it.
pub fn bare(text: &str) -> &str {
    text.split(|c: char| !c.is_ascii_alphanumeric()).find(|run| !run.is_empty()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::Purpose::*;
    use super::*;

    const NOW: Time = Time::LONG_AGO;

    fn keys(current: &str, previous: Option<&str>) -> Keys {
        Keys::new(current, previous, "hashing")
    }

    fn sample() -> Token {
        Token::lasting(Confirm, Id::from_bytes([7; 16]), 3).until(Time::from_seconds(1000))
    }

    #[test]
    fn the_format_of_links_already_sent_does_not_change() {
        insta::assert_snapshot!(sample().sign(&keys("one", None)), @"07xtw0870w3ge1r70w3ge1r70w3ge1r7000000r0001ygvc479xy225k8fdmtf2dtpwsjxr");
    }

    #[test]
    fn a_token_is_good_for_its_purpose_until_it_expires() {
        let keys = keys("one", None);
        let text = sample().sign(&keys);
        assert_eq!(Token::verify(&text, Confirm, &keys, Time::from_seconds(999)), Some(sample()));
        assert_eq!(Token::verify(&text, Confirm, &keys, Time::from_seconds(1000)), None);
        assert_eq!(Token::verify(&text, Status, &keys, NOW), None);
    }

    #[test]
    fn the_previous_key_still_verifies_and_an_older_one_does_not() {
        let text = sample().sign(&keys("one", None));
        assert!(Token::verify(&text, Confirm, &keys("two", Some("one")), NOW).is_some());
        assert!(Token::verify(&text, Confirm, &keys("three", Some("two")), NOW).is_none());
    }

    #[test]
    fn no_changed_or_shortened_token_verifies() {
        let keys = keys("one", None);
        let text = sample().sign(&keys);
        for index in 0..text.len() {
            assert_eq!(Token::verify(&text[..index], Confirm, &keys, NOW), None);
            for symbol in crate::referrals::code::ALPHABET.chars() {
                let changed = format!("{}{symbol}{}", &text[..index], &text[index + 1..]);
                let verified = Token::verify(&changed, Confirm, &keys, NOW);
                assert_eq!(verified.is_some(), changed == text, "{changed}");
            }
        }
    }

    #[test]
    fn ten_thousand_tokens_of_each_kind_hold_only_lower_case_letters_and_digits() {
        let keys = keys("one", None);
        for purpose in [Confirm, Status, Unsubscribe, Data, SetUp, JoinTeam, Invite] {
            for number in 0..10_000u128 {
                let text =
                    Token::lasting(purpose, Id::from_bytes(number.to_be_bytes()), 0).sign(&keys);
                assert!(text.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit()));
            }
        }
    }
}
