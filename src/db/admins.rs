//! The people who can sign in to the console.

use super::{Conn, Result, Tx, lock_name};
use crate::domain::address::EmailAddress;
use crate::domain::id::Id;

#[derive(Clone, sqlx::FromRow)]
pub struct Admin {
    pub id: Id,
    pub email: String,
    pub password_hash: String,
    pub generation: i64,
}

pub async fn get(conn: &mut Conn, id: Id) -> Result<Option<Admin>> {
    sqlx::query_as("SELECT * FROM admins WHERE id = $1").bind(id).fetch_optional(conn).await
}

pub async fn by_address(conn: &mut Conn, address: &EmailAddress) -> Result<Option<Admin>> {
    sqlx::query_as("SELECT * FROM admins WHERE email_key = $1")
        .bind(address.key())
        .fetch_optional(conn)
        .await
}

pub async fn first(conn: &mut Conn) -> Result<Option<Admin>> {
    sqlx::query_as("SELECT * FROM admins ORDER BY id LIMIT 1").fetch_optional(conn).await
}

/// `None` if there is an admin already.
pub async fn create_first(
    tx: &mut Tx,
    id: Id,
    address: &EmailAddress,
    password_hash: &str,
) -> Result<Option<Admin>> {
    lock_name(tx, "admins").await?;
    sqlx::query_as(
        "INSERT INTO admins (id, email, email_key, password_hash)
         SELECT $1, $2, $3, $4 WHERE NOT EXISTS (SELECT 1 FROM admins) RETURNING *",
    )
    .bind(id)
    .bind(address.as_typed())
    .bind(address.key())
    .bind(password_hash)
    .fetch_optional(&mut **tx)
    .await
}

/// Also ends the admin's sessions.
pub async fn set_password(conn: &mut Conn, id: Id, password_hash: &str) -> Result<()> {
    let sql = "UPDATE admins SET password_hash = $2, generation = generation + 1 WHERE id = $1";
    sqlx::query(sql).bind(id).bind(password_hash).execute(conn).await.map(drop)
}
