//! Which proxies the owner has confirmed. Every request asks, so this node keeps the answer.

use std::net::IpAddr;
use std::sync::PoisonError;

use axum::http::HeaderMap;

use crate::App;
use config::Proxy;
use db::settings;
use domain::boxed;
use limits::client::Client;

impl App {
    pub fn identify(&self, peer: IpAddr, headers: &HeaderMap) -> Client {
        let confirmed = self.confirmed_proxies.read().unwrap_or_else(PoisonError::into_inner);
        Client::identify(peer, headers, &self.config.limits, &confirmed)
    }

    /// Reloads the proxies that were confirmed in the console of any node, and returns them.
    #[boxed]
    pub async fn load_confirmed_proxies(&self) -> db::Result<Vec<Proxy>> {
        let limits = &self.config.limits;
        let mut in_console = Vec::new();
        if limits.believes_proxies {
            let names =
                settings::get(&mut *self.db.read().await?, settings::CONFIRMED_PROXIES).await?;
            let names = names.unwrap_or_default();
            in_console.extend(names.split(' ').filter_map(|name| name.parse::<Proxy>().ok()));
        }
        let all = [&limits.named_proxies[..], &in_console[..]].concat();
        *self.confirmed_proxies.write().unwrap_or_else(PoisonError::into_inner) = all;
        Ok(in_console)
    }

    /// The proxy that this client came through, if the owner could confirm it and has not.
    pub fn proxy_to_confirm(&self, client: Client) -> Option<Proxy> {
        if let Some((proxy, _)) = client.unconfirmed_proxy {
            return Some(proxy);
        }
        let is_private = client.untrusted_proxy && Proxy::Private.has(client.address);
        let may_confirm = self.config.limits.believes_proxies && self.config.base_url.is_public();
        if is_private && may_confirm { Some(Proxy::Private) } else { None }
    }
}
