//! Gives a copy of a product the rows of its original that hold pictures.

use crate::backup::tables::Table;
use crate::{Conn, Result};
use domain::boxed;
use domain::products::Slug;

/// Copies the page, the logo and the pictures within the database, since together they can be too
/// large to hold in memory.
#[boxed]
pub async fn page(conn: &mut Conn, from: &Slug, to: &Slug) -> Result<()> {
    for name in ["pages", "logos", "pictures"] {
        let Some(table) = Table::find(conn, name).await? else { continue };
        let mut columns = table.column_names();
        columns.retain(|column| column != "product");
        let columns = columns.join(", ");
        let sql = format!(
            "INSERT INTO {name} (product, {columns}) SELECT $2, {columns} FROM {name} WHERE product = $1"
        );
        sqlx::query(sqlx::AssertSqlSafe(sql)).bind(from).bind(to).execute(&mut *conn).await?;
    }
    Ok(())
}
