//! Takes due mail out of the outbox for a while, as far as the providers' limits allow.

use std::sync::Arc;
use std::time::Duration;

use super::prepare::{Preparation, Prepared};
use super::routing::{Group, Router};
use super::{Attempt, Load, Parcel, Report, Rest};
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
/// How long mail steps aside whose only provider cannot take it.
const STEP_ASIDE_FOR: Duration = Duration::from_secs(5);

pub struct Leased {
    pub parcels: Vec<Parcel>,
    /// What was leased but will not be sent, to be recorded like the rest.
    pub unsent: Option<Report>,
    pub rest: Rest,
}

impl Leased {
    fn nothing(rest: Rest) -> Self {
        Self { parcels: Vec::new(), unsent: None, rest }
    }
}

/// Leases at most one parcel for each idle sender. Every mail that leaves has come through here.
pub async fn take(app: &App, load: &Load) -> db::Result<Leased> {
    let mut lanes = due::lanes(&mut *app.db.read().await?, app.clock.now()).await?;
    if lanes.is_empty() {
        return Ok(Leased::nothing(Rest::IDLE));
    }
    let mut tx = app.db.write().await?;
    let locked = state::lock(&mut tx).await?;
    let (mut shared, now) = (locked, app.clock.now());
    let setup = app.mail_setup_as_of(&mut tx, &shared).await?;
    let states = transports::all(&mut tx).await?;
    let mut providers = setup.capacities(&states, now);
    lanes.retain(|lane| *lane != Lane::Bulk || !shared.brake.is_on());

    let mut router = Router::new(providers.clone(), load, now);
    router.route(&mut tx, lanes.clone(), &mut shared.rota_step).await?;
    let mut leased = Leased::nothing(Rest::NONE);
    if router.groups.is_empty() && router.stuck.is_empty() {
        if lanes.first().is_some_and(|lane| router.is_limited(lane.priority())) {
            app.count_hit(Limit::SendBudget);
        }
        leased.rest = router.rest(&lanes);
    }
    router.stuck.iter_mut().for_each(|mail| (mail.due_at, mail.round) = (now + STEP_ASIDE_FOR, 0));
    outbox::save(&mut tx, &Vec::from_iter(&router.stuck), None).await?;
    let lease_ends = now + app.config.mail.timeout + LEASE_MARGIN;
    if !router.groups.is_empty() {
        leased = lease(app, &mut tx, &setup, router.groups, now, lease_ends).await?;
    }

    for it in &mut providers {
        // The bucket may have forgiven a debt from slower settings or a fast clock. Unless that is
        // saved, it would be forgiven anew at each look, and never paid.
        it.state.full_at = it.state.full_at.min(it.bucket.full_at());
        for Parcel { attempt, mails, .. } in &leased.parcels {
            if Arc::ptr_eq(&attempt.provider, &it.provider) {
                it.charge(if attempt.is_repeat { 0 } else { mails.len() });
                it.state.paused_until = attempt.is_probe.then_some(lease_ends);
            }
        }
        states.save(&mut tx, &it.state).await?;
    }
    if shared != locked {
        state::save(&mut tx, shared).await?;
    }
    tx.commit().await?;
    Ok(leased)
}

async fn lease(
    app: &App,
    tx: &mut Tx,
    setup: &MailSetup,
    groups: Vec<Group>,
    now: Time,
    lease_ends: Time,
) -> db::Result<Leased> {
    let all = Vec::from_iter(groups.iter().flat_map(|group| &group.mails));
    let preparation = Preparation::load(app, tx, setup, &all, now).await?;
    let (mut parcels, mut held, mut unsent) = (Vec::new(), Vec::new(), Report::default());
    let (lease, mut endings) = (Id::new(&app.clock), Vec::new());
    for Group { provider, mails, is_probe, has_fallback } in groups {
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
        parcels.extend((!parcel.mails.is_empty()).then_some(parcel));
    }

    let mut leased: Vec<&mut Mail> = (parcels.iter_mut().flat_map(|parcel| &mut parcel.mails))
        .chain(unsent.outcomes.iter_mut().map(|(mail, _)| mail))
        .chain(&mut unsent.dropped)
        .collect();
    outbox::save(tx, &Vec::from_iter(leased.iter().map(|mail| &**mail)), Some(lease)).await?;
    leased.iter_mut().for_each(|mail| mail.lease = Some(lease));
    outbox::save(tx, &Vec::from_iter(&held), None).await?;
    // An ending can change an invite, whose product's lock must be taken before the mail's.
    // So it is saved with the results of sends.
    for (mail, (state, reason)) in unsent.dropped.iter_mut().zip(endings) {
        mail.finish(state, Some(reason), now);
    }
    let unsent = (!unsent.outcomes.is_empty() || !unsent.dropped.is_empty()).then_some(unsent);
    Ok(Leased { parcels, unsent, rest: Rest::NONE })
}

/// A provider that remembers requests keeps the mail until the outcome is known, since only it can
/// tell a repeat. That is stored before the send, in case this process dies during it.
fn pin(mail: &mut Mail, provider: &Provider, parcel_id: Id, now: Time) {
    let is_pinned = mail.pinned_to(now) == Some(&provider.id);
    mail.parcel_id = provider.remembers_for().map(|_| parcel_id);
    if !is_pinned {
        mail.pinned_until = provider.remembers_for().map(|life| now + life);
        mail.transport = mail.pinned_until.map(|_| provider.id.clone());
    }
}
