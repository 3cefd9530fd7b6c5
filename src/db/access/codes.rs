//! Codes and their uses, for shared codes and [guest passes](super::passes) alike. A caller that
//! changes a code must hold its product's lock.

use std::collections::HashMap;

use super::passes;
use crate::team::admin_products::Products;
use crate::{Conn, Result, Touches, fetch_for_rows, hold_for_rows, singles};
use clock::Time;
use domain::access::code::Code;
use domain::access::hidden_codes::HiddenCodes;
use domain::boxed;
use domain::id::Id;
use domain::products::Slug;
use domain::team::role::Role;

#[boxed]
pub async fn add(conn: &mut Conn, codes: &[Code]) -> Result<()> {
    let sql = "
        INSERT INTO codes (id, product, text, key, host_id, uses, used, expires_at)
        SELECT value->>'id', value->>'product', value->>'text', value->>'key', value->>'host_id',
               CAST(value->>'uses' AS BIGINT), 0, CAST(value->>'expires_at' AS BIGINT)
        FROM jsonb_each($1, '$')";
    hold_for_rows(conn, sql, Touches::writes("codes"), codes).await?;
    passes::count_given(conn, codes).await
}

/// Writes the columns that the owner can change.
#[boxed]
pub async fn save_limits(conn: &mut Conn, code: &Code) -> Result<()> {
    let query =
        sqlx::query("UPDATE codes SET uses = $2, expires_at = $3, ended_at = $4 WHERE id = $1");
    query
        .bind(code.id)
        .bind(code.uses)
        .bind(code.expires_at)
        .bind(code.ended_at)
        .execute(conn)
        .await
        .map(drop)
}

#[boxed]
pub async fn find(conn: &mut Conn, product: &Slug, key: &str) -> Result<Option<Code>> {
    let sql = "SELECT * FROM codes WHERE product = $1 AND key = $2";
    sqlx::query_as(sql).bind(product).bind(key).fetch_optional(conn).await
}

#[boxed]
pub async fn by_ids(conn: &mut Conn, ids: &[Id]) -> Result<HashMap<Id, Code>> {
    let sql = "SELECT * FROM codes WHERE id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    let codes: Vec<Code> = fetch_for_rows(conn, sql, &singles(ids)).await?;
    Ok(codes.into_iter().map(|code| (code.id, code)).collect())
}

/// A page of the product's shared codes, the newest first.
#[boxed]
pub async fn shared(conn: &mut Conn, product: &Slug, before: Id, limit: i64) -> Result<Vec<Code>> {
    let sql = "SELECT * FROM codes WHERE product = $1 AND host_id IS NULL AND id < $2 ORDER BY id DESC LIMIT $3";
    sqlx::query_as(sql).bind(product).bind(before).bind(limit).fetch_all(conn).await
}

/// The codes that this role must not see. For a viewer that is every shared code that has not been
/// ended for good, since one that is used up can be given more uses.
///
/// Only these products count. Masking another product's code would tell the reader that it is one.
#[boxed]
pub async fn hidden_within(
    conn: &mut Conn,
    role: Role,
    products: &Products,
) -> Result<HiddenCodes> {
    if role >= Role::Editor {
        return Ok(HiddenCodes::default());
    }
    // Naming the products lets it use the index of shared codes, and read no guest pass.
    let sql = "SELECT product, text FROM codes WHERE product IN (SELECT slug FROM products)
               AND host_id IS NULL AND ended_at IS NULL";
    let mut codes: Vec<(Slug, String)> = sqlx::query_as(sql).fetch_all(conn).await?;
    if let Products::Chosen(chosen) = products {
        codes.retain(|(product, _)| chosen.contains(product));
    }
    Ok(HiddenCodes::new(codes.into_iter().map(|(_, text)| text).collect()))
}

/// Records that each of these entries has come in with its code.
#[boxed]
pub async fn spend(conn: &mut Conn, uses: &[(Id, Code)], now: Time) -> Result<()> {
    let rows = Vec::from_iter(
        uses.iter().map(|(entry, code)| (entry, &code.product, code.id, code.host_id, now)),
    );
    let sql = "INSERT INTO code_uses (entry_id, product, code_id, host_id, used_at)
         SELECT value->>0, value->>1, value->>2, value->>3, CAST(value->>4 AS BIGINT) FROM jsonb_each($1, '$')";
    hold_for_rows(conn, sql, Touches::writes("code_uses"), &rows).await?;
    let sql = "UPDATE codes SET used = used + r.uses
         FROM (SELECT value->>2 AS id, COUNT(*) AS uses FROM jsonb_each($1, '$') GROUP BY 1) AS r
         WHERE codes.id = r.id";
    hold_for_rows(conn, sql, Touches::writes("codes"), &rows).await?;
    passes::count_used(conn, uses).await
}

/// The code that an entry came in with: either a shared code, or a pass from this host.
#[derive(Debug, Clone, Default, row_derive::FromRow)]
pub struct UsedCode {
    pub shared_code: Option<String>,
    pub host_id: Option<Id>,
}

#[boxed]
pub async fn used_codes(conn: &mut Conn, entries: &[Id]) -> Result<HashMap<Id, UsedCode>> {
    let sql = "
        SELECT entry_id, (SELECT text FROM codes WHERE id = u.code_id AND host_id IS NULL), host_id
        FROM code_uses u WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    let rows: Vec<(Id, _, _)> = fetch_for_rows(conn, sql, &singles(entries)).await?;
    Ok(rows
        .into_iter()
        .map(|(id, shared_code, host_id)| (id, UsedCode { shared_code, host_id }))
        .collect())
}
