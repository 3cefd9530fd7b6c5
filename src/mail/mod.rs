//! Rendering mail, and the transports that carry it.

pub mod facts;
pub mod letter;
mod outcome;
mod outgoing;
mod prose;
mod resend;
pub mod resend_events;
mod smtp;
mod smtp_replies;
mod transport;

pub use outcome::SendOutcome;
pub use outgoing::Outgoing;
pub use transport::Transport;
