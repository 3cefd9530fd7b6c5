//! What a page can say of a mail that is on its way. Nothing here depends on what is known of the address.

use std::time::Duration;

use crate::Page;
use actions::mail::backlog;
use clock::MINUTE;
use domain::line::address::EmailAddress;
use domain::line::typo;
use domain::mail::webmail;

const MIN_DEFERRED_MAILS: i64 = 5;

pub struct Inbox {
    /// As it was typed, where this browser has typed it.
    pub address: Option<String>,
    pub suggestion: Option<String>,
    pub webmail: Option<WebmailLink>,
    pub sender: String,
    pub printed: bool,
    pub paused: bool,
    pub delay: Option<Duration>,
}

pub struct WebmailLink {
    pub name: &'static str,
    pub url: String,
}

impl WebmailLink {
    fn new(reader: &EmailAddress, sender: &str) -> Option<Self> {
        let webmail = webmail::of_domain(reader.domain())?;
        Some(Self { name: webmail.name, url: webmail.link(reader, sender) })
    }
}

impl Inbox {
    pub fn masked_address(&self) -> Option<String> {
        Some(self.address.as_ref()?.parse::<EmailAddress>().ok()?.masked())
    }

    pub fn new(page: &Page, address: Option<&EmailAddress>, earlier_joins: i64) -> Self {
        let backlog = backlog::last_known(&page.app);
        let delay = backlog.delay_after(earlier_joins);
        let minutes = delay.unwrap_or_default().div_duration_f64(MINUTE);
        let chosen =
            page.product.as_ref().and_then(|product| product.settings.sender_name.as_deref());
        let sender = page.app.known_mail_setup().senders.of(false, chosen, page.name());
        Self {
            address: address.map(|address| address.as_typed().into()),
            suggestion: address.and_then(|address| typo::suggest_domain(address.domain())),
            webmail: address.and_then(|address| WebmailLink::new(address, sender.email.as_ref())),
            sender: format!("{} ({})", sender.name.unwrap_or_default(), sender.email),
            printed: backlog.is_printed(),
            // One or two mails that are put off would tell a stranger about those addresses.
            paused: delay.is_none()
                || (backlog.is_put_off() && backlog.awaited >= MIN_DEFERRED_MAILS),
            delay: (minutes >= 0.5).then(|| MINUTE.mul_f64(minutes.ceil())),
        }
    }
}
