//! Counters that the dashboard reads, so that it never scans entries.

use std::collections::{BTreeMap, BTreeSet};

use crate::page::funnel;
use crate::{Conn, Result, Touches, fetch_for_rows, hold_for_rows};
use domain::boxed;
use domain::line::label::Label;
use domain::page::funnel::takes_room;
use domain::products::Slug;

/// Joins, named by day. Removing a pending entry takes its join back, and purging it does not.
pub const JOINED: &str = "joined";
/// Confirmations, named by their day.
pub const CONFIRMED: &str = "confirmed";
/// Confirmations, named by the day of the join.
pub const JOINS_CONFIRMED: &str = "joins_confirmed";
/// Confirmations of entries that came through a share link.
pub const REFERRED: &str = "referred";
/// Entries, named by how many referrals they have, from one up.
pub const REFERRALS: &str = "referrals";
/// Entries that have answered a question, named by its key.
pub const ANSWERED: &str = "answered";
/// Positions that an undone import has left, which count as no join and no confirmation.
pub const BLANK_ROWS: &str = "blank_rows";

/// The steps of setting up that were marked as done, each under its name.
pub const SET_UP: &str = "set_up";
/// The Overview's suggestions that were dismissed, each under its name.
pub const DISMISSED: &str = "dismissed";

/// Guest passes, used or not.
pub const PASSES: &str = "passes";
/// Guest passes that have been used.
pub const GUESTS: &str = "guests";

/// By how much each figure has to change. Each kind of label is a kind of figure too.
#[derive(Default)]
pub struct FigureDeltas(BTreeMap<(Slug, &'static str, String), i64>);

impl FigureDeltas {
    pub fn add(&mut self, product: &Slug, kind: &'static str, name: String, by: i64) {
        *self.0.entry((product.clone(), kind, name)).or_default() += by;
    }

    /// Counts the labels that one entry gains or loses. The labels of an entry's answers come and
    /// go together, so each question is counted once.
    pub fn add_labels<'a>(
        &mut self,
        product: &Slug,
        labels: impl IntoIterator<Item = &'a Label>,
        by: i64,
    ) {
        let mut questions = BTreeSet::new();
        for label in labels {
            self.add(product, label.kind.into(), label.name.clone(), by);
            questions.extend(label.question());
        }
        for key in questions {
            self.add(product, ANSWERED, key.into(), by);
        }
    }

    /// Saves the changes. A source or a campaign can say who someone was, so its name leaves the
    /// funnel with its last entry.
    #[boxed]
    pub async fn save(self, conn: &mut Conn) -> Result<()> {
        let sources = self.save_keeping_sources(conn).await?;
        funnel::forget_sources(conn, &sources).await
    }

    /// Saves the changes and leaves the funnel alone. Returns the sources and campaigns that have
    /// lost their last entry.
    pub async fn save_keeping_sources(self, conn: &mut Conn) -> Result<Vec<(Slug, Label)>> {
        let changed = self.0.into_iter().filter(|(_, by)| *by != 0);
        let mut rows: Vec<_> =
            changed.map(|((product, kind, name), by)| (product, kind, name, by)).collect();
        let sql = "
            INSERT INTO figures (product, kind, name, total)
            SELECT value->>0, value->>1, value->>2, CAST(value->>3 AS BIGINT) FROM jsonb_each($1, '$')
            WHERE true ON CONFLICT (product, kind, name)
            DO UPDATE SET total = figures.total + excluded.total";
        hold_for_rows(conn, sql, Touches::writes("figures"), &rows).await?;
        // A source or a tag can say who someone was, so it goes with its last entry.
        rows.retain(|(.., by)| *by < 0);
        let sql = "DELETE FROM figures WHERE total = 0 AND (product, kind, name) IN
                   (SELECT value->>0, value->>1, value->>2 FROM jsonb_each($1, '$')) RETURNING product, kind, name";
        let gone: Vec<(Slug, String, String)> = fetch_for_rows(conn, sql, &rows).await?;
        let labels = gone.into_iter().filter_map(|(product, kind, name)| {
            Some((product, Label { kind: kind.parse().ok()?, name }))
        });
        Ok(labels.filter(|(_, label)| takes_room(label)).collect())
    }
}

/// The figures of one kind, the largest first.
#[boxed]
pub async fn largest(
    conn: &mut Conn,
    product: &Slug,
    kind: &str,
    limit: i64,
) -> Result<Vec<(String, i64)>> {
    let sql = "SELECT name, total FROM figures WHERE product = $1 AND kind = $2 ORDER BY total DESC, name LIMIT $3";
    sqlx::query_as(sql).bind(product).bind(kind).bind(limit).fetch_all(conn).await
}

#[boxed]
pub async fn all(conn: &mut Conn, product: &Slug, kind: &str) -> Result<BTreeMap<String, i64>> {
    Ok(largest(conn, product, kind, i64::MAX).await?.into_iter().collect())
}

#[boxed]
pub async fn get(conn: &mut Conn, product: &Slug, kind: &str, name: &str) -> Result<i64> {
    let sql = "SELECT total FROM figures WHERE product = $1 AND kind = $2 AND name = $3";
    let total =
        sqlx::query_scalar(sql).bind(product).bind(kind).bind(name).fetch_optional(conn).await?;
    Ok(total.unwrap_or(0))
}
