//! A rendered mail, and its form on the wire.

use lettre::address::Envelope;
use lettre::message::header::{HeaderName, HeaderValue};
use lettre::message::{Mailbox, MultiPart, SinglePart};
use lettre::{Address, Message};

use clock::Time;
use domain::id::Id;

pub struct Outgoing {
    pub id: Id,
    pub date: Time,
    pub from: Mailbox,
    pub to: Address,
    pub reply_to: Option<Address>,
    pub subject: String,
    pub text: String,
    pub html: String,
    pub unsubscribe_url: Option<String>,
    pub is_bulk: bool,
    pub list_id: Option<String>,
}

impl Outgoing {
    /// Headers that every provider gets. Their values are ASCII and need no encoding.
    pub(super) fn headers(&self) -> Vec<(&'static str, String)> {
        let mut headers = vec![
            ("Message-ID", format!("<{}@{}>", self.id, self.from.email.domain())),
            // Asks out-of-office replies to stay away (RFC 3834).
            ("Auto-Submitted", "auto-generated".into()),
        ];
        headers.extend(self.list_id.iter().map(|id| ("List-Id", format!("<{id}>"))));
        if let Some(url) = &self.unsubscribe_url {
            headers.push(("List-Unsubscribe", format!("<{url}>")));
            headers.push(("List-Unsubscribe-Post", "List-Unsubscribe=One-Click".into()));
        }
        headers
    }

    pub(super) fn to_mime(&self, extra: Option<(&'static str, String)>) -> anyhow::Result<Vec<u8>> {
        let mut message = Message::builder()
            .envelope(Envelope::new(Some(self.from.email.clone()), vec![self.to.clone()])?)
            .date(self.date.into())
            .from(self.from.clone())
            .to(self.to.clone().into())
            .subject(&self.subject);
        if let Some(address) = &self.reply_to {
            message = message.reply_to(address.clone().into());
        }
        for (name, value) in self.headers().into_iter().chain(extra) {
            // Left to itself lettre folds a long URL, and mailbox providers then ignore it.
            let name = HeaderName::new_from_ascii_str(name);
            message = message.raw_header(HeaderValue::dangerous_new_pre_encoded(
                name,
                value.clone(),
                value,
            ));
        }
        let body = MultiPart::alternative()
            // A random boundary would make a retry differ from the first attempt.
            .boundary(format!("={}=", self.id))
            .singlepart(SinglePart::plain(self.text.clone()))
            .singlepart(SinglePart::html(self.html.clone()));
        Ok(message.multipart(body)?.formatted())
    }
}
