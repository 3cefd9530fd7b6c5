//! Whose mail goes first because others on their network have confirmed.

use std::collections::HashMap;

use super::flood::RecentJoin;
use crate::id::Id;
use crate::line::life::Status;

/// How many unanswered mails a network may have for each person who has confirmed. A crowd's share
/// of the queue keeps growing while more than one in five of its people confirm.
const MAILS_PER_CONFIRMATION: i64 = 4;
/// Favouring at most this many mails at once keeps the write short, and also the wait of a newcomer
/// from another network.
const MAX_AT_ONCE: usize = 100;

/// Gives the entries whose mail should go first: the oldest that still wait for it, as far as their
/// network has earned mails. `joins` must be ordered with the newest first.
pub fn vouched_for(joins: &[RecentJoin]) -> Vec<Id> {
    let mut earned = HashMap::<&str, i64>::new();
    for join in joins {
        let mails = earned.entry(join.network_hash.as_str()).or_default();
        if join.status != Status::Pending {
            *mails += MAILS_PER_CONFIRMATION;
        } else if join.mailed_at.is_some() {
            *mails -= 1;
        }
    }
    let mut entries = Vec::new();
    for join in joins.iter().rev().filter(|join| join.waits_for_mail()) {
        if let Some(mails) = earned.get_mut(join.network_hash.as_str())
            && *mails > 0
        {
            *mails -= 1;
            entries.push(join.id);
        }
    }
    entries.truncate(MAX_AT_ONCE);
    entries
}
