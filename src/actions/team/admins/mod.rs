//! The admins, who run the console.

pub mod account;
mod guesses;
pub mod reset;
pub mod sign_in;
pub mod team;
pub mod totp;
pub mod two_step;

use domain::boxed;
use std::fmt::Display;
use std::time::Duration;

pub use app::passwords::LENGTHS as PASSWORD_LENGTHS;
use app::{Actor, App, Error, Result};
use db::Tx;
use db::mail::outbox::{self, NewMail};
use db::team::admins::{self, Admin};
use domain::id::Id;
use domain::line::address::parse_address;
use domain::mail::content::{AdminLink, MailContent};
use domain::team::role::Role;
use domain::token::{Purpose, Token};
use i18n::Phrase;

pub const SET_UP_LINK_LIFE: Duration = Duration::from_secs(30 * 60);

#[boxed]
pub async fn exist(app: &App) -> Result<bool> {
    Ok(!admins::all(&mut *app.db.read().await?).await?.is_empty())
}

/// Makes a link that creates the first admin, or `None` if there is an admin. Creating one ends all
/// such links.
#[boxed]
pub async fn set_up_link(app: &App) -> Result<Option<String>> {
    let token = Token::lasting(Purpose::SetUp, Id::new(&app.clock), 0)
        .until(app.clock.now() + SET_UP_LINK_LIFE);
    let link = app.config.base_url.url(&format!("/admin/set-up/{}", token.sign(&app.keys)));
    if exist(app).await? { Ok(None) } else { Ok(Some(link)) }
}

#[boxed]
pub async fn check_set_up_link(app: &App, token: &str) -> Result<()> {
    app.verify(token, Purpose::SetUp)?;
    if exist(app).await? { Err(Error::InvalidToken) } else { Ok(()) }
}

#[boxed]
pub async fn set_up(app: &App, token: &str, email: &str, password: &str) -> Result<Admin> {
    check_set_up_link(app, token).await?;
    let address = parse_address(email)?;
    let hash = app.hash_password(password).await?;
    let mut tx = app.db.write().await?;
    if !admins::lock(&mut tx).await?.is_empty() {
        return Err(Error::InvalidToken);
    }
    let admin =
        Admin { password_hash: hash, ..Admin::new(Id::new(&app.clock), &address, Role::Owner) };
    admins::save(&mut tx, &admin).await?;
    tx.commit().await?;
    Ok(admin)
}

/// One transaction that changes an account.
pub struct Change<'a> {
    app: &'a App,
    tx: Tx,
    /// The admin as read under the team's lock.
    admin: Admin,
}

impl<'a> Change<'a> {
    /// Locks the team and reads the admin again. It refuses if the session or link that `seen` came
    /// from has ended since, as it may have while a password was being hashed.
    async fn begin(app: &'a App, seen: &Admin) -> Result<Self> {
        let mut tx = app.db.write().await?;
        let team = admins::lock(&mut tx).await?;
        let admin = team
            .into_iter()
            .find(|admin| admin.id == seen.id && admin.generation == seen.generation);
        Ok(Self { app, tx, admin: admin.ok_or(Error::InvalidToken)? })
    }

    fn end_sessions(&mut self) {
        self.admin.generation += 1;
    }

    async fn record(&mut self, actor: &Actor, deed: impl Display) -> Result<()> {
        Ok(actor.did(self.app, &mut self.tx, None, deed).await?)
    }

    async fn record_own(&mut self, deed: impl Display) -> Result<()> {
        self.record(&Actor::named(&self.admin.email), deed).await
    }

    async fn commit(mut self) -> Result<Admin> {
        admins::save(&mut self.tx, &self.admin).await?;
        self.tx.commit().await?;
        Ok(self.admin)
    }
}

async fn mail_link(
    app: &App,
    tx: &mut Tx,
    content: fn(AdminLink) -> MailContent,
    admin: &Admin,
) -> Result<()> {
    let link = AdminLink { to: admin.email.clone(), admin: admin.id, generation: admin.generation };
    let mail = NewMail::to_given_address(content(link));
    Ok(outbox::enqueue(tx, &[mail], &app.clock).await?)
}

fn refusal(field: &str, why: impl Display) -> Error {
    Error::invalid(field, Phrase::english(why))
}
