//! Backing up and restoring.

use super::{App, Result};

pub async fn step(_: &App) -> Result<bool> {
    Ok(false)
}
