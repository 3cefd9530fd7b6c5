//! Chooses which due mail leaves next, and through which provider.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet, VecDeque};
use std::time::Duration;

use super::load::Load;
use super::wait::{POLL, Wait};
use clock::Time;
use db::Tx;
use db::mail::outbox::{Mail, due};
use domain::boxed;
use domain::id::Id;
use domain::mail::kind::Priority;
use domain::mail::lane::Lane;
use limits::capacity::Capacity;

/// With more quota left than this, welcomes cannot use up what confirmations need.
const AMPLE_QUOTA: i64 = 2000;

/// The mail for one request, before it is rendered and leased.
pub struct PlannedParcel {
    /// An index into the providers.
    pub provider: usize,
    pub mails: Vec<Mail>,
    pub is_probe: bool,
    /// Whether another provider could have this mail.
    pub has_fallback: bool,
}

pub struct Router<'a> {
    /// What each provider can still take, after the parcels that are planned so far.
    providers: Vec<Capacity>,
    load: &'a Load,
    now: Time,
    /// The mails in `planned`.
    taken: HashSet<Id>,
    pub planned: Vec<PlannedParcel>,
    /// Mail that is pinned to a provider which cannot take it now. The caller puts it off, so that
    /// it does not block its lane.
    pub stuck: Vec<Mail>,
}

impl<'a> Router<'a> {
    pub fn new(providers: Vec<Capacity>, load: &'a Load, now: Time) -> Self {
        Self { providers, load, now, taken: HashSet::new(), planned: Vec::new(), stuck: Vec::new() }
    }

    /// Plans parcels until the lanes are empty or the providers are full. `rota_step` is the place
    /// in the lanes' rota, and advances with each parcel.
    #[boxed]
    pub async fn route(
        &mut self,
        tx: &mut Tx,
        mut lanes: Vec<Lane>,
        rota_step: &mut i64,
    ) -> db::Result<()> {
        for provider in 0..self.providers.len() {
            self.probe(tx, provider, &lanes).await?;
        }
        if lanes.contains(&Lane::Welcomes) && self.confirmations_need_the_quota(tx).await? {
            lanes.retain(|lane| *lane != Lane::Welcomes);
        }
        // The mail that has been read from the front of each lane, and not yet looked at.
        let mut fronts = HashMap::new();
        while let Some(index) = Lane::next(&lanes, *rota_step) {
            let lane = lanes[index];
            let due = match fronts.entry(lane as usize) {
                Entry::Occupied(front) => front.into_mut(),
                Entry::Vacant(front) => front.insert(self.read_front(tx, lane).await?),
            };
            if !self.plan_from(tx, lane, due).await? {
                lanes.remove(index);
            } else if lanes.len() > 1 {
                *rota_step += 1;
            } else {
                *rota_step = 0;
            }
            let mut providers = 0..self.providers.len();
            if !providers.any(|provider| self.is_open(provider, Priority::Personal)) {
                break;
            }
        }
        Ok(())
    }

    /// Whether the provider could be sent one more request, quotas aside.
    fn is_open(&self, provider: usize, priority: Priority) -> bool {
        self.providers[provider].state.paused_until <= Some(self.now)
            && self.can_afford(provider, priority)
    }

    /// Whether the provider's rate allows one more request, and this node has a sender for it.
    fn can_afford(&self, provider: usize, priority: Priority) -> bool {
        let it = &self.providers[provider];
        it.bucket.available(priority, Duration::ZERO) > 0
            && self.load.idle_for(&it.provider.id) > self.planned.len()
    }

    /// How many mails the provider's next request may hold.
    fn room(&self, provider: usize, priority: Priority) -> usize {
        let it = &self.providers[provider];
        let largest =
            it.state.batch_limit.unwrap_or(i64::MAX).min(it.provider.parcel_size() as i64);
        if it.carries(priority) && self.is_open(provider, priority) {
            it.quota_left(priority).min(largest) as usize
        } else {
            0
        }
    }

    fn has_fallback(&self, provider: usize, priority: Priority) -> bool {
        self.others_for(provider, priority).any(|it| it.state.trouble().is_none())
    }

    /// The other providers that have quota for such mail.
    fn others_for(&self, provider: usize, priority: Priority) -> impl Iterator<Item = &Capacity> {
        let others = self.providers.iter().enumerate().filter(move |(index, _)| *index != provider);
        others
            .map(|(_, it)| it)
            .filter(move |it| it.carries(priority) && it.quota_left(priority) > 0)
    }

