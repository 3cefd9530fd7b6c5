//! Keeps users' text from running as a formula in a spreadsheet.

use std::borrow::Cow;

/// Starts a file so that Excel reads it as UTF-8.
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The apostrophe is guarded too, so that taking one off again always gives the original.
const GUARDED: [char; 7] = ['=', '+', '-', '@', '\'', '\t', '\r'];

pub fn guard(cell: &str) -> Cow<'_, str> {
    if cell.starts_with(GUARDED) { format!("'{cell}").into() } else { cell.into() }
}

pub fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(GUARDED)).unwrap_or(cell)
}
