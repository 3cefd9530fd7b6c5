//! Tickets: the number and the share link that a join gets before any mail has left.

pub mod claim;
pub mod expiry;
pub mod issue;

use std::sync::Arc;

use super::products;
use crate::app::{App, Error, Result};
use crate::db::tickets::{self, WithFriends};
use crate::domain::links;
use crate::domain::product::Product;
use crate::domain::ticket::{Ticket, TicketCodes, TicketName};

/// All that a ticket's holder is shown. None of it comes from an entry.
pub struct Shown {
    pub product: Arc<Product>,
    pub ticket: Ticket,
    pub friends: i64,
}

impl Shown {
    pub fn token(&self, app: &App) -> String {
        self.ticket.name().sign(&app.keys)
    }

    /// `None` while referrals are off.
    pub fn share_url(&self, app: &App) -> Option<String> {
        let code = TicketCodes::of(&self.product, &app.keys).code(self.ticket.serial);
        let url = app.config.base_url.url(&links::share(self.product.address(), &code));
        self.product.settings.referrals.then_some(url)
    }
}

pub async fn open(app: &App, token: &str) -> Result<Shown> {
    named(app, &TicketName::verify(token, &app.keys).ok_or(Error::InvalidToken)?).await
}

/// Every ticket is shown for as long as an unconfirmed entry is kept.
pub async fn named(app: &App, name: &TicketName) -> Result<Shown> {
    let found = tickets::get(&mut *app.db.read().await?, &name.product, name.serial).await?;
    let is_shown = app.clock.now() < name.created_at + app.config.pending_retention;
    let WithFriends { ticket, friends } =
        found.filter(|it| is_shown && it.ticket.name() == *name).ok_or(Error::InvalidToken)?;
    match products::get(app, &name.product).await {
        Err(Error::UnknownProduct) => Err(Error::InvalidToken),
        product => Ok(Shown { product: product?, ticket, friends }),
    }
}
