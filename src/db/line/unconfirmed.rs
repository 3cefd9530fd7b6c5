//! The pending entries whose retention period is over.

use crate::{Conn, Result};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::products::Slug;

/// SQL for whether a row `e` has no mail that waits, and none that was sent after `$3`. The `|| ''`
/// keeps the planner on the index of each entry's mail.
macro_rules! has_no_live_link {
    () => {
        "(SELECT COUNT(*) FROM outbox WHERE entry_id = e.id
          AND (state || '' = 'queued' OR state || '' = 'sent' AND finished_at > $3)) = 0"
    };
}

const ALL: &str = concat!(
    "SELECT id FROM entries e WHERE product = $1 AND status = 'pending' AND joined_at <= $2 AND ",
    has_no_live_link!(),
    " ORDER BY joined_at LIMIT $4"
);

/// The `|| ''` and the `+ 0` keep the planner on the index of the few who have opted out.
const OPTED_OUT: &str = concat!(
    "SELECT id FROM entries e WHERE product = $1 AND unsubscribed_at IS NOT NULL
       AND status || '' = 'pending' AND joined_at + 0 <= $2 AND ",
    has_no_live_link!(),
    " LIMIT $4"
);

pub struct Expiry {
    /// Only an entry whose last link was queued by this time has expired.
    pub cutoff: Time,
    /// A mail that was sent after this time can still be answered.
    pub links_dead_until: Time,
    pub only_opted_out: bool,
}

/// Some of the product's pending entries that may be deleted.
#[boxed]
pub async fn expired(
    conn: &mut Conn,
    product: &Slug,
    expiry: &Expiry,
    limit: i64,
) -> Result<Vec<Id>> {
    sqlx::query_scalar(if expiry.only_opted_out { OPTED_OUT } else { ALL })
        .bind(product)
        .bind(expiry.cutoff)
        .bind(expiry.links_dead_until)
        .bind(limit)
        .fetch_all(conn)
        .await
}
