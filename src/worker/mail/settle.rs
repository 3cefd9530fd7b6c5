//! Records what came of sending, for each mail and for the transport as a whole.

use std::collections::HashSet;
use std::time::Duration;

use super::{Report, consequences};
use crate::app::{App, UnitOfWork};
use crate::clock::Time;
use crate::db::outbox::{self, Mail};
use crate::db::transports::{self, TransportState};
use crate::db::{self, suppressions};
use crate::domain::mail::{LONGEST_RETRY_WAIT, MailState, SuppressionReason};
use crate::limits::bounces;
use crate::mail::SendOutcome;
use crate::mail::facts::Facts;

const FIRST_WAIT: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(2 * 60);
/// This many doubtful refusals with no success between them are taken to be our fault.
const DOUBTS_BEFORE_PAUSE: i64 = 3;

fn backoff(failures: i64, longest: Duration) -> Duration {
    (FIRST_WAIT * 2_u32.pow((failures - 1).clamp(0, 16) as u32)).min(longest)
}

pub async fn record(app: &App, reports: &[Report]) -> db::Result<()> {
    if reports.is_empty() {
        return Ok(());
    }
    let outcomes = || reports.iter().flat_map(|report| &report.outcomes);
    let dropped = || reports.iter().flat_map(|report| &report.dropped);
    // Products are locked before the transport, and only those where a cooldown may be freed or an
    // invite may change.
    let may_be_freed = outcomes()
        .filter(|(_, it)| matches!(it, SendOutcome::GivenUp(_) | SendOutcome::Doubtful(_)))
        .map(|(mail, _)| mail);
    let invites =
        outcomes().map(|(mail, _)| mail).chain(dropped()).filter(|mail| mail.kind.carries_invite());
    let changing: Vec<_> = may_be_freed.chain(invites).filter_map(|mail| mail.entry_id).collect();
    let mut work = UnitOfWork::on_entries(app, &changing).await?;
    let mut transport = transports::lock(&mut work.tx, app.config.mail.transport.name()).await?;

    let mut mails: Vec<_> = dropped().cloned().collect();
    for report in reports {
        for (index, (mail, outcome)) in report.outcomes.iter().enumerate() {
            let outcome = resolve_doubt(mail, outcome, &transport);
            note_health(&mut transport, &outcome, report.is_probe && index == 0, work.now);
            if mail.kind.is_bulk()
                && matches!(
                    outcome,
                    SendOutcome::Sent | SendOutcome::Bounced(_) | SendOutcome::Rejected(_)
                )
            {
                bounces::count_mail(&mut transport);
                if outcome != SendOutcome::Sent
                    && let Some(alert) = bounces::count_bounce(&mut transport, work.now)
                {
                    work.announce(alert);
                }
            }
            mails.push(settle(&mut work, mail.clone(), outcome).await?);
        }
    }
    let saved: HashSet<_> =
        outbox::save(&mut work.tx, &Vec::from_iter(&mails), None).await?.into_iter().collect();
    let saved: Vec<_> = mails.iter().filter(|mail| saved.contains(&mail.id)).collect();
    consequences::note(app, &mut work.tx, &saved, work.now).await?;
    transports::save(&mut work.tx, &transport).await?;
    work.commit().await
}

/// Refused again although other mail has got through since: then it is about this mail.
fn resolve_doubt(mail: &Mail, outcome: &SendOutcome, transport: &TransportState) -> SendOutcome {
    match outcome {
        SendOutcome::Doubtful(reason) if mail.attempts > 1 && transport.faults == 0 => {
            SendOutcome::GivenUp(reason.clone())
        }
        other => other.clone(),
    }
}

