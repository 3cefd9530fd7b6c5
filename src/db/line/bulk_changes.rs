//! Changes to all the entries that match a filter. A caller that writes a bulk change must hold its
//! product's lock.

use crate::{Conn, Result, to_json};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::line::change::Change;
use domain::line::filter::Filter;
use domain::products::Slug;

/// A row of `bulk_changes`. The migration explains the columns.
#[derive(Debug, Clone, row_derive::FromRow)]
pub struct BulkChange {
    pub id: Id,
    pub product: Slug,
    pub actor: String,
    pub filter: Filter,
    pub change: Change,
    pub total: i64,
    pub seen: i64,
    pub changed: i64,
    pub edge: Option<i64>,
    pub finished_at: Option<Time>,
    pub stopped_by: Option<String>,
}

#[boxed]
pub async fn save(conn: &mut Conn, bulk: &BulkChange) -> Result<()> {
    let sql = "
        INSERT INTO bulk_changes (id, product, actor, filter, change, total, seen, changed, edge,
                                  finished_at, stopped_by)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
        ON CONFLICT (id) DO UPDATE SET filter = $4, change = $5, total = $6, seen = $7,
            changed = $8, edge = $9, finished_at = $10, stopped_by = $11";
    sqlx::query(sql)
        .bind(bulk.id)
        .bind(&bulk.product)
        .bind(&bulk.actor)
        .bind(to_json(&bulk.filter)?)
        .bind(to_json(&bulk.change)?)
        .bind(bulk.total)
        .bind(bulk.seen)
        .bind(bulk.changed)
        .bind(bulk.edge)
        .bind(bulk.finished_at)
        .bind(&bulk.stopped_by)
        .execute(conn)
        .await
        .map(drop)
}

#[boxed]
pub async fn get(conn: &mut Conn, id: Id) -> Result<Option<BulkChange>> {
    sqlx::query_as("SELECT * FROM bulk_changes WHERE id = $1").bind(id).fetch_optional(conn).await
}

pub const UNDER_WAY: &str = "SELECT * FROM bulk_changes WHERE finished_at IS NULL ORDER BY id";

/// Lists the unfinished bulk changes, the oldest first.
#[boxed]
pub async fn under_way(conn: &mut Conn) -> Result<Vec<BulkChange>> {
    sqlx::query_as(UNDER_WAY).fetch_all(conn).await
}
