//! Records what came of sending, for each mail and for its provider.

use std::collections::{BTreeMap, HashSet};

use super::health::{Health, backoff};
use super::{Attempt, Report, consequences};
use app::{App, UnitOfWork};
use clock::Time;
use db::mail::outbox::{self, Mail};
use db::mail::transports::{self, Refusal, TransportState};
use db::mail::{state, suppressions};
use db::products::tallies;
use domain::mail::brake::BOUNCES;
use domain::mail::{LONGEST_RETRY_WAIT, MailState, SuppressionReason};
use mail::SendOutcome;
use mail::facts::Facts;

pub async fn record(app: &App, reports: &[Report]) -> db::Result<()> {
    if reports.is_empty() {
        return Ok(());
    }
    let outcomes = || reports.iter().flat_map(|report| &report.outcomes);
    let dropped = || reports.iter().flat_map(|report| &report.dropped);
    // Products are locked before the mail, and only those where a cooldown may be freed or an
    // invite may change.
    let may_be_freed = outcomes()
        .filter(|(_, it)| matches!(it, SendOutcome::GivenUp(_) | SendOutcome::Doubtful(_)))
        .map(|(mail, _)| mail);
    let invites =
        outcomes().map(|(mail, _)| mail).chain(dropped()).filter(|mail| mail.kind.carries_invite());
    let changing: Vec<_> = may_be_freed.chain(invites).filter_map(|mail| mail.entry_id).collect();
    let mut work = UnitOfWork::on_entries(app, &changing).await?;
    let locked = state::lock(&mut work.tx).await?;
    let (mut shared, stored) = (locked, transports::all(&mut work.tx).await?);

    let (mut mails, mut states, mut recanted) =
        (Vec::from_iter(dropped().cloned()), BTreeMap::new(), Vec::new());
    for Report { attempt, outcomes, .. } in reports {
        let Some(attempt) = attempt else {
            mails.extend(
                outcomes
                    .iter()
                    .map(|(mail, outcome)| settle(&mut work, mail.clone(), outcome.clone(), None)),
            );
            continue;
        };
        let state =
            states.entry(&attempt.provider.id).or_insert_with(|| stored.of(&attempt.provider.id));
        correct_quota(state, attempt, outcomes, work.now);
        let mut health = Health::new(state, attempt, outcomes.len(), &app.clock);
        for (mail, outcome) in outcomes {
            let outcome = health.judge(mail, outcome.clone());
            let has_bounced = matches!(outcome, SendOutcome::Bounced(_));
            if has_bounced && let Some(hash) = suppress(&mut work, mail).await? {
                health.has_suppressed(mail.id, hash);
            }
            if mail.kind.is_bulk() && (has_bounced || outcome == SendOutcome::Sent) {
                shared.brake.count_mail();
                shared.brake.bulk_bounced += i64::from(has_bounced);
            }
            mails.push(settle(&mut work, mail.clone(), outcome, Some(attempt)));
        }
        recanted.extend(health.recanted.into_iter().map(|refusal| (refusal, attempt.lease)));
    }

    let saved: HashSet<_> =
        outbox::save(&mut work.tx, &Vec::from_iter(&mails), None).await?.into_iter().collect();
    let saved: Vec<_> = mails.iter().filter(|mail| saved.contains(&mail.id)).collect();
    consequences::note(app, &mut work.tx, &saved, work.now).await?;
    for (Refusal { mail, suppressed }, lease) in recanted {
        let lifted = suppressions::lift(&mut work.tx, suppressed.as_slice()).await? as i64;
        let revived = outbox::revive(&mut work.tx, mail, lease, work.now).await?;
        // It is counted again if it bounces once other mail gets through.
        tallies::add(&mut work.tx, &[(BOUNCES.tally, -lifted)].into(), work.now).await?;
        shared.brake.bulk_bounced = (shared.brake.bulk_bounced
            - lifted * i64::from(revived.is_some_and(|mail| mail.kind.is_bulk())))
        .max(0);
    }
    for state in states.values() {
        stored.save(&mut work.tx, state).await?;
    }
    if shared != locked {
        shared.brake.apply(work.now).into_iter().for_each(|alert| work.announce(alert));
        state::save(&mut work.tx, shared).await?;
    }
    work.commit().await
}

/// The lease counted every mail. What stays counted is what may have been taken, as of now.
fn correct_quota(
    state: &mut TransportState,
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

/// Gives the address's hash, unless it was suppressed already.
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

fn settle(
    work: &mut UnitOfWork<'_>,
    mut mail: Mail,
    outcome: SendOutcome,
    attempt: Option<&Attempt>,
) -> Mail {
    let (now, round) = (work.now, std::mem::take(&mut mail.round));
    // The next provider need not wait for the first to get over it.
    let is_passed_on = mail.attempts == 1 && attempt.is_some_and(|it| it.has_fallback);
    let retry_at =
        if is_passed_on { now } else { now + backoff(mail.attempts, LONGEST_RETRY_WAIT) };
    // The pause does the waiting. It is no fault of this mail's, which keeps its place in its round.
    let in_its_place = (if round > 0 { mail.id.made_at().min(now) } else { now }, round);
    let turned_down_by = attempt.map(|it| it.provider.id.clone());
    match outcome {
        SendOutcome::Sent => mail.finish(MailState::Sent, None, now),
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
            ((mail.due_at, mail.round), mail.reason) = (in_its_place, Some(reason));
        }
        SendOutcome::Deferred(reason) | SendOutcome::Unanswered(reason) => {
            (mail.due_at, mail.reason, mail.transport) = (retry_at, Some(reason), turned_down_by);
        }
        SendOutcome::Doubtful(ref reason)
        | SendOutcome::Limited(ref reason)
        | SendOutcome::Conflict(ref reason) => {
            (mail.due_at, mail.reason, mail.transport, mail.parcel_id) =
                (retry_at, Some(reason.clone()), turned_down_by, None);
            mail.unpin();
            if !matches!(outcome, SendOutcome::Conflict(_)) {
                mail.refused_in = mail.refused_in.or(mail.lease);
            }
        }
        SendOutcome::Fault(reason, _)
        | SendOutcome::Throttled(reason, _)
        | SendOutcome::OverQuota(reason) => {
            ((mail.due_at, mail.round), mail.reason) = (in_its_place, Some(reason));
            // This request was not worked on, which says nothing about an earlier one.
            if attempt.is_some_and(|it| !it.is_repeat) {
                mail.unpin();
                mail.transport.take_if(|_| mail.pinned_until.is_none());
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
    let id = mail.entry_id.filter(|_| mail.kind.is_unrequested());
    let standing = id.and_then(|id| work.locked.change_standing(id));
    if let Some(standing) = standing.filter(|it| it.last_mailed_at <= mail.id.made_at()) {
        standing.cooldown_until = Time::LONG_AGO;
    }
}
