//! Webhook endpoints and their deliveries.

pub mod alerts;
pub mod deliveries;
pub mod endpoints;

use std::str::FromStr;

use crate::{Result, Tx, lock_name};
use domain::boxed;

/// Take this lock before changing an endpoint or a delivery. Queueing a delivery needs no lock, so
/// joins never wait for it.
#[boxed]
pub async fn lock(tx: &mut Tx) -> Result<()> {
    lock_name(tx, "webhooks").await
}

fn parse<T: FromStr<Err: std::error::Error + Send + Sync + 'static>>(text: &str) -> Result<T> {
    text.parse().map_err(|error| sqlx::Error::Decode(Box::new(error)))
}
