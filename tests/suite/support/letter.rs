//! A mail as the relay got it.

use mail_parser::{Message, MessageParser};

#[derive(Debug, Clone)]
pub struct Letter {
    /// From the envelope.
    pub to: String,
    pub raw: String,
}

impl Letter {
    pub fn parsed(&self) -> Message<'_> {
        MessageParser::new().parse(self.raw.as_bytes()).unwrap()
    }

    pub fn subject(&self) -> String {
        self.parsed().subject().unwrap().into()
    }

    /// The six digits that lead the subject, if any do.
    pub fn code(&self) -> Option<String> {
        let digits: String = self.subject().chars().take_while(char::is_ascii_digit).collect();
        (digits.len() == 6).then_some(digits)
    }

    pub fn text(&self) -> String {
        self.parsed().body_text(0).unwrap().replace("\r\n", "\n")
    }

    pub fn html(&self) -> String {
        self.parsed().body_html(0).unwrap().replace("\r\n", "\n")
    }

    /// As it was on the wire, and empty where it is missing.
    pub fn header(&self, name: &'static str) -> String {
        self.parsed().header_raw(name).unwrap_or_default().trim().into()
    }

    /// The first link that holds `part` and stands alone on its line of the text.
    #[track_caller]
    pub fn link(&self, part: &str) -> String {
        let text = self.text();
        let mut links = text.lines().filter(|line| line.starts_with("http") && !line.contains(' '));
        links.find(|link| link.contains(part)).expect(&text).into()
    }
}
