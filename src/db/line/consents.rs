//! The wordings that people have agreed to.

use std::collections::{BTreeSet, HashMap};

use crate::{Conn, Result, Touches, fetch_for_rows, hold_for_rows, singles};
use domain::boxed;
use domain::keys::Keys;

pub fn id(keys: &Keys, wording: &str) -> String {
    keys.hash("consent", wording)
}

/// Stores these wordings, unless they are there already.
#[boxed]
pub async fn keep(conn: &mut Conn, keys: &Keys, wordings: BTreeSet<&str>) -> Result<()> {
    let wordings: Vec<_> =
        wordings.into_iter().map(|wording| (id(keys, wording), wording)).collect();
    let sql =
        "INSERT INTO consents (id, wording) SELECT value->>0, value->>1 FROM jsonb_each($1, '$')
               WHERE true ON CONFLICT DO NOTHING";
    hold_for_rows(conn, sql, Touches::writes("consents"), &wordings).await
}

#[boxed]
pub async fn wording(conn: &mut Conn, id: Option<&str>) -> Result<Option<String>> {
    sqlx::query_scalar("SELECT wording FROM consents WHERE id = $1")
        .bind(id)
        .fetch_optional(conn)
        .await
}

#[boxed]
pub async fn wordings(conn: &mut Conn, ids: &[&String]) -> Result<HashMap<String, String>> {
    let sql =
        "SELECT id, wording FROM consents WHERE id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    Ok(fetch_for_rows(conn, sql, &singles(ids)).await?.into_iter().collect())
}
