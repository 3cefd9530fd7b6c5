//! Bounds how much larger Markdown gets as HTML. A link reference repeats its URL wherever it is
//! used, and a table fills in every cell that a row leaves out, so a short text can make megabytes.

/// What the tags and URLs of one mail, or of all the sections of a page, may take.
const ALLOWED_BYTES: usize = 256 * 1024;
/// About the longest pair of tags.
const TAG_BYTES: usize = 32;

/// What is left of the allowance. Once a text has passed it, nothing is.
pub struct Allowance(usize);

pub struct TooLarge;

impl Default for Allowance {
    fn default() -> Self {
        Self(ALLOWED_BYTES)
    }
}

impl Allowance {
    pub fn spend(&mut self, bytes: usize) -> Result<(), TooLarge> {
        if bytes > self.0 {
            self.0 = 0;
            return Err(TooLarge);
        }
        self.0 -= bytes;
        Ok(())
    }

    pub fn spend_on_tag(&mut self) -> Result<(), TooLarge> {
        self.spend(TAG_BYTES)
    }

    /// The parser builds every cell before it gives the first, so tables are judged beforehand.
    pub fn check_tables(&mut self, source: &str) -> Result<(), TooLarge> {
        let bytes = most_cells(source) * TAG_BYTES;
        if bytes > self.0 { self.spend(bytes) } else { Ok(()) }
    }
}

/// A table is as wide as its row of dashes, and ends at an empty line or before.
fn most_cells(source: &str) -> usize {
    let mut cells = 0;
    let mut columns = 0;
    for line in source.replace("\r\n", "\n").split(['\n', '\r']) {
        if line.trim_matches([' ', '\t']).is_empty() {
            columns = 0;
        } else if line.chars().all(|c| c.is_whitespace() || matches!(c, '|' | '-' | ':' | '>')) {
            columns = line.split('|').filter(|cell| cell.contains('-')).count().max(columns);
        }
        cells += columns;
    }
    cells
}
