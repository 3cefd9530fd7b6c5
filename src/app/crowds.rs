//! What a join and a guess at a code cost their network.

use super::{App, Result};
use crate::limits::client::Client;
use crate::limits::hits::Limit;

impl App {
    /// Gives the key of the stock that the join was taken from.
    pub(crate) async fn charge_join(&self, _client: Client) -> Result<Option<String>> {
        Ok(None)
    }

    pub(crate) async fn refund_join(&self, _key: &str) {}

    pub(crate) async fn charge_guess(&self, client: Client) -> Result<()> {
        let rate = self.config.limits.write;
        self.limit_requests(Limit::WriteRequests, rate, &client.to_string()).await
    }

    pub(crate) async fn refund_guess(&self, _client: Client) {}
}
