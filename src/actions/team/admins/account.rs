//! An admin's own password and sessions.

use super::change::{AccountChange, begin_with_password};
pub use super::password_check::check_password;
use super::two_step;
use app::{Actor, App, Result};
use db::team::admins::Admin;
use domain::boxed;

/// Changes the password and ends every session. The caller renews its own session from the admin
/// that this returns.
#[boxed]
pub async fn change_password(app: &App, admin: &Admin, current: &str, new: &str) -> Result<Admin> {
    check_password(app, admin, "current_password", current).await?;
    let mut change = begin_with_password(app, admin, new).await?;
    change.record_own("Changed their password").await?;
    change.commit().await
}

/// Sets the password of an admin who is locked out, and ends all their sessions.
#[boxed]
pub async fn reset_password(
    app: &App,
    actor: &Actor,
    admin: &Admin,
    password: &str,
    disable_totp: bool,
) -> Result<Admin> {
    let mut change = begin_with_password(app, admin, password).await?;
    change.record(actor, format!("Reset the password of {}", admin.email)).await?;
    if disable_totp && change.admin.has_totp() {
        two_step::forget(&mut change).await?;
        change.record(actor, format!("Turned off two-step sign-in for {}", admin.email)).await?;
    }
    change.commit().await
}

#[boxed]
pub async fn sign_out_everywhere(app: &App, admin: &Admin) -> Result<()> {
    let mut change = AccountChange::begin(app, admin).await?;
    change.end_sessions();
    change.record_own("Signed out everywhere").await?;
    change.commit().await.map(drop)
}
