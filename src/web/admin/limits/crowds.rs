//! Who is being turned away and why, and the proxies that wait to be confirmed.

use crate::console::Console;
use actions::limits::proxies;
use app::{App, Error};
use clock::DAY;
use config::Proxy;
use limits::hits::Limit;
use web::Answer;
use web::body::Form;

/// The limits that a visitor runs into, each with the end of a sentence that says why.
const CAUSES: [(Limit, &str); 10] = [
    (Limit::NetworkJoins, "their network had made 300 joins within an hour that did not confirm"),
    (Limit::ProxyStock, "all visitors behind a proxy that is not confirmed share their limits"),
    (Limit::WriteRequests, "one client sent forms faster than RATE_LIMIT_WRITE allows"),
    (Limit::ReadRequests, "one client asked for pages faster than RATE_LIMIT_READ allows"),
    (Limit::AddressRequests, "one email address was sent in faster than RATE_LIMIT_WRITE allows"),
    (Limit::NetworkCodes, "their network had typed too many wrong six-digit codes"),
    (Limit::CodeGuesses, "one client had tried too many access codes that do not exist"),
    (Limit::CaptchaOutage, "the captcha’s provider gave no verdict"),
    (Limit::ApiCalls, "an API key had used its calls for the day"),
    (Limit::WriteQueue, "the server was too busy"),
];

/// What the dashboard says of the whole server.
pub struct Notices {
    /// How many requests were refused since yesterday for each cause, the largest count first.
    pub turned_away: Vec<(i64, &'static str)>,
    pub unconfirmed_proxies: Vec<Proxy>,
}

impl Notices {
    pub async fn read(app: &App) -> Result<Self, Error> {
        let totals = app.hits.totals_from(&app.db, app.clock.now() - DAY).await?;
        let mut turned_away = Vec::new();
        for (limit, cause) in CAUSES {
            let name: &str = limit.into();
            if let Some(requests) = totals.get(name) {
                turned_away.push((*requests, cause));
            }
        }
        turned_away.sort_by_key(|(requests, _)| -requests);
        Ok(Self { turned_away, unconfirmed_proxies: proxies::read(app).await?.unconfirmed })
    }
}

pub async fn set_proxy(console: Console, Form(form): Form) -> Answer {
    let is_confirmed = form.has("confirm");
    let name = form.get(if is_confirmed { "confirm" } else { "withdraw" });
    let proxy: Proxy = name.parse().map_err(|_| Error::Missing("There is no such proxy."))?;
    proxies::set_confirmed(&console.app, &console.actor(), proxy, is_confirmed).await?;
    let state = if is_confirmed { "is confirmed" } else { "is not confirmed any more" };
    console.done("/rate-limits", &format!("{} {state}.", proxy.title()))
}
