//! Creating the first admin.

use std::time::Duration;

use app::{App, Error, Result};
use db::settings;
use db::team::admins::{self, Admin};
use domain::boxed;
use domain::id::Id;
use domain::line::address::parse_address;
use domain::team::role::Role;
use domain::time_zones::time_zone;
use domain::token::{Purpose, Token};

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

/// Creates the first admin. Without a `zone`, the console's time zone stays as it is.
#[boxed]
pub async fn set_up(
    app: &App,
    token: &str,
    email: &str,
    password: &str,
    zone: Option<&str>,
) -> Result<Admin> {
    check_set_up_link(app, token).await?;
    let address = parse_address(email)?;
    let zone = zone.map(time_zone).transpose().map_err(|why| Error::invalid("zone", why))?;
    let hash = app.hash_password(password).await?;
    let mut tx = app.db.write().await?;
    if !admins::lock(&mut tx).await?.is_empty() {
        return Err(Error::InvalidToken);
    }
    let admin =
        Admin { password_hash: hash, ..Admin::new(Id::new(&app.clock), &address, Role::Owner) };
    admins::save(&mut tx, &admin).await?;
    if let Some(name) = zone.as_ref().and_then(|zone| zone.iana_name()) {
        settings::set(&mut tx, settings::TIME_ZONE, name).await?;
    }
    tx.commit().await?;
    Ok(admin)
}
