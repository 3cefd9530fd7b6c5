//! Records what came of sending, for each mail and for the transport as a whole.

use std::collections::HashSet;
use std::time::Duration;

use super::{Report, outcomes};
use crate::actions::{App, Work};
use crate::clock::Time;
use crate::db::outbox::{self, Mail};
use crate::db::transports::{self, TransportState};
use crate::db::{self, suppressions};
use crate::domain::mail::{MailState, SuppressionReason};
use crate::limits::bounces;
use crate::mail::Verdict;
use crate::mail::facts::Facts;

const FIRST_WAIT: Duration = Duration::from_secs(5);
const LONGEST_RETRY_WAIT: Duration = Duration::from_secs(30 * 60);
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
    let verdicts = || reports.iter().flat_map(|report| &report.verdicts);
    // Products are locked before the transport, and only those where a cooldown may be freed.
    let may_be_freed: Vec<_> = verdicts()
        .filter(|(_, verdict)| matches!(verdict, Verdict::GivenUp(_) | Verdict::Doubtful(_)))
        .filter_map(|(mail, _)| mail.entry_id)
        .collect();
    let mut work = Work::on_entries(app, &may_be_freed).await?;
    let mut transport = transports::lock(&mut work.tx, app.config.mail.transport.name()).await?;

    let mut mails = Vec::new();
    for report in reports {
        for (index, (mail, verdict)) in report.verdicts.iter().enumerate() {
            let verdict = resolve_doubt(mail, verdict, &transport);
            note_health(&mut transport, &verdict, report.is_probe && index == 0, work.now);
            if mail.kind.is_bulk()
                && matches!(verdict, Verdict::Sent | Verdict::Bounced(_) | Verdict::Rejected(_))
            {
                bounces::count_mail(&mut transport);
                if verdict != Verdict::Sent {
                    work.events.extend(bounces::count_bounce(&mut transport, work.now));
                }
            }
            mails.push(settle(&mut work, mail.clone(), verdict).await?);
        }
    }
    let saved: HashSet<_> =
        outbox::save(&mut work.tx, &Vec::from_iter(&mails), None).await?.into_iter().collect();
    let saved: Vec<_> = mails.iter().filter(|mail| saved.contains(&mail.id)).collect();
    outcomes::note(app, &mut work.tx, &saved, work.now).await?;
    transports::save(&mut work.tx, &transport).await?;
    work.commit().await
}

/// Refused again although other mail has got through since: then it is about this mail.
fn resolve_doubt(mail: &Mail, verdict: &Verdict, transport: &TransportState) -> Verdict {
    match verdict {
        Verdict::Doubtful(reason) if mail.attempts > 1 && transport.faults == 0 => {
            Verdict::GivenUp(reason.clone())
        }
        other => other.clone(),
    }
}

fn note_health(transport: &mut TransportState, verdict: &Verdict, is_probe: bool, now: Time) {
    let (reason, wait, faults_to_pause) = match verdict {
        Verdict::Sent | Verdict::Bounced(_) | Verdict::Rejected(_) => {
            if transport.paused_until.take().is_some() && transport.fault.is_some() {
                tracing::info!("mail is leaving again");
            }
            (transport.faults, transport.fault) = (0, None);
            return;
        }
        Verdict::Throttled(_, wait) => {
            let until = now + wait.unwrap_or(FIRST_WAIT);
            transport.paused_until = Some(
                transport
                    .paused_until
                    .filter(|_| !is_probe)
                    .map_or(until, |earlier| earlier.max(until)),
            );
            return;
        }
        Verdict::Fault(reason, wait) => (reason, *wait, 1),
        Verdict::Doubtful(reason) => (reason, None, DOUBTS_BEFORE_PAUSE),
        Verdict::Deferred(_) | Verdict::Conflict(_) | Verdict::GivenUp(_) => {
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

async fn settle(work: &mut Work<'_>, mut mail: Mail, verdict: Verdict) -> db::Result<Mail> {
    let now = work.now;
    let retry_at = now + backoff(mail.attempts, LONGEST_RETRY_WAIT);
    match verdict {
        Verdict::Sent => mail.finish(MailState::Sent, None, now),
        Verdict::Rejected(reason) => mail.finish(MailState::Failed, Some(reason), now),
        Verdict::Bounced(reason) => {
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
        Verdict::GivenUp(reason) => {
            free_cooldown(work, &mail);
            mail.finish(MailState::Failed, Some(reason), now);
        }
        Verdict::Deferred(reason) => (mail.due_at, mail.reason) = (retry_at, Some(reason)),
        Verdict::Doubtful(reason) | Verdict::Conflict(reason) => {
            (mail.due_at, mail.reason, mail.parcel_id) = (retry_at, Some(reason), None);
        }
        // The pause does the waiting.
        Verdict::Fault(reason, _) | Verdict::Throttled(reason, _) => {
            (mail.due_at, mail.reason) = (now, Some(reason))
        }
    }
    if mail.state == MailState::Failed {
        tracing::warn!(mail = %mail.id, reason = mail.reason, "a mail has failed");
    }
    Ok(mail)
}

/// The person never got the mail, so they may ask again at once, unless they already have.
fn free_cooldown(work: &mut Work<'_>, mail: &Mail) {
    let entry =
        mail.entry_id.filter(|_| mail.kind.is_unrequested()).and_then(|id| work.lines.change(id));
    if let Some(entry) = entry.filter(|entry| entry.joined_at <= mail.id.made_at()) {
        entry.cooldown_until = Time::LONG_AGO;
    }
}
