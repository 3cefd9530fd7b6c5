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
    let setup = console.app.mail_setup().await?;
    let query = console.query.clone();
    let domain = setup.has_chosen_sender.then(|| setup.senders.usual.email.domain());
    let found = if query.has("check") && domain.is_some() {
        senders::check_domains(&console.app, query.get("selector")).await
    } else {
        Ok(Vec::new())
    };
    let (console, findings) = match found {
        Ok(findings) => (console.showing(query), findings),
        Err(error) => (console.refusing(query, error), Vec::new()),
    };
    console.answer(&Page { console: &console, domain, findings })
}
