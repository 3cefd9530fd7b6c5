//! The admins, who run the console.

pub mod account;
mod change;
mod guesses;
mod password_check;
pub mod reset;
pub mod rights;
mod set_up;
pub mod sign_in;
pub mod team;
pub mod totp;
pub mod two_step;

use std::fmt::Display;

use app::{App, Error, Result};
use db::Tx;
use db::mail::outbox::{self, NewMail};
use db::team::admins::Admin;
use domain::mail::content::{AdminLink, MailContent};
use i18n::Phrase;

pub use self::set_up::{SET_UP_LINK_LIFE, check_set_up_link, exist, set_up, set_up_link};
pub use app::passwords::LENGTHS as PASSWORD_LENGTHS;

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
