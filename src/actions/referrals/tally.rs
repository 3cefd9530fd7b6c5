//! How a product's referrals are doing, from its counters.

use std::collections::BTreeMap;
use std::ops::RangeBounds;

use db::products::figures;
use domain::boxed;
use domain::products::Slug;

pub struct Tally {
    pub confirmed: i64,
    /// Confirmations that came through a share link.
    referred: i64,
    /// How many people have each number of referrals, from one up.
    referrers: BTreeMap<i64, i64>,
}

impl Tally {
    #[boxed]
    pub async fn read(conn: &mut db::Conn, product: &Slug) -> db::Result<Self> {
        let referrers = figures::all(conn, product, figures::REFERRALS).await?.into_iter();
        Ok(Self {
            confirmed: figures::all(conn, product, figures::CONFIRMED).await?.values().sum(),
            referred: figures::get(conn, product, figures::REFERRED, "").await?,
            referrers: referrers
                .filter_map(|(referrals, people)| Some((referrals.parse().ok()?, people)))
                .collect(),
        })
    }

    pub fn referrals(&self) -> i64 {
        let each = self.referrers.iter().map(|(count, people)| count.saturating_mul(*people));
        each.fold(0, i64::saturating_add)
    }

    /// An import brings counts of referrals without saying which friends they were, so the larger
    /// figure is used.
    pub fn came_by_referral(&self) -> i64 {
        self.referred.max(self.referrals()).min(self.confirmed)
    }

    pub fn people_with(&self, referrals: impl RangeBounds<i64>) -> i64 {
        self.referrers.range(referrals).map(|(_, people)| people).sum()
    }

    pub fn referrers(&self) -> i64 {
        self.people_with(1..)
    }

    pub fn per_person(&self) -> f64 {
        self.referrals() as f64 / self.confirmed.max(1) as f64
    }
}
