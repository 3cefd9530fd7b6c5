//! The codes of authenticator apps (RFC 6238): six digits, from SHA-1, for 30 seconds each.

use data_encoding::BASE32_NOPAD;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use clock::Time;

/// Makes a secret in base32, which is how the apps take it.
pub fn new_secret() -> String {
    BASE32_NOPAD.encode(&rand::random::<[u8; 20]>())
}

/// The time step whose code this is. A clock may be one step fast or slow.
pub fn step_of(secret: &str, code: &str, now: Time) -> Option<i64> {
    let secret = BASE32_NOPAD.decode(secret.as_bytes()).ok()?;
    let totp = totp_rs::Builder::new().with_secret(secret).build().ok()?;
    totp.check(code, now.seconds().try_into().ok()?)?.try_into().ok()
}

/// What an app reads from the QR code.
pub fn link(secret: &str, account: &str) -> String {
    let account = utf8_percent_encode(account, NON_ALPHANUMERIC);
    format!("otpauth://totp/Waitlist:{account}?secret={secret}&issuer=Waitlist")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn step(code: &str, seconds: i64) -> Option<i64> {
        step_of(&BASE32_NOPAD.encode(b"12345678901234567890"), code, Time::from_seconds(seconds))
    }

    /// The last six digits of those in its appendix B.
    #[test]
    fn codes_agree_with_rfc_6238() {
        for (seconds, code) in [
            (59, "287082"),
            (1_111_111_109, "081804"),
            (1_234_567_890, "005924"),
            (20_000_000_000, "353130"),
        ] {
            assert_eq!(step(code, seconds), Some(seconds / 30));
        }
    }

    #[test]
    fn a_code_is_good_from_the_step_before_its_own_to_the_one_after() {
        let good = [-31, -30, 59, 60].map(|late| step("005924", 1_234_567_890 + late).is_some());
        assert_eq!(good, [false, true, true, false]);
    }

    #[test]
    fn only_all_six_digits_make_a_code() {
        for code in ["", "5924", "0005924", "005925", "００５９２４"] {
            assert_eq!(step(code, 1_234_567_890), None, "{code}");
        }
    }
}
