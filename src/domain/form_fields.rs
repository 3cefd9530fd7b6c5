//! The names of the join form's own fields, which no question may take.

use super::source;

pub const EMAIL: &str = "email";
pub const REFERRAL: &str = "ref";
pub const LOCALE: &str = "locale";
pub const CAPTCHA: &str = "captchaToken";
/// People never see this field, so whatever fills it is a script.
pub const HONEYPOT: &str = "leave_empty";

pub fn is_reserved(name: &str) -> bool {
    [EMAIL, REFERRAL, LOCALE, CAPTCHA, HONEYPOT, "answers", "product"].contains(&name)
        || source::FIELDS.contains(&name)
}
