//! Signing a webhook and sending it.

mod chat;
mod message;
mod reach;
mod sender;

pub use self::chat::Chat;
pub use self::message::{generate_secret, payload};
pub use self::reach::{Reach, Unreachable};
pub use self::sender::{Attempt, DeliveryOutcome, SEND_TIMEOUT, Sender};
