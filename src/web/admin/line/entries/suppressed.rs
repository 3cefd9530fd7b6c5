//! What a notice says of mail that will not arrive.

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

/// Why mail to some people, of whom `suppressed` get none, will not arrive.
pub fn warnings(console: &Console, suppressed: usize) -> Vec<String> {
    let mut warnings = Vec::from_iter(console.printing_warning().map(String::from));
    if suppressed > 0 {
        let addresses = counted(suppressed as i64, "address is", "addresses are");
        warnings.push(format!("{addresses} suppressed, and will get no email."));
    }
    warnings
}
