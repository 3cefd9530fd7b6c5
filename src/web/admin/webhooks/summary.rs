//! What an endpoint is sent, in one line.

use crate::console::Console;
use crate::text::counted;
use db::webhooks::endpoints::Endpoint;

/// Beyond this many, events are counted and not named.
const MOST_NAMED: usize = 3;

impl Console {
    /// Like `All products · 4 events · daily digest`.
    pub fn endpoint_summary(&self, endpoint: &Endpoint) -> String {
        let products = &self.switcher.products;
        let product = products.iter().find(|it| Some(&it.slug) == endpoint.product.as_ref());
        let mut parts = vec![product.map_or("All products".into(), |it| it.settings.name.clone())];

        let events = endpoint.events.iter().filter(|kind| kind.digest_period().is_none());
        let events = Vec::from_iter(events.map(ToString::to_string));
        if endpoint.events.is_empty() {
            parts.push("every event".into());
        } else if endpoint.chat().is_none() && events.len() <= MOST_NAMED {
            parts.extend(events);
        } else if !events.is_empty() {
            parts.push(counted(events.len() as i64, "event", "events"));
        }
        parts.extend(endpoint.digest_period().map(|period| format!("{period} digest")));
        parts.join(" · ")
    }
}
