//! Keeps this node's copy of the mail set-up in step with the database.

use std::sync::{Arc, PoisonError};

use crate::App;
use crate::MailSetup;
use db::Conn;
use db::mail::state::{self, SharedMailState};
use db::mail::transports;
use domain::boxed;
use limits::forecast::Forecast;

impl App {
    /// Gives the set-up as it was last read, which misses another node's change for a few seconds
    /// at most.
    pub fn known_mail_setup(&self) -> Arc<MailSetup> {
        self.mail_setup.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    #[boxed]
    pub async fn mail_setup(&self) -> db::Result<Arc<MailSetup>> {
        let conn = &mut *self.db.read().await?;
        let shared = state::get(conn).await?;
        self.mail_setup_as_of(conn, &shared).await
    }

    #[boxed]
    pub async fn mail_setup_as_of(
        &self,
        conn: &mut Conn,
        shared: &SharedMailState,
    ) -> db::Result<Arc<MailSetup>> {
        let known = self.known_mail_setup();
        if known.version == shared.setup_version {
            return Ok(known);
        }
        let setup = Arc::new(
            MailSetup::read(conn, &self.config, &self.http, shared.setup_version, &known.providers)
                .await?,
        );
        *self.mail_setup.lock().unwrap_or_else(PoisonError::into_inner) = setup.clone();
        Ok(setup)
    }

    /// Forecasts what the providers can take from now on, without regard to the mail that is
    /// waiting.
    #[boxed]
    pub async fn mail_forecast(&self, conn: &mut Conn) -> db::Result<Forecast> {
        let shared = state::get(conn).await?;
        let setup = self.mail_setup_as_of(conn, &shared).await?;
        let providers = setup.capacities(&transports::all(conn).await?, self.clock.now());
        Ok(Forecast { providers, brake: shared.brake, pace: None })
    }
}
