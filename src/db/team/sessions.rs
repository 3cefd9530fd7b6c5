//! The store behind tower-sessions. IDs are kept as hashes, so a copy of the table signs nobody in.
//!
//! While the database takes no writes, changes are kept in this node's memory, so that an owner can
//! sign in to see why.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};
use tower_sessions::cookie::time::OffsetDateTime;
use tower_sessions::session::{Id, Record};
use tower_sessions::session_store::{self, SessionStore};

use crate::engine::failure;
use crate::{Conn, Db, Result, to_json};
use clock::{Clock, Time};
use domain::boxed;

#[derive(Clone)]
pub struct Sessions {
    db: Db,
    clock: Clock,
    /// The sessions that the database has refused to store, by the hash of their ID. `None` is a
    /// session that has ended.
    unstored: Arc<Mutex<HashMap<String, Option<Record>>>>,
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
    pub fn new(db: Db, clock: Clock) -> Self {
        Self { db, clock, unstored: Arc::default() }
    }

    fn unstored(&self) -> MutexGuard<'_, HashMap<String, Option<Record>>> {
        self.unstored.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn keep_if_refused(
        &self,
        written: Result<()>,
        id: &Id,
        record: Option<&Record>,
    ) -> session_store::Result<()> {
        match written {
            Err(error) if failure::is_unwritable(&error) => {
                self.unstored().insert(hash(id), record.cloned());
                Ok(())
            }
            written => written.map_err(backend),
        }
    }

    async fn remove(&self, id: &Id) -> Result<()> {
        let mut tx = self.db.write().await?;
        let query = sqlx::query("DELETE FROM sessions WHERE id_hash = $1").bind(hash(id));
        query.execute(&mut *tx).await?;
        tx.commit().await?;
        self.unstored().remove(&hash(id));
        Ok(())
    }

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
        self.keep_if_refused(self.write(sql, record).await, &record.id, Some(record))
    }

    async fn save(&self, record: &Record) -> session_store::Result<()> {
        if let Some(unstored) = self.unstored().get_mut(&hash(&record.id)) {
            // As in the table, saving does not bring back one that has ended.
            if let Some(unstored) = unstored {
                unstored.clone_from(record);
            }
            return Ok(());
        }
        let sql = "UPDATE sessions SET data = $2, expires_at = $3 WHERE id_hash = $1";
        self.keep_if_refused(self.write(sql, record).await, &record.id, Some(record))
    }

    async fn load(&self, id: &Id) -> session_store::Result<Option<Record>> {
        if let Some(unstored) = self.unstored().get(&hash(id)) {
            let now = self.clock.now().seconds();
            return Ok(unstored.clone().filter(|it| it.expiry_date.unix_timestamp() > now));
        }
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
        self.keep_if_refused(self.remove(id).await, id, None)
    }
}

#[boxed]
pub async fn purge(conn: &mut Conn, now: Time) -> Result<()> {
    sqlx::query("DELETE FROM sessions WHERE expires_at <= $1")
        .bind(now)
        .execute(conn)
        .await
        .map(drop)
}
