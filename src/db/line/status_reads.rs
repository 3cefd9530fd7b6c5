//! What every view of a status page reads, for many people at once.

use std::cmp::Reverse;
use std::collections::HashMap;

use sqlx::FromRow;

use super::ranks::{Place, rank_of_e, waiting_in};
use crate::engine::trip::{Lookup, Trip};
use crate::mail::suppressions;
use crate::referrals::credits::{self, Referral};
use crate::{Conn, Result, Touches};
use domain::access::code::CodeRefusal;
use domain::id::Id;
use domain::keys::Keys;
use domain::line::entry::Entry;
use domain::products::{Order, Settings};

#[derive(Clone)]
pub struct StatusRead {
    pub entry: Entry,
    pub place: Place,
    pub rank_with_one_more: Option<i64>,
    /// Whether someone who joined shortly before, and confirmed later, has gone ahead.
    pub was_passed: bool,
    /// One page of their friends, newest first, and the first of the next page if there is one.
    pub friends: Vec<Referral>,
    pub consent: Option<String>,
    pub is_suppressed: bool,
    pub takes_messages: bool,
    pub code_refusal: Option<CodeRefusal>,
}

pub struct Viewer<'a> {
    pub entry: Entry,
    pub settings: &'a Settings,
    pub takes_messages: bool,
}

#[derive(row_derive::FromRow)]
struct Facts {
    id: Id,
    rank: Option<i64>,
    waiting: i64,
    rank_with_one_more: Option<i64>,
    was_passed: i64,
    consent: Option<String>,
    is_suppressed: i64,
    code_refusal: Option<CodeRefusal>,
}

fn facts_of(keys: &Keys, viewers: &[Viewer<'_>]) -> Lookup<Facts> {
    // Only the 256 turns before a person's own are searched for someone who has passed them.
    let sql = concat!(
        "SELECT v.id, ",
        waiting_in!("v.product"),
        " AS waiting, (SELECT ",
        rank_of_e!(),
        " FROM (SELECT v.product AS product, v.turn AS turn, v.score AS score) e) AS rank, (SELECT ",
        rank_of_e!(),
        " FROM (SELECT v.product AS product, v.turn AS turn,
                v.score - CAST(r.value->>1 AS BIGINT) AS score) e) AS rank_with_one_more,
            CAST(CASE WHEN CAST(r.value->>2 AS BIGINT) = 1 AND EXISTS (
                SELECT 1 FROM (SELECT turn, position FROM entries
                    WHERE product = v.product AND turn < v.turn ORDER BY turn DESC LIMIT 256) AS earlier
                WHERE earlier.position > v.position AND (SELECT score FROM entries
                    WHERE product = v.product AND turn = earlier.turn) < v.score
            ) THEN 1 ELSE 0 END AS BIGINT) AS was_passed,
            (SELECT wording FROM consents WHERE id = v.consent_id AND v.agreed_at IS NOT NULL) AS consent,
            (SELECT COUNT(*) FROM suppressions WHERE address_hash = r.value->>3) AS is_suppressed,
            (SELECT refusal FROM code_claims WHERE entry_id = v.id
                ORDER BY claimed_at DESC LIMIT 1) AS code_refusal
         FROM jsonb_each($1, '$') AS r CROSS JOIN entries v WHERE v.id = r.value->>0"
    );
    let asked = Vec::from_iter(viewers.iter().map(|Viewer { entry, settings, .. }| {
        let hash = entry.address().map(|address| suppressions::hash(keys, &address));
        (entry.id, settings.boost, i64::from(settings.order == Order::Joined), hash)
    }));
    let touches = Touches::reads(&[
        "entries",
        "entry_counts",
        "rank_buckets",
        "tie_buckets",
        "consents",
        "suppressions",
        "code_claims",
    ]);
    Lookup::new(sql, touches, &asked, |row| Facts::from_row(row))
}

/// Reads these people's statuses in one round trip. An unconfirmed or erased entry is left out.
pub async fn read(
    conn: &mut Conn,
    keys: &Keys,
    viewers: Vec<Viewer<'_>>,
) -> Result<HashMap<Id, StatusRead>> {
    let ids = Vec::from_iter(viewers.iter().map(|it| it.entry.id));
    let mut trip = Trip::default();
    let facts = trip.add(facts_of(keys, &viewers))?;
    let friends = trip.add(credits::first_pages(&ids))?;
    let answers = trip.make(conn).await?;
    let (facts, mut friends): (Vec<_>, Vec<_>) = (answers.to(facts)?, answers.to(friends)?);

    let mut facts: HashMap<_, _> = facts.into_iter().map(|facts| (facts.id, facts)).collect();
    let mut friends_of: HashMap<Id, Vec<Referral>> = HashMap::new();
    friends.sort_unstable_by_key(|friend| Reverse(friend.credit.friend_id));
    for friend in friends {
        friends_of.entry(friend.credit.referrer_id).or_default().push(friend);
    }
    let status_of = |Viewer { entry, takes_messages, .. }| {
        let facts = facts.remove(&entry.id)?;
        let code_refusal = if entry.status().can_use_a_code() { facts.code_refusal } else { None };
        let status = StatusRead {
            place: Place::of(&entry, facts.rank, facts.waiting)?,
            rank_with_one_more: facts.rank_with_one_more,
            was_passed: facts.was_passed > 0,
            friends: friends_of.remove(&entry.id).unwrap_or_default(),
            consent: facts.consent,
            is_suppressed: facts.is_suppressed > 0,
            code_refusal,
            takes_messages,
            entry,
        };
        Some((facts.id, status))
    };
    Ok(viewers.into_iter().filter_map(status_of).collect())
}
