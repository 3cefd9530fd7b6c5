//! The code in a ticket's share link, which is its serial, encrypted.

use speck_cipher::Speck64_128;
use speck_cipher::cipher::{BlockCipherDecrypt, BlockCipherEncrypt, KeyInit};

use crate::keys::Keys;
use crate::products::Product;
use crate::referrals::code::{GivenCode, parse_base32};
use crate::token::BASE32;

/// Longer than a referral code, so that the two never meet.
const CODE_LENGTH: usize = 13;
/// The rest of a code's 64 bits are zero, which tells a code from any other text.
pub const SERIAL_BITS: u32 = 40;

/// Turns one product's serials into the codes of share links, and back. A keyed permutation needs
/// no index, and lets nobody guess another ticket's link.
pub struct TicketCodes(Speck64_128);

impl TicketCodes {
    pub fn of(product: &Product, keys: &Keys) -> Self {
        let which = format!("{} {}", product.slug, product.created_at.millis());
        Self(Speck64_128::new(&keys.derive("ticket codes", &which).into()))
    }

    pub fn code(&self, serial: i64) -> String {
        let mut block = serial.to_be_bytes().into();
        self.0.encrypt_block(&mut block);
        BASE32.encode(&block)
    }

    pub fn serial(&self, code: &GivenCode) -> Option<i64> {
        let bytes = BASE32.decode(parse_base32(&code.to_string(), CODE_LENGTH)?.as_bytes()).ok()?;
        let mut block = <[u8; 8]>::try_from(bytes).ok()?.into();
        self.0.decrypt_block(&mut block);
        Some(i64::from_be_bytes(block.into())).filter(|serial| serial >> SERIAL_BITS == 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn codes(slug: &str) -> TicketCodes {
        TicketCodes::of(
            &Product::new(slug.parse().unwrap()),
            &Keys::new("signing", None, "hashing"),
        )
    }

    #[test]
    fn a_code_gives_its_serial_back_on_its_own_product_alone() {
        for serial in (1..2000).chain([(1 << SERIAL_BITS) - 1]) {
            let code = GivenCode::parse(&codes("one").code(serial).to_uppercase()).unwrap();
            assert_eq!(codes("one").serial(&code), Some(serial));
            assert_eq!(codes("two").serial(&code), None);
            assert_eq!(code.as_ours(), None);
        }
    }
}
