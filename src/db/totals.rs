//! Keeps every count that follows from entries in step with them.

use std::collections::BTreeMap;

use super::{Conn, Result, buckets, figures, for_rows};
use crate::domain::entry::Entry;
use crate::domain::life::Status;
use crate::domain::product::Slug;
use crate::domain::standing::Standing;

/// The part of an entry that counts depend on and that can change.
#[derive(Clone, Copy)]
pub struct Counted {
    status: Status,
    score_and_turn: Option<(i64, i64)>,
    referrals: i64,
    has_confirmed: bool,
}

impl From<&Entry> for Counted {
    fn from(entry: &Entry) -> Self {
        let Standing { score, turn, referrals, position, .. } = entry.standing;
        Self {
            status: entry.status(),
            score_and_turn: score.zip(turn),
            referrals,
            has_confirmed: position.is_some(),
        }
    }
}

/// By how much each stored count has to change.
#[derive(Default)]
pub struct Totals<'a> {
    statuses: BTreeMap<(&'a Slug, Status), i64>,
    buckets: buckets::Changes<'a>,
    figures: figures::Changes,
}

impl<'a> Totals<'a> {
    /// Counts an entry's move from what was stored, if anything, to what it is, if it is `kept`.
    pub fn change(&mut self, entry: &'a Entry, stored: Option<Counted>, kept: bool) {
        let product = &entry.product;
        let now = kept.then(|| Counted::from(entry));
        for (counted, by) in [(stored, -1), (now, 1)] {
            let Some(counted) = counted else { continue };
            *self.statuses.entry((product, counted.status)).or_default() += by;
            if let Some((score, turn)) = counted.score_and_turn {
                self.buckets.add(product, score, turn, by);
            }
            if counted.referrals > 0 {
                self.figures.add(product, figures::REFERRALS, counted.referrals.to_string(), by);
            }
        }

        if stored.is_none() {
            self.figures.add(product, figures::JOINED, entry.created_at.date(), 1);
        }
        if entry.standing.position.is_some() && !stored.is_some_and(|stored| stored.has_confirmed) {
            self.figures.add(
                product,
                figures::CONFIRMED,
                entry.standing.confirmed_at.unwrap_or(entry.created_at).date(),
                1,
            );
            self.figures.add(product, figures::JOINS_CONFIRMED, entry.created_at.date(), 1);
            self.figures.add(
                product,
                figures::REFERRED,
                String::new(),
                entry.referred_by.is_some().into(),
            );
        }
    }

    pub async fn save(self, tx: &mut Conn) -> Result<()> {
        self.figures.save(tx).await?;
        let statuses: Vec<_> = (self.statuses.into_iter().filter(|(_, by)| *by != 0))
            .map(|((product, status), by)| (product, status, by))
            .collect();
        let sql = "
            INSERT INTO entry_counts (product, status, entries)
            SELECT value->>0, value->>1, CAST(value->>2 AS BIGINT) FROM jsonb_each($1) WHERE true
            ON CONFLICT (product, status)
            DO UPDATE SET entries = entry_counts.entries + excluded.entries";
        for_rows(tx, sql, &statuses).await?;

        self.buckets.save(tx).await
    }
}