fn note_health(transport: &mut TransportState, outcome: &SendOutcome, is_probe: bool, now: Time) {
    let (reason, wait, faults_to_pause) = match outcome {
        SendOutcome::Sent | SendOutcome::Bounced(_) | SendOutcome::Rejected(_) => {
            if transport.paused_until.take().is_some() && transport.fault.is_some() {
                tracing::info!("mail is leaving again");
            }
            (transport.faults, transport.fault) = (0, None);
            return;
        }
        SendOutcome::Throttled(_, wait) => {
            let until = now + wait.unwrap_or(FIRST_WAIT);
            transport.paused_until = Some(
                transport
                    .paused_until
                    .filter(|_| !is_probe)
                    .map_or(until, |earlier| earlier.max(until)),
            );
            return;
        }
        SendOutcome::Fault(reason, wait) => (reason, *wait, 1),
        SendOutcome::Doubtful(reason) => (reason, None, DOUBTS_BEFORE_PAUSE),
        SendOutcome::Deferred(_) | SendOutcome::Conflict(_) | SendOutcome::GivenUp(_) => {
            // The probe has shown nothing, so the next mail may try at once.
            transport.paused_until =
                transport.paused_until.map(|until| if is_probe { now } else { until });
            return;
        }
    };
    // Sends that were under way when the pause began are the same fault over again.
    if transport.paused_until.is_some() && !is_probe {
        return;
    }
    transport.faults += 1;
    transport.fault = Some(reason.clone());
    if is_probe || transport.faults >= faults_to_pause {
        let wait = wait.unwrap_or_else(|| backoff(transport.faults, LONGEST_PAUSE));
        transport.paused_until = Some(now + wait);
        tracing::error!(reason, retry_in_seconds = wait.as_secs(), "mail is paused, and kept");
    }
}

async fn settle(
    work: &mut UnitOfWork<'_>,
    mut mail: Mail,
    outcome: SendOutcome,
) -> db::Result<Mail> {
    let now = work.now;
    let retry_at = now + backoff(mail.attempts, LONGEST_RETRY_WAIT);
    match outcome {
        SendOutcome::Sent => mail.finish(MailState::Sent, None, now),
        SendOutcome::Rejected(reason) => mail.finish(MailState::Failed, Some(reason), now),
        SendOutcome::Bounced(reason) => {
            let facts =
                mail.facts.as_deref().and_then(|json| serde_json::from_str::<Facts>(json).ok());
            if let Some(address) = facts.and_then(|facts| facts.to.parse().ok()) {
                suppressions::add(
                    &mut work.tx,
                    &work.app.keys,
                    &address,
                    SuppressionReason::Bounce,
                    now,
                )
                .await?;
            }
            mail.finish(MailState::Failed, Some(reason), now);
        }
        SendOutcome::GivenUp(reason) => {
            free_cooldown(work, &mail);
            mail.finish(MailState::Failed, Some(reason), now);
        }
        SendOutcome::Deferred(reason) => (mail.due_at, mail.reason) = (retry_at, Some(reason)),
        SendOutcome::Doubtful(reason) | SendOutcome::Conflict(reason) => {
            (mail.due_at, mail.reason, mail.parcel_id) = (retry_at, Some(reason), None);
        }
        // The pause does the waiting.
        SendOutcome::Fault(reason, _) | SendOutcome::Throttled(reason, _) => {
            (mail.due_at, mail.reason) = (now, Some(reason))
        }
    }
    if mail.state == MailState::Failed {
        tracing::warn!(mail = %mail.id, reason = mail.reason, "a mail has failed");
    }
    Ok(mail)
}

/// The person never got the mail, so they may ask again at once, unless they already have.
fn free_cooldown(work: &mut UnitOfWork<'_>, mail: &Mail) {
    let id = mail.entry_id.filter(|_| mail.kind.is_unrequested());
    let standing = id.and_then(|id| work.locked.change_standing(id));
    if let Some(standing) = standing.filter(|it| it.last_mailed_at <= mail.id.made_at()) {
        standing.cooldown_until = Time::LONG_AGO;
    }
}
