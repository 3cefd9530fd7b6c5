//! Signing a webhook and sending it.

mod chat;
mod message;
mod address_policy;
mod sender;

pub use self::chat::Chat;
pub use self::message::{generate_secret, payload};
pub use self::address_policy::{AddressPolicy, Unreachable};
pub use self::sender::{Attempt, DeliveryOutcome, SEND_TIMEOUT, Sender};
