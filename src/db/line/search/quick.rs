//! The first few people that some text finds, for a search over many products at once.

use super::candidates::named_by;
use super::sql::holding;
use crate::line::entries;
use crate::{Conn, Result};
use domain::boxed;
use domain::line::entry::Entry;
use domain::products::Slug;

/// Where in an address the text may stand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Position {
    /// This reads every address of the product.
    Anywhere,
    /// This is as quick in a long list as in a short one.
    Start,
}

/// Gives whoever has this address or referral code, and then up to `limit` whose address holds the
/// text.
#[boxed]
pub async fn first_matches(
    conn: &mut Conn,
    product: &Slug,
    text: &str,
    position: Position,
    limit: i64,
) -> Result<Vec<Entry>> {
    let key = text.to_lowercase();
    // Keys are ASCII, so none is as high as the last character that there is.
    let (first, last) = match position {
        Position::Anywhere => (String::new(), char::MAX.to_string()),
        Position::Start => (key.clone(), format!("{key}{}", char::MAX)),
    };
    let named = named_by(conn, product, text).await?;
    // As in `containing`, the scan needs only the index of addresses.
    let sql = "
        SELECT (SELECT id FROM entries WHERE product = $1 AND email_key = found.email_key)
        FROM (SELECT email_key FROM entries
            WHERE product = $1 AND email_key >= $2 AND email_key < $3
                AND email_key LIKE $4 ESCAPE '!'
            ORDER BY email_key LIMIT $5) AS found";
    let query = sqlx::query_scalar(sql).bind(product).bind(first).bind(last);
    let mut ids = query.bind(holding(&key)).bind(limit).fetch_all(&mut *conn).await?;
    ids.retain(|id| !named.contains(id));
    ids.extend(&named);

    let mut found = entries::by_ids(conn, &ids).await?;
    found.retain(|entry| !entry.person.email.is_empty());
    found.sort_by_key(|entry| (!named.contains(&entry.id), entry.person.email.to_lowercase()));
    Ok(found)
}
