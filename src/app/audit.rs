//! Records in the audit log what an actor did.

use std::fmt;

use crate::{Actor, App, Result};
use clock::Clock;
use db::Conn;
use db::team::audit::{self, Record};
use domain::id::Id;
use domain::products::Slug;

impl Actor {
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
            actor: self.to_string(),
            deed: deed.to_string(),
            product: product.cloned(),
            entry_id,
        }
    }
}
