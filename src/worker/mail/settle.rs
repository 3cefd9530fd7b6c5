//! Records what came of sending, for each mail and for its provider.

use std::collections::{BTreeMap, HashSet};

use super::consequences;
use super::health::{HealthJudge, backoff};
use super::parcel::{Attempt, SendResult};
use app::{App, UnitOfWork};
use clock::Time;
use db::mail::outbox::{self, Mail};
use db::mail::transports::{self, ProviderState, Refusal};
use db::mail::{state, suppressions};
use db::products::tallies;
use domain::id::Id;
use domain::mail::brake::BOUNCES;
use domain::mail::{LONGEST_RETRY_WAIT, MailState, SuppressionReason};
use mail::SendOutcome;
use mail::facts::Facts;

pub async fn record(app: &App, results: &[SendResult]) -> db::Result<()> {
    if results.is_empty() {
        return Ok(());
    }
    let mut work = UnitOfWork::on_entries(app, &entries_that_may_change(results)).await?;
    let locked = state::lock(&mut work.tx).await?;
    let mut shared = locked;
    let stored = transports::all(&mut work.tx).await?;

    let mut mails: Vec<Mail> = results.iter().flat_map(|result| &result.dropped).cloned().collect();
    let mut states = BTreeMap::new();
    let mut retracted = Vec::new();
    for SendResult { attempt, outcomes, .. } in results {
        let Some(attempt) = attempt else {
            for (mail, outcome) in outcomes {
                mails.push(settle(&mut work, mail.clone(), outcome.clone(), None));
            }
            continue;
        };
        let state =
            states.entry(&attempt.provider.id).or_insert_with(|| stored.of(&attempt.provider.id));
        correct_quota(state, attempt, outcomes, work.now);
        let mut health = HealthJudge::new(state, attempt, outcomes.len(), &app.clock);
        for (mail, outcome) in outcomes {
            let outcome = health.judge(mail, outcome.clone());
            let has_bounced = matches!(outcome, SendOutcome::Bounced(_));
            if has_bounced && let Some(hash) = suppress(&mut work, mail).await? {
                health.note_suppression(mail.id, hash);
            }
            if mail.kind.is_bulk() && (has_bounced || outcome == SendOutcome::Sent) {
                shared.brake.count_mail();
                if has_bounced {
                    shared.brake.bulk_bounced += 1;
                }
            }
            mails.push(settle(&mut work, mail.clone(), outcome, Some(attempt)));
        }
        retracted.extend(health.retracted.into_iter().map(|refusal| (refusal, attempt.lease)));
    }

    let saved: HashSet<_> =
        outbox::save(&mut work.tx, &Vec::from_iter(&mails), None).await?.into_iter().collect();
    let saved: Vec<_> = mails.iter().filter(|mail| saved.contains(&mail.id)).collect();
    consequences::note(app, &mut work.tx, &saved, work.now).await?;
    for (Refusal { mail, suppressed }, lease) in retracted {
        let lifted = suppressions::lift(&mut work.tx, suppressed.as_slice()).await? as i64;
        let revived = outbox::revive(&mut work.tx, mail, lease, work.now).await?;
        // The bounce is taken out of the counts. It is counted again if the mail bounces while other
        // mail gets through.
        tallies::add(&mut work.tx, &[(BOUNCES.tally, -lifted)].into(), work.now).await?;
        if revived.is_some_and(|mail| mail.kind.is_bulk()) {
            shared.brake.bulk_bounced = (shared.brake.bulk_bounced - lifted).max(0);
        }
    }
    for state in states.values() {
        stored.save(&mut work.tx, state).await?;
    }
    if shared != locked {
        if let Some(alert) = shared.brake.apply(work.now) {
            work.announce(alert);
        }
        state::save(&mut work.tx, shared).await?;
    }
    work.commit().await
}

/// The entries whose cooldown may be freed or whose invite may change. Their products have to be
/// locked before the mail is, and no other product need wait.
fn entries_that_may_change(results: &[SendResult]) -> Vec<Id> {
    let mut entries = Vec::new();
    for result in results {
        for (mail, outcome) in &result.outcomes {
            // A doubtful outcome can turn into giving up, once the provider's health is considered.
            let may_give_up = matches!(outcome, SendOutcome::GivenUp(_) | SendOutcome::Doubtful(_));
            if may_give_up || mail.kind.carries_invite() {
                entries.extend(mail.entry_id);
            }
        }
        for mail in &result.dropped {
            if mail.kind.carries_invite() {
                entries.extend(mail.entry_id);
            }
        }
    }
    entries
}

