//! Guest passes, and who has brought whom. A pass is a row of `codes` that has a `host_id`. A
//! caller that changes one must hold its product's lock.

use std::collections::HashMap;

use crate::products::figures;
use crate::{Conn, Result, fetch_for_rows, singles};
use clock::Time;
use domain::access::code::Code;
use domain::boxed;
use domain::id::Id;
use domain::products::Slug;

#[derive(Debug, Clone, row_derive::FromRow)]
pub struct Pass {
    pub host_id: Id,
    pub text: String,
    /// The person who has come in with the pass, if it is used.
    pub guest_id: Option<Id>,
}

/// The passes of these hosts that have not been ended, the oldest first.
#[boxed]
pub async fn of_hosts(conn: &mut Conn, hosts: &[Id]) -> Result<Vec<Pass>> {
    // The `|| ''` keeps the planner from reading all codes in the order of their IDs.
    let sql = "
        SELECT host_id, text,
               (SELECT entry_id FROM code_uses u WHERE u.product = c.product AND code_id = c.id) AS guest_id
        FROM codes c WHERE host_id IN (SELECT value->>0 FROM jsonb_each($1, '$')) AND ended_at IS NULL
        ORDER BY id || ''";
    fetch_for_rows(conn, sql, &singles(hosts)).await
}

/// The codes of each host's unused passes. A host who has none is left out.
#[boxed]
pub async fn unused(conn: &mut Conn, hosts: &[Id]) -> Result<HashMap<Id, Vec<String>>> {
    let mut by_host = HashMap::<_, Vec<_>>::new();
    for pass in of_hosts(conn, hosts).await?.into_iter().filter(|pass| pass.guest_id.is_none()) {
        by_host.entry(pass.host_id).or_default().push(pass.text);
    }
    Ok(by_host)
}

/// Ends these hosts' unused passes, and returns the host of each. The rows stay, with zero for a
/// time, so that whoever brings one is told that it has ended.
#[boxed]
pub async fn end_unused(conn: &mut Conn, hosts: &[Id]) -> Result<Vec<Id>> {
    let sql =
        "UPDATE codes SET ended_at = 0 WHERE host_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))
               AND used = 0 AND ended_at IS NULL RETURNING product, host_id";
    let ended: Vec<(Slug, Id)> = fetch_for_rows(conn, sql, &singles(hosts)).await?;
    let mut changes = figures::FigureDeltas::default();
    for (product, _) in &ended {
        changes.add(product, figures::PASSES, String::new(), -1);
    }
    changes.save(conn).await?;
    Ok(ended.into_iter().map(|(_, host)| host).collect())
}

#[derive(row_derive::FromRow)]
pub struct Guest {
    pub entry_id: Id,
    pub email: String,
    pub host_id: Id,
    pub host_email: String,
    pub used_at: Time,
}

/// A page of who has brought whom, the latest first. It starts after the guest `behind`.
#[boxed]
pub async fn guests(
    conn: &mut Conn,
    product: &Slug,
    behind: Option<Id>,
    limit: i64,
) -> Result<Vec<Guest>> {
    let sql = "
        SELECT entry_id, host_id, used_at, (SELECT email FROM entries WHERE id = u.entry_id) AS email,
               (SELECT email FROM entries WHERE id = u.host_id) AS host_email
        FROM code_uses u
        WHERE product = $1 AND host_id IS NOT NULL
          AND (used_at, entry_id) < (COALESCE((SELECT used_at FROM code_uses WHERE entry_id = $2), $3), $2)
        ORDER BY used_at DESC, entry_id DESC LIMIT $4";
    sqlx::query_as(sql)
        .bind(product)
        .bind(behind.unwrap_or(Id::MAX))
        .bind(i64::MAX)
        .bind(limit)
        .fetch_all(conn)
        .await
}

/// Adds the passes among these new codes to their products' totals.
pub(super) async fn count_given(conn: &mut Conn, codes: &[Code]) -> Result<()> {
    let mut changes = figures::FigureDeltas::default();
    for pass in codes.iter().filter(|code| code.is_pass()) {
        changes.add(&pass.product, figures::PASSES, String::new(), 1);
    }
    changes.save(conn).await
}

/// Adds the passes among these spent codes to their products' numbers of guests.
pub(super) async fn count_used(conn: &mut Conn, uses: &[(Id, Code)]) -> Result<()> {
    let mut changes = figures::FigureDeltas::default();
    for (_, pass) in uses.iter().filter(|(_, code)| code.is_pass()) {
        changes.add(&pass.product, figures::GUESTS, String::new(), 1);
    }
    changes.save(conn).await
}
