//! What a provider has said about a visitor's address.

use domain::line::address::EmailAddress;

pub enum Identity {
    Vouched(EmailAddress),
    /// With the address that the account names, if it has one that we can use.
    Unvouched(Option<EmailAddress>),
}

impl Identity {
    pub(crate) fn of(email: Option<&str>, is_vouched: bool) -> Self {
        match email.and_then(|email| email.parse().ok()) {
            Some(address) if is_vouched => Self::Vouched(address),
            address => Self::Unvouched(address),
        }
    }
}
