//! Finding a Gmail mailbox's entry under any of its spellings.

use super::entries::{self, select_entry};
use super::{Conn, Result, fetch_for_rows};
use crate::domain::address::EmailAddress;
use crate::domain::entry::Entry;
use crate::domain::product::Slug;

/// The oldest entry of this address's mailbox that has confirmed. `None` for any other domain.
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
    // Without its dots, a spelling starts with the name and then `+` or `@`. In ASCII, `,` and `A`
    // follow those two.
    let ranges = [
        (product, format!("{name}+"), format!("{name},")),
        (product, format!("{name}@"), format!("{name}A")),
    ];
    // The `|| ''` and the `+ 0` keep the planner on `entries_by_gmail_spelling`.
    let sql = select_entry!(
        "FROM jsonb_each($1, '$') AS r CROSS JOIN entries e
         WHERE replace(email_key, '.', '') >= r.value->>1 AND replace(email_key, '.', '') < r.value->>2
           AND position + 0 IS NOT NULL AND (email_key LIKE '%.%@gmail.com'
               OR email_key LIKE '%+%@gmail.com' OR email_key LIKE '%@googlemail.com')
           AND e.product || '' = r.value->>0"
    );
    let mut found: Vec<Entry> = fetch_for_rows(conn, sql, &ranges).await?;
    found.extend(entries::by_addresses(conn, &[(product, mailbox.clone())]).await?);
    found.retain(|entry| entry.standing.position.is_some());
    Ok(found.into_iter().min_by_key(|entry| (entry.created_at, entry.id)))
}
