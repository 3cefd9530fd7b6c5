//! Whether a mail would get to its reader, for pages that must not promise one that will not. The
//! answer says something about an address, so only its holder or an admin may see it.

use std::time::Duration;

use app::{App, Error, Result};
use clock::Time;
use db::Conn;
use db::mail::suppressions;
use db::team::admins::{self, Admin};
use domain::boxed;
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::line::entry::Entry;
use domain::products::Product;
use i18n::Phrase;
use limits::allowance::MAILBOX;

#[boxed]
pub async fn is_suppressed(
    app: &App,
    conn: &mut Conn,
    address: Option<EmailAddress>,
) -> db::Result<bool> {
    let hash = address.map(|address| suppressions::hash(&app.keys, &address));
    Ok(!suppressions::among(conn, hash.as_slice()).await?.is_empty())
}

pub async fn require_mailable(app: &App, conn: &mut Conn, entry: &Entry) -> Result<()> {
    if is_suppressed(app, conn, entry.address()).await? {
        return Err(Error::Refused(Phrase::new("mail-blocked")));
    }
    Ok(())
}

/// Refuses while the cooldown or the mailbox's allowance would stop a mail that they ask for again.
pub async fn require_cooldown_over(
    app: &App,
    conn: &mut Conn,
    entry: &Entry,
    now: Time,
) -> Result<()> {
    let mailbox = entry.address().map(|address| address.mailbox()).unwrap_or_default();
    let capped_for = MAILBOX.wait(conn, &app.keys, &mailbox, now).await?;
    match entry.standing.cooldown_until.since(now).max(capped_for) {
        Duration::ZERO => Ok(()),
        wait => Err(Error::Refused(Phrase::new("invite-again-later").wait("wait", wait))),
    }
}

/// Where a visitor's message to the owner goes.
#[boxed]
pub async fn owners_address(
    conn: &mut Conn,
    product: Option<&Product>,
) -> db::Result<Option<EmailAddress>> {
    let address = match product.and_then(|product| product.settings.reply_to.clone()) {
        Some(address) => Some(address),
        None => admins::all(conn)
            .await?
            .into_iter()
            .find(Admin::is_active_owner)
            .map(|admin| admin.email),
    };
    Ok(address.and_then(|address| address.parse().ok()))
}

pub async fn takes_messages(app: &App, conn: &mut Conn, product: &Product) -> db::Result<bool> {
    let address = owners_address(conn, Some(product)).await?;
    Ok(address.is_some() && !is_suppressed(app, conn, address).await?)
}

/// How many of these entries have an address that gets no mail.
#[boxed]
pub async fn count_suppressed(app: &App, ids: &[Id]) -> Result<usize> {
    let conn = &mut *app.db.read().await?;
    let addresses =
        db::line::entries::by_ids(conn, ids).await?.into_iter().filter_map(|it| it.address());
    let hashes: Vec<_> = addresses.map(|address| suppressions::hash(&app.keys, &address)).collect();
    Ok(suppressions::among(conn, &hashes).await?.len())
}
