//! What is stored apart from any entry, and can still name a person's address.

use sqlx::AssertSqlSafe;

use crate::mail::outbox::Mail;
use crate::{Conn, Result, for_rows, singles, to_json};
use domain::boxed;
use domain::id::Id;
use domain::line::filter::Filter;
use domain::products::Slug;

/// Each has the columns `id`, `product` and `filter`.
const TABLES_WITH_FILTERS: [&str; 5] =
    ["broadcasts", "bulk_changes", "saved_filters", "sequence_steps", "waves"];

pub struct StoredFilter {
    table: &'static str,
    id: Id,
    pub filter: Filter,
}

/// A product's filters that may name an address. The caller holds its lock.
#[boxed]
pub async fn filters(conn: &mut Conn, product: &Slug) -> Result<Vec<StoredFilter>> {
    let mut all = Vec::new();
    for table in TABLES_WITH_FILTERS {
        let sql =
            format!("SELECT id, filter FROM {table} WHERE product = $1 AND filter LIKE '%@%'");
        let found: Vec<(Id, Filter)> =
            sqlx::query_as(AssertSqlSafe(sql)).bind(product).fetch_all(&mut *conn).await?;
        all.extend(found.into_iter().map(|(id, filter)| StoredFilter { table, id, filter }));
    }
    Ok(all)
}

#[boxed]
pub async fn save_filter(conn: &mut Conn, stored: &StoredFilter) -> Result<()> {
    let sql = format!("UPDATE {} SET filter = $2 WHERE id = $1", stored.table);
    let query = sqlx::query(AssertSqlSafe(sql)).bind(stored.id).bind(to_json(&stored.filter)?);
    query.execute(conn).await.map(drop)
}

/// A product's lines of the audit log that may name an address, as one that quotes a subject can.
#[boxed]
pub async fn deeds(conn: &mut Conn, product: &Slug) -> Result<Vec<(Id, String)>> {
    let sql = "SELECT id, deed FROM audit_log WHERE product = $1 AND deed LIKE '%@%'";
    sqlx::query_as(sql).bind(product).fetch_all(conn).await
}

#[boxed]
pub async fn save_deed(conn: &mut Conn, id: Id, deed: &str) -> Result<()> {
    let sql = "UPDATE audit_log SET deed = $2 WHERE id = $1";
    sqlx::query(sql).bind(id).bind(deed).execute(conn).await.map(drop)
}

/// Each test mail, and where it went.
#[boxed]
pub async fn test_mails(conn: &mut Conn) -> Result<Vec<(Id, String)>> {
    let sql = "SELECT * FROM outbox WHERE entry_id IS NULL AND kind = 'test'";
    let mails: Vec<Mail> = sqlx::query_as(sql).fetch_all(conn).await?;
    Ok(mails.iter().filter_map(|mail| Some((mail.id, mail.given_address()?.into()))).collect())
}

#[boxed]
pub async fn delete_test_mails(conn: &mut Conn, ids: &[Id]) -> Result<()> {
    let sql = "DELETE FROM outbox WHERE id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    for_rows(conn, sql, &singles(ids)).await
}
