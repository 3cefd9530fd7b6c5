//! What the owner does about mail: test it, retry it, and say who may not have it.

use super::backlog;
use crate::app::{Actor, App, Error, Result, UnitOfWork};
use crate::clock::DAY;
use crate::db::outbox::{self, NewMail};
use crate::db::{blocked_domains, outbox_reports, settings, suppressions, transports};
use crate::domain::address::{EmailAddress, ascii_domain, parse_address};
use crate::domain::id::Id;
use crate::domain::mail::{MailState, SuppressionReason};
use crate::i18n::Phrase;
use crate::limits::allowance::TEST_MAILS;
use crate::limits::bounces;
use crate::limits::budget::Budget;

pub const MAX_BLOCKED_DOMAINS: usize = 20_000;
const ROWS_PER_STEP: i64 = 1000;

pub async fn send_test(app: &App, actor: &Actor, to: &str) -> Result<()> {
    queue_test(app, actor, to, None).await
}

pub(crate) async fn queue_test(
    app: &App,
    actor: &Actor,
    to: &str,
    broadcast: Option<Id>,
) -> Result<()> {
    let mail = NewMail::test(&parse_address(to)?, broadcast);
    let mut tx = app.db.write().await?;
    app.allow(&mut tx, TEST_MAILS, "").await?;
    outbox::enqueue(&mut tx, &[mail], &app.clock).await?;
    actor.did(app, &mut tx, None, "Sent a test mail").await?;
    tx.commit().await?;
    end_pause(app).await
}

/// Lets bulk mail leave again after it has paused itself, and counts its bounces afresh.
pub async fn resume_bulk(app: &App, actor: &Actor) -> Result<()> {
    let mut tx = app.db.write().await?;
    let mut state = transports::lock(&mut tx, app.config.mail.transport.name()).await?;
    bounces::resume(&mut state);
    transports::save(&mut tx, &state).await?;
    actor.did(app, &mut tx, None, "Resumed bulk mail").await?;
    tx.commit().await?;
    app.mail_queued.notify_one();
    Ok(backlog::measure(app).await.map(drop)?)
}

/// Lets the next mail try the transport now, as after the owner has mended a setting.
pub async fn end_pause(app: &App) -> Result<()> {
    let mut tx = app.db.write().await?;
    let mut state = transports::lock(&mut tx, app.config.mail.transport.name()).await?;
    state.paused_until = state.paused_until.map(|_| app.clock.now());
    transports::save(&mut tx, &state).await?;
    tx.commit().await?;
    app.mail_queued.notify_one();
    Ok(())
}

/// Tries mail in this state again now: one mail, or all. Every limit applies to it afresh.
/// Gives how many mails that brought forward.
pub async fn retry(app: &App, actor: &Actor, state: MailState, only: Option<Id>) -> Result<u64> {
    let how_many = if only.is_some() { "one" } else { "all" };
    actor.did_only(app, None, format!("Retried {how_many} {state} mail")).await?;
    let (now, mut total) = (app.clock.now(), 0);
    while state == MailState::Queued || state.can_be_retried() {
        let mut tx = app.db.write().await?;
        let moved = match state {
            MailState::Queued => outbox::hasten(&mut tx, now, ROWS_PER_STEP).await?,
            _ => outbox::requeue(&mut tx, state, only, now, ROWS_PER_STEP).await?,
        };
        tx.commit().await?;
        total += moved;
        if moved < ROWS_PER_STEP as u64 {
            break;
        }
    }
    end_pause(app).await.map(|()| total)
}

pub async fn set_reserve(app: &App, actor: &Actor, reserve: i64) -> Result<()> {
    let most = Budget::new(&app.config.mail, i64::MAX).reserve;
    if !(0..=most).contains(&reserve) {
        let range = format!("Use a number from 0 to {most}, which is one less than MAIL_BURST.");
        return Err(Error::invalid("reserve", Phrase::english(range)));
    }
    let mut tx = app.db.write().await?;
    settings::set(&mut tx, settings::MAIL_RESERVE, &reserve.to_string()).await?;
    actor.did(app, &mut tx, None, format!("Set the mail reserve to {reserve}")).await?;
    Ok(tx.commit().await?)
}

/// Takes in what the provider reports after it has accepted a mail.
pub async fn suppress(app: &App, addresses: &[(EmailAddress, SuppressionReason)]) -> Result<()> {
    let mut work = UnitOfWork::on_entries(app, &[]).await?;
    let mut transport = transports::lock(&mut work.tx, app.config.mail.transport.name()).await?;
    for (address, reason) in addresses {
        // A report can come twice, and must count once.
        let is_new = suppressions::among(&mut work.tx, &[suppressions::hash(&app.keys, address)])
            .await?
            .is_empty();
        suppressions::add(&mut work.tx, &app.keys, address, *reason, work.now).await?;
        if is_new
            && outbox_reports::had_bulk_mail(&mut work.tx, address, work.now - DAY).await?
            && let Some(alert) = bounces::count_bounce(&mut transport, work.now)
        {
            work.announce(alert);
        }
    }
    transports::save(&mut work.tx, &transport).await?;
    Ok(work.commit().await?)
}

pub async fn lift_suppression(app: &App, actor: &Actor, hash: &str) -> Result<()> {
    let mut tx = app.db.write().await?;
    if !suppressions::lift(&mut tx, hash).await? {
        return Err(Error::invalid("email", Phrase::english("That address is not suppressed.")));
    }
    actor.did(app, &mut tx, None, "Lifted a suppression").await?;
    Ok(tx.commit().await?)
}

/// Replaces the list. Takes it as people paste it: by lines or commas, with `@`, `*.` or comments.
pub async fn block_domains(app: &App, actor: &Actor, list: &str) -> Result<()> {
    let refuse = |text: String| Error::invalid("domains", Phrase::english(text));
    let mut domains = Vec::new();
    for (index, line) in list.lines().enumerate() {
        let words = line.split('#').next().unwrap_or_default().split([',', ';', ' ', '\t']);
        for word in words.filter(|word| !word.is_empty()) {
            let not_a_domain = || {
                refuse(format!(
                    "Line {}: {word:?} is not a domain, such as example.com.",
                    index + 1
                ))
            };
            domains.push(
                ascii_domain(word.trim_start_matches(['*', '@', '.'])).ok_or_else(not_a_domain)?,
            );
        }
    }
    if domains.len() > MAX_BLOCKED_DOMAINS {
        return Err(refuse(format!(
            "That is {} domains, and the limit is {MAX_BLOCKED_DOMAINS}.",
            domains.len()
        )));
    }
    let mut tx = app.db.write().await?;
    blocked_domains::replace(&mut tx, &domains).await?;
    actor.did(app, &mut tx, None, format!("Set {} blocked domains", domains.len())).await?;
    Ok(tx.commit().await?)
}
