//! Bounds how often a password or a code can be guessed.

use crate::hosting::jobs;
use app::{App, Error, Result};
use clock::Time;
use config::Rate;
use db::team::admins::Admin;
use domain::line::address::EmailAddress;
use limits::allowance::{Allowance, SIGN_INS_PER_ACCOUNT, SIGN_INS_PER_CLIENT};
use limits::client::Client;

/// The allowances that a wrong guess counts against, each with its subject. An account's subjects
/// hold its generation, so that resetting the password starts them afresh.
pub struct Guesses(Vec<(Allowance, String)>);

impl Guesses {
    pub fn of_stranger(client: Client, address: &EmailAddress, admin: Option<&Admin>) -> Self {
        let generation = admin.map_or(0, |admin| admin.generation);
        Self(vec![
            (SIGN_INS_PER_CLIENT, client.to_string()),
            (SIGN_INS_PER_ACCOUNT, format!("{} {generation}", address.key())),
        ])
    }

    /// A known browser has an allowance apart from the strangers', so that strangers cannot lock
    /// the admin out.
    pub fn of_device(admin: &Admin, device: &str) -> Self {
        Self(vec![(SIGN_INS_PER_CLIENT, format!("{device} {}", admin.generation))])
    }

    /// All of an admin's sessions share this allowance.
    pub fn of_signed_in(admin: &Admin) -> Self {
        Self::of_device(admin, &admin.id.to_string())
    }

    /// Takes the allowances before `check` runs and gives them back if it passes, so that racing
    /// guesses cannot exceed them.
    pub async fn limit<T>(self, app: &App, check: impl Future<Output = Result<T>>) -> Result<T> {
        let taken = match self.take(app).await {
            Err(Error::Overloaded(_)) if jobs::write_stop(app).await.is_some() => {
                self.count_in_limiter(app).await?;
                return check.await;
            }
            taken => taken?,
        };
        let passed = check.await?;
        match self.give_back(app, taken).await {
            Err(error) if !db::engine::failure::is_unwritable(&error) => Err(error.into()),
            _ => Ok(passed),
        }
    }

    async fn take(&self, app: &App) -> Result<Vec<Time>> {
        let mut tx = app.db.write().await?;
        let mut taken = Vec::new();
        for (allowance, subject) in &self.0 {
            taken.push(app.allow(&mut tx, *allowance, subject).await?);
        }
        tx.commit().await?;
        Ok(taken)
    }

    /// Applies the same bounds in the request limiter, while the database takes no writes. Right
    /// guesses count here too.
    async fn count_in_limiter(&self, app: &App) -> Result<()> {
        // A limiter that is down would let every guess pass, so it is probed first.
        app.limiter.probe().await.map_err(|error| Error::Overloaded(error.to_string()))?;
        for (allowance, subject) in &self.0 {
            let rate = Rate::new(allowance.uses as u32, allowance.period());
            app.limit_requests(allowance.name, Some(rate), subject).await?;
        }
        Ok(())
    }

    async fn give_back(&self, app: &App, taken: Vec<Time>) -> db::Result<()> {
        let mut tx = app.db.write().await?;
        for ((allowance, subject), taken_at) in self.0.iter().zip(taken) {
            allowance.give_back(&mut tx, &app.keys, subject, taken_at).await?;
        }
        tx.commit().await
    }
}