    /// Whether the queued confirmations alone would use up the quota that is left.
    async fn confirmations_need_the_quota(&self, tx: &mut Tx) -> db::Result<bool> {
        let working = self
            .providers
            .iter()
            .filter(|it| it.carries(Priority::Personal) && it.state.trouble().is_none());
        let left = working.map(|it| it.quota_left(Priority::Personal)).fold(0, i64::saturating_add);
        Ok((1..AMPLE_QUOTA).contains(&left) && due::confirmations(tx, left).await? >= left)
    }

    /// Plans the request that probes a paused provider, in the cases where the mail at the front of
    /// the queue would not do: a parcel in doubt goes first, and after refusals another mail is
    /// tried.
    async fn probe(&mut self, tx: &mut Tx, provider: usize, lanes: &[Lane]) -> db::Result<()> {
        let it = &self.providers[provider];
        let Some(until) = it.state.paused_until else { return Ok(()) };
        let may_take = |priority| {
            it.carries(priority)
                && it.quota_left(priority) > 0
                && self.can_afford(provider, priority)
        };
        let is_over = until <= self.now;
        let mut mail = None;
        if is_over && it.provider.idempotency_key_life().is_some() {
            mail = due::in_doubt_with(tx, &it.provider.id, self.now).await?.filter(|mail| {
                let priority = mail.kind.priority();
                self.can_afford(provider, priority)
                    && lanes.iter().any(|lane| lane.priority() == priority)
            });
        }
        // Dead addresses at the front of the queue may have caused this pause. They must not hold
        // up the people behind them, so the probe is the newest mail or the last in its lane.
        if let Some(since) = it.state.suspected_since {
            let is_needed = is_over || !self.has_fallback(provider, Priority::Personal);
            if mail.is_none() && is_needed && may_take(Priority::Personal) {
                mail = due::newest_untried(tx, since).await?;
            }
            if mail.is_none()
                && is_over
                && let Some(lane) = lanes.iter().find(|lane| may_take(lane.priority()))
            {
                mail = due::last_in(tx, *lane, self.now)
                    .await?
                    .filter(|mail| mail.pinned_to(self.now).is_none());
            }
        }
        if let Some(mail) = mail.filter(|mail| !self.taken.contains(&mail.id)) {
            let mails = match mail.parcel_id {
                Some(id) if mail.is_in_doubt(self.now) => due::in_parcel(tx, id).await?,
                _ => vec![Mail { parcel_id: None, ..mail }],
            };
            self.add(provider, mails);
        }
        Ok(())
    }

    /// Reads as many mails from the front of a lane as could leave now.
    async fn read_front(&self, tx: &mut Tx, lane: Lane) -> db::Result<VecDeque<Mail>> {
        let priority = lane.priority();
        let mut most = 0;
        for (index, it) in self.providers.iter().enumerate() {
            if !self.is_open(index, priority) {
                continue;
            }
            let idle_senders = self.load.idle_for(&it.provider.id) as i64;
            let requests = idle_senders.min(it.bucket.available(priority, Duration::ZERO));
            let mails = requests as usize * self.room(index, priority);
            // One mail is read even with no quota left, since a parcel in doubt needs none.
            most = most.max(mails).max(1);
        }
        if most == 0 {
            return Ok(VecDeque::new());
        }
        Ok(due::first_in(tx, lane, self.now, most + self.taken.len()).await?.into())
    }

    /// Plans one parcel from the front of a lane. Gives false if the lane has no mail that can
    /// leave.
    async fn plan_from(
        &mut self,
        tx: &mut Tx,
        lane: Lane,
        due: &mut VecDeque<Mail>,
    ) -> db::Result<bool> {
        let priority = lane.priority();
        while let Some(first) = due.pop_front() {
            if self.taken.contains(&first.id) {
                continue;
            }
            let pinned = first
                .pinned_to(self.now)
                .and_then(|id| self.providers.iter().position(|it| it.provider.id == id));
            let Some(provider) = pinned.or_else(|| self.choose_provider(&first)) else {
                return Ok(false);
            };
            let it = &self.providers[provider];
            let has_quota = first.is_in_doubt(self.now) || it.quota_left(priority) > 0;
            if pinned.is_some() && !(has_quota && self.is_open(provider, priority)) {
                let is_only_busy = self.load.idle_for(&it.provider.id) <= self.planned.len();
                // The lane waits if a sender will soon be free, or if there is no other provider.
                // Putting mail off would then only leave a paused provider nothing to probe with.
                if is_only_busy || self.others_for(provider, priority).next().is_none() {
                    return Ok(false);
                }
                self.stuck.push(first);
                continue;
            }
            let room = self.room(provider, priority);
            // Mails that have gone in one parcel go together again, under the same idempotency key.
            let mut mails = Vec::new();
            if let Some(id) = first.parcel_id
                && it.provider.idempotency_key_life().is_some()
            {
                mails = due::in_parcel(tx, id).await?;
            }
            let fits_whole =
                mails.len() <= room && !mails.iter().any(|mail| self.taken.contains(&mail.id));
            if mails.is_empty() || !(fits_whole || pinned.is_some()) {
                mails = self.fill_parcel(first, due, room);
            }
            self.add(provider, mails);
            return Ok(true);
        }
        Ok(false)
    }

