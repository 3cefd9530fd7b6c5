//! Claims on codes. Joining with a code only claims it, and the claim is kept until the person
//! confirms.

use crate::{Conn, Result, Touches, fetch_for_rows, for_rows, hold_for_rows, singles};
use clock::Time;
use domain::access::code::CodeRefusal;
use domain::boxed;
use domain::id::Id;

#[derive(row_derive::FromRow)]
pub struct CodeClaim {
    pub entry_id: Id,
    pub code_id: Id,
    pub claimed_at: Time,
    pub refusal: Option<CodeRefusal>,
}

/// Adds a claim for each pair of an entry and a code, or renews it if it was refused. Returns the
/// entries whose claim is new or renewed.
#[boxed]
pub async fn add(conn: &mut Conn, claims: &[(Id, Id)], now: Time) -> Result<Vec<Id>> {
    let sql = "
        INSERT INTO code_claims (entry_id, code_id, claimed_at)
        SELECT DISTINCT value->>0, value->>1, CAST(value->>2 AS BIGINT) FROM jsonb_each($1, '$') WHERE true
        ON CONFLICT (entry_id, code_id) DO UPDATE SET refusal = NULL WHERE code_claims.refusal IS NOT NULL
        RETURNING entry_id";
    let rows = Vec::from_iter(claims.iter().map(|(entry, code)| (entry, code, now)));
    let added: Vec<(Id,)> = fetch_for_rows(conn, sql, &rows).await?;
    Ok(added.into_iter().map(|(entry,)| entry).collect())
}

/// The claims of these entries, the latest first.
#[boxed]
pub async fn of_entries(conn: &mut Conn, entries: &[Id]) -> Result<Vec<CodeClaim>> {
    let sql =
        "SELECT * FROM code_claims WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))
               ORDER BY claimed_at DESC";
    fetch_for_rows(conn, sql, &singles(entries)).await
}

#[boxed]
pub async fn refuse(conn: &mut Conn, claims: &[(Id, Id, CodeRefusal)]) -> Result<()> {
    let sql = "UPDATE code_claims SET refusal = r.value->>2 FROM jsonb_each($1, '$') AS r
               WHERE entry_id = r.value->>0 AND code_id = r.value->>1";
    hold_for_rows(conn, sql, Touches::writes("code_claims"), claims).await
}

/// Deletes the claim of each pair of an entry and a code.
#[boxed]
pub async fn withdraw(conn: &mut Conn, claims: &[(Id, Id)]) -> Result<()> {
    let sql = "DELETE FROM code_claims
               WHERE (entry_id, code_id) IN (SELECT value->>0, value->>1 FROM jsonb_each($1, '$'))";
    for_rows(conn, sql, claims).await
}

#[boxed]
pub async fn delete_for(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    let sql =
        "DELETE FROM code_claims WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    for_rows(conn, sql, &singles(entries)).await
}
