//! Takes due mail out of the outbox for a while, as far as the send budget pays for it.

use std::collections::HashSet;
use std::time::Duration;

use super::prepare::{Preparation, Prepared};
use super::{Parcel, Report};
use crate::app::App;
use crate::clock::Time;
use crate::db::outbox::{self, Mail};
use crate::db::{self, Tx, transports};
use crate::domain::id::Id;
use crate::domain::mail::MailState;
use crate::domain::mail_kind::Priority;
use crate::limits::budget::Budget;
use crate::limits::hits::Limit;
use crate::mail::SendOutcome;

/// A lease outlasts the send's deadline by this much, which leaves time to record the result.
const LEASE_MARGIN: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Leased {
    pub parcels: Vec<Parcel>,
    /// What was leased but will not be sent, to be recorded like the rest.
    pub unsent: Option<Report>,
    /// Zero after any progress, and `None` when nothing is due.
    pub look_again_in: Option<Duration>,
}

impl Leased {
    fn nothing_for(wait: Duration) -> Self {
        Self { look_again_in: Some(wait), ..Self::default() }
    }
}

/// Leases at most one parcel for each of `senders`. Every mail that leaves has come through here.
pub async fn take(app: &App, senders: usize) -> db::Result<Leased> {
    if !outbox::any_due(&mut *app.db.read().await?, app.clock.now()).await? {
        return Ok(Leased::default());
    }
    let mut tx = app.db.write().await?;
    let mut transport = transports::lock(&mut tx, app.config.mail.transport.name()).await?;
    let now = app.clock.now();
    let is_probe = match transport.paused_until {
        Some(until) if now < until => return Ok(Leased::nothing_for(until.since(now))),
        paused => paused.is_some(),
    };
    let mut bucket = Budget::load(&mut tx, &app.config.mail).await?.bucket(transport.full_at, now);

    let mut groups = Vec::new();
    for priority in Priority::IN_ORDER {
        if priority == Priority::Bulk && transport.bulk_paused_at.is_some() {
            break;
        }
        let idle = (if is_probe { 1 } else { senders }).saturating_sub(groups.len());
        let affordable = bucket.available(priority).saturating_sub(groups.len());
        let due = due_groups(app, &mut tx, priority, now, idle.min(affordable).max(1)).await?;
        if !due.is_empty() && groups.is_empty() && affordable == 0 {
            app.count_hit(Limit::SendBudget);
            // The bucket has forgiven a debt from slower settings or a fast clock. Unless that is
            // saved, it would be forgiven anew at each look, and never paid.
            if bucket.full_at() < transport.full_at {
                transport.full_at = bucket.full_at();
                transports::save(&mut tx, &transport).await?;
                tx.commit().await?;
            }
            return Ok(Leased::nothing_for(bucket.wait(priority).max(Duration::from_millis(1))));
        }
        groups.extend(due.into_iter().take(idle.min(affordable)));
    }
    if groups.is_empty() {
        return Ok(Leased::default());
    }

    let lease_ends = now + app.config.mail.timeout + LEASE_MARGIN;
    let mut leased = lease(app, &mut tx, groups, now, lease_ends).await?;
    bucket.take(leased.parcels.len());
    transport.full_at = bucket.full_at();
    if let Some(probe) = leased.parcels.first_mut().filter(|_| is_probe) {
        probe.is_probe = true;
        transport.paused_until = Some(lease_ends);
    }
    transports::save(&mut tx, &transport).await?;
    tx.commit().await?;
    Ok(leased)
}

/// Up to `count` requests' worth of due mail. Mail that has gone together goes together again.
async fn due_groups(
    app: &App,
    tx: &mut Tx,
    priority: Priority,
    now: Time,
    count: usize,
) -> db::Result<Vec<Vec<Mail>>> {
    let size = app.transport.parcel_size();
    let (mut groups, mut loose, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for mail in outbox::due(tx, priority, now, count * size).await? {
        match mail.parcel_id.filter(|_| size > 1) {
            Some(id) if seen.insert(id) => groups.push(outbox::in_parcel(tx, id).await?),
            Some(_) => {}
            None => loose.push(Mail { parcel_id: None, ..mail }),
        }
    }
    for group in loose.chunks_mut(size) {
        // A retry reads them back in this order, and must be the same request byte for byte.
        group.sort_by_key(|mail| mail.id);
        groups.push(group.to_vec());
    }
    groups.truncate(count);
    Ok(groups)
}

async fn lease(
    app: &App,
    tx: &mut Tx,
    groups: Vec<Vec<Mail>>,
    now: Time,
    lease_ends: Time,
) -> db::Result<Leased> {
    let preparation =
        Preparation::load(app, tx, &Vec::from_iter(groups.iter().flatten()), now).await?;
    let (mut parcels, mut held, mut unsent) = (Vec::new(), Vec::new(), Report::default());
    let mut endings = Vec::new();
    for group in groups {
        let id =
            group.first().and_then(|mail| mail.parcel_id).unwrap_or_else(|| Id::new(&app.clock));
        let mut parcel = Parcel { id, is_probe: false, mails: Vec::new(), outgoing: Vec::new() };
        for mut mail in group {
            mail.due_at = lease_ends;
            match preparation.prepare(tx, &mut mail).await? {
                Prepared::Ready(outgoing) => {
                    mail.attempts += 1;
                    mail.parcel_id = (app.transport.parcel_size() > 1).then_some(id);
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

    let lease = Some(Id::new(&app.clock));
    let mut leased: Vec<&mut Mail> = (parcels.iter_mut().flat_map(|parcel| &mut parcel.mails))
        .chain(unsent.outcomes.iter_mut().map(|(mail, _)| mail))
        .chain(&mut unsent.dropped)
        .collect();
    outbox::save(tx, &Vec::from_iter(leased.iter().map(|mail| &**mail)), lease).await?;
    leased.iter_mut().for_each(|mail| mail.lease = lease);
    outbox::save(tx, &Vec::from_iter(&held), None).await?;
    // An ending can change an invite, whose product's lock must be taken before the transport's.
    // So it is saved with the results of sends.
    for (mail, (state, reason)) in unsent.dropped.iter_mut().zip(endings) {
        mail.finish(state, Some(reason), now);
    }
    let unsent = (!unsent.outcomes.is_empty() || !unsent.dropped.is_empty()).then_some(unsent);
    Ok(Leased { parcels, unsent, look_again_in: Some(Duration::ZERO) })
}
