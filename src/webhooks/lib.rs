//! Signing a webhook and sending it.

mod address_policy;
mod chat;
mod message;
mod sender;

pub use self::address_policy::{AddressPolicy, Unreachable};
pub use self::message::{generate_secret, payload};
pub use self::sender::{Attempt, DeliveryOutcome, SEND_TIMEOUT, Sender};
