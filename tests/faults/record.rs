//! What the crowd did, and what the server told it.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Default)]
pub struct Record {
    /// By address, from just before their first request.
    pub people: BTreeMap<String, Person>,
    pub waves: Vec<Wave>,
    /// Those whose confirmation had been answered before the broadcast was asked for.
    pub subscribers: BTreeSet<String>,
    pub boost: i64,
}

#[derive(Clone, Default)]
pub struct Person {
    pub referrer: Option<String>,
    /// The code in the link that they came through.
    pub came_through: Option<String>,
    /// The crowd's count of people, when they arrived and when their join was first answered.
    pub arrived: usize,
    pub answered: Option<usize>,
    pub ticket: Option<Ticket>,
    /// Set once their confirmation is answered.
    pub status_token: Option<String>,
    /// As they first saw it.
    pub position: Option<i64>,
    /// The answers to those who tried their invite code, each with a key of its own.
    pub redemptions: Vec<u16>,
}

impl Person {
    pub fn has_confirmed(&self) -> bool {
        self.status_token.is_some()
    }
}

#[derive(Clone)]
pub struct Wave {
    pub id: String,
    pub size: i64,
    pub invited: i64,
}

#[derive(Clone, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ticket {
    pub token: String,
    pub number: i64,
    pub share_url: String,
}

impl Ticket {
    pub fn code(&self) -> &str {
        self.share_url.rsplit('=').next().unwrap_or_default()
    }
}
