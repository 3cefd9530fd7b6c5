//! How many deliveries an endpoint has, as a page shows it.

use crate::console::Console;
use app::Error;
use db::webhooks::deliveries::{self, DeliveryState};
use domain::id::Id;

/// Counting further would make a page as slow as its backlog is long.
const MOST_COUNTED: i64 = 10_000;

pub async fn count(console: &Console, endpoint: Id, state: DeliveryState) -> Result<String, Error> {
    let count =
        deliveries::count(&mut *console.read().await?, endpoint, state, MOST_COUNTED).await?;
    Ok(console.number(count) + if count == MOST_COUNTED { "+" } else { "" })
}
