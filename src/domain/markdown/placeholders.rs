//! Hides merge fields and pasted addresses from the Markdown parser, which would read formatting
//! into them, and puts them back afterwards.

use linkify::{LinkFinder, LinkKind};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::mail::merge;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// What the values in one text may take together: twice all that a person can answer.
const MAX_MERGED_BYTES: usize = 128 * 1024;

pub enum Merged {
    /// One of our own URLs.
    Link(String),
    /// With how it is written in a sentence.
    Number(i64, String),
    /// Anything else, which may be what a visitor typed.
    Text(String),
}

impl Merged {
    pub fn text(&self) -> &str {
        let (Self::Link(text) | Self::Number(_, text) | Self::Text(text)) = self;
        text
    }
}

enum Hidden {
    Field(Merged),
    /// It may hold fields.
    Address(String),
}

enum Part<'a> {
    Written(&'a str),
    Hidden(&'a Hidden),
}

pub struct Piece {
    pub text: String,
    pub link: Option<String>,
}

pub struct Placeholders {
    /// Letters and digits, which pass through Markdown unchanged.
    delimiter: String,
    hidden: Vec<Hidden>,
}

impl Placeholders {
    pub fn for_text(source: &str) -> Self {
        loop {
            let delimiter = format!("m{}x", rand::random::<u32>());
            if !source.contains(&delimiter) {
                return Self { delimiter, hidden: Vec::new() };
            }
        }
    }

    fn hide(&mut self, hidden: Hidden) -> String {
        self.hidden.push(hidden);
        format!("{0}{1}{0}", self.delimiter, self.hidden.len() - 1)
    }

    /// A value that there is no room for gives way to its stand-in.
    pub fn hide_fields(&mut self, source: &str, value: impl Fn(&str) -> Merged) -> String {
        let mut room = MAX_MERGED_BYTES;
        merge::replace(source, |name, stand_in| {
            let mut merged = value(name);
            let length = merged.text().len();
            if (1..=room).contains(&length) {
                room -= length;
            } else {
                merged = Merged::Text(stand_in.into());
            }
            self.hide(Hidden::Field(merged))
        })
    }

    pub fn hide_addresses(&mut self, source: &str) -> String {
        let mut hidden = String::new();
        let mut done = 0;
        for found in LinkFinder::new().url_must_have_scheme(false).links(source) {
            let before = &source[done..found.start()];
            let mut address = found.as_str();
            // A bar ends a table's cell.
            address = address.split('|').next().unwrap_or(address);
            let is_address = match found.kind() {
                LinkKind::Email => address.starts_with(char::is_alphanumeric),
                _ => ["http://", "https://", "www."].iter().any(|start| address.starts_with(start)),
            };
            // The parser reads these by itself.
            if is_address && !["<", "]("].iter().any(|start| before.ends_with(start)) {
                hidden += before;
                hidden += &self.hide(Hidden::Address(address.into()));
                done = found.start() + address.len();
            }
        }
        hidden + &source[done..]
    }

    fn parts<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Part<'a>> {
        text.split(&self.delimiter).enumerate().filter_map(|(index, part)| match index % 2 {
            0 => (!part.is_empty()).then_some(Part::Written(part)),
            _ => self.hidden.get(part.parse::<usize>().ok()?).map(Part::Hidden),
        })
    }

    pub fn as_text(&self, text: &str) -> String {
        self.pieces(text).into_iter().map(|piece| piece.text).collect()
    }

    /// A value is encoded, unless it is one of our URLs and the address starts with it.
    pub fn as_url(&self, url: &str) -> String {
        let part = |(index, part)| match part {
            Part::Written(text) => text.into(),
            Part::Hidden(Hidden::Address(address)) => self.as_url(address),
            Part::Hidden(Hidden::Field(Merged::Link(url))) if index == 0 => url.clone(),
            Part::Hidden(Hidden::Field(Merged::Number(number, _))) => number.to_string(),
            Part::Hidden(Hidden::Field(value)) => {
                utf8_percent_encode(value.text(), RESERVED).to_string()
            }
        };
        self.parts(url).enumerate().map(part).collect()
    }

    pub fn pieces(&self, text: &str) -> Vec<Piece> {
        let link = |url: String| Piece { link: Some(url.clone()), text: url };
        let piece = |part| match part {
            Part::Written(text) => Piece { text: text.into(), link: None },
            Part::Hidden(Hidden::Address(address)) => link(self.as_url(address)),
            Part::Hidden(Hidden::Field(Merged::Link(url))) => link(url.clone()),
            Part::Hidden(Hidden::Field(value)) => Piece { text: value.text().into(), link: None },
        };
        self.parts(text).map(piece).collect()
    }
}
