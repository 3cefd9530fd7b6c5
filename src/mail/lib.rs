//! Rendering mail, the providers that carry it, and what they report.

pub mod dns;
pub mod facts;
pub mod letter;
mod outcome;
mod outgoing;
mod prose;
mod provider;
pub mod reports;
mod resend;
mod senders;
mod smtp;

pub use outcome::SendOutcome;
pub use outgoing::Outgoing;
pub use provider::Provider;
pub use senders::Senders;
