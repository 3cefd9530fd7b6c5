//! The captcha and the rate limits that a stranger's request for a mail has to pass.

use app::write_queue::{Join, Signup};
use app::{App, Error, Result};
use domain::line::address::EmailAddress;
use domain::products::Product;
use limits::captcha::{CaptchaFailure, LIFETIME, Solved};
use limits::client::Client;
use limits::hits::Limit;

/// Who is asking for a mail.
pub struct Applicant<'a> {
    pub email: &'a str,
    pub captcha_token: &'a str,
    pub filled_honeypot: bool,
    pub client: Client,
}

pub fn network_hash(app: &App, client: Client) -> String {
    app.keys.hash("network", &client.as_named())
}

/// Checks the captcha and charges the rate limits, and returns the join that is to be queued.
pub async fn screen(
    app: &App,
    product: &Product,
    applicant: &Applicant<'_>,
    address: &EmailAddress,
    signup: Option<Signup>,
) -> Result<Join> {
    let solved = pass_captcha(app, applicant).await?;
    // The limits are charged after the captcha, because otherwise anyone could use up a stranger's
    // limit for free. One solution is charged once, however often it is sent. Its repeats are
    // refused later, when the join finds it spent.
    let solution = solved.as_ref().map(|solved| app.keys.hash("solution", &solved.nonce));
    let is_repeat = match &solution {
        Some(key) => app.limiter.add(key.clone(), 0, LIFETIME).await.requests > 0,
        None => false,
    };
    let charge = if is_repeat {
        app.charge_nothing(applicant.client).await
    } else {
        app.limit_requests(Limit::AddressRequests, app.config.limits.write, &address.key()).await?;
        app.charge_join(applicant.client, solved.as_ref()).await?
    };
    if let Some(key) = solution {
        app.limiter.add(key, 1, LIFETIME).await;
    }
    if applicant.filled_honeypot {
        app.count_hit(Limit::Honeypot);
    }
    Ok(Join {
        solved,
        earlier_joins: charge.earlier_joins,
        network_hash: Some(network_hash(app, applicant.client)),
        stock_key: charge.key,
        filled_honeypot: applicant.filled_honeypot,
        ..Join::new(app, &product.slug, address, signup)
    })
}

async fn pass_captcha(app: &App, applicant: &Applicant<'_>) -> Result<Option<Solved>> {
    let token = applicant.captcha_token;
    let client = applicant.client;
    if client.is_relayed {
        return Ok(None);
    }
    let failure = match app.captcha.verify(token, client.address, &app.keys, app.clock.now()).await
    {
        Ok(solved) => return Ok(solved),
        Err(failure) => failure,
    };
    match failure {
        CaptchaFailure::Missing => app.count_hit(Limit::Captcha),
        CaptchaFailure::Unverifiable => app.count_hit(Limit::CaptchaOutage),
        CaptchaFailure::Wrong => {
            app.limit_client(Limit::WriteRequests, client).await?;
            app.count_hit(Limit::Captcha);
        }
    }
    Err(Error::Captcha(failure))
}
