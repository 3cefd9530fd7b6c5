//! Finds the visitor behind a public call. That is its sender, unless the owner's backend relays
//! the call and names the visitor's IP address.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use actions::line::signup::join::Applicant;
use app::{App, Error};
use domain::products::Slug;
use i18n::Phrase;
use limits::client::{Client, parse_hop};
use limits::hits::Limit;
use web::extract::Requester;
use web::middleware::Caller;
use web::problem::{Kind, Problem};

/// Who sent a request that has passed [`accept_bearer`](web::middleware::accept_bearer).
pub struct Sender {
    client: Client,
    backend: Option<Caller>,
}

impl FromRequestParts<Arc<App>> for Sender {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Problem> {
        let Requester(client) = Requester::from_request_parts(parts, app).await?;
        Ok(Self { client, backend: parts.extensions.get::<Caller>().cloned() })
    }
}

/// Unlike a plain form on the owner's site, a program has no good reason to leave the captcha out.
/// So a missing solution counts against the rate limit, as a wrong one does.
pub async fn applicant<'a>(
    app: &App,
    client: Client,
    email: &'a str,
    captcha_token: &'a str,
) -> Result<Applicant<'a>, Error> {
    if captcha_token.is_empty() && !client.is_relayed && app.has_stock(client) {
        app.limit_client(Limit::WriteRequests, client).await?;
    }
    Ok(Applicant { email, captcha_token, filled_honeypot: false, client })
}

impl Sender {
    /// If a backend gives no `client_ip`, all of its visitors count as coming from its own address.
    pub fn visitor(&self, product: &Slug, client_ip: &str) -> Result<Client, Problem> {
        let Some(backend) = &self.backend else { return Ok(self.client) };
        if !backend.sees(product) {
            return Err(Problem::new(Kind::AdminForbidden, "This API key is for another product."));
        }
        if client_ip.is_empty() {
            return Ok(Client { is_relayed: true, ..self.client });
        }
        let Some(address) = parse_hop(client_ip.as_bytes()) else {
            let expected = Phrase::english("Use one IP address, such as 203.0.113.7.");
            return Err(Error::invalid("clientIp", expected).into());
        };
        Ok(Client { is_relayed: true, ..Client::at(address) })
    }
}
