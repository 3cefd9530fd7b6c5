//! Who mail comes from.

use lettre::message::Mailbox;

#[derive(Debug, Clone)]
pub struct Senders {
    pub usual: Mailbox,
    /// An address of its own keeps complaints about bulk mail from hurting confirmations.
    pub bulk: Option<Mailbox>,
}

impl Senders {
    /// The sender of a product's mail. `chosen` is the sender name in the product's settings, and
    /// `product` is its name, which is used if no sender has one.
    pub fn of(&self, is_bulk: bool, chosen: Option<&str>, product: &str) -> Mailbox {
        let sender = match &self.bulk {
            Some(bulk) if is_bulk => bulk,
            _ => &self.usual,
        };
        let name =
            chosen.or(sender.name.as_deref()).or(self.usual.name.as_deref()).unwrap_or(product);
        Mailbox::new(Some(name.into()), sender.email.clone())
    }
}
