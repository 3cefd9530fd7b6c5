//! What a notice says of addresses that get no mail.

use crate::Console;
use crate::text::counted;
use actions::mail::reach;
use app::Error;
use domain::id::Id;

/// How many of these people get no mail. Suppressions are the whole server's, so it is 0 for a
/// member who has only some products.
pub async fn count(console: &Console, ids: &[Id]) -> Result<usize, Error> {
    if console.sees_server() { reach::count_suppressed(&console.app, ids).await } else { Ok(0) }
}

/// A sentence to append to a notice, or nothing.
pub fn in_words(count: usize) -> String {
    if count == 0 {
        return String::new();
    }
    format!(
        " {} suppressed, and will get no email.",
        counted(count as i64, "address is", "addresses are")
    )
}
