//! Bounds how often a password or a code can be guessed.

use crate::app::{App, Result};
use crate::db::admins::Admin;
use crate::domain::address::EmailAddress;
use crate::limits::allowance::{Allowance, SIGN_INS_PER_ACCOUNT, SIGN_INS_PER_CLIENT};
use crate::limits::client::Client;

/// The allowances that a wrong guess counts against, each with its subject. An account's subjects
/// hold its generation, so that resetting the password starts them afresh.
pub(super) struct Guesses(Vec<(Allowance, String)>);

impl Guesses {
    pub fn of_stranger(client: Client, address: &EmailAddress, admin: Option<&Admin>) -> Self {
        let generation = admin.map_or(0, |admin| admin.generation);
        Self(vec![
            (SIGN_INS_PER_CLIENT, client.to_string()),
            (SIGN_INS_PER_ACCOUNT, format!("{} {generation}", address.key())),
        ])
    }

    /// Apart from the strangers' allowances, so that they cannot lock the admin out.
    pub fn of_device(admin: &Admin, device: &str) -> Self {
        Self(vec![(SIGN_INS_PER_CLIENT, format!("{device} {}", admin.generation))])
    }

    /// Shared by all of the admin's sessions.
    pub fn of_signed_in(admin: &Admin) -> Self {
        Self::of_device(admin, &admin.id.to_string())
    }

    /// Takes the allowances before `check` runs and gives them back if it passes, so that racing
    /// guesses cannot exceed them.
    pub async fn bound<T>(self, app: &App, check: impl Future<Output = Result<T>>) -> Result<T> {
        let mut tx = app.db.write().await?;
        let mut taken = Vec::new();
        for (allowance, subject) in &self.0 {
            taken.push(app.allow(&mut tx, *allowance, subject).await?);
        }
        tx.commit().await?;

        let passed = check.await?;

        let mut tx = app.db.write().await?;
        for ((allowance, subject), taken_at) in self.0.iter().zip(taken) {
            allowance.give_back(&mut tx, &app.keys, subject, taken_at).await?;
        }
        tx.commit().await?;
        Ok(passed)
    }
}
