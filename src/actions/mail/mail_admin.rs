//! What the owner does about mail: test it, retry it, cancel it, and let it leave again.

use std::time::Duration;

use tokio::time::Instant;

use super::backlog;
use app::{Actor, App, Error, Result, UnitOfWork};
use db::Tx;
use db::access::invites;
use db::mail::outbox::{self, NewMail, reports};
use db::mail::state::{self, SharedMailState};
use db::mail::transports;
use db::products::tallies;
use domain::boxed;
use domain::id::Id;
use domain::line::address::parse_address;
use domain::mail::brake::Brake;
use domain::mail::content::{Campaign, MailContent};
use domain::mail::kind::{MailKind, Priority};
use domain::mail::{MAIL_RETENTION, MailState};
use domain::products::Slug;
use i18n::Phrase;
use limits::allowance::TEST_MAILS;

const ROWS_PER_STEP: i64 = 1000;
/// How long one call spends cancelling mail, which is well within the deadline of a request.
const TIME_LIMIT: Duration = Duration::from_secs(8);

/// Queues a test mail, and gives its ID. With a `provider`, only that one may carry it.
#[boxed]
pub async fn send_test(app: &App, actor: &Actor, to: &str, provider: Option<&str>) -> Result<Id> {
    let to = parse_address(to)?;
    let setup = app.mail_setup().await?;
    if provider.is_some_and(|id| setup.provider(id).is_none()) {
        return Err(Error::invalid("provider", Phrase::english("That provider is not connected.")));
    }
    let providers = &backlog::measure(app).await?.forecast.providers;
    let chosen = providers.iter().find(|it| Some(it.provider.id.as_str()) == provider);
    if chosen.is_some_and(|it| it.quota_left(Priority::Personal) == 0) {
        let why = "That provider's quota is used up, so it cannot send a test now.";
        return Err(Error::invalid("provider", Phrase::english(why)));
    }
    let mut tx = begin_test(app, actor, None).await?;
    let pin = provider.map(|id| (id, app.clock.now() + MAIL_RETENTION));
    let id = outbox::enqueue_test(&mut tx, &to, pin, &app.clock).await?;
    tx.commit().await?;
    end_pause(app).await?;
    Ok(id)
}

/// Which of a product's mails a test shows.
pub enum Sample {
    Campaign(Campaign),
    Automatic(MailContent),
}

/// Queues one of a product's mails for one address, as a sample person would get it.
#[boxed]
pub async fn send_sample(
    app: &App,
    actor: &Actor,
    product: &Slug,
    to: &str,
    sample: Sample,
) -> Result<()> {
    let to = parse_address(to)?.for_delivery();
    let content = match sample {
        Sample::Campaign(campaign) => MailContent::CampaignTest { to, campaign },
        Sample::Automatic(sample) => {
            MailContent::AutomaticTest { to, product: product.clone(), sample: Box::new(sample) }
        }
    };
    let mut tx = begin_test(app, actor, Some(product)).await?;
    outbox::enqueue(&mut tx, &[NewMail::to_given_address(content)], &app.clock).await?;
    tx.commit().await?;
    app.mail_queued.notify_one();
    Ok(())
}

async fn begin_test(app: &App, actor: &Actor, product: Option<&Slug>) -> Result<Tx> {
    let mut tx = app.db.write().await?;
    app.allow(&mut tx, TEST_MAILS, product.map_or("", Slug::as_str)).await?;
    actor.did(app, &mut tx, product, "Sent a test mail").await?;
    Ok(tx)
}

/// Lets bulk mail leave again after it has paused itself, and counts its bounces afresh.
#[boxed]
pub async fn resume_bulk(app: &App, actor: &Actor) -> Result<()> {
    let mut tx = app.db.write().await?;
    let shared = state::lock(&mut tx).await?;
    // A request from a stale page must not wipe counts that have yet to pause anything.
    if !shared.brake.is_on() {
        return Ok(());
    }
    state::save(&mut tx, SharedMailState { brake: Brake::default(), ..shared }).await?;
    actor.did(app, &mut tx, None, "Resumed bulk mail").await?;
    tx.commit().await?;
    app.mail_queued.notify_one();
    backlog::measure(app).await?;
    Ok(())
}

