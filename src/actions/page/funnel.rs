//! Counting views, and reading the funnel.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{MutexGuard, PoisonError};

use app::App;
use clock::Time;
use db::page::funnel::FunnelDeltas;
use domain::boxed;
use domain::page::funnel::{Counts, OTHER};
use domain::products::Slug;

/// Beyond this, a view's source is not told apart until the next save.
const MAX_UNSAVED_ROWS: usize = 2000;

fn unsaved(app: &App) -> MutexGuard<'_, FunnelDeltas> {
    app.views.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn count_view(app: &App, product: &Slug, source: &str) {
    let mut views = unsaved(app);
    let source = if views.rows() < MAX_UNSAVED_ROWS { source } else { OTHER };
    views.of(product, app.clock.now(), source).views += 1;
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
        let rows =
            db::page::funnel::within(&mut *app.db.read().await?, product, &intervals).await?;
        for mut row in rows {
            // A credit can be withdrawn after its referrer's source was erased.
            row.counts.referrals = row.counts.referrals.max(0);
            let source = sources.entry(row.source).or_default();
            source.total += row.counts;
            source.over_time.insert(row.stretch as usize, row.counts);
        }
        let mut sources: Vec<_> =
            sources.into_iter().map(|(name, it)| BySource { name, ..it }).collect();
        sources.sort_by_key(|BySource { total, .. }| {
            Reverse((total.confirms, total.joins, total.views))
        });
        Ok(Self { intervals, sources })
    }

    /// Returns the counts for each interval, of one source or of all.
    pub fn over_time(&self, only: Option<&str>) -> Vec<Counts> {
        let mut sums = vec![Counts::default(); self.intervals.len()];
        for source in self.sources.iter().filter(|it| only.is_none_or(|name| it.name == name)) {
            for (index, sum) in sums.iter_mut().enumerate() {
                *sum += source.over_time.get(&index).copied().unwrap_or_default();
            }
        }
        sums
    }
}
