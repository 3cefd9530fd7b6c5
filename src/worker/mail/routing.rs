//! Chooses which due mail leaves next, and through which provider.

use domain::boxed;
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet, VecDeque};
use std::time::Duration;

use super::{Load, POLL, Rest};
use clock::Time;
use db::Tx;
use db::mail::outbox::{Mail, due};
use domain::id::Id;
use domain::mail::kind::Priority;
use domain::mail::lane::Lane;
use limits::capacity::Capacity;

/// With more quota left than this, welcomes cannot use up what confirmations need.
const AMPLE_QUOTA: i64 = 2000;

/// One request's worth of mail.
pub struct Group {
    /// An index into the providers.
    pub provider: usize,
    pub mails: Vec<Mail>,
    pub is_probe: bool,
    /// Whether another provider could have this mail.
    pub has_fallback: bool,
}

pub struct Router<'a> {
    /// Less what the groups so far will take.
    providers: Vec<Capacity>,
    load: &'a Load,
    now: Time,
    taken: HashSet<Id>,
    pub groups: Vec<Group>,
    /// Mail that only one provider may have, which cannot take it now. It must not block its lane.
    pub stuck: Vec<Mail>,
}

impl<'a> Router<'a> {
    pub fn new(providers: Vec<Capacity>, load: &'a Load, now: Time) -> Self {
        Self { providers, load, now, taken: HashSet::new(), groups: Vec::new(), stuck: Vec::new() }
    }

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
        let mut read = HashMap::new();
        while let Some(index) = Lane::next(&lanes, *rota_step) {
            let lane = lanes[index];
            let has_sent = match read.entry(lane as usize) {
                Entry::Occupied(due) => self.take_from(tx, lane, due.into_mut()).await?,
                Entry::Vacant(unread) => {
                    let due = self.read(tx, lane).await?;
                    self.take_from(tx, lane, unread.insert(due)).await?
                }
            };
            match has_sent {
                true => *rota_step = if lanes.len() > 1 { *rota_step + 1 } else { 0 },
                false => drop(lanes.remove(index)),
            }
            if !(0..self.providers.len()).any(|provider| self.is_open(provider, Priority::Personal))
            {
                break;
            }
        }
        Ok(())
    }

    /// Whether it could be sent one more request, quotas aside.
    fn is_open(&self, provider: usize, priority: Priority) -> bool {
        self.providers[provider].state.paused_until <= Some(self.now)
            && self.can_afford(provider, priority)
    }

    fn can_afford(&self, provider: usize, priority: Priority) -> bool {
        let it = &self.providers[provider];
        it.bucket.available(priority, Duration::ZERO) > 0
            && self.load.idle_for(&it.provider.id) > self.groups.len()
    }

    /// How many mails its next request may hold.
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

    async fn confirmations_need_the_quota(&self, tx: &mut Tx) -> db::Result<bool> {
        let working = self
            .providers
            .iter()
            .filter(|it| it.carries(Priority::Personal) && it.state.trouble().is_none());
        let left = working.map(|it| it.quota_left(Priority::Personal)).fold(0, i64::saturating_add);
        Ok((1..AMPLE_QUOTA).contains(&left) && due::confirmations(tx, left).await? >= left)
    }

    /// Picks the mail that tests a pause, where the first in line would not do.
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
        if is_over && it.provider.remembers_for().is_some() {
            mail = due::in_doubt_with(tx, &it.provider.id, self.now).await?.filter(|mail| {
                let priority = mail.kind.priority();
                self.can_afford(provider, priority)
                    && lanes.iter().any(|lane| lane.priority() == priority)
            });
        }
        // Dead addresses may have caused this pause, and must hold up nobody who comes after them.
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
            let mails = match mail.parcel_id.filter(|_| mail.is_in_doubt(self.now)) {
                Some(id) => due::in_parcel(tx, id).await?,
                None => vec![Mail { parcel_id: None, ..mail }],
            };
            self.add(provider, mails);
        }
        Ok(())
    }

    /// As much of a lane's front as could leave now.
    async fn read(&self, tx: &mut Tx, lane: Lane) -> db::Result<VecDeque<Mail>> {
        let mails = |(index, it): (usize, &Capacity)| {
            let requests = (self.load.idle_for(&it.provider.id) as i64)
                .min(it.bucket.available(lane.priority(), Duration::ZERO));
            // One is read even with no quota, since a batch that may have arrived has been counted.
            if self.is_open(index, lane.priority()) {
                (requests as usize * self.room(index, lane.priority())).max(1)
            } else {
                0
            }
        };
        Ok(match self.providers.iter().enumerate().map(mails).max().unwrap_or(0) {
            0 => VecDeque::new(),
            most => due::first_in(tx, lane, self.now, most + self.taken.len()).await?.into(),
        })
    }

    /// Makes one group from the front of a lane. False if it cannot.
    async fn take_from(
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
            let Some(provider) = pinned.or_else(|| self.choose(&first)) else { return Ok(false) };
            let it = &self.providers[provider];
            let has_quota = first.is_in_doubt(self.now) || it.quota_left(priority) > 0;
            if pinned.is_some() && !(has_quota && self.is_open(provider, priority)) {
                let is_only_busy = self.load.idle_for(&it.provider.id) <= self.groups.len();
                // Even a provider that is paused needs the mail behind this one, to be tested with.
                if is_only_busy || self.others_for(provider, priority).next().is_none() {
                    return Ok(false);
                }
                self.stuck.push(first);
                continue;
            }
            let room = self.room(provider, priority);
            // Mail that has gone together goes together again, under the same key.
            let mut mails = match first.parcel_id.filter(|_| it.provider.remembers_for().is_some())
            {
                Some(id) => due::in_parcel(tx, id).await?,
                None => Vec::new(),
            };
            let is_whole =
                mails.len() <= room && !mails.iter().any(|mail| self.taken.contains(&mail.id));
            if mails.is_empty() || !(is_whole || pinned.is_some()) {
                mails = self.new_batch(first, due, room);
            }
            self.add(provider, mails);
            return Ok(true);
        }
        Ok(false)
    }

    /// The first provider with room, but not one that is stalling or has just turned this mail down.
    fn choose(&self, mail: &Mail) -> Option<usize> {
        let with_room =
            (0..self.providers.len()).filter(|index| self.room(*index, mail.kind.priority()) > 0);
        with_room.min_by_key(|index| {
            let id = &self.providers[*index].provider.id;
            (mail.transport.as_ref() == Some(id), self.load.is_stalled(id))
        })
    }

    fn new_batch(&self, first: Mail, due: &mut VecDeque<Mail>, room: usize) -> Vec<Mail> {
        // A refusal of a whole batch does not say which mail was meant, so each is then tried alone.
        let may_share =
            |mail: &Mail| mail.refused_in.is_none() && mail.pinned_to(self.now).is_none();
        let (room, old_parcel) = (if may_share(&first) { room } else { 1 }, first.parcel_id);
        let fits = |next: &mut Mail| {
            may_share(next) && (next.parcel_id.is_none() || next.parcel_id == old_parcel)
        };
        let others = std::iter::from_fn(|| due.pop_front_if(fits))
            .filter(|mail| !self.taken.contains(&mail.id));
        let batch = [first].into_iter().chain(others).take(room.max(1));
        let mut mails: Vec<_> = batch.map(|mail| Mail { parcel_id: None, ..mail }).collect();
        // A retry reads them back in this order, and must be the same request byte for byte.
        mails.sort_by_key(|mail| mail.id);
        mails
    }

    fn add(&mut self, provider: usize, mails: Vec<Mail>) {
        let has_fallback =
            mails.iter().all(|mail| self.has_fallback(provider, mail.kind.priority()));
        let it = &mut self.providers[provider];
        let is_probe = it.state.paused_until.is_some();
        it.charge(mails.iter().filter(|mail| !mail.is_in_doubt(self.now)).count());
        // A pause is tested by one request.
        it.state.paused_until = is_probe.then_some(self.now + POLL);
        self.taken.extend(mails.iter().map(|mail| mail.id));
        self.groups.push(Group { provider, mails, is_probe, has_fallback });
    }

    /// How long until one of these lanes could send, now that none can.
    pub fn rest(&self, lanes: &[Lane]) -> Rest {
        let wait = |it: &Capacity, priority| {
            let pause = it.state.paused_until.map_or(Duration::ZERO, |until| until.since(self.now));
            (it.carries(priority) && it.quota_left(priority) > 0)
                .then(|| pause.max(it.bucket.wait(priority)))
        };
        let waits = self
            .providers
            .iter()
            .flat_map(|it| lanes.iter().filter_map(|lane| wait(it, lane.priority())));
        let awaits_mail = |it: &Capacity| {
            let is_suspect =
                it.state.suspected_since.is_some() && it.bucket.wait(Priority::Personal).is_zero();
            is_suspect || wait(it, Priority::Personal) == Some(Duration::ZERO)
        };
        Rest {
            longest: waits
                .filter(|wait| !wait.is_zero())
                .min()
                .unwrap_or(POLL)
                .clamp(Duration::from_millis(1), POLL),
            ends_with_new_mail: self.providers.iter().any(awaits_mail),
        }
    }

    /// Whether a rate or a quota is what holds back a working provider.
    pub fn is_limited(&self, priority: Priority) -> bool {
        let is_used_up = |it: &Capacity| it.mails_within(Duration::ZERO, priority, 0) == 0;
        self.providers
            .iter()
            .any(|it| it.carries(priority) && it.state.paused_until.is_none() && is_used_up(it))
    }
}
