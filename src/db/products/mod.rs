//! Products: their rows, slugs, settings and counters.

pub mod copying;
pub mod figures;
pub mod removal;
pub mod tallies;
pub mod used_features;

use std::collections::HashMap;

use serde_json::{Map, Value};
use sqlx::Row;

use crate::backup::tables::{BACKED_UP, Table};
use crate::engine::trip::Lookup;
use crate::{
    BrokenInvariant, Conn, Result, Touches, Tx, hold_for_rows, lock_name, singles, to_json,
};
use clock::Time;
use domain::boxed;
use domain::line::life::Status;
use domain::products::{Counters, MAX_PRODUCTS, Product, Settings, Slug};

/// Finds a product by any slug that it has had.
#[boxed]
pub async fn get(conn: &mut Conn, slug: &Slug) -> Result<Option<Product>> {
    sqlx::query_as(
        "SELECT * FROM products WHERE deleted_at IS NULL
         AND slug = COALESCE((SELECT product FROM product_slugs WHERE slug = $1), $1)",
    )
    .bind(slug)
    .fetch_optional(conn)
    .await
}

#[boxed]
pub async fn all(conn: &mut Conn) -> Result<Vec<Product>> {
    sqlx::query_as("SELECT * FROM products WHERE deleted_at IS NULL ORDER BY slug")
        .fetch_all(conn)
        .await
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Creation {
    Created,
    Exists,
    BeingDeleted,
    NoRoom,
}

/// Keeps other transactions from taking a slug. Gives the product that has or had the slug, with
/// the time when that product was deleted, if it was.
#[boxed]
pub async fn lock_slug(tx: &mut Tx, slug: &Slug) -> Result<Option<(Slug, Option<Time>)>> {
    lock_name(tx, "products").await?;
    let sql = "SELECT slug, deleted_at FROM products WHERE slug = COALESCE((SELECT product FROM product_slugs WHERE slug = $1), $1)";
    sqlx::query_as(sql).bind(slug).fetch_optional(&mut **tx).await
}

/// Every slug that leads to the product.
#[boxed]
pub async fn slugs(conn: &mut Conn, product: &Slug) -> Result<Vec<Slug>> {
    let sql = "SELECT slug FROM product_slugs WHERE product = $1";
    let mut slugs: Vec<Slug> = sqlx::query_scalar(sql).bind(product).fetch_all(conn).await?;
    slugs.push(product.clone());
    Ok(slugs)
}

#[boxed]
pub async fn add_slug(conn: &mut Conn, product: &Slug, slug: &Slug) -> Result<()> {
    let sql = "INSERT INTO product_slugs (slug, product) VALUES ($1, $2) ON CONFLICT DO NOTHING";
    sqlx::query(sql).bind(slug).bind(product).execute(conn).await.map(drop)
}

/// Puts all of a product's rows under another slug. This is only for a product that nobody has
/// joined, whose rows are few, and whose slug is in no ticket's code.
#[boxed]
pub async fn move_rows(conn: &mut Conn, from: &Slug, to: &Slug) -> Result<()> {
    let table = Table::find(conn, "products").await?.ok_or(BrokenInvariant::NoProductsTable)?;
    let columns = table.column_names();
    let others = Vec::from_iter(columns.into_iter().filter(|name| name != "slug")).join(", ");
    let mut statements = vec![format!(
        "INSERT INTO products (slug, {others}) SELECT $2, {others} FROM products WHERE slug = $1"
    )];
    for name in BACKED_UP {
        if let Some(table) = Table::find(conn, name).await?
            && table.column_names().iter().any(|it| it == "product")
        {
            statements.push(format!("UPDATE {name} SET product = $2 WHERE product = $1"));
        }
    }
    statements.push("DELETE FROM products WHERE slug = $1 AND slug <> $2".into());
    statements.push("DELETE FROM product_slugs WHERE slug = $2 AND slug <> $1".into());
    for sql in statements {
        sqlx::query(sqlx::AssertSqlSafe(sql)).bind(from).bind(to).execute(&mut *conn).await?;
    }
    add_slug(conn, to, from).await
}

#[boxed]
pub async fn create(tx: &mut Tx, product: &Product, now: Time) -> Result<Creation> {
    if let Some((_, deleted_at)) = lock_slug(tx, &product.slug).await? {
        return Ok(if deleted_at.is_some() { Creation::BeingDeleted } else { Creation::Exists });
    }
    let inserted = sqlx::query(
        "INSERT INTO products (slug, settings, created_at)
         SELECT $1, $2, $3 WHERE (SELECT COUNT(*) FROM products WHERE deleted_at IS NULL) < $4",
    )
    .bind(&product.slug)
    .bind(to_json(&product.settings)?)
    .bind(now)
    .bind(MAX_PRODUCTS)
    .execute(&mut **tx)
    .await?;
    Ok(if inserted.rows_affected() > 0 { Creation::Created } else { Creation::NoRoom })
}

#[derive(row_derive::FromRow)]
pub struct Locked {
    #[sqlx(flatten)]
    pub product: Product,
    pub revision_before: i64,
    /// How many webhooks are switched on, for any product.
    pub webhooks: i64,
}

/// Locks by writing. A batch of joins that changes nothing else then still waits for the disk,
/// so its speed does not tell a stranger that the address was known.
pub async fn lock(conn: &mut Conn, slug: &Slug) -> Result<Option<Locked>> {
    let sql = "UPDATE products SET revision = revision + 1 WHERE slug = $1 AND deleted_at IS NULL
               RETURNING *, revision - 1 AS revision_before,
                   (SELECT COUNT(*) FROM webhook_endpoints WHERE drops_events = 0) AS webhooks";
    sqlx::query_as(sql).bind(slug).fetch_optional(conn).await
}

/// Takes the lock and leaves the revision, for counts that are not worth a backup, such as page
/// views. False if the product is gone.
pub async fn lock_unrevised(conn: &mut Conn, slug: &Slug) -> Result<bool> {
    let sql = "UPDATE products SET revision = revision WHERE slug = $1 AND deleted_at IS NULL";
    Ok(sqlx::query(sql).bind(slug).execute(conn).await?.rows_affected() > 0)
}

pub async fn save_counters(conn: &mut Conn, product: &Product) -> Result<()> {
    let sql = "
        UPDATE products SET last_position = CAST(value->>1 AS BIGINT),
            last_turn = CAST(value->>2 AS BIGINT), reranked_to = CAST(value->>3 AS BIGINT),
            last_ticket = CAST(value->>4 AS BIGINT), open_tickets = CAST(value->>5 AS BIGINT),
            tickets_over_to = CAST(value->>6 AS BIGINT), unused_turns = CAST(value->>7 AS BIGINT),
            renumbered_to = CAST(value->>8 AS BIGINT), turns_fixed_until = CAST(value->>9 AS BIGINT)
        FROM jsonb_each($1, '$') AS r WHERE slug = r.value->>0";
    let Counters {
        last_position,
        last_turn,
        reranked_to,
        last_ticket,
        open_tickets,
        tickets_over_to,
        unused_turns,
        renumbered_to,
        turns_fixed_until,
    } = product.counters;
    let row = (
        &product.slug,
        last_position,
        last_turn,
        reranked_to,
        last_ticket,
        open_tickets,
        tickets_over_to,
        unused_turns,
        renumbered_to,
        turns_fixed_until,
    );
    hold_for_rows(conn, sql, Touches::writes("products"), &[row]).await
}

/// Writes the settings that differ from `before` over those that are stored. The rest stay as they
/// are, since a newer node may have stored some that this one does not know.
pub async fn save_settings(conn: &mut Conn, product: &Product, before: &Settings) -> Result<()> {
    let changes = product.settings.differences(before);
    if changes.is_empty() {
        return Ok(());
    }
    let read = sqlx::query_scalar("SELECT settings FROM products WHERE slug = $1");
    let stored: String = read.bind(&product.slug).fetch_one(&mut *conn).await?;
    let mut stored: Map<String, Value> =
        serde_json::from_str(&stored).map_err(|error| sqlx::Error::Decode(error.into()))?;
    stored.extend(changes);
    let write = sqlx::query("UPDATE products SET settings = $2 WHERE slug = $1");
    write.bind(&product.slug).bind(to_json(&stored)?).execute(conn).await.map(drop)
}

/// Selects the products that are being reordered, or whose unused turns have passed a tenth of the
/// line.
pub const TO_REORDER: &str = "
        SELECT slug FROM products p WHERE deleted_at IS NULL AND (reranked_to IS NOT NULL
            OR COALESCE(turns_fixed_until, 0) <= $1 AND (renumbered_to IS NOT NULL
                OR 10 * unused_turns > COALESCE((SELECT entries FROM entry_counts c
                                         WHERE c.product = p.slug AND status = 'confirmed'), 0)))";

#[boxed]
pub async fn to_reorder(conn: &mut Conn, now: Time) -> Result<Vec<Slug>> {
    sqlx::query_scalar(TO_REORDER).bind(now).fetch_all(conn).await
}

#[boxed]
pub async fn waiting(conn: &mut Conn, slug: &Slug) -> Result<i64> {
    let sql = "SELECT entries FROM entry_counts WHERE product = $1 AND status = 'confirmed'";
    Ok(sqlx::query_scalar(sql).bind(slug).fetch_optional(conn).await?.unwrap_or(0))
}

/// How many wait in each of these lines, where any ever have.
pub fn waiting_in(slugs: &[&Slug]) -> Lookup<(Slug, i64)> {
    let sql = "SELECT product, entries FROM entry_counts
               WHERE product IN (SELECT value->>0 FROM jsonb_each($1, '$')) AND status = 'confirmed'";
    Lookup::new(sql, Touches::reads(&["entry_counts"]), &singles(slugs), |row| {
        Ok((row.try_get("product")?, row.try_get("entries")?))
    })
}

#[boxed]
pub async fn counts(conn: &mut Conn, slug: &Slug) -> Result<HashMap<Status, i64>> {
    let sql = "SELECT status, entries FROM entry_counts WHERE product = $1";
    Ok(sqlx::query_as(sql).bind(slug).fetch_all(conn).await?.into_iter().collect())
}

/// Gives the slug in links of the product whose rows are under `slug`.
#[boxed]
pub async fn address(conn: &mut Conn, slug: &Slug) -> Result<Slug> {
    Ok(get(conn, slug).await?.and_then(|it| it.settings.address).unwrap_or_else(|| slug.clone()))
}
