//! Domains whose addresses may not join, and get no confirmation.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use app::{Actor, App, Error, Result};
use db::mail::{blocked_domains, outbox};
use db::products::tallies;
use domain::boxed;
use domain::limits::domain_list;
use domain::line::address::EmailAddress;
use domain::mail::{DOMAIN_BLOCKED, MailState};

pub const MAX_BLOCKED_DOMAINS: usize = 20_000;
const MAILS_PER_STEP: i64 = 2000;
/// How long a request spends cancelling mail. The mail worker cancels the rest as it comes to it.
const TIME_LIMIT: Duration = Duration::from_secs(8);

/// Replaces the list. Gives how many queued confirmations that has cancelled.
#[boxed]
pub async fn block_domains(app: &App, actor: &Actor, list: &str) -> Result<u64> {
    let domains = domain_list::parse(list, MAX_BLOCKED_DOMAINS)
        .map_err(|why| Error::invalid("domains", why))?;
    let mut tx = app.db.write().await?;
    blocked_domains::replace(&mut tx, &domains).await?;
    actor.did(app, &mut tx, None, format!("Set {} blocked domains", domains.len())).await?;
    tx.commit().await?;
    Ok(cancel_confirmations(app).await?)
}

/// Adds one domain to the list. Gives how many queued confirmations that has cancelled.
#[boxed]
pub async fn block_domain(app: &App, actor: &Actor, domain: &str) -> Result<u64> {
    let mut all = blocked_domains::all(&mut *app.db.read().await?).await?;
    all.retain(|blocked| blocked != domain);
    all.push(domain.into());
    block_domains(app, actor, &all.join("\n")).await
}

async fn cancel_confirmations(app: &App) -> db::Result<u64> {
    let started = Instant::now();
    let mut cancelled = 0;
    let mut after = None;
    let blocked: HashSet<_> =
        blocked_domains::all(&mut *app.db.read().await?).await?.into_iter().collect();
    let is_blocked =
        |address: EmailAddress| address.domain_and_parents().any(|domain| blocked.contains(domain));
    while !blocked.is_empty() && started.elapsed() < TIME_LIMIT {
        let page = outbox::queued_after(&mut *app.db.read().await?, after.as_ref(), MAILS_PER_STEP)
            .await?;
        let unwanted = page
            .iter()
            .filter(|mail| mail.kind.asks_to_confirm() && mail.email.parse().is_ok_and(is_blocked));
        let unwanted: Vec<_> = unwanted.map(|mail| mail.id).collect();
        if !unwanted.is_empty() {
            let mut tx = app.db.write().await?;
            let now = app.clock.now();
            let count = outbox::cancel(&mut tx, &unwanted, DOMAIN_BLOCKED, now).await?.len() as u64;
            tallies::add(&mut tx, &[(MailState::Cancelled.into(), count as i64)].into(), now)
                .await?;
            tx.commit().await?;
            cancelled += count;
        }
        after = page.into_iter().next_back();
        if after.is_none() {
            break;
        }
    }
    Ok(cancelled)
}
