//! Leases due mail to this node, as far as the providers' limits allow. No other node sends a
//! leased mail until its lease runs out.

use std::sync::Arc;
use std::time::Duration;

use super::load::Load;
use super::parcel::{Attempt, Parcel, SendResult};
use super::prepare::{Preparation, Prepared};
use super::routing::{PlannedParcel, Router};
use super::wait::Wait;
use app::{App, MailSetup};
use clock::Time;
use db::Tx;
use db::mail::outbox::{self, Mail, due};
use db::mail::{state, transports};
use domain::id::Id;
use domain::mail::MailState;
use domain::mail::lane::Lane;
use limits::hits::Limit;
use mail::{Provider, SendOutcome};

/// A lease outlasts the send's deadline by this much, which leaves time to look up the recipient's
/// domain and to record the result.
const LEASE_MARGIN: Duration = Duration::from_secs(10);
/// How long a mail is put off when the one provider that may carry it cannot take it.
const STUCK_MAIL_DELAY: Duration = Duration::from_secs(5);

pub struct Leased {
    pub parcels: Vec<Parcel>,
    /// Mail that was leased but will not be sent. It is recorded with the results of sends.
    pub unsent: Option<SendResult>,
    pub wait: Wait,
}

impl Leased {
    fn nothing(wait: Wait) -> Self {
        Self { parcels: Vec::new(), unsent: None, wait }
    }
}

/// Leases at most one parcel for each idle sender. Every mail that leaves has come through here.
pub async fn take(app: &App, load: &Load) -> db::Result<Leased> {
    let mut lanes = due::lanes(&mut *app.db.read().await?, app.clock.now()).await?;
    if lanes.is_empty() {
        return Ok(Leased::nothing(Wait::IDLE));
    }
    let mut tx = app.db.write().await?;
    let locked = state::lock(&mut tx).await?;
    let mut shared = locked;
    let now = app.clock.now();
    let setup = app.mail_setup_as_of(&mut tx, &shared).await?;
    let states = transports::all(&mut tx).await?;
    let mut providers = setup.capacities(&states, now);
    if shared.brake.is_on() {
        lanes.retain(|lane| *lane != Lane::Bulk);
    }

    let mut router = Router::new(providers.clone(), load, now);
    router.route(&mut tx, lanes.clone(), &mut shared.rota_step).await?;
    let mut leased = Leased::nothing(Wait::NONE);
    if router.planned.is_empty() && router.stuck.is_empty() {
        if lanes.first().is_some_and(|lane| router.is_limited(lane.priority())) {
            app.count_hit(Limit::SendBudget);
        }
        leased.wait = router.wait(&lanes);
    }
    for mail in &mut router.stuck {
        mail.due_at = now + STUCK_MAIL_DELAY;
        mail.round = 0;
    }
    outbox::save(&mut tx, &Vec::from_iter(&router.stuck), None).await?;
    let lease_ends = now + app.config.mail.timeout + LEASE_MARGIN;
    if !router.planned.is_empty() {
        leased = lease_planned(app, &mut tx, &setup, router.planned, now, lease_ends).await?;
    }

    for capacity in &mut providers {
        // The bucket may have cut down a debt that slower settings or a fast clock left. The cut is
        // saved, or each turn would start again from the old debt and never pay it off.
        capacity.state.full_at = capacity.state.full_at.min(capacity.bucket.full_at());
        for Parcel { attempt, mails, .. } in &leased.parcels {
            if Arc::ptr_eq(&attempt.provider, &capacity.provider) {
                capacity.charge(if attempt.is_repeat { 0 } else { mails.len() });
                // A probe keeps its provider paused for its lease, so that only one is under way.
                capacity.state.paused_until = attempt.is_probe.then_some(lease_ends);
            }
        }
        states.save(&mut tx, &capacity.state).await?;
    }
    if shared != locked {
        state::save(&mut tx, shared).await?;
    }
    tx.commit().await?;
    Ok(leased)
}