/// Leasing counted every mail against the quota. This leaves counted only the mail that the provider
/// may have taken, and dates it now.
fn correct_quota(
    state: &mut ProviderState,
    attempt: &Attempt,
    outcomes: &[(Mail, SendOutcome)],
    now: Time,
) {
    if !attempt.is_repeat {
        let taken = outcomes
            .iter()
            .filter(|(_, it)| matches!(it, SendOutcome::Sent | SendOutcome::Unanswered(_)));
        state.sent.take_back(outcomes.len() as i64, attempt.leased_at);
        state.sent.add(taken.count() as i64, now, &attempt.provider.config.quotas);
    }
}

/// Suppresses the recipient of a mail that has bounced. Gives the address's hash, unless it was
/// suppressed already.
async fn suppress(work: &mut UnitOfWork<'_>, mail: &Mail) -> db::Result<Option<String>> {
    let facts = mail.facts.as_deref().and_then(|json| serde_json::from_str::<Facts>(json).ok());
    let Some(address) = facts.and_then(|facts| facts.to.parse().ok()) else { return Ok(None) };
    let is_new = suppressions::add(
        &mut work.tx,
        &work.app.keys,
        &address,
        SuppressionReason::Bounce,
        work.now,
    )
    .await?;
    tallies::add(&mut work.tx, &[(BOUNCES.tally, is_new.into())].into(), work.now).await?;
    Ok(is_new.then(|| suppressions::hash(&work.app.keys, &address)))
}

/// Gives the mail as its outcome leaves it: finished, or due for another attempt.
fn settle(
    work: &mut UnitOfWork<'_>,
    mut mail: Mail,
    outcome: SendOutcome,
    attempt: Option<&Attempt>,
) -> Mail {
    let now = work.now;
    let round = std::mem::take(&mut mail.round);
    // After a first attempt, another provider gets the mail without a backoff.
    let is_passed_on = mail.attempts == 1 && attempt.is_some_and(|it| it.has_fallback);
    let retry_at =
        if is_passed_on { now } else { now + backoff(mail.attempts, LONGEST_RETRY_WAIT) };
    // When the provider is at fault, its pause does the waiting. The mail keeps its place in the queue.
    let keep_place = |mail: &mut Mail| {
        mail.due_at = if round > 0 { mail.id.made_at().min(now) } else { now };
        mail.round = round;
    };
    let turned_down_by = attempt.map(|it| it.provider.id.clone());
    match outcome {
        SendOutcome::Sent => {
            let is_printed = attempt.is_some_and(|it| it.provider.is_terminal());
            mail.finish(MailState::Sent, is_printed.then(|| outbox::PRINTED.into()), now);
        }
        SendOutcome::Rejected(reason)
        | SendOutcome::Bounced(reason)
        | SendOutcome::Undeliverable(reason) => {
            mail.finish(MailState::Failed, Some(reason), now);
        }
        SendOutcome::GivenUp(reason) => {
            free_cooldown(work, &mail);
            mail.finish(MailState::Failed, Some(reason), now);
        }
        SendOutcome::Unanswered(reason) if mail.parcel_id.is_some() => {
            keep_place(&mut mail);
            mail.reason = Some(reason);
        }
        SendOutcome::Deferred(reason) | SendOutcome::Unanswered(reason) => {
            mail.due_at = retry_at;
            mail.reason = Some(reason);
            mail.transport = turned_down_by;
        }
        SendOutcome::Doubtful(ref reason)
        | SendOutcome::Limited(ref reason)
        | SendOutcome::Conflict(ref reason) => {
            mail.due_at = retry_at;
            mail.reason = Some(reason.clone());
            mail.transport = turned_down_by;
            mail.parcel_id = None;
            mail.unpin();
            if !matches!(outcome, SendOutcome::Conflict(_)) {
                mail.refused_in = mail.refused_in.or(mail.lease);
            }
        }
        SendOutcome::Fault(reason, _)
        | SendOutcome::Throttled(reason, _)
        | SendOutcome::OverQuota(reason) => {
            keep_place(&mut mail);
            mail.reason = Some(reason);
            // The provider did not work on this request, so another may have the mail. A repeat stays
            // pinned, since the earlier request may still have arrived.
            if attempt.is_some_and(|it| !it.is_repeat) {
                mail.unpin();
                if mail.pinned_until.is_none() {
                    mail.transport = None;
                }
            }
        }
    }
    if mail.state == MailState::Failed {
        tracing::warn!(mail = %mail.id, reason = mail.reason, "a mail has failed");
    }
    mail
}

/// The person never got the mail, so they may ask again at once, unless they already have.
fn free_cooldown(work: &mut UnitOfWork<'_>, mail: &Mail) {
    if mail.kind.is_unrequested()
        && let Some(id) = mail.entry_id
        && let Some(standing) = work.locked.change_standing(id)
        && standing.last_mailed_at <= mail.id.made_at()
    {
        standing.cooldown_until = Time::LONG_AGO;
    }
}
