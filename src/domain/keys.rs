//! The keys that sign links, and the one that hashes what must not be stored in the clear.

use data_encoding::{BASE64URL_NOPAD, HEXLOWER};
use hmac::{Hmac, KeyInit, Mac};
use ring::aead::{AES_128_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use sha2::Sha256;

/// MACs and hashes keep 128 bits of HMAC-SHA256.
pub const MAC_BYTES: usize = 16;

#[derive(Clone)]
pub struct Key(Hmac<Sha256>);

impl Key {
    #[expect(clippy::expect_used, reason = "HMAC takes a key of any length")]
    pub fn new(secret: &[u8]) -> Self {
        Self(Hmac::new_from_slice(secret).expect("any key length is valid"))
    }

    pub fn generate_secret() -> String {
        HEXLOWER.encode(&rand::random::<[u8; 32]>())
    }

    /// Starting from a label keeps a MAC made for one use from passing in another.
    fn start(&self, label: &str, message: &[u8]) -> Hmac<Sha256> {
        self.0.clone().chain_update(label).chain_update([0]).chain_update(message)
    }

    pub fn mac(&self, label: &str, message: &[u8]) -> [u8; MAC_BYTES] {
        let full = self.start(label, message).finalize().into_bytes();
        std::array::from_fn(|index| full[index])
    }

    pub fn hex_mac(&self, label: &str, message: &str) -> String {
        HEXLOWER.encode(&self.mac(label, message.as_bytes()))
    }

    /// Compares in constant time.
    pub fn verifies(&self, label: &str, message: &[u8], mac: &[u8]) -> bool {
        mac.len() == MAC_BYTES && self.start(label, message).verify_truncated_left(mac).is_ok()
    }

    /// Whether `signature` is the whole, unlabelled HMAC of `message`, as other services make it.
    pub fn verifies_plain(&self, message: &[u8], signature: &[u8]) -> bool {
        self.0.clone().chain_update(message).verify_slice(signature).is_ok()
    }
}

/// Tells signing keys apart without giving anything away.
pub type KeyId = [u8; 2];

pub struct Keys {
    current: (KeyId, Key),
    previous: Option<(KeyId, Key)>,
    /// This key never rotates, since its hashes are kept for good.
    hashing: Key,
}

impl Keys {
    pub fn new(current: &str, previous: Option<&str>, hashing: &str) -> Self {
        let signing = |secret: &str| {
            let key = Key::new(secret.as_bytes());
            let [first, second, ..] = key.mac("key id", b"");
            ([first, second], key)
        };
        Self {
            current: signing(current),
            previous: previous.map(signing),
            hashing: Key::new(hashing.as_bytes()),
        }
    }

    pub fn current_id(&self) -> KeyId {
        self.current.0
    }

    /// The key with this ID, or the current one where that has been retired.
    pub fn signing(&self, id: KeyId) -> &(KeyId, Key) {
        self.verifying().find(|(known, _)| *known == id).unwrap_or(&self.current)
    }

    pub fn verifying(&self) -> impl Iterator<Item = &(KeyId, Key)> {
        std::iter::once(&self.current).chain(&self.previous)
    }

    /// Makes a MAC of a message, in hex, for a cookie or a form to hold.
    pub fn seal(&self, label: &str, message: &str) -> String {
        self.current.1.hex_mac(label, message)
    }

    pub fn is_sealed(&self, label: &str, message: &str, seal: &str) -> bool {
        HEXLOWER.decode(seal.as_bytes()).is_ok_and(|mac| {
            self.verifying().any(|(_, key)| key.verifies(label, message.as_bytes(), &mac))
        })
    }

    /// Encrypts text so that it can be read back only with the same `secret`, and cannot be altered
    /// unnoticed.
    pub fn encrypt(&self, secret: &str, text: &str) -> Option<String> {
        Some(BASE64URL_NOPAD.encode(&self.encrypt_with(rand::random(), secret, text)?))
    }

    /// Gives the same bytes for the same secret and text. The nonce is a MAC of both, so no two
    /// texts share one.
    pub fn encrypt_repeatably(&self, secret: &str, text: &str) -> Option<Vec<u8>> {
        let mac = self.derive("nonce", &format!("{secret}\n{text}"));
        self.encrypt_with(*mac.first_chunk()?, secret, text)
    }

    fn encrypt_with(&self, nonce: [u8; NONCE_LEN], secret: &str, text: &str) -> Option<Vec<u8>> {
        let mut bytes = text.as_bytes().to_vec();
        self.cipher(secret)?
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut bytes)
            .ok()?;
        Some([&nonce[..], &bytes].concat())
    }

    pub fn decrypt(&self, secret: &str, encrypted: &str) -> Option<String> {
        self.decrypt_bytes(secret, BASE64URL_NOPAD.decode(encrypted.as_bytes()).ok()?)
    }

    pub fn decrypt_bytes(&self, secret: &str, mut bytes: Vec<u8>) -> Option<String> {
        let (nonce, rest) = bytes.split_first_chunk_mut()?;
        let text = self
            .cipher(secret)?
            .open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), rest)
            .ok()?;
        String::from_utf8(text.into()).ok()
    }

    fn cipher(&self, secret: &str) -> Option<LessSafeKey> {
        UnboundKey::new(&AES_128_GCM, &self.derive("cipher", secret)).ok().map(LessSafeKey::new)
    }

    /// A key for one use, which never rotates.
    pub fn derive(&self, label: &str, text: &str) -> [u8; MAC_BYTES] {
        self.hashing.mac(label, text.as_bytes())
    }

    /// Makes a keyed hash, which stands in for an address or a network wherever only equality
    /// matters.
    pub fn hash(&self, label: &str, text: &str) -> String {
        self.hashing.hex_mac(label, text)
    }
}
