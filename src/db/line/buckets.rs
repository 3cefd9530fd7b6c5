//! Keeps the counts that [`super::ranks`] reads in step with the scores.

use std::collections::{BTreeMap, BTreeSet};

use sqlx::Row;

use crate::engine::trip::Lookup;
use crate::{Conn, Result, Touches, for_rows, hold_for_rows};
use domain::products::Slug;

/// With more entries than this, a bucket of 64 scores gets tie buckets. Ranks, the invariants and
/// the migration have the number in their SQL.
const CROWDED: i64 = 256;

/// The level and bucket of each count that a score or a turn is part of.
/// Shifting rounds down, in Rust and on both engines, so negative scores work too.
fn buckets_of(number: i64) -> [(i64, i64); 3] {
    [1, 2, 3].map(|level| (level, number >> (6 * level)))
}

/// By how much the number of entries with each score and turn has to change.
#[derive(Default)]
pub struct BucketDeltas<'a>(BTreeMap<(&'a Slug, i64, i64), i64>);

impl<'a> BucketDeltas<'a> {
    pub fn add(&mut self, product: &'a Slug, score: i64, turn: i64, by: i64) {
        *self.0.entry((product, score, turn)).or_default() += by;
    }

    /// Applies the changes to the buckets. The entries' own rows must have been written first.
    pub async fn save(mut self, tx: &mut Conn) -> Result<()> {
        self.0.retain(|_, by| *by != 0);
        let mut changes = BTreeMap::<(&Slug, i64, i64), i64>::new();
        for (&(product, score, _), by) in &self.0 {
            for (level, bucket) in buckets_of(score) {
                *changes.entry((product, level, bucket)).or_default() += by;
            }
        }
        // A move within one of the smallest buckets changes its tie buckets, if it has any.
        changes.retain(|(_, level, _), by| *by != 0 || *level == 1);
        let rows: Vec<_> = changes
            .iter()
            .map(|(&(product, level, bucket), by)| (product, level, bucket, by))
            .collect();
        let sql = "
            INSERT INTO rank_buckets (product, level, bucket, entries)
            SELECT value->>0, CAST(value->>1 AS BIGINT), CAST(value->>2 AS BIGINT),
                CAST(value->>3 AS BIGINT)
            FROM jsonb_each($1, '$') WHERE true
            ON CONFLICT (product, level, bucket)
            DO UPDATE SET entries = rank_buckets.entries + excluded.entries
            RETURNING product, level, bucket, entries";
        let counts = Lookup::new(sql, Touches::writes("rank_buckets"), &rows, |row| {
            Ok((
                row.try_get("product")?,
                row.try_get("level")?,
                row.try_get("bucket")?,
                row.try_get("entries")?,
            ))
        });
        let counts: Vec<(Slug, i64, i64, i64)> = counts.on(tx).await?;

        let mut emptied = Vec::new();
        let mut still_crowded = BTreeSet::new();
        let mut crowded = Vec::new();
        let mut thinned = Vec::new();
        for &(ref product, level, bucket, now) in &counts {
            if now == 0 {
                emptied.push((product, level, bucket));
            }
            // Only the smallest buckets have tie buckets.
            if level != 1 {
                continue;
            }
            let before = now - changes.get(&(product, level, bucket)).unwrap_or(&0);
            if before > CROWDED && now > CROWDED {
                still_crowded.insert((product, bucket));
            } else if now > CROWDED {
                crowded.push((product, bucket * 64));
            } else if before > CROWDED {
                thinned.extend([1_i64, 2, 3].map(|level| (product, level, bucket * 64)));
            }
        }
        let sql = "DELETE FROM rank_buckets WHERE (product, level, bucket) IN (SELECT value->>0,
            CAST(value->>1 AS BIGINT), CAST(value->>2 AS BIGINT) FROM jsonb_each($1, '$'))";
        for_rows(tx, sql, &emptied).await?;

        self.0.retain(|&(product, score, _), _| still_crowded.contains(&(product, score >> 6)));
        self.change_ties(tx).await?;
        count_ties(tx, &crowded).await?;
        for (product, level, first) in thinned {
            let sql = "DELETE FROM tie_buckets
                WHERE product = $1 AND level = $2 AND score >= $3 AND score < $3 + 64";
            sqlx::query(sql).bind(product).bind(level).bind(first).execute(&mut *tx).await?;
        }
        Ok(())
    }

    async fn change_ties(self, tx: &mut Conn) -> Result<()> {
        let mut changes = BTreeMap::<(&Slug, i64, i64, i64), i64>::new();
        for ((product, score, turn), by) in self.0 {
            for (level, bucket) in buckets_of(turn) {
                *changes.entry((product, level, score, bucket)).or_default() += by;
            }
        }
        let mut rows: Vec<_> = changes
            .into_iter()
            .map(|((product, level, score, bucket), by)| (product, level, score, bucket, by))
            .collect();
        let sql = "
            INSERT INTO tie_buckets (product, level, score, bucket, entries)
            SELECT value->>0, CAST(value->>1 AS BIGINT), CAST(value->>2 AS BIGINT),
                CAST(value->>3 AS BIGINT), CAST(value->>4 AS BIGINT)
            FROM jsonb_each($1, '$') WHERE true
            ON CONFLICT (product, level, score, bucket)
            DO UPDATE SET entries = tie_buckets.entries + excluded.entries";
        hold_for_rows(tx, sql, Touches::writes("tie_buckets"), &rows).await?;
        rows.retain(|(.., by)| *by <= 0);
        let sql = "DELETE FROM tie_buckets WHERE entries = 0 AND (product, level, score, bucket) IN
            (SELECT value->>0, CAST(value->>1 AS BIGINT), CAST(value->>2 AS BIGINT),
                CAST(value->>3 AS BIGINT) FROM jsonb_each($1, '$'))";
        for_rows(tx, sql, &rows).await
    }
}

/// Creates the tie buckets for the 64 scores that start at each of these scores.
async fn count_ties(tx: &mut Conn, first_scores: &[(&Slug, i64)]) -> Result<()> {
    let sql = "
        INSERT INTO tie_buckets (product, level, score, bucket, entries)
        SELECT e.product, l.level, e.score, e.turn >> CAST(6 * l.level AS INTEGER), COUNT(*)
        FROM jsonb_each($1, '$') AS r CROSS JOIN entries e
            CROSS JOIN (SELECT 1 AS level UNION SELECT 2 UNION SELECT 3) AS l
        WHERE e.product = r.value->>0 AND e.score >= CAST(r.value->>1 AS BIGINT)
            AND e.score < CAST(r.value->>1 AS BIGINT) + 64
        GROUP BY 1, 2, 3, 4";
    let touches = Touches::writes("tie_buckets").and_reads(&["entries"]);
    hold_for_rows(tx, sql, touches, first_scores).await
}
