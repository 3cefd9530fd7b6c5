//! The wordings that people have agreed to.

use super::{Conn, Result, for_rows};

/// Stores pairs of an ID and its wording, unless they are there already.
pub async fn keep(conn: &mut Conn, wordings: &[(String, &str)]) -> Result<()> {
    let sql = "INSERT INTO consents (id, wording) SELECT value->>0, value->>1 FROM json_each($1)
               WHERE true ON CONFLICT DO NOTHING";
    for_rows(conn, sql, wordings).await
}

pub async fn wording(conn: &mut Conn, id: Option<&str>) -> Result<Option<String>> {
    sqlx::query_scalar("SELECT wording FROM consents WHERE id = $1")
        .bind(id)
        .fetch_optional(conn)
        .await
}
