//! Asking a signed-in admin for their password again.

use super::guesses::Guesses;
use super::refusal;
use app::{App, Result};
use db::team::admins::Admin;
use domain::boxed;

/// Checks that the holder of a session also knows the admin's password.
#[boxed]
pub async fn check_password(app: &App, admin: &Admin, field: &str, password: &str) -> Result<()> {
    let check = async {
        let verified = app.verify_password(password, Some(&admin.password_hash)).await?;
        if verified { Ok(()) } else { Err(refusal(field, "That is not your password.")) }
    };
    Guesses::of_signed_in(admin).limit(app, check).await
}
