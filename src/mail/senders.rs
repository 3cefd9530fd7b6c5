//! Who mail comes from.

use lettre::message::Mailbox;

#[derive(Debug, Clone)]
pub struct Senders {
    pub usual: Mailbox,
    /// An address of its own keeps complaints about bulk mail from hurting confirmations.
    pub bulk: Option<Mailbox>,
}

impl Senders {
    /// For a product's mail, given the name that its owner chose for that, and its own.
    pub fn of(&self, is_bulk: bool, chosen: Option<&str>, product: &str) -> Mailbox {
        let sender = self.bulk.as_ref().filter(|_| is_bulk).unwrap_or(&self.usual);
        let name =
            chosen.or(sender.name.as_deref()).or(self.usual.name.as_deref()).unwrap_or(product);
        Mailbox::new(Some(name.into()), sender.email.clone())
    }
}