/// Lets the next mail try each provider now, as after the owner has mended a setting.
#[boxed]
pub async fn end_pause(app: &App) -> Result<()> {
    let mut tx = app.db.write().await?;
    state::lock(&mut tx).await?;
    let states = transports::all(&mut tx).await?;
    for mut state in states.stored().cloned() {
        if state.paused_until.is_some() {
            state.paused_until = Some(app.clock.now());
        }
        states.save(&mut tx, &state).await?;
    }
    tx.commit().await?;
    app.mail_queued.notify_one();
    Ok(())
}

/// Tries mail in this state again now: one mail, or all. Every limit applies to it afresh.
/// Gives how many mails that brought forward.
#[boxed]
pub async fn retry(app: &App, actor: &Actor, state: MailState, only: Option<Id>) -> Result<u64> {
    let how_many = if only.is_some() { "one" } else { "all" };
    actor.did_only(app, None, format!("Retried {how_many} {state} mail")).await?;
    let now = app.clock.now();
    let mut total = 0;
    let can_be_retried = state == MailState::Queued || state.can_be_retried();
    if !can_be_retried {
        end_pause(app).await?;
        return Ok(0);
    }
    loop {
        let mut tx = app.db.write().await?;
        let moved = match state {
            MailState::Queued => outbox::end_backoffs(&mut tx, now, ROWS_PER_STEP).await?,
            _ => outbox::requeue(&mut tx, state, only, now, ROWS_PER_STEP).await?,
        };
        tx.commit().await?;
        total += moved;
        if moved < ROWS_PER_STEP as u64 {
            break;
        }
    }
    end_pause(app).await?;
    Ok(total)
}

/// Which queued mail to cancel.
#[derive(Clone, Copy)]
pub enum CancelTarget {
    One(Id),
    /// All of a kind that was queued before this ID was made.
    Kind(MailKind, Id),
}

/// Gives how many it has cancelled, and whether there are more than it had time for. Mail that is
/// on its way, or may have arrived, is left.
#[boxed]
pub async fn cancel(app: &App, actor: &Actor, target: CancelTarget) -> Result<(u64, bool)> {
    let started = Instant::now();
    let mut total = 0;
    while started.elapsed() < TIME_LIMIT {
        let mut conn = app.db.read().await?;
        let mails = match target {
            CancelTarget::One(id) => Vec::from_iter(reports::get(&mut conn, id).await?),
            CancelTarget::Kind(kind, up_to) => {
                outbox::cancellable(&mut conn, kind, up_to, ROWS_PER_STEP).await?
            }
        };
        drop(conn);
        if mails.iter().any(|mail| mail.kind == MailKind::Broadcast) {
            return Err(Error::Conflict(
                "A broadcast is paused or cancelled as a whole, on its own page.".into(),
            ));
        }
        let invited =
            mails.iter().filter(|mail| mail.kind.carries_invite()).filter_map(|mail| mail.entry_id);
        let mut work = UnitOfWork::on_entries(app, &Vec::from_iter(invited)).await?;
        let ids = Vec::from_iter(mails.iter().map(|mail| mail.id));
        let cancelled =
            outbox::cancel(&mut work.tx, &ids, "cancelled in the console or the API", work.now)
                .await?;
        let codes = cancelled.iter().filter_map(|mail| mail.invite_code());
        invites::mark_undelivered(&mut work.tx, &Vec::from_iter(codes), work.now).await?;
        tallies::add(
            &mut work.tx,
            &[(MailState::Cancelled.into(), cancelled.len() as i64)].into(),
            work.now,
        )
        .await?;
        // Only the first step is written to the audit log.
        if total == 0
            && let Some(first) = cancelled.first()
        {
            let deed = format!("Cancelled waiting mail of the kind “{}”", first.kind.name());
            actor.did(app, &mut work.tx, None, deed).await?;
        }
        work.commit().await?;
        total += cancelled.len() as u64;
        if mails.len() < ROWS_PER_STEP as usize {
            return Ok((total, false));
        }
    }
    Ok((total, true))
}
