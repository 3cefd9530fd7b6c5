//! The store behind tower-sessions. IDs are kept as hashes, so a copy of the table signs nobody in.

use std::fmt;

use async_trait::async_trait;
use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};
use tower_sessions::cookie::time::OffsetDateTime;
use tower_sessions::session::{Id, Record};
use tower_sessions::session_store::{self, SessionStore};

use super::{Conn, Db, Result, to_json};
use crate::clock::{Clock, Time};

#[derive(Clone)]
pub struct Sessions {
    pub db: Db,
    pub clock: Clock,
}

impl fmt::Debug for Sessions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sessions").finish_non_exhaustive()
    }
}

fn hash(id: &Id) -> String {
    HEXLOWER.encode(&Sha256::digest(id.0.to_be_bytes()))
}

fn backend(error: impl fmt::Display) -> session_store::Error {
    session_store::Error::Backend(error.to_string())
}

impl Sessions {
    async fn write(&self, sql: &'static str, record: &Record) -> Result<()> {
        let expires_at = Time::from_seconds(record.expiry_date.unix_timestamp());
        let query =
            sqlx::query(sql).bind(hash(&record.id)).bind(to_json(&record.data)?).bind(expires_at);
        let mut tx = self.db.write().await?;
        query.execute(&mut *tx).await?;
        tx.commit().await
    }
}

#[async_trait]
impl SessionStore for Sessions {
    async fn create(&self, record: &mut Record) -> session_store::Result<()> {
        let sql = "INSERT INTO sessions (id_hash, data, expires_at) VALUES ($1, $2, $3)";
        self.write(sql, record).await.map_err(backend)
    }

    async fn save(&self, record: &Record) -> session_store::Result<()> {
        let sql = "UPDATE sessions SET data = $2, expires_at = $3 WHERE id_hash = $1";
        self.write(sql, record).await.map_err(backend)
    }

    async fn load(&self, id: &Id) -> session_store::Result<Option<Record>> {
        let sql = "SELECT data, expires_at FROM sessions WHERE id_hash = $1 AND expires_at > $2";
        let query = sqlx::query_as(sql).bind(hash(id)).bind(self.clock.now());
        let mut conn = self.db.read().await.map_err(backend)?;
        let row: Option<(String, Time)> =
            query.fetch_optional(&mut *conn).await.map_err(backend)?;
        let Some((data, expires_at)) = row else {
            return Ok(None);
        };
        Ok(Some(Record {
            id: *id,
            data: serde_json::from_str(&data).map_err(backend)?,
            expiry_date: OffsetDateTime::from_unix_timestamp(expires_at.seconds())
                .map_err(backend)?,
        }))
    }

    async fn delete(&self, id: &Id) -> session_store::Result<()> {
        let mut tx = self.db.write().await.map_err(backend)?;
        let query = sqlx::query("DELETE FROM sessions WHERE id_hash = $1").bind(hash(id));
        query.execute(&mut *tx).await.map_err(backend)?;
        tx.commit().await.map_err(backend)
    }
}

pub async fn purge(conn: &mut Conn, now: Time) -> Result<()> {
    sqlx::query("DELETE FROM sessions WHERE expires_at <= $1")
        .bind(now)
        .execute(conn)
        .await
        .map(drop)
}