    /// The first provider with room. One that is stalled, or has just turned this mail down, is
    /// chosen only if no other has room.
    fn choose_provider(&self, mail: &Mail) -> Option<usize> {
        let with_room =
            (0..self.providers.len()).filter(|index| self.room(*index, mail.kind.priority()) > 0);
        with_room.min_by_key(|index| {
            let id = &self.providers[*index].provider.id;
            (mail.transport.as_ref() == Some(id), self.load.is_stalled(id))
        })
    }

    /// Takes `first`, and as many of the mails behind it as may share its request.
    fn fill_parcel(&self, first: Mail, due: &mut VecDeque<Mail>, room: usize) -> Vec<Mail> {
        // A refusal of a whole parcel does not say which mail was meant, so each is then tried alone.
        let may_share =
            |mail: &Mail| mail.refused_in.is_none() && mail.pinned_to(self.now).is_none();
        let room = if may_share(&first) { room } else { 1 };
        let old_parcel = first.parcel_id;
        let fits = |next: &mut Mail| {
            may_share(next) && (next.parcel_id.is_none() || next.parcel_id == old_parcel)
        };
        let mut mails = vec![Mail { parcel_id: None, ..first }];
        while mails.len() < room
            && let Some(next) = due.pop_front_if(fits)
        {
            if !self.taken.contains(&next.id) {
                mails.push(Mail { parcel_id: None, ..next });
            }
        }
        // A retry reads the mails back in this order, and must be the same request byte for byte.
        mails.sort_by_key(|mail| mail.id);
        mails
    }

    fn add(&mut self, provider: usize, mails: Vec<Mail>) {
        let has_fallback =
            mails.iter().all(|mail| self.has_fallback(provider, mail.kind.priority()));
        let it = &mut self.providers[provider];
        let is_probe = it.state.paused_until.is_some();
        it.charge(mails.iter().filter(|mail| !mail.is_in_doubt(self.now)).count());
        // A paused provider gets one probe, so it stays paused for the rest of this plan.
        it.state.paused_until = is_probe.then_some(self.now + POLL);
        self.taken.extend(mails.iter().map(|mail| mail.id));
        self.planned.push(PlannedParcel { provider, mails, is_probe, has_fallback });
    }

    /// How long to wait until one of these lanes could send, given that none can now.
    pub fn wait(&self, lanes: &[Lane]) -> Wait {
        let mut shortest = POLL;
        for it in &self.providers {
            for lane in lanes {
                if let Some(time) = self.time_until_ready(it, lane.priority())
                    && !time.is_zero()
                {
                    shortest = shortest.min(time);
                }
            }
        }
        let could_take_new_mail = |it: &Capacity| {
            let could_probe =
                it.state.suspected_since.is_some() && it.bucket.wait(Priority::Personal).is_zero();
            could_probe || self.time_until_ready(it, Priority::Personal) == Some(Duration::ZERO)
        };
        Wait {
            longest: shortest.max(Duration::from_millis(1)),
            ends_with_new_mail: self.providers.iter().any(could_take_new_mail),
        }
    }

    /// How long a pause or the rate keeps the provider from such mail. `None` if it does not carry
    /// such mail, or has no quota for it.
    fn time_until_ready(&self, it: &Capacity, priority: Priority) -> Option<Duration> {
        if !it.carries(priority) || it.quota_left(priority) <= 0 {
            return None;
        }
        let pause = it.state.paused_until.map_or(Duration::ZERO, |until| until.since(self.now));
        Some(pause.max(it.bucket.wait(priority)))
    }

    /// Whether a rate or a quota is what holds back a working provider.
    pub fn is_limited(&self, priority: Priority) -> bool {
        let is_used_up = |it: &Capacity| it.mails_within(Duration::ZERO, priority, 0) == 0;
        self.providers
            .iter()
            .any(|it| it.carries(priority) && it.state.paused_until.is_none() && is_used_up(it))
    }
}
