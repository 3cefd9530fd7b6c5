//! Tells a flood of junk from a launch.

use std::cmp::Reverse;
use std::collections::BTreeMap;

pub use super::flood_bounds::FloodBounds;
use super::flood_bounds::MAX_SURGES;
use crate::id::Id;
use crate::line::filter::{Filter, MAX_NETWORKS};
use crate::line::life::Status;
use crate::mail::webmail;
use clock::{HOUR, SECOND, Time};

/// Fewer unconfirmed entries than this do no harm.
pub const SMALLEST: i64 = 100;
/// A household or an office can make fewer joins than this.
const FROM_ONE_NETWORK: i64 = 10;
/// Real people confirm far more often than one in this many.
const CONFIRM_ONE_IN: i64 = 10;
/// With fewer confirmations than this, a group gets no allowance for people whose mail has yet to
/// leave.
const CONFIRMED_IN_A_CROWD: i64 = 3;
const DOMAINS_NAMED: usize = 3;
/// Fewer joins than this, with a quiet hour on either side, are no part of a flood's surges.
const SMALLEST_SURGE: usize = 10;
/// An hour with fewer unconfirmed joins than this is an ordinary one.
const IN_ONE_HOUR: i64 = SMALLEST / 2;

#[derive(row_derive::FromRow)]
pub struct RecentJoin {
    pub id: Id,
    pub email_key: String,
    pub network_hash: String,
    pub created_at: Time,
    pub status: Status,
    /// For a pending entry, when its mail was first accepted or refused.
    pub mailed_at: Option<Time>,
}

