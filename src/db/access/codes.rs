//! Shared codes and guest passes, and their uses. Whoever changes one holds its product's lock.

use std::collections::HashMap;

use crate::products::figures;
use crate::{Conn, Result, Touches, fetch_for_rows, hold_for_rows, singles};
use clock::Time;
use domain::access::code::Code;
use domain::access::hidden_codes::HiddenCodes;
use domain::id::Id;
use domain::products::Slug;
use domain::team::role::Role;

pub async fn add(conn: &mut Conn, codes: &[Code]) -> Result<()> {
    let sql = "
        INSERT INTO codes (id, product, text, key, host_id, uses, used, expires_at)
        SELECT value->>'id', value->>'product', value->>'text', value->>'key', value->>'host_id',
               CAST(value->>'uses' AS BIGINT), 0, CAST(value->>'expires_at' AS BIGINT)
        FROM jsonb_each($1, '$')";
    hold_for_rows(conn, sql, Touches::writes("codes"), codes).await?;
    count_passes(
        conn,
        codes.iter().filter(|code| code.host_id.is_some()).map(|code| &code.product),
        figures::PASSES,
        1,
    )
    .await
}

async fn count_passes(
    conn: &mut Conn,
    products: impl Iterator<Item = &Slug>,
    kind: &'static str,
    by: i64,
) -> Result<()> {
    let mut changes = figures::Changes::default();
    products.for_each(|product| changes.add(product, kind, String::new(), by));
    changes.save(conn).await
}

/// Writes what the owner can change.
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

pub async fn find(conn: &mut Conn, product: &Slug, key: &str) -> Result<Option<Code>> {
    let sql = "SELECT * FROM codes WHERE product = $1 AND key = $2";
    sqlx::query_as(sql).bind(product).bind(key).fetch_optional(conn).await
}

pub async fn by_ids(conn: &mut Conn, ids: &[Id]) -> Result<HashMap<Id, Code>> {
    let sql = "SELECT * FROM codes WHERE id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    let codes: Vec<Code> = fetch_for_rows(conn, sql, &singles(ids)).await?;
    Ok(codes.into_iter().map(|code| (code.id, code)).collect())
}

/// The newest first.
pub async fn shared(conn: &mut Conn, product: &Slug, before: Id, limit: i64) -> Result<Vec<Code>> {
    let sql = "SELECT * FROM codes WHERE product = $1 AND host_id IS NULL AND id < $2 ORDER BY id DESC LIMIT $3";
    sqlx::query_as(sql).bind(product).bind(before).bind(limit).fetch_all(conn).await
}

/// From a viewer, every shared code that has not been ended for good. One that is used up can be
/// given more uses.
pub async fn hidden_from(conn: &mut Conn, role: Role) -> Result<HiddenCodes> {
    if role == Role::Owner {
        return Ok(HiddenCodes::default());
    }
    // Naming the products lets it use the index of shared codes, and read no guest pass.
    let sql = "SELECT text FROM codes WHERE product IN (SELECT slug FROM products)
               AND host_id IS NULL AND ended_at IS NULL";
    sqlx::query_scalar(sql).fetch_all(conn).await.map(HiddenCodes::new)
}

#[derive(Debug, Clone, row_derive::FromRow)]
pub struct Pass {
    pub host_id: Id,
    pub text: String,
    /// Whom it has let in.
    pub guest_id: Option<Id>,
}

/// The oldest first.
pub async fn passes_of(conn: &mut Conn, hosts: &[Id]) -> Result<Vec<Pass>> {
    let sql = "
        SELECT host_id, text,
               (SELECT entry_id FROM code_uses u WHERE u.product = c.product AND code_id = c.id) AS guest_id
        FROM codes c WHERE host_id IN (SELECT value->>0 FROM jsonb_each($1, '$')) AND ended_at IS NULL
        ORDER BY id || ''";
    fetch_for_rows(conn, sql, &singles(hosts)).await
}

/// The codes of the passes that each of these hosts has left, if any.
pub async fn unused_passes(conn: &mut Conn, hosts: &[Id]) -> Result<HashMap<Id, Vec<String>>> {
    let mut unused = HashMap::<_, Vec<_>>::new();
    for pass in passes_of(conn, hosts).await?.into_iter().filter(|pass| pass.guest_id.is_none()) {
        unused.entry(pass.host_id).or_default().push(pass.text);
    }
    Ok(unused)
}

/// Gives the host of each pass that it has ended. The row stays, without a time, so that its holder
/// is told that it has ended.
pub async fn end_unused_passes(conn: &mut Conn, hosts: &[Id]) -> Result<Vec<Id>> {
    let sql =
        "UPDATE codes SET ended_at = 0 WHERE host_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))
               AND used = 0 AND ended_at IS NULL RETURNING product, host_id";
    let ended: Vec<(Slug, Id)> = fetch_for_rows(conn, sql, &singles(hosts)).await?;
    count_passes(conn, ended.iter().map(|(product, _)| product), figures::PASSES, -1).await?;
    Ok(ended.into_iter().map(|(_, host)| host).collect())
}

/// Records that each of these entries has come in with its code.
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
    let passes = uses.iter().filter(|(_, code)| code.host_id.is_some());
    count_passes(conn, passes.map(|(_, code)| &code.product), figures::GUESTS, 1).await
}

/// What an entry has come in with: one of the two.
#[derive(Debug, Clone, Default, row_derive::FromRow)]
pub struct WayIn {
    pub shared_code: Option<String>,
    pub host_id: Option<Id>,
}

pub async fn ways_in(conn: &mut Conn, entries: &[Id]) -> Result<HashMap<Id, WayIn>> {
    let sql = "
        SELECT entry_id, (SELECT text FROM codes WHERE id = u.code_id AND host_id IS NULL), host_id
        FROM code_uses u WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    let rows: Vec<(Id, _, _)> = fetch_for_rows(conn, sql, &singles(entries)).await?;
    Ok(rows
        .into_iter()
        .map(|(id, shared_code, host_id)| (id, WayIn { shared_code, host_id }))
        .collect())
}

#[derive(row_derive::FromRow)]
pub struct Guest {
    pub entry_id: Id,
    pub email: String,
    pub host_id: Id,
    pub host_email: String,
    pub used_at: Time,
}

/// Who brought whom, the latest first, from behind one guest on.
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
