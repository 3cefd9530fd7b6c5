//! The mail providers and senders, from the environment and the console together.

use std::sync::Arc;

use clock::Time;
use config::{Config, Connection, parse_sender};
use db::mail::providers;
use db::mail::transports::ProviderStates;
use db::{Conn, settings};
use domain::id::Id;
use limits::budget::DEFAULT_RESERVE;
use limits::capacity::Capacity;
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
    pub(crate) async fn read(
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

    pub fn capacities(&self, states: &ProviderStates, now: Time) -> Vec<Capacity> {
        self.providers
            .iter()
            .map(|it| Capacity::new(it.clone(), states.of(&it.id), self.reserve, now))
            .collect()
    }
}
