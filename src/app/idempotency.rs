//! Makes a request that is repeated happen once: a call with the same `Idempotency-Key`, or a form
//! that is sent twice.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{App, Error, Result};
use clock::DAY;
use db::idempotent_calls::{self, IdempotentCall};
use db::lock_name;
use domain::boxed;
use domain::id::Id;

pub const KEYS_KEPT_FOR: Duration = DAY;
/// This is longer than a request may take, so a call with no result by then has died.
const PRESUMED_DEAD_AFTER: Duration = Duration::from_secs(20);

/// `key_hash` is a hash of the caller and their key, and `request_hash` is a hash of what they ask.
pub struct IdempotentRequest {
    pub key_hash: String,
    pub request_hash: String,
}

pub enum Claim {
    /// The request is new. The caller carries it out, and then calls [`finish`] or [`release`].
    Ours(IdempotentCall),
    /// The request has been carried out before, with this result.
    Done(String),
    UnderWay,
}

/// Runs `action` with an ID for whatever it creates, or gives what it gave the first time.
/// Its result is stored, and so must hold no address.
pub async fn once<T, F>(
    app: &App,
    request: Option<IdempotentRequest>,
    action: impl FnOnce(Id) -> F,
) -> Result<T>
where
    T: Serialize + DeserializeOwned,
    F: Future<Output = Result<T>>,
{
    let Some(request) = request else { return action(Id::new(&app.clock)).await };
    let call = match claim(app, &request, PRESUMED_DEAD_AFTER).await? {
        Claim::Ours(call) => call,
        Claim::Done(result) => return serde_json::from_str(&result).map_err(Error::fault),
        Claim::UnderWay => {
            return Err(Error::Conflict(
                "A request with this Idempotency-Key is under way. Try again shortly.".into(),
            ));
        }
    };
    let result = action(call.id).await;
    match &result {
        Ok(value) => finish(app, call, serde_json::to_string(value).map_err(Error::fault)?).await?,
        // The action may have got part of the way, so a retry keeps its ID. The claim is backdated
        // so that the retry need not wait.
        Err(Error::Overloaded(_) | Error::Fault(_)) => {
            save(app, IdempotentCall { started_at: call.started_at - PRESUMED_DEAD_AFTER, ..call })
                .await?
        }
        Err(_) => release(app, call).await?,
    }
    result
}

/// Claims the request's key. An earlier claim that has had no result for `dead_after` is taken
/// over.
#[boxed]
pub async fn claim(app: &App, request: &IdempotentRequest, dead_after: Duration) -> Result<Claim> {
    let (key_hash, request_hash) = (request.key_hash.clone(), request.request_hash.clone());
    let mut tx = app.db.write().await?;
    lock_name(&mut tx, &key_hash).await?;
    let now = app.clock.now();
    let id = match idempotent_calls::get(&mut tx, &key_hash).await? {
        Some(first) if first.request_hash != request_hash => {
            return Err(Error::Conflict(
                "This Idempotency-Key was used for another request.".into(),
            ));
        }
        Some(IdempotentCall { result: Some(result), .. }) => return Ok(Claim::Done(result)),
        Some(first) if now.since(first.started_at) < dead_after => return Ok(Claim::UnderWay),
        Some(dead) => dead.id,
        None => Id::new(&app.clock),
    };
    let call = IdempotentCall { key_hash, request_hash, id, started_at: now, result: None };
    idempotent_calls::save(&mut tx, &call).await?;
    tx.commit().await?;
    Ok(Claim::Ours(call))
}

#[boxed]
pub async fn finish(app: &App, call: IdempotentCall, result: String) -> Result<()> {
    save(app, IdempotentCall { result: Some(result), ..call }).await
}

/// Frees the key of a request that was refused, so that a corrected request can use it.
#[boxed]
pub async fn release(app: &App, call: IdempotentCall) -> Result<()> {
    let mut tx = app.db.write().await?;
    idempotent_calls::delete(&mut tx, &call.key_hash).await?;
    Ok(tx.commit().await?)
}

async fn save(app: &App, call: IdempotentCall) -> Result<()> {
    let mut tx = app.db.write().await?;
    idempotent_calls::save(&mut tx, &call).await?;
    Ok(tx.commit().await?)
}
