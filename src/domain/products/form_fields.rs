//! The names of the join form's own fields, which no question may take.

use crate::line::source;

pub const EMAIL: &str = "email";
pub const REFERRAL: &str = "ref";
/// A shared code or a guest pass. No question's name can have a hyphen.
pub const ACCESS_CODE: &str = "access-code";
pub const CODE_IN_LINK: &str = "code";
pub const LOCALE: &str = "locale";
pub const CAPTCHA: &str = "captchaToken";
/// People never see this field, so whatever fills it is a script.
pub const HONEYPOT: &str = "leave_empty";

pub fn is_reserved(name: &str) -> bool {
    [EMAIL, REFERRAL, LOCALE, CAPTCHA, HONEYPOT, "answers", "product"].contains(&name)
        || source::FIELDS.contains(&name)
}
