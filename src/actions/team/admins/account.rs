//! An admin's own password and sessions.

use super::guesses::Guesses;
use super::{Change, refusal, two_step};
use app::{Actor, App, Result};
use db::team::admins::Admin;
use domain::boxed;

/// Checks that the holder of a session also knows the admin's password.
#[boxed]
pub async fn check_password(app: &App, admin: &Admin, field: &str, password: &str) -> Result<()> {
    let check = async {
        let verified = app.verify_password(password, Some(&admin.password_hash)).await?;
        if verified { Ok(()) } else { Err(refusal(field, "That is not your password.")) }
    };
    Guesses::of_signed_in(admin).bound(app, check).await
}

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
    let mut change = Change::begin(app, admin).await?;
    change.end_sessions();
    change.record_own("Signed out everywhere").await?;
    change.commit().await.map(drop)
}

/// Begins a change that sets a new password. That ends the admin's sessions, and any open
/// invitation.
pub async fn begin_with_password<'a>(
    app: &'a App,
    admin: &Admin,
    password: &str,
) -> Result<Change<'a>> {
    let hash = app.hash_password(password).await?;
    let mut change = Change::begin(app, admin).await?;
    change.admin =
        Admin { password_hash: hash, invited_by: None, invited_until: None, ..change.admin };
    change.end_sessions();
    Ok(change)
}
