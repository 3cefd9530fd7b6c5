//! Finding a Gmail mailbox's entry under any of its spellings.

use super::entries::{self, select_entry};
use crate::{Conn, Result};
use domain::boxed;
use domain::line::address::EmailAddress;
use domain::line::entry::Entry;
use domain::products::Slug;

/// The oldest entry of this address's mailbox that has confirmed. `None` for any other domain.
#[boxed]
pub async fn oldest_confirmed(
    conn: &mut Conn,
    product: &Slug,
    address: &EmailAddress,
) -> Result<Option<Entry>> {
    if !address.is_at_gmail() {
        return Ok(None);
    }
    let mailbox = address.mailbox();
    let name = mailbox.trim_end_matches("@gmail.com");
    // The `|| ''` and the `+ 0` keep the planner on `entries_by_gmail_spelling`.
    let sql = select_entry!(
        "FROM entries e WHERE replace(email_key, '.', '') >= $1 AND replace(email_key, '.', '') < $2
           AND position + 0 IS NOT NULL AND (email_key LIKE '%.%@gmail.com'
               OR email_key LIKE '%+%@gmail.com' OR email_key LIKE '%@googlemail.com')
           AND product || '' = $3"
    );
    let mut found = entries::by_addresses(conn, &[(product, mailbox.clone())]).await?;
    // Without its dots, a spelling starts with the name and then `+` or `@`. In ASCII, `,` and `A`
    // follow those two.
    for (from, to) in [('+', ','), ('@', 'A')] {
        let range = sqlx::query_as(sql).bind(format!("{name}{from}")).bind(format!("{name}{to}"));
        let spellings: Vec<Entry> = range.bind(product).fetch_all(&mut *conn).await?;
        found.extend(spellings);
    }
    found.retain(|entry| entry.standing.position.is_some());
    Ok(found.into_iter().min_by_key(|entry| (entry.created_at, entry.id)))
}
