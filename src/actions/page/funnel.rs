//! Counting views, and reading the funnel.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{MutexGuard, PoisonError};

use app::App;
use clock::Time;
use db::page::funnel::FunnelDeltas;
use domain::boxed;
use domain::line::label::{Label, LabelKind};
use domain::page::funnel::{ALL_SOURCES, Counts, OTHER, takes_room};
use domain::products::Slug;

/// Beyond this, a view's source and campaign are not told apart until the next save.
const MAX_UNSAVED_ROWS: usize = 2000;

fn unsaved(app: &App) -> MutexGuard<'_, FunnelDeltas> {
    app.views.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn count_view(app: &App, product: &Slug, mut origin: Vec<Label>) {
    let mut views = unsaved(app);
    if views.rows() >= MAX_UNSAVED_ROWS {
        for label in origin.iter_mut().filter(|label| takes_room(label)) {
            label.name = OTHER.into();
        }
    }
    views.add(product, app.clock.now(), &origin, Counts { views: 1, ..Counts::default() });
}

/// A step of upkeep.
#[boxed]
pub async fn save_views(app: &App) -> db::Result<bool> {
    if unsaved(app).rows() == 0 {
        return Ok(false);
    }
    let mut tx = app.db.write().await?;
    let views = std::mem::take(&mut *unsaved(app));
    let saved = async {
        views.clone().lock_and_save(&mut tx).await?;
        tx.commit().await
    };
    if let Err(error) = saved.await {
        // The views stay in memory for the next attempt.
        unsaved(app).merge(views);
        return Err(error);
    }
    Ok(false)
}

fn best_first(counts: Counts) -> Reverse<(i64, i64, i64)> {
    Reverse((counts.confirms, counts.joins, counts.views))
}

/// A period's totals for each label of one kind, those with the most people confirmed first.
#[boxed]
pub async fn breakdown(
    app: &App,
    product: &Slug,
    kind: LabelKind,
    period: Range<Time>,
) -> db::Result<Vec<(String, Counts)>> {
    let conn = &mut *app.db.read().await?;
    let rows = db::page::funnel::within(conn, product, kind, &[period]).await?;
    let mut totals = Vec::new();
    for row in rows {
        let counts = Counts { referrals: row.counts.referrals.max(0), ..row.counts };
        if counts != Counts::default() {
            totals.push((row.name, counts));
        }
    }
    totals.sort_by_key(|(name, counts)| (best_first(*counts), name.clone()));
    Ok(totals)
}

/// The counts for each interval, of one source or of all.
#[boxed]
pub async fn over_time(
    app: &App,
    product: &Slug,
    source: Option<&str>,
    intervals: &[Range<Time>],
) -> db::Result<Vec<Counts>> {
    let conn = &mut *app.db.read().await?;
    db::page::funnel::of_source(conn, product, source.unwrap_or(ALL_SOURCES), intervals).await
}

/// Each source's counts in each interval.
pub struct Funnel {
    pub intervals: Vec<Range<Time>>,
    /// The sources with the most people confirmed come first.
    pub sources: Vec<BySource>,
}

#[derive(Default)]
pub struct BySource {
    pub name: String,
    pub total: Counts,
    /// The counts by interval's index. An interval in which nothing happened is left out.
    pub over_time: BTreeMap<usize, Counts>,
}

impl Funnel {
    #[boxed]
    pub async fn read(app: &App, product: &Slug, intervals: Vec<Range<Time>>) -> db::Result<Self> {
        let mut sources = BTreeMap::<_, BySource>::new();
        let conn = &mut *app.db.read().await?;
        let rows = db::page::funnel::within(conn, product, LabelKind::Source, &intervals).await?;
        for mut row in rows {
            // A credit can be withdrawn after its referrer's source was erased.
            row.counts.referrals = row.counts.referrals.max(0);
            let source = sources.entry(row.name).or_default();
            source.total += row.counts;
            source.over_time.insert(row.stretch as usize, row.counts);
        }
        let mut sources: Vec<_> =
            sources.into_iter().map(|(name, it)| BySource { name, ..it }).collect();
        sources.sort_by_key(|source| best_first(source.total));
        Ok(Self { intervals, sources })
    }
}
