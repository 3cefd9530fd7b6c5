//! How a product is doing. Nothing reads the whole list, so its length does not matter.

pub mod checklist;

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use crate::referrals::tally::Tally;
use app::{App, Result};
use clock::{Time, days};
use db::line::entries;
use db::products::{self, figures};
use db::referrals::credits;
use domain::boxed;
use domain::line::confirm_rates::Cohort;
use domain::line::entry::Entry;
use domain::line::label::LabelKind;
use domain::line::life::Status;
use domain::products::Slug;

const TOP: i64 = 8;
/// A day's cohort is compared with the joins of this many days before it.
const USUAL_DAYS: u64 = 14;
/// With fewer joins, a rate is mostly chance.
const SMALLEST_COHORT: i64 = 30;
/// Each pair is a number of days ago, and the part of the usual confirmation rate below which that
/// day's rate is alarming. Today's part is lower, since today's joiners are still confirming.
const ALARMS: [(u64, f64); 2] = [(1, 2.0 / 3.0), (0, 1.0 / 3.0)];

/// Counts by UTC day.
pub struct Daily(BTreeMap<String, i64>);

impl Daily {
    pub fn on(&self, day: Time) -> i64 {
        self.0.get(&day.date()).copied().unwrap_or(0)
    }

    pub fn total(&self) -> i64 {
        self.0.values().sum()
    }
}

pub struct Dashboard {
    pub joins: Daily,
    pub confirmations: Daily,
    statuses: HashMap<Status, i64>,
    pub tally: Tally,
    pub top_referrers: Vec<Entry>,

    /// How many entries have given each answer, by the name of the answer's label.
    pub answers: BTreeMap<String, i64>,
    /// How many entries have answered each question, by its key.
    pub answered: BTreeMap<String, i64>,
    /// Credits that await review.
    pub flagged: i64,
    /// How many of the flagged credits count only once they are accepted.
    pub in_review: i64,
    pub slump: Option<Slump>,
}

/// A day whose joiners confirmed much less than usual.
pub struct Slump {
    pub days_ago: u64,
    pub cohort: Cohort,
    pub usual: Cohort,
}

impl Dashboard {
    #[boxed]
    pub async fn read(app: &App, product: &Slug) -> Result<Self> {
        let conn = &mut *app.db.read().await?;
        let joins = Daily(figures::all(conn, product, figures::JOINED).await?);
        let joins_confirmed = Daily(figures::all(conn, product, figures::JOINS_CONFIRMED).await?);
        Ok(Self {
            slump: slump(&joins, &joins_confirmed, app.clock.now()),
            joins,
            confirmations: Daily(figures::all(conn, product, figures::CONFIRMED).await?),
            statuses: products::counts(conn, product).await?,
            tally: Tally::read(conn, product).await?,
            top_referrers: entries::top_referrers(conn, product, TOP).await?,

            answers: figures::all(conn, product, LabelKind::Answer.into()).await?,
            answered: figures::all(conn, product, figures::ANSWERED).await?,
            flagged: credits::count_flagged(conn, product).await?,
            in_review: credits::count_in_review(conn, product).await?,
        })
    }

    /// How many entries have one of these statuses now.
    pub fn count(&self, statuses: &[Status]) -> i64 {
        statuses.iter().filter_map(|status| self.statuses.get(status)).sum()
    }

    pub fn ever_invited(&self) -> i64 {
        self.count(&[Status::Invited, Status::Admitted, Status::Expired])
    }

    /// All the entries that can hold answers.
    pub fn not_erased(&self) -> i64 {
        self.statuses.values().sum::<i64>() - self.count(&[Status::Erased])
    }
}

fn slump(joins: &Daily, confirmed: &Daily, now: Time) -> Option<Slump> {
    let cohort = |ago: RangeInclusive<u64>| {
        let sum = |daily: &Daily| ago.clone().map(|ago| daily.on(now - days(ago))).sum();
        let cohort = Cohort { joined: sum(joins), confirmed: sum(confirmed) };
        (cohort.joined >= SMALLEST_COHORT).then_some(cohort)
    };
    ALARMS.into_iter().find_map(|(days_ago, part)| {
        let usual = cohort(days_ago + 1..=days_ago + USUAL_DAYS)?;
        let cohort = cohort(days_ago..=days_ago)?;
        (cohort.rate() < part * usual.rate()).then_some(Slump { days_ago, cohort, usual })
    })
}
