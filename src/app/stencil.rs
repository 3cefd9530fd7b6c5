//! A page with one blank in it, which is compressed once however often the blank is filled.

use std::io::{self, Write};

use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};

use crate::domain::id::Id;

/// RFC 1952: deflate, with no name, no time and no known system.
const GZIP_HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
/// RFC 1951: a block that is not the last, and holds an ID's 26 bytes as they are.
const STORED_ID: [u8; 5] = [0, 26, 0, !26, !0];

pub struct Stencil {
    before: String,
    after: String,
    /// Ends on a whole byte, so that another block can follow.
    deflated_before: Vec<u8>,
    /// Refers to nothing before it.
    deflated_after: Vec<u8>,
}

impl Stencil {
    /// The blank is where the page has this ID.
    pub fn cut(page: &str, id: Id) -> io::Result<Self> {
        let (before, after) = page.split_once(&id.to_string()).ok_or(io::ErrorKind::NotFound)?;
        let deflate = |text: &str| {
            let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
            encoder.write_all(text.as_bytes()).and_then(|()| encoder.flush()).map(|()| encoder)
        };
        Ok(Self {
            deflated_before: deflate(before)?.get_ref().clone(),
            deflated_after: deflate(after)?.finish()?,
            before: before.into(),
            after: after.into(),
        })
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        let Self { before, after, deflated_before, deflated_after } = self;
        before.len() + after.len() + deflated_before.len() + deflated_after.len()
    }

    pub fn filled(&self, id: Id) -> String {
        [self.before.as_str(), &id.to_string(), &self.after].concat()
    }

    pub fn filled_as_gzip(&self, id: Id) -> Vec<u8> {
        let (id, mut crc) = (id.to_string(), Crc::new());
        for text in [&self.before, &id, &self.after] {
            crc.update(text.as_bytes());
        }
        let parts: [&[u8]; 7] = [
            &GZIP_HEADER,
            &self.deflated_before,
            &STORED_ID,
            id.as_bytes(),
            &self.deflated_after,
            &crc.sum().to_le_bytes(),
            &crc.amount().to_le_bytes(),
        ];
        parts.concat()
    }
}

#[cfg(test)]
mod tests {
    use flate2::read::GzDecoder;

    use super::*;

    #[test]
    fn a_filled_stencil_unpacks_to_the_page() {
        let long = String::from_iter((0..60_000).map(|n| format!("<p>é{}</p>", n * 7919 % 10_007)));
        for (before, after) in [("", ""), ("<a>", "<a>"), (&*long, "x"), ("x", &*long)] {
            let stencil = Stencil::cut(&format!("{before}{}{after}", Id::MIN), Id::MIN).unwrap();
            let page = format!("{before}{}{after}", Id::MAX);
            assert_eq!(stencil.filled(Id::MAX), page);
            let packed = stencil.filled_as_gzip(Id::MAX);
            assert_eq!(io::read_to_string(GzDecoder::new(&packed[..])).unwrap(), page);
        }
    }
}
