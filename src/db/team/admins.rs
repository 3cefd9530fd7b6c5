//! The people who can sign in to the console.

use super::admin_products::{Products, StoredProducts};
use crate::{Conn, Result, Tx, for_rows, lock_name};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::products::Slug;
use domain::team::role::Role;

/// Selects admins with their products, in one statement, so that the two always agree.
macro_rules! select_admins {
    ($rest:literal) => {
        concat!(
            "SELECT a.*, COALESCE((SELECT string_agg(p.slug, ' ') FROM admin_products c CROSS JOIN products p
                 WHERE c.admin_id = a.id AND p.slug = c.product AND p.deleted_at IS NULL), '') AS chosen_products
             FROM admins a ",
            $rest
        )
    };
}

/// A row of `admins`. The migrations explain the columns.
#[derive(Clone, row_derive::FromRow)]
pub struct Admin {
    pub id: Id,
    pub email: String,
    pub email_key: String,
    pub password_hash: String,
    pub invited_by: Option<String>,
    pub invited_until: Option<Time>,
    pub generation: i64,
    pub role: Role,
    /// [`save`] does not store these. [`admin_products::set`](super::admin_products::set) does.
    #[sqlx(from = "StoredProducts")]
    pub products: Products,
    pub totp_secret: Option<String>,
    pub totp_step: i64,
}

impl Admin {
    /// Makes an admin who has no password yet, and so no way to sign in.
    pub fn new(id: Id, address: &EmailAddress, role: Role) -> Self {
        Self {
            id,
            email: address.as_typed().into(),
            email_key: address.key(),
            password_hash: String::new(),
            invited_by: None,
            invited_until: None,
            generation: 0,
            role,
            products: Products::All,
            totp_secret: None,
            totp_step: 0,
        }
    }

    pub fn has_accepted(&self) -> bool {
        !self.password_hash.is_empty()
    }

    pub fn has_totp(&self) -> bool {
        self.totp_secret.is_some()
    }

    /// `product` is the permanent slug, which differs from the one in links after a rename.
    pub fn sees(&self, product: &Slug) -> bool {
        self.has_all_products()
            || matches!(&self.products, Products::Chosen(slugs) if slugs.contains(product))
    }

    /// Whether the admin has every product, including those that are made later.
    pub fn has_all_products(&self) -> bool {
        self.role == Role::Owner || self.products == Products::All
    }

    /// Whether every product that the admin was given has been deleted.
    pub fn has_no_product(&self) -> bool {
        !self.has_all_products() && self.products == Products::Chosen(Default::default())
    }

    pub fn is_active_owner(&self) -> bool {
        self.role == Role::Owner && self.has_accepted()
    }
}

#[boxed]
pub async fn get(conn: &mut Conn, id: Id) -> Result<Option<Admin>> {
    sqlx::query_as(select_admins!("WHERE id = $1")).bind(id).fetch_optional(conn).await
}

#[boxed]
pub async fn by_address(conn: &mut Conn, address: &EmailAddress) -> Result<Option<Admin>> {
    sqlx::query_as(select_admins!("WHERE email_key = $1"))
        .bind(address.key())
        .fetch_optional(conn)
        .await
}

/// Gives all admins, the oldest first.
#[boxed]
pub async fn all(conn: &mut Conn) -> Result<Vec<Admin>> {
    sqlx::query_as(select_admins!("ORDER BY id")).fetch_all(conn).await
}

/// Every change to an admin starts here, so that rules about the whole team cannot race.
#[boxed]
pub async fn lock(tx: &mut Tx) -> Result<Vec<Admin>> {
    lock_name(tx, "admins").await?;
    all(tx).await
}

#[boxed]
pub async fn save(conn: &mut Conn, admin: &Admin) -> Result<()> {
    sqlx::query(
        "INSERT INTO admins (id, email, email_key, password_hash, generation, role, totp_secret,
            totp_step, invited_by, invited_until)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
         ON CONFLICT (id) DO UPDATE SET password_hash = $4, generation = $5, role = $6,
            totp_secret = $7, totp_step = $8, invited_by = $9, invited_until = $10",
    )
    .bind(admin.id)
    .bind(&admin.email)
    .bind(&admin.email_key)
    .bind(&admin.password_hash)
    .bind(admin.generation)
    .bind(admin.role)
    .bind(&admin.totp_secret)
    .bind(admin.totp_step)
    .bind(&admin.invited_by)
    .bind(admin.invited_until)
    .execute(conn)
    .await
    .map(drop)
}

#[boxed]
pub async fn delete(conn: &mut Conn, id: Id) -> Result<()> {
    sqlx::query("DELETE FROM admins WHERE id = $1").bind(id).execute(conn).await.map(drop)
}

#[boxed]
pub async fn recovery_codes_left(conn: &mut Conn, id: Id) -> Result<i64> {
    let sql = "SELECT COUNT(*) FROM recovery_codes WHERE admin_id = $1";
    sqlx::query_scalar(sql).bind(id).fetch_one(conn).await
}

#[boxed]
pub async fn replace_recovery_codes(conn: &mut Conn, id: Id, hashes: &[String]) -> Result<()> {
    sqlx::query("DELETE FROM recovery_codes WHERE admin_id = $1")
        .bind(id)
        .execute(&mut *conn)
        .await?;
    let sql = "INSERT INTO recovery_codes (admin_id, code_hash) SELECT value->>0, value->>1 FROM jsonb_each($1, '$')";
    for_rows(conn, sql, &Vec::from_iter(hashes.iter().map(|hash| (id, hash)))).await
}

/// Spends a recovery code. False if the admin has no such code left.
#[boxed]
pub async fn use_recovery_code(conn: &mut Conn, id: Id, hash: &str) -> Result<bool> {
    let sql = "DELETE FROM recovery_codes WHERE admin_id = $1 AND code_hash = $2";
    Ok(sqlx::query(sql).bind(id).bind(hash).execute(conn).await?.rows_affected() > 0)
}
