//! What every view of a status page reads, for many people at once.

use std::collections::HashMap;

use super::ranks::{self, Place, rank_of_e};
use super::{Conn, Result, fetch_for_rows, suppressions};
use crate::domain::code::CodeRefusal;
use crate::domain::entry::Entry;
use crate::domain::id::Id;
use crate::domain::keys::Keys;
use crate::domain::product::{Order, Settings};

#[derive(Clone)]
pub struct Glance {
    pub entry: Entry,
    pub place: Place,
    pub rank_with_one_more: Option<i64>,
    /// Whether someone who joined shortly before, and confirmed later, has gone ahead.
    pub was_passed: bool,
    pub has_friends: bool,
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

#[derive(sqlx::FromRow)]
struct Facts {
    id: Id,
    rank_with_one_more: Option<i64>,
    was_passed: i64,
    has_friends: i64,
    consent: Option<String>,
    is_suppressed: i64,
    code_refusal: Option<CodeRefusal>,
}

/// Leaves out those who have no place.
pub async fn read(
    conn: &mut Conn,
    keys: &Keys,
    viewers: Vec<Viewer<'_>>,
) -> Result<HashMap<Id, Glance>> {
    // Only the 256 turns before a person's own are searched for someone who has passed them.
    let sql = concat!(
        "SELECT v.id, (SELECT ",
        rank_of_e!(),
        " FROM (SELECT v.product AS product, v.turn AS turn,
                v.score - CAST(r.value->>1 AS BIGINT) AS score) e) AS rank_with_one_more,
            CAST(CASE WHEN CAST(r.value->>2 AS BIGINT) = 1 AND EXISTS (
                SELECT 1 FROM (SELECT turn, position FROM entries
                    WHERE product = v.product AND turn < v.turn ORDER BY turn DESC LIMIT 256) AS earlier
                WHERE earlier.position > v.position AND (SELECT score FROM entries
                    WHERE product = v.product AND turn = earlier.turn) < v.score
            ) THEN 1 ELSE 0 END AS BIGINT) AS was_passed,
            (SELECT COUNT(*) FROM (SELECT 1 FROM credits WHERE referrer_id = v.id LIMIT 1) AS one) AS has_friends,
            (SELECT wording FROM consents WHERE id = v.consent_id) AS consent,
            (SELECT COUNT(*) FROM suppressions WHERE address_hash = r.value->>3) AS is_suppressed,
            (SELECT refusal FROM code_claims WHERE entry_id = v.id
                ORDER BY claimed_at DESC LIMIT 1) AS code_refusal
         FROM jsonb_each($1, '$') AS r CROSS JOIN entries v WHERE v.id = r.value->>0"
    );
    let asked = Vec::from_iter(viewers.iter().map(|Viewer { entry, settings, .. }| {
        let hash = entry.address().map(|address| suppressions::hash(keys, &address));
        (entry.id, settings.boost, i64::from(settings.order == Order::Joined), hash)
    }));
    let facts: Vec<Facts> = fetch_for_rows(conn, sql, &asked).await?;
    let mut facts: HashMap<_, _> = facts.into_iter().map(|facts| (facts.id, facts)).collect();
    let mut places = ranks::places(conn, &Vec::from_iter(facts.keys().copied())).await?;
    let glance = |Viewer { entry, takes_messages, .. }| {
        let (facts, place) = (facts.remove(&entry.id)?, places.remove(&entry.id)?);
        let glance = Glance {
            rank_with_one_more: facts.rank_with_one_more,
            was_passed: facts.was_passed > 0,
            has_friends: facts.has_friends > 0,
            consent: facts.consent,
            is_suppressed: facts.is_suppressed > 0,
            code_refusal: facts.code_refusal.filter(|_| entry.status().can_use_a_code()),
            takes_messages,
            entry,
            place,
        };
        Some((facts.id, glance))
    };
    Ok(viewers.into_iter().filter_map(glance).collect())
}
