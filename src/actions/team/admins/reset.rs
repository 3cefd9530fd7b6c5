//! Resetting a forgotten password by mail.

use super::change::begin_with_password;
use super::guesses::Guesses;
use super::{mail_link, two_step};
use app::{App, Error, Result};
use db::team::admins::{self, Admin};
use domain::boxed;
use domain::line::address::parse_address;
use domain::mail::content::MailContent;
use domain::token::Purpose;
use limits::allowance::PASSWORD_RESETS;

/// Mails a link to reset the password. It answers alike and writes to the database for every
/// address, so that neither the answer nor its time tells who is an admin.
#[boxed]
pub async fn ask(app: &App, email: &str) -> Result<()> {
    let address = parse_address(email)?;
    let mut tx = app.db.write().await?;
    app.allow(&mut tx, PASSWORD_RESETS, &address.key()).await?;
    if let Some(admin) = admins::by_address(&mut tx, &address).await?.filter(Admin::has_accepted) {
        mail_link(app, &mut tx, MailContent::PasswordReset, &admin).await?;
    }
    tx.commit().await?;
    app.mail_queued.notify_one();
    Ok(())
}

/// Gives the admin that a link belongs to, while the link is valid.
#[boxed]
pub async fn holder(app: &App, token: &str) -> Result<Admin> {
    let token = app.verify(token, Purpose::ResetPassword)?;
    let admin = admins::get(&mut *app.db.read().await?, token.subject).await?;
    admin.filter(|admin| admin.generation == token.generation).ok_or(Error::InvalidToken)
}

/// Sets the new password. With two-step sign-in it also needs a code, so that the mailbox alone can
/// neither get in nor lock the admin out.
#[boxed]
pub async fn finish(app: &App, admin: &Admin, password: &str, code: &str) -> Result<Admin> {
    let reset = async {
        let mut change = begin_with_password(app, admin, password).await?;
        if change.admin.has_totp() {
            two_step::spend_code(&mut change, code).await?;
        }
        change.record_own("Reset their password by mail").await?;
        change.commit().await
    };
    Guesses::of_device(admin, "a link to reset").limit(app, reset).await
}
