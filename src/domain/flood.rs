//! Telling a flood of junk from a launch.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::filter::{Filter, MAX_NETWORKS};
use super::life::Status;
use super::webmail;
use crate::clock::{HOUR, Time};

/// Fewer unconfirmed entries than this do no harm.
pub const SMALLEST: i64 = 100;
/// A household or an office can make fewer joins than this.
const FROM_ONE_NETWORK: i64 = 10;
/// Real people confirm far more often than one in this many.
const CONFIRM_ONE_IN: i64 = 10;
const DOMAINS_NAMED: usize = 3;

#[derive(sqlx::FromRow)]
pub struct RecentJoin {
    pub email_key: String,
    pub network_hash: String,
    pub created_at: Time,
    pub status: Status,
    /// For a pending entry, when its mail was first accepted or refused.
    pub mailed_at: Option<Time>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Sign {
    Domain(String),
    Networks(Vec<String>),
    /// Their mail left over an hour ago, and hardly anyone has answered.
    Silence,
}

pub struct Flood {
    pub sign: Sign,
    /// Among the joins that were looked at.
    pub unconfirmed: i64,
    pub since: Option<Time>,
}

impl Flood {
    pub fn domain(&self) -> Option<&str> {
        if let Sign::Domain(domain) = &self.sign { Some(domain) } else { None }
    }

    pub fn filter(&self) -> Filter {
        let pending =
            Filter { status: Some(Status::Pending), joined_since: self.since, ..Filter::default() };
        match self.sign.clone() {
            Sign::Domain(domain) => Filter { domain: Some(domain), ..pending },
            Sign::Networks(networks) => Filter { networks, ..pending },
            Sign::Silence => pending,
        }
    }
}

#[derive(Default, Clone, Copy)]
struct Tally {
    pending: i64,
    all: i64,
}

impl Tally {
    fn add(&mut self, join: &RecentJoin) {
        self.pending += i64::from(join.status == Status::Pending);
        self.all += 1;
    }

    fn is_junk(self, at_least: i64) -> bool {
        self.pending >= at_least && CONFIRM_ONE_IN * (self.all - self.pending) < self.all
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
    joins.iter().for_each(|join| tallies.entry(key(join)).or_default().add(join));
    let junk = tallies.into_iter().filter(|(_, tally)| tally.is_junk(at_least));
    let mut groups: Vec<_> = junk.map(|(key, tally)| (key, tally.pending)).collect();
    groups.sort_by_key(|(_, pending)| Reverse(*pending));
    groups
}

/// Each sign is looked for among the joins that no earlier one has explained.
pub fn find(joins: &[RecentJoin], now: Time) -> Vec<Flood> {
    let (mut floods, mut rest) = (Vec::new(), Vec::from_iter(joins));

    let mut domains = junk_groups(&rest, domain, SMALLEST);
    // While mail is held up nobody confirms, and half of any launch is at Gmail.
    domains.retain(|(domain, _)| webmail::of_domain(domain).is_none());
    for (name, unconfirmed) in domains.into_iter().take(DOMAINS_NAMED) {
        floods.push(Flood { sign: Sign::Domain(name.into()), unconfirmed, since: None });
        rest.retain(|join| domain(join) != name);
    }

    let mut networks = junk_groups(&rest, |join| &join.network_hash, FROM_ONE_NETWORK);
    networks.truncate(MAX_NETWORKS);
    let unconfirmed = networks.iter().map(|(_, pending)| pending).sum();
    if unconfirmed >= SMALLEST {
        let hashes: Vec<_> = networks.into_iter().map(|(hash, _)| hash.to_owned()).collect();
        rest.retain(|join| !hashes.contains(&join.network_hash));
        floods.push(Flood { sign: Sign::Networks(hashes), unconfirmed, since: None });
    }
    floods.extend(silence(&rest, now));
    floods
}

/// Goes by the hour, so that the ordinary days around a surge neither hide it nor count as part of it.
fn silence(joins: &[&RecentJoin], now: Time) -> Option<Flood> {
    let mut hours = BTreeMap::<_, Tally>::new();
    let could_answer = |join: &&&RecentJoin| {
        join.status != Status::Pending || join.mailed_at.is_some_and(|time| time + HOUR <= now)
    };
    for join in joins.iter().filter(could_answer) {
        hours.entry(join.created_at.start_of_hour()).or_default().add(join);
    }
    hours.retain(|_, tally| tally.is_junk(SMALLEST / 2));
    let unconfirmed = hours.values().map(|tally| tally.pending).sum();
    (unconfirmed >= SMALLEST).then(|| Flood {
        sign: Sign::Silence,
        unconfirmed,
        since: hours.into_keys().next(),
    })
}
