//! The token of an unsubscribe link. It carries the address that was mailed, encrypted, so the link
//! works for that address even once its entry is corrected, purged or erased.

use crate::id::Id;
use crate::keys::{KeyId, Keys};
use crate::line::address::EmailAddress;
use crate::products::Slug;
use crate::token::{self, BASE32, Purpose, Token};
use clock::Time;

pub struct UnsubscribeToken {
    pub entry: Id,
    /// `None` in a link that names only its entry, as a sample's and an earlier version's do.
    pub mailed_to: Option<(Slug, EmailAddress)>,
}

impl UnsubscribeToken {
    /// Whether the link is from a test mail, whose sample person is on no list.
    pub fn is_sample(&self) -> bool {
        self.entry == Id::MIN
    }

    /// Gives the same text each time, since a mail that is retried must stay the same message.
    pub fn sign_with(&self, keys: &Keys, key_id: KeyId) -> String {
        let sign = |purpose| Token::lasting(purpose, self.entry, 0).sign_with(keys, key_id);
        let encrypted = self.mailed_to.as_ref().and_then(|(product, address)| {
            let recipient = format!("{product} {}", address.key());
            keys.encrypt_repeatably(&self.entry.to_string(), &recipient)
        });
        match encrypted {
            Some(bytes) => sign(Purpose::UnsubscribeAddress) + &BASE32.encode(&bytes),
            None => sign(Purpose::Unsubscribe),
        }
    }

    pub fn verify(text: &str, keys: &Keys, now: Time) -> Option<Self> {
        let (signed, encrypted) = token::bare(text).split_at_checked(token::TEXT_BYTES)?;
        if encrypted.is_empty() {
            let entry = Token::verify(signed, Purpose::Unsubscribe, keys, now)?.subject;
            return Some(Self { entry, mailed_to: None });
        }
        let entry = Token::verify(signed, Purpose::UnsubscribeAddress, keys, now)?.subject;
        let bytes = BASE32.decode(encrypted.as_bytes()).ok()?;
        let recipient = keys.decrypt_bytes(&entry.to_string(), bytes)?;
        let (product, address) = recipient.split_once(' ')?;
        Some(Self { entry, mailed_to: Some((product.parse().ok()?, address.parse().ok()?)) })
    }
}
