//! Which products an admin has.

use std::collections::BTreeSet;

use crate::{Conn, Result, for_rows};
use domain::boxed;
use domain::id::Id;
use domain::products::Slug;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Products {
    /// Every product, including those that are made later.
    All,
    /// Products by their permanent slugs. It is empty once all of them have been deleted.
    Chosen(BTreeSet<Slug>),
}

/// The columns that [`Products`] is read from.
#[derive(row_derive::FromRow)]
pub(super) struct StoredProducts {
    has_all_products: i64,
    /// Slugs, with a space between them.
    chosen_products: String,
}

impl From<StoredProducts> for Products {
    fn from(stored: StoredProducts) -> Self {
        if stored.has_all_products == 1 {
            return Self::All;
        }
        Self::Chosen(stored.chosen_products.split(' ').flat_map(str::parse).collect())
    }
}

/// Replaces an admin's products. A product that no longer exists is left out.
#[boxed]
pub async fn set(conn: &mut Conn, admin: Id, products: &Products) -> Result<()> {
    let flag = sqlx::query("UPDATE admins SET has_all_products = $2 WHERE id = $1");
    flag.bind(admin).bind(i64::from(*products == Products::All)).execute(&mut *conn).await?;
    let clear = sqlx::query("DELETE FROM admin_products WHERE admin_id = $1");
    clear.bind(admin).execute(&mut *conn).await?;
    let Products::Chosen(slugs) = products else { return Ok(()) };
    let sql = "INSERT INTO admin_products (admin_id, product)
               SELECT r.value->>0, p.slug FROM jsonb_each($1, '$') AS r CROSS JOIN products p
               WHERE p.slug = r.value->>1 AND p.deleted_at IS NULL";
    for_rows(conn, sql, &Vec::from_iter(slugs.iter().map(|slug| (admin, slug)))).await
}
