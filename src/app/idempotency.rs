//! Makes a call that is repeated with the same `Idempotency-Key` happen once.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{App, Error, Result};
use crate::clock::DAY;
use crate::db::idempotent_calls::{self, IdempotentCall};
use crate::db::lock_name;
use crate::domain::id::Id;

pub const KEYS_KEPT_FOR: Duration = DAY;
/// Longer than a request may take. A call with no result by then has died.
const PRESUMED_DEAD_AFTER: Duration = Duration::from_secs(20);

/// Hashes of the caller and their key, and of what they ask.
pub struct IdempotentRequest {
    pub key_hash: String,
    pub request_hash: String,
}

/// Runs `action` with an ID for whatever it creates, or gives what it gave the first time.
/// Its result is stored, and so must hold no address.
pub async fn once<T, F>(
    app: &App,
    keyed: Option<IdempotentRequest>,
    action: impl FnOnce(Id) -> F,
) -> Result<T>
where
    T: Serialize + DeserializeOwned,
    F: Future<Output = Result<T>>,
{
    let Some(keyed) = keyed else { return action(Id::new(&app.clock)).await };
    let mut call = claim(app, keyed).await?;
    if let Some(result) = &call.result {
        return serde_json::from_str(result).map_err(Error::fault);
    }
    let result = action(call.id).await;
    let mut tx = app.db.write().await?;
    match &result {
        Ok(value) => call.result = Some(serde_json::to_string(value).map_err(Error::fault)?),
        // It may have got part of the way, so a retry keeps its ID, and need not wait.
        Err(Error::Overloaded(_) | Error::Fault(_)) => {
            call.started_at = call.started_at - PRESUMED_DEAD_AFTER
        }
        // Nothing was done, so the key is free for a request that is put right.
        Err(_) => {
            idempotent_calls::delete(&mut tx, &call.key_hash).await?;
            tx.commit().await?;
            return result;
        }
    }
    idempotent_calls::save(&mut tx, &call).await?;
    tx.commit().await?;
    result
}

async fn claim(
    app: &App,
    IdempotentRequest { key_hash, request_hash }: IdempotentRequest,
) -> Result<IdempotentCall> {
    let mut tx = app.db.write().await?;
    lock_name(&mut tx, &key_hash).await?;
    let now = app.clock.now();
    let id = match idempotent_calls::get(&mut tx, &key_hash).await? {
        Some(first) if first.request_hash != request_hash => {
            return Err(Error::Conflict(
                "This Idempotency-Key was used for another request.".into(),
            ));
        }
        Some(first) if first.result.is_some() => return Ok(first),
        Some(first) if now.since(first.started_at) < PRESUMED_DEAD_AFTER => {
            return Err(Error::Conflict(
                "A request with this Idempotency-Key is under way. Try again shortly.".into(),
            ));
        }
        Some(dead) => dead.id,
        None => Id::new(&app.clock),
    };
    let call = IdempotentCall { key_hash, request_hash, id, started_at: now, result: None };
    idempotent_calls::save(&mut tx, &call).await?;
    tx.commit().await?;
    Ok(call)
}
