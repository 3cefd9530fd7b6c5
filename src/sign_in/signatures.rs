//! Has `jsonwebtoken` check signatures with `ring`, which TLS needs anyway. Either of its own
//! backends would add a second library of cryptography to the build.

use jsonwebtoken::crypto::{CryptoProvider, JwtVerifier, KeyUtils};
use jsonwebtoken::errors::{ErrorKind, Result};
use jsonwebtoken::signature::{Error as BadSignature, Verifier};
use jsonwebtoken::{Algorithm, DecodingKey, DecodingKeyKind};
use ring::hmac;
use ring::signature::{
    self, RsaParameters, RsaPublicKeyComponents, UnparsedPublicKey, VerificationAlgorithm,
};

static RING: CryptoProvider = CryptoProvider {
    signer_factory: |_, _| Err(ErrorKind::UnsupportedAlgorithm.into()),
    verifier_factory: verifier,
    // These only turn keys into JWKs and thumbprints, which checking a token never does.
    key_utils: KeyUtils::new_unimplemented(),
};

/// Must be called before a token is decoded.
pub fn install() {
    // Fails only when it is installed already.
    let _ = RING.install_default();
}

struct RingVerifier {
    algorithm: Algorithm,
    key: DecodingKey,
}

fn verifier(algorithm: &Algorithm, key: &DecodingKey) -> Result<Box<dyn JwtVerifier>> {
    // Otherwise a public key, which anyone knows, could serve as the secret of an HMAC.
    if algorithm.family() != key.family() {
        return Err(ErrorKind::InvalidAlgorithm.into());
    }
    Ok(Box::new(RingVerifier { algorithm: *algorithm, key: key.clone() }))
}

impl JwtVerifier for RingVerifier {
    fn algorithm(&self) -> Algorithm {
        self.algorithm
    }
}

impl Verifier<Vec<u8>> for RingVerifier {
    fn verify(&self, message: &[u8], tag: &Vec<u8>) -> std::result::Result<(), BadSignature> {
        let signed = Signed { key: self.key.kind(), message, tag };
        let is_valid = match self.algorithm {
            Algorithm::HS256 => signed.by_secret(hmac::HMAC_SHA256),
            Algorithm::HS384 => signed.by_secret(hmac::HMAC_SHA384),
            Algorithm::HS512 => signed.by_secret(hmac::HMAC_SHA512),
            Algorithm::RS256 => signed.by_rsa(&signature::RSA_PKCS1_2048_8192_SHA256),
            Algorithm::RS384 => signed.by_rsa(&signature::RSA_PKCS1_2048_8192_SHA384),
            Algorithm::RS512 => signed.by_rsa(&signature::RSA_PKCS1_2048_8192_SHA512),
            Algorithm::PS256 => signed.by_rsa(&signature::RSA_PSS_2048_8192_SHA256),
            Algorithm::PS384 => signed.by_rsa(&signature::RSA_PSS_2048_8192_SHA384),
            Algorithm::PS512 => signed.by_rsa(&signature::RSA_PSS_2048_8192_SHA512),
            Algorithm::ES256 => signed.by_curve(&signature::ECDSA_P256_SHA256_FIXED),
            Algorithm::ES384 => signed.by_curve(&signature::ECDSA_P384_SHA384_FIXED),
            Algorithm::EdDSA => signed.by_curve(&signature::ED25519),
            _ => false,
        };
        if is_valid { Ok(()) } else { Err(BadSignature::new()) }
    }
}

/// A message, its signature, and the key that is said to have made that.
struct Signed<'a> {
    key: &'a DecodingKeyKind,
    message: &'a [u8],
    tag: &'a [u8],
}

impl Signed<'_> {
    fn by_secret(&self, algorithm: hmac::Algorithm) -> bool {
        let DecodingKeyKind::SecretOrDer(secret) = self.key else { return false };
        hmac::verify(&hmac::Key::new(algorithm, secret), self.message, self.tag).is_ok()
    }

    fn by_rsa(&self, parameters: &RsaParameters) -> bool {
        let DecodingKeyKind::RsaModulusExponent { n, e } = self.key else { return false };
        let key =
            RsaPublicKeyComponents { n: without_leading_zeros(n), e: without_leading_zeros(e) };
        key.verify(parameters, self.message, self.tag).is_ok()
    }

    fn by_curve(&self, algorithm: &'static dyn VerificationAlgorithm) -> bool {
        let DecodingKeyKind::SecretOrDer(point) = self.key else { return false };
        UnparsedPublicKey::new(algorithm, point).verify(self.message, self.tag).is_ok()
    }
}

/// Some providers publish a modulus with a zero byte in front, which `ring` refuses.
fn without_leading_zeros(mut number: &[u8]) -> &[u8] {
    while let [0, rest @ ..] = number {
        number = rest;
    }
    number
}