impl RecentJoin {
    pub fn waits_for_mail(&self) -> bool {
        self.status == Status::Pending && self.mailed_at.is_none()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Sign {
    Domain(String),
    Networks(Vec<String>),
    /// The joins' mail left over an hour ago, and hardly anyone has answered.
    Silence,
}

#[derive(Clone)]
pub struct Flood {
    pub sign: Sign,
    /// How many entries its filter finds, once that has been counted.
    pub unconfirmed: i64,
    pub since: Time,
    until: Time,
    bounds: FloodBounds,
}

impl Flood {
    /// Makes a flood of the pending joins that came in surges. A steady trickle has no surges, and
    /// is taken whole.
    fn of(sign: Sign, joins: &[&RecentJoin], mailed_by: Option<Time>) -> Option<Self> {
        let mut pending = joins.to_vec();
        pending.retain(|join| join.status == Status::Pending);
        pending.sort_by_key(|join| join.id);
        let runs = pending.chunk_by(|earlier, later| later.created_at <= earlier.created_at + HOUR);
        let mut surges = Vec::from_iter(runs.filter(|run| run.len() >= SMALLEST_SURGE));
        surges.sort_by_key(|surge| Reverse(surge.len()));
        surges.truncate(MAX_SURGES);
        if surges.iter().map(|surge| surge.len() as i64).sum::<i64>() < SMALLEST {
            surges = vec![&pending[..]];
        }
        let times = || surges.iter().flat_map(|surge| surge.iter()).map(|join| join.created_at);
        let ends = surges.iter().filter_map(|surge| Some((surge.first()?.id, surge.last()?.id)));
        let mut ends = Vec::from_iter(ends);
        ends.sort_unstable();
        Some(Self {
            sign,
            unconfirmed: 0,
            since: times().min()?,
            until: times().max()?,
            bounds: FloodBounds { surges: ends, mailed_by },
        })
    }

    pub fn domain(&self) -> Option<&str> {
        if let Sign::Domain(domain) = &self.sign { Some(domain) } else { None }
    }

    pub fn filter(&self) -> Filter {
        let pending = Filter {
            status: Some(Status::Pending),
            joined_since: Some(self.since),
            joined_until: Some(self.until),
            flood: Some(self.bounds.clone()),
            ..Filter::default()
        };
        match self.sign.clone() {
            Sign::Domain(domain) => Filter { domain: Some(domain), ..pending },
            Sign::Networks(networks) => Filter { networks, ..pending },
            Sign::Silence => pending,
        }
    }

    /// Gives a filter for the joins that show the flood's sign in the hour before the flood,
    /// whatever their status is now.
    pub fn hour_before(&self) -> Filter {
        let mut earlier = self.clone();
        earlier.begin_an_hour_earlier();
        earlier.until = self.since - SECOND;
        Filter { status: None, ..earlier.filter() }
    }

    pub fn begin_an_hour_earlier(&mut self) {
        self.since = self.since - HOUR;
        if let Some((first, _)) = self.bounds.surges.first_mut() {
            *first = Id::first_at(self.since);
        }
    }
}

/// Whether an hour's joins, counted by status, are junk.
pub fn is_junk_hour(counts: &[(Status, i64)]) -> bool {
    let pending = counts.iter().filter(|(status, _)| *status == Status::Pending);
    let tally = Tally {
        pending: pending.map(|(_, count)| count).sum(),
        all: counts.iter().map(|(_, count)| count).sum(),
        unmailed: 0,
    };
    tally.is_junk(IN_ONE_HOUR)
}

#[derive(Default, Clone, Copy)]
struct Tally {
    pending: i64,
    all: i64,
    /// How many of the pending joins still wait for their mail.
    unmailed: i64,
}

impl Tally {
    fn add(&mut self, join: &RecentJoin) {
        self.all += 1;
        if join.status == Status::Pending {
            self.pending += 1;
        }
        if join.waits_for_mail() {
            self.unmailed += 1;
        }
    }

    /// Whether too few of the joins have confirmed. Once a few have, people whose mail has not left
    /// are not counted, since a crowd's mail may be slow.
    fn is_junk(self, at_least: i64) -> bool {
        let confirmed = self.all - self.pending;
        let excused = if confirmed >= CONFIRMED_IN_A_CROWD { self.unmailed } else { 0 };
        self.pending >= at_least && CONFIRM_ONE_IN * confirmed < self.all - excused
    }
}

fn domain(join: &RecentJoin) -> &str {
    join.email_key.rsplit('@').next().unwrap_or_default()
}

/// The groups of joins that are junk, with how many are pending, the largest first.
fn junk_groups<'a>(
    joins: &[&'a RecentJoin],
    key: fn(&'a RecentJoin) -> &'a str,
    at_least: i64,
) -> Vec<(&'a str, i64)> {
    let mut tallies = BTreeMap::<_, Tally>::new();
    for join in joins {
        tallies.entry(key(join)).or_default().add(join);
    }
    let junk = tallies.into_iter().filter(|(_, tally)| tally.is_junk(at_least));
    let mut groups: Vec<_> = junk.map(|(key, tally)| (key, tally.pending)).collect();
    groups.sort_by_key(|(_, pending)| Reverse(*pending));
    groups
}

/// Finds the floods. Each sign is looked for among the joins that no earlier sign has explained.
pub fn find(joins: &[RecentJoin], now: Time) -> Vec<Flood> {
    let mut floods = Vec::new();
    let mut rest = Vec::from_iter(joins);

    let mut domains = junk_groups(&rest, domain, SMALLEST);
    // While mail is held up nobody confirms, and half of any launch is at Gmail.
    domains.retain(|(domain, _)| webmail::of_domain(domain).is_none());
    for (name, _) in domains.into_iter().take(DOMAINS_NAMED) {
        let joins: Vec<_> = rest.extract_if(.., |join| domain(join) == name).collect();
        floods.extend(Flood::of(Sign::Domain(name.into()), &joins, None));
    }

    let mut networks = junk_groups(&rest, |join| &join.network_hash, FROM_ONE_NETWORK);
    networks.truncate(MAX_NETWORKS);
    if networks.iter().map(|(_, pending)| pending).sum::<i64>() >= SMALLEST {
        let hashes: Vec<_> = networks.into_iter().map(|(hash, _)| hash.to_owned()).collect();
        let joins: Vec<_> =
            rest.extract_if(.., |join| hashes.contains(&join.network_hash)).collect();
        floods.extend(Flood::of(Sign::Networks(hashes), &joins, None));
    }
    floods.extend(silence(&rest, now));
    floods
}

/// Finds a flood of joins that never answered their mail. It goes by the hour, so that the ordinary
/// days around a surge neither hide the flood nor count as part of it.
fn silence(joins: &[&RecentJoin], now: Time) -> Option<Flood> {
    let mailed_by = now - HOUR;
    let mut could_answer = joins.to_vec();
    could_answer.retain(|join| {
        join.status != Status::Pending || join.mailed_at.is_some_and(|time| time <= mailed_by)
    });
    let mut hours = BTreeMap::<_, Tally>::new();
    for join in &could_answer {
        hours.entry(join.created_at.start_of_hour()).or_default().add(join);
    }
    hours.retain(|_, tally| tally.is_junk(IN_ONE_HOUR));
    if hours.values().map(|tally| tally.pending).sum::<i64>() < SMALLEST {
        return None;
    }
    could_answer.retain(|join| hours.contains_key(&join.created_at.start_of_hour()));
    Flood::of(Sign::Silence, &could_answer, Some(mailed_by))
}
