//! Reads a ticket for its holder.

use std::sync::Arc;

use crate::products;
use app::{App, Error, Result};
use db::line::tickets::{self, WithFriends};
use db::mail::suppressions;
use domain::boxed;
use domain::line::address::EmailAddress;
use domain::line::ticket::{Ticket, TicketCodes, TicketName};
use domain::links;
use domain::products::Product;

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

    /// `None` where the product hides ranks.
    pub fn number(&self) -> Option<i64> {
        let is_shown = !self.product.settings.hide_ranks && !self.ticket.is_search();
        is_shown.then_some(self.ticket.number)
    }

    /// `None` while referrals are off.
    pub fn share_url(&self, app: &App) -> Option<String> {
        let code = TicketCodes::of(&self.product, &app.keys).code(self.ticket.serial);
        let url = app.config.base_url.url(&links::share(self.product.address(), &code));
        (self.product.settings.referrals && !self.ticket.is_search()).then_some(url)
    }

    /// Whether the ticket can be for this address. It is not once it has been corrected to another.
    pub fn may_be_for(&self, app: &App, address: &EmailAddress) -> bool {
        let hash = self.ticket.address_hash.as_ref();
        hash.is_none_or(|hash| *hash == suppressions::hash(&app.keys, address))
    }
}

#[boxed]
pub async fn open(app: &App, token: &str) -> Result<Shown> {
    named(app, &TicketName::verify(token, &app.keys).ok_or(Error::InvalidToken)?).await
}

/// Loads a ticket by its name. Every ticket is shown for the same fixed time, whatever becomes of
/// its entry, so that its disappearing tells a stranger nothing.
#[boxed]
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
