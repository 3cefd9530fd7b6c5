//! The mail providers and senders, from the environment and the console together.

use domain::boxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::App;
use clock::Time;
use config::{Config, Connection, parse_sender};
use db::mail::providers;
use db::mail::state::{self, Shared};
use db::mail::transports::{self, Transports};
use db::{Conn, settings};
use domain::id::Id;
use limits::budget::DEFAULT_RESERVE;
use limits::capacity::Capacity;
use limits::forecast::Forecast;
use mail::{Provider, Senders};

pub struct MailSetup {
    pub version: Option<Id>,
    /// The providers, in the order in which they are tried.
    pub providers: Vec<Arc<Provider>>,
    pub senders: Senders,
    /// False while the sender is one that we made up from the server's name.
    pub has_chosen_sender: bool,
    pub reserve: i64,
    pub checks_domains: bool,
}

impl MailSetup {
    /// Reads the set-up. A provider that is among `known`, and unchanged, keeps its connections.
    async fn read(
        conn: &mut Conn,
        config: &Config,
        http: &reqwest::Client,
        version: Option<Id>,
        known: &[Arc<Provider>],
    ) -> db::Result<Self> {
        let mail = &config.mail;
        let mut all = Vec::new();
        if let Some(provider) = &mail.provider {
            let is_resend = matches!(provider.connection, Connection::Resend { .. });
            let id = if is_resend { "resend" } else { "smtp" };
            all.push((id.to_owned(), provider.clone()));
        }
        all.extend(providers::all(conn).await?);
        // A public server's terminal reaches nobody, so its mail is kept instead.
        if all.is_empty() && !config.base_url.is_public() {
            all.push(("terminal".into(), mail.terminal.clone()));
        }
        let providers = all.into_iter().map(|(id, provider)| {
            let unchanged = known.iter().find(|it| it.id == id && it.config == provider).cloned();
            unchanged.unwrap_or_else(|| Provider::new(id, provider, mail, http).into())
        });
        let stored_from = settings::get(conn, settings::MAIL_FROM).await?;
        let from = mail.from.clone().or(stored_from.as_deref().and_then(parse_sender));
        let bulk =
            settings::get(conn, settings::MAIL_BULK_FROM).await?.as_deref().and_then(parse_sender);
        let reserve =
            settings::get(conn, settings::MAIL_RESERVE).await?.and_then(|text| text.parse().ok());
        Ok(Self {
            version,
            providers: providers.collect(),
            has_chosen_sender: from.is_some(),
            senders: Senders {
                usual: from.unwrap_or(mail.default_from.clone()),
                bulk: mail.bulk_from.clone().or(bulk),
            },
            reserve: reserve.unwrap_or(DEFAULT_RESERVE),
            checks_domains: settings::get(conn, settings::CHECK_DOMAINS).await?.is_some(),
        })
    }

    pub fn provider(&self, id: &str) -> Option<&Arc<Provider>> {
        self.providers.iter().find(|provider| provider.id == id)
    }

    pub fn capacities(&self, states: &Transports, now: Time) -> Vec<Capacity> {
        self.providers
            .iter()
            .map(|it| Capacity::new(it.clone(), states.of(&it.id), self.reserve, now))
            .collect()
    }
}

pub struct MailSetupCache(Mutex<Arc<MailSetup>>);

impl MailSetupCache {
    #[boxed]
    pub async fn load(
        conn: &mut Conn,
        config: &Config,
        http: &reqwest::Client,
    ) -> db::Result<Self> {
        let version = state::get(conn).await?.setup_version;
        Ok(Self(Mutex::new(MailSetup::read(conn, config, http, version, &[]).await?.into())))
    }

    fn lock(&self) -> MutexGuard<'_, Arc<MailSetup>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl App {
    /// Gives the set-up as it was last read, which misses another node's change for a few seconds
    /// at most.
    pub fn known_mail_setup(&self) -> Arc<MailSetup> {
        self.mail_setup.lock().clone()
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
        shared: &Shared,
    ) -> db::Result<Arc<MailSetup>> {
        let known = self.known_mail_setup();
        if known.version == shared.setup_version {
            return Ok(known);
        }
        let setup = Arc::new(
            MailSetup::read(conn, &self.config, &self.http, shared.setup_version, &known.providers)
                .await?,
        );
        *self.mail_setup.lock() = setup.clone();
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
