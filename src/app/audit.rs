//! Who is acting, and the record of what they did.

use std::fmt;

use crate::{App, Result};
use clock::Clock;
use db::Conn;
use db::team::audit::{self, Record};
use domain::id::Id;
use domain::products::Slug;

/// The name that the audit log shows: an admin's address, an API key's name, or the name of a part
/// of the server.
#[derive(Debug, Clone)]
pub struct Actor(String);

impl Actor {
    pub fn named(name: impl Into<String>) -> Self {
        Self(name.into())
    }

    pub fn command_line() -> Self {
        Self::named("the command line")
    }

    /// Adds a record to the audit log, in the transaction that does the deed. The record's text
    /// must hold no visitor's address.
    pub async fn did(
        &self,
        app: &App,
        tx: &mut Conn,
        product: Option<&Slug>,
        deed: impl fmt::Display,
    ) -> db::Result<()> {
        audit::add(tx, &[self.record(&app.clock, product, None, deed)]).await
    }

    /// Records a deed that writes nothing else, such as an export. An owner needs exports most when
    /// the database takes no writes, so the record then goes to the server's log instead.
    pub async fn did_only(
        &self,
        app: &App,
        product: Option<&Slug>,
        deed: impl fmt::Display,
    ) -> Result<()> {
        let deed = deed.to_string();
        let recorded = async {
            let mut tx = app.db.write().await?;
            self.did(app, &mut tx, product, &deed).await?;
            tx.commit().await
        };
        match recorded.await {
            Err(error) if db::engine::failure::is_unwritable(&error) => {
                tracing::warn!(deed, %error, "cannot write to the audit log");
                Ok(())
            }
            recorded => Ok(recorded?),
        }
    }

    pub fn record(
        &self,
        clock: &Clock,
        product: Option<&Slug>,
        entry_id: Option<Id>,
        deed: impl fmt::Display,
    ) -> Record {
        Record {
            id: Id::new(clock),
            actor: self.0.clone(),
            deed: deed.to_string(),
            product: product.cloned(),
            entry_id,
        }
    }
}

impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
