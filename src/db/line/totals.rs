//! Keeps every count that follows from entries in step with them.

use std::collections::{BTreeMap, BTreeSet};

use super::buckets;
use super::confirm_counts::Progress;
use crate::page::funnel;
use crate::products::figures;
use crate::{Conn, Result, Touches, hold_for_rows};
use domain::line::entry::Entry;
use domain::line::label::Label;
use domain::line::life::Status;
use domain::line::standing::Standing;
use domain::page::funnel::Counts;
use domain::products::Slug;

/// The part of an entry that counts depend on and that can change.
#[derive(Clone, Copy)]
pub struct Counted {
    status: Status,
    score_and_turn: Option<(i64, i64)>,
    referrals: i64,
    has_confirmed: bool,
    held_turn: Option<i64>,
    is_unsubscribed: bool,
    progress: Progress,
}

impl From<&Entry> for Counted {
    fn from(entry: &Entry) -> Self {
        let Standing { score, turn, referrals, position, .. } = entry.standing;
        Self {
            status: entry.status(),
            score_and_turn: score.zip(turn),
            referrals,
            has_confirmed: position.is_some(),
            held_turn: if position.is_none() { turn } else { None },
            is_unsubscribed: entry.standing.unsubscribed_at.is_some(),
            progress: Progress::of(entry),
        }
    }
}

impl Counted {
    /// The entry without the referrals and the confirmation that the funnel has yet to count.
    pub fn in_funnel(self, entry: &Entry) -> Entry {
        let mut entry = entry.clone();
        entry.standing.referrals = self.referrals;
        entry.standing.position = entry.standing.position.filter(|_| self.has_confirmed);
        entry
    }

    /// Whether the entry has changed in a way that the feed of changes reports. A new rank does not
    /// count.
    pub fn has_reportable_change(self, entry: &Entry) -> bool {
        let now = Self::from(entry);
        (self.status, self.referrals, self.is_unsubscribed)
            != (now.status, now.referrals, now.is_unsubscribed)
    }

    /// Whether the entry has just confirmed or gone, which closes its tickets.
    pub fn closes_tickets(self, entry: &Entry, kept: bool) -> bool {
        !kept
            || (entry.status() != self.status
                && (self.status == Status::Pending || entry.status() == Status::Erased))
    }

    /// Whether a turn that was held for the entry will never be used. Renumbering one does not count.
    pub fn leaves_a_gap(self, entry: &Entry, kept: bool) -> bool {
        let Standing { turn, position, .. } = entry.standing;
        self.held_turn.is_some()
            && (!kept || turn.is_none() || (position.is_some() && turn != self.held_turn))
    }
}

/// By how much each stored count has to change.
#[derive(Default)]
pub struct Totals<'a> {
    statuses: BTreeMap<(&'a Slug, Status), i64>,
    buckets: buckets::BucketDeltas<'a>,
    figures: figures::FigureDeltas,
    funnel: funnel::FunnelDeltas,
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

        if kept {
            self.count_in_funnel(entry, stored);
        }
        self.count_progress(entry, stored.map(|stored| stored.progress));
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

    /// Takes back what adding the entry has counted. With `kept`, the entry stays as a blank row.
    pub fn retract(&mut self, entry: &Entry, kept: bool) {
        let Standing { referrals, position, confirmed_at, .. } = entry.standing;
        let product = &entry.product;
        let confirms = if position.is_some() { -1 } else { 0 };
        let referred = if entry.referred_by.is_some() { confirms } else { 0 };
        let joined_at = entry.created_at;
        let confirmed_at = confirmed_at.unwrap_or(entry.created_at);
        Progress::of(entry).count(&mut self.figures, entry, -1);
        self.figures.add(product, figures::BLANK_ROWS, String::new(), kept.into());
        self.figures.add(product, figures::JOINED, joined_at.date(), -1);
        self.figures.add(product, figures::CONFIRMED, confirmed_at.date(), confirms);
        self.figures.add(product, figures::JOINS_CONFIRMED, joined_at.date(), confirms);
        self.figures.add(product, figures::REFERRED, String::new(), referred);
        let origin = &Label::of_origin(entry);
        let join = Counts { joins: -1, referrals: -referrals, ..Counts::default() };
        self.funnel.add(product, joined_at, origin, join);
        self.funnel.add(product, confirmed_at, origin, Counts { confirms, ..Counts::default() });
    }

    /// Saves the funnel's counts early. This has to precede deleting entries, since a source's name
    /// leaves the funnel with its last entry.
    pub async fn save_funnel(&mut self, tx: &mut Conn) -> Result<()> {
        std::mem::take(&mut self.funnel).save(tx, &[]).await
    }

    /// Purging or erasing an entry changes no progress, so it stays counted as it was.
    fn count_progress(&mut self, entry: &Entry, stored: Option<Progress>) {
        let now = Progress::of(entry);
        if stored == Some(now) {
            return;
        }
        if let Some(stored) = stored {
            stored.count(&mut self.figures, entry, -1);
        }
        now.count(&mut self.figures, entry, 1);
    }

    fn count_in_funnel(&mut self, entry: &Entry, stored: Option<Counted>) {
        let Standing { referrals, position, confirmed_at, .. } = entry.standing;
        let joins = stored.is_none().into();
        let referrals = referrals - stored.map_or(0, |stored| stored.referrals);
        let confirms =
            (position.is_some() && !stored.is_some_and(|stored| stored.has_confirmed)).into();
        for (time, counts) in [
            (entry.created_at, Counts { joins, referrals, ..Counts::default() }),
            (confirmed_at.unwrap_or(entry.created_at), Counts { confirms, ..Counts::default() }),
        ] {
            if counts != Counts::default() {
                self.funnel.add(&entry.product, time, &Label::of_origin(entry), counts);
            }
        }
    }

    pub fn count_labels(&mut self, entry: &Entry, labels: &BTreeSet<Label>) {
        self.figures.add_labels(&entry.product, labels, 1);
    }

    pub async fn save(self, tx: &mut Conn, known_sources: &[funnel::KnownSource]) -> Result<()> {
        self.funnel.save(tx, known_sources).await?;
        self.figures.save(tx).await?;
        let statuses: Vec<_> = self
            .statuses
            .into_iter()
            .filter(|(_, by)| *by != 0)
            .map(|((product, status), by)| (product, status, by))
            .collect();
        let sql = "
            INSERT INTO entry_counts (product, status, entries)
            SELECT value->>0, value->>1, CAST(value->>2 AS BIGINT) FROM jsonb_each($1, '$') WHERE true
            ON CONFLICT (product, status)
            DO UPDATE SET entries = entry_counts.entries + excluded.entries";
        hold_for_rows(tx, sql, Touches::writes("entry_counts"), &statuses).await?;

        self.buckets.save(tx).await
    }
}
