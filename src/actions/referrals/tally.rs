//! How a product's referrals are doing, from its counters.

use crate::text::percent;
use db::products::figures;
use domain::products::Slug;
use domain::referrals::reward::Reward;

/// With fewer confirmed people than this, one referral moves a rate too far for it to mean much.
const ENOUGH_PEOPLE: i64 = 30;

pub struct Tally {
    pub confirmed: i64,
    /// Confirmations that came through a share link.
    referred: i64,
    /// Each number of referrals from one up, and how many people have exactly that many.
    referrers: Vec<(i64, i64)>,
}

impl Tally {
    pub async fn read(conn: &mut db::Conn, product: &Slug) -> db::Result<Self> {
        let mut referrers = Vec::new();
        for (referrals, people) in figures::all(conn, product, figures::REFERRALS).await? {
            if let Ok(referrals) = referrals.parse() {
                referrers.push((referrals, people));
            }
        }
        Ok(Self {
            confirmed: figures::all(conn, product, figures::CONFIRMED).await?.values().sum(),
            referred: figures::get(conn, product, figures::REFERRED, "").await?,
            referrers,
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

    pub fn referrers(&self) -> i64 {
        self.people_with(1)
    }

    pub fn people_who_reached(&self, reward: &Reward) -> i64 {
        self.people_with(reward.referrals)
    }

    fn people_with(&self, at_least: i64) -> i64 {
        self.referrers
            .iter()
            .filter(|(count, _)| *count >= at_least)
            .map(|(_, people)| people)
            .sum()
    }

    pub fn per_person(&self) -> String {
        format!("{:.2}", self.referrals() as f64 / self.confirmed.max(1) as f64)
    }

    /// Like `12%`, of everyone who has confirmed.
    pub fn share(&self, people: impl std::borrow::Borrow<i64>) -> String {
        percent(people, self.confirmed)
    }

    pub fn is_too_few(&self) -> bool {
        self.confirmed < ENOUGH_PEOPLE
    }
}
