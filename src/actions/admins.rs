//! Becoming the first admin, signing in, and getting back in.

use std::time::Duration;

use super::join::parse_address;
pub use super::passwords::LENGTHS as PASSWORD_LENGTHS;
use super::{App, Error, Result};
use crate::db::admins::{self, Admin};
use crate::domain::id::Id;
use crate::domain::role::Role;
use crate::domain::token::{Purpose, Token};
use crate::i18n::Phrase;
use crate::limits::allowance::{SIGN_INS_PER_ACCOUNT, SIGN_INS_PER_CLIENT};
use crate::limits::client::Client;

pub const SET_UP_LINK_LIFE: Duration = Duration::from_secs(30 * 60);
const DEVICE: &str = "device";

pub async fn exist(app: &App) -> Result<bool> {
    Ok(!admins::all(&mut *app.db.read().await?).await?.is_empty())
}

/// A link that creates the first admin, unless there is one. Creating one ends all such links.
pub async fn set_up_link(app: &App) -> Result<Option<String>> {
    let token = Token::lasting(Purpose::SetUp, Id::new(&app.clock), 0)
        .until(app.clock.now() + SET_UP_LINK_LIFE);
    let link = app.config.base_url.url(&format!("/admin/set-up/{}", token.sign(&app.keys)));
    Ok((!exist(app).await?).then_some(link))
}

pub async fn check_set_up_link(app: &App, token: &str) -> Result<()> {
    app.verify(token, Purpose::SetUp)?;
    if exist(app).await? { Err(Error::InvalidToken) } else { Ok(()) }
}

pub async fn set_up(app: &App, token: &str, email: &str, password: &str) -> Result<Admin> {
    check_set_up_link(app, token).await?;
    let address = parse_address(email)?;
    let hash = app.passwords.hash(password).await?;
    let mut tx = app.db.write().await?;
    if !admins::lock(&mut tx).await?.is_empty() {
        return Err(Error::InvalidToken);
    }
    let admin =
        Admin { password_hash: hash, ..Admin::invited(Id::new(&app.clock), &address, Role::Owner) };
    admins::save(&mut tx, &admin).await?;
    tx.commit().await?;
    Ok(admin)
}

/// For a cookie that marks a browser as one in which this admin has signed in.
pub fn device_mark(app: &App, admin: &Admin) -> String {
    let device = Id::new(&app.clock);
    format!("{device}.{}", app.keys.seal(DEVICE, &format!("{} {device}", admin.id)))
}

fn known_device<'a>(app: &App, admin: &Admin, mark: &'a str) -> Option<&'a str> {
    let (device, seal) = mark.split_once('.')?;
    app.keys.is_sealed(DEVICE, &format!("{} {device}", admin.id), seal).then_some(device)
}

/// Failures count against the client and against the account. A known browser has an allowance of
/// its own instead, so no stranger can lock the owner out of it.
pub async fn sign_in(
    app: &App,
    email: &str,
    password: &str,
    client: Client,
    device_mark: &str,
) -> Result<Admin> {
    let address = parse_address(email)?;
    let admin = admins::by_address(&mut *app.db.read().await?, &address).await?;
    // With the generation in a subject, resetting the password starts its allowance afresh.
    let generation = admin.as_ref().map_or(0, |admin| admin.generation);
    let allowances = match admin.as_ref().and_then(|admin| known_device(app, admin, device_mark)) {
        Some(device) => vec![(SIGN_INS_PER_CLIENT, format!("{device} {generation}"))],
        None => vec![
            (SIGN_INS_PER_CLIENT, client.to_string()),
            (SIGN_INS_PER_ACCOUNT, format!("{} {generation}", address.key())),
        ],
    };

    // Taken before the check and given back after it, so that racing guesses cannot exceed it.
    let mut tx = app.db.write().await?;
    let mut taken = Vec::new();
    for (allowance, subject) in &allowances {
        taken.push(app.allow(&mut tx, *allowance, subject).await?);
    }
    tx.commit().await?;

    let hash = admin.as_ref().map(|admin| admin.password_hash.as_str());
    let verified = app.passwords.verify(password, hash).await?;
    let wrong =
        || Error::invalid("password", Phrase::english("The address or the password is wrong."));
    let admin = admin.filter(|_| verified).ok_or_else(wrong)?;

    let mut tx = app.db.write().await?;
    for ((allowance, subject), taken_at) in allowances.iter().zip(taken) {
        allowance.give_back(&mut tx, &app.keys, subject, taken_at).await?;
    }
    tx.commit().await?;
    Ok(admin)
}

/// Also signs the admin out everywhere.
pub async fn reset_password(app: &App, admin: &Admin, password: &str) -> Result<()> {
    let hash = app.passwords.hash(password).await?;
    let mut tx = app.db.write().await?;
    let admin = admins::lock(&mut tx)
        .await?
        .into_iter()
        .find(|locked| locked.id == admin.id)
        .ok_or(Error::NotFound)?;
    admins::save(
        &mut tx,
        &Admin { password_hash: hash, generation: admin.generation + 1, ..admin },
    )
    .await?;
    Ok(tx.commit().await?)
}
