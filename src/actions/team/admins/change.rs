//! A change to an admin's account, made under the team's lock.

use std::fmt::Display;

use app::{Actor, App, Error, Result};
use db::Tx;
use db::team::admins::{self, Admin};

/// One transaction that changes an account.
pub struct AccountChange<'a> {
    pub app: &'a App,
    pub tx: Tx,
    /// The admin as read under the team's lock.
    pub admin: Admin,
}

impl<'a> AccountChange<'a> {
    /// Locks the team and reads the admin again. It refuses if the session or link that `seen` came
    /// from has ended since, as it may have while a password was being hashed.
    pub async fn begin(app: &'a App, seen: &Admin) -> Result<Self> {
        let mut tx = app.db.write().await?;
        let team = admins::lock(&mut tx).await?;
        let admin = team
            .into_iter()
            .find(|admin| admin.id == seen.id && admin.generation == seen.generation);
        Ok(Self { app, tx, admin: admin.ok_or(Error::InvalidToken)? })
    }

    pub fn end_sessions(&mut self) {
        self.admin.generation += 1;
    }

    pub async fn record(&mut self, actor: &Actor, deed: impl Display) -> Result<()> {
        Ok(actor.did(self.app, &mut self.tx, None, deed).await?)
    }

    pub async fn record_own(&mut self, deed: impl Display) -> Result<()> {
        self.record(&Actor::named(&self.admin.email), deed).await
    }

    pub async fn commit(mut self) -> Result<Admin> {
        admins::save(&mut self.tx, &self.admin).await?;
        self.tx.commit().await?;
        Ok(self.admin)
    }
}

/// Begins a change that sets a new password. That ends the admin's sessions, and any open
/// invitation.
pub async fn begin_with_password<'a>(
    app: &'a App,
    admin: &Admin,
    password: &str,
) -> Result<AccountChange<'a>> {
    let hash = app.hash_password(password).await?;
    let mut change = AccountChange::begin(app, admin).await?;
    change.admin =
        Admin { password_hash: hash, invited_by: None, invited_until: None, ..change.admin };
    change.end_sessions();
    Ok(change)
}
