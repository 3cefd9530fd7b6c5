//! Whether the sender's domain has the DNS records that inboxes ask for.

use askama::Template;

use crate::console::Console;
use actions::mail::senders;
use mail::dns::{Finding, Verdict};
use web::Answer;

#[derive(Template)]
#[template(path = "admin/mail/domain.html")]
struct Page<'a> {
    console: &'a Console,
    /// `None` until a sender is chosen.
    domain: Option<&'a str>,
    findings: Vec<Finding>,
}

pub async fn show(console: Console) -> Answer {
    let (setup, query) = (console.app.mail_setup().await?, console.query.clone());
    let domain = Some(setup.senders.usual.email.domain()).filter(|_| setup.has_chosen_sender);
    let found = match query.has("check") && domain.is_some() {
        true => senders::check_domains(&console.app, query.get("selector")).await,
        false => Ok(Vec::new()),
    };
    let (console, findings) = match found {
        Ok(findings) => (console.showing(query), findings),
        Err(error) => (console.refusing(query, error), Vec::new()),
    };
    console.answer(&Page { console: &console, domain, findings })
}
