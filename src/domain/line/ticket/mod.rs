//! What every accepted join gets at once: a number and a share link. Nothing about a ticket tells
//! what is known of its address.

pub mod code;
pub mod primary;
pub mod record;
mod share_codes;

use std::time::Duration;

pub use self::share_codes::{SERIAL_BITS, TicketCodes};
use crate::keys::{Keys, MAC_BYTES};
use crate::products::Slug;
use crate::token::{BASE32, bare};
use clock::{Time, days};

/// How long a turn is still held once the confirmation mail was accepted or given up.
pub const HOLD: Duration = days(3);
const LABEL: &str = "ticket";

/// The part of a ticket that its holder may see.
#[derive(Debug, Clone, row_derive::FromRow)]
pub struct Ticket {
    pub product: Slug,
    pub serial: i64,
    /// The place in line that the ticket shows: one more than the people waiting and the tickets
    /// open when it was issued. It is 0 for a search.
    pub number: i64,
    pub created_at: Time,
    /// How many joins its network had made shortly before, which its mail waits longer for.
    pub earlier_joins: i64,
    /// The hash of the address that the ticket's holder typed.
    pub address_hash: Option<String>,
    /// Since when its holder knows that their own request was answered.
    pub confirmed_at: Option<Time>,
}

impl Ticket {
    /// Whether this ticket was issued by "Find my place".
    pub fn is_search(&self) -> bool {
        self.number == 0
    }

    pub fn name(&self) -> TicketName {
        TicketName {
            product: self.product.clone(),
            serial: self.serial,
            created_at: self.created_at,
        }
    }
}

/// What a ticket's token holds. The time tells it from a ticket of an earlier product of that slug.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct TicketName {
    pub product: Slug,
    pub serial: i64,
    pub created_at: Time,
}

impl TicketName {
    pub fn sign(&self, keys: &Keys) -> String {
        let serial = self.serial.to_be_bytes();
        let time = self.created_at.millis().to_be_bytes();
        let text = BASE32.encode(&[&serial, &time, self.product.to_string().as_bytes()].concat());
        keys.seal(LABEL, &text) + &text
    }

    pub fn verify(token: &str, keys: &Keys) -> Option<Self> {
        let (seal, text) = bare(token).split_at_checked(2 * MAC_BYTES)?;
        if !keys.is_sealed(LABEL, text, seal) {
            return None;
        }
        let bytes = BASE32.decode(text.as_bytes()).ok()?;
        let (serial, rest) = bytes.split_first_chunk()?;
        let (time, product) = rest.split_first_chunk()?;
        Some(Self {
            product: str::from_utf8(product).ok()?.parse().ok()?,
            serial: i64::from_be_bytes(*serial),
            created_at: Time::from_millis(i64::from_be_bytes(*time)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_with_any_character_changed_names_no_ticket() {
        let keys = Keys::new("signing", None, "hashing");
        let name = TicketName {
            product: "my-app".parse().unwrap(),
            serial: 7,
            created_at: Time::from_millis(9),
        };
        let token = name.sign(&keys);
        assert_eq!(TicketName::verify(&format!("{token}."), &keys), Some(name));
        for at in 0..token.len() {
            let mut forged = token.clone();
            forged.replace_range(at..=at, if &token[at..=at] == "1" { "2" } else { "1" });
            assert_eq!(TicketName::verify(&forged, &keys), None);
        }
    }
}