/// Renders the mail of the planned parcels, and stores the lease on each mail.
async fn lease_planned(
    app: &App,
    tx: &mut Tx,
    setup: &MailSetup,
    planned: Vec<PlannedParcel>,
    now: Time,
    lease_ends: Time,
) -> db::Result<Leased> {
    let all = Vec::from_iter(planned.iter().flat_map(|parcel| &parcel.mails));
    let preparation = Preparation::load(app, tx, setup, &all, now).await?;
    let lease = Id::new(&app.clock);
    let mut parcels = Vec::new();
    let mut held = Vec::new();
    let mut unsent = SendResult::default();
    // The final state and the reason of each mail in `unsent.dropped`.
    let mut endings = Vec::new();
    for PlannedParcel { provider, mails, is_probe, has_fallback } in planned {
        let provider = setup.providers[provider].clone();
        let id =
            mails.first().and_then(|mail| mail.parcel_id).unwrap_or_else(|| Id::new(&app.clock));
        let is_repeat = mails.iter().any(|mail| mail.is_in_doubt(now));
        let attempt =
            Attempt { provider, lease, leased_at: now, is_probe, is_repeat, has_fallback };
        let mut parcel = Parcel {
            id,
            attempt,
            checks_domains: setup.checks_domains,
            mails: Vec::new(),
            outgoing: Vec::new(),
        };
        for mut mail in mails {
            mail.due_at = lease_ends;
            match preparation.prepare(tx, &mut mail).await? {
                Prepared::Ready(outgoing) => {
                    mail.attempts += 1;
                    pin(&mut mail, &parcel.attempt.provider, id, now);
                    parcel.mails.push(mail);
                    parcel.outgoing.push(*outgoing);
                }
                Prepared::Dropped(state, reason) => {
                    endings.push((state, reason));
                    unsent.dropped.push(mail);
                }
                Prepared::Held => {
                    mail.state = MailState::Held;
                    held.push(mail);
                }
                Prepared::GivenUp(reason) => {
                    unsent.outcomes.push((mail, SendOutcome::GivenUp(reason)))
                }
            }
        }
        if !parcel.mails.is_empty() {
            parcels.push(parcel);
        }
    }

    let mut leased: Vec<&mut Mail> = Vec::new();
    leased.extend(parcels.iter_mut().flat_map(|parcel| &mut parcel.mails));
    leased.extend(unsent.outcomes.iter_mut().map(|(mail, _)| mail));
    leased.extend(&mut unsent.dropped);
    outbox::save(tx, &Vec::from_iter(leased.iter().map(|mail| &**mail)), Some(lease)).await?;
    for mail in leased {
        mail.lease = Some(lease);
    }
    outbox::save(tx, &Vec::from_iter(&held), None).await?;
    // Ending a mail can change an invite, whose product must be locked before the mail is. So
    // dropped mail is only leased here, and its ending is saved with the results of sends.
    for (mail, (state, reason)) in unsent.dropped.iter_mut().zip(endings) {
        mail.finish(state, Some(reason), now);
    }
    let unsent = (!unsent.outcomes.is_empty() || !unsent.dropped.is_empty()).then_some(unsent);
    Ok(Leased { parcels, unsent, wait: Wait::NONE })
}

/// Pins a mail to a provider that has idempotency keys until the outcome is known, since only that
/// provider can recognise a repeat. The pin is stored before the send, in case this process dies
/// during it.
fn pin(mail: &mut Mail, provider: &Provider, parcel_id: Id, now: Time) {
    let was_pinned = mail.pinned_to(now) == Some(&provider.id);
    if let Some(key_life) = provider.idempotency_key_life() {
        mail.parcel_id = Some(parcel_id);
        if !was_pinned {
            mail.pinned_until = Some(now + key_life);
            mail.transport = Some(provider.id.clone());
        }
    } else {
        mail.parcel_id = None;
        if !was_pinned {
            mail.pinned_until = None;
            mail.transport = None;
        }
    }
}
