//! One waitlist: its slug, its settings and its counters.

pub mod form_fields;
pub mod question_keys;
pub mod questions;
pub mod rules;
pub mod settings;
pub mod slug;

pub use self::settings::{
    BOOSTS, INVITE_DAYS, MAX_ANALYTICS_CHARS, MAX_CONSENT_CHARS, MAX_DESCRIPTION_CHARS,
    MAX_NAME_CHARS, MAX_POSTAL_ADDRESS_CHARS, MAX_REWARD_CHARS, MAX_REWARDS, MAX_SUBJECT_CHARS,
    MAX_URL_CHARS, Order, Settings,
};
pub use self::slug::Slug;
pub use crate::mail::wording::Wording;
pub use crate::referrals::reward::Reward;
use clock::{MINUTE, Time};

pub const MAX_PRODUCTS: i64 = 100;

#[derive(Debug, Clone, row_derive::FromRow)]
pub struct Product {
    pub slug: Slug,
    pub settings: Settings,
    pub created_at: Time,
    #[sqlx(flatten)]
    pub counters: Counters,
}

/// What changes in a product's row as its entries do. The migrations explain the columns.
#[derive(Debug, Clone, Default, row_derive::FromRow)]
pub struct Counters {
    pub last_position: i64,
    pub last_turn: i64,
    /// While a new boost is being applied: the position up to which that is done.
    pub reranked_to: Option<i64>,
    pub last_ticket: i64,
    pub open_tickets: i64,
    pub tickets_over_to: i64,
    pub unused_turns: i64,
    pub renumbered_to: Option<i64>,
    pub turns_fixed_until: Option<Time>,
}

impl Counters {
    /// Whether the scores are partway between one order and the next.
    pub fn is_reordering(&self) -> bool {
        self.reranked_to.is_some()
            || (self.renumbered_to.is_some() && self.turns_fixed_until.is_none())
    }

    /// Keeps turns from being renumbered during work that goes in steps. Each step says whether
    /// more follow, and the hold lapses after ten minutes if the work dies.
    pub fn fix_turns(&mut self, has_more: bool, now: Time) {
        self.turns_fixed_until = has_more.then_some(now + 10 * MINUTE);
    }
}

impl Product {
    /// The slug in links, which the owner can change. The field `slug` stays the key that rows and
    /// other programs know the product by.
    pub fn address(&self) -> &Slug {
        self.settings.address.as_ref().unwrap_or(&self.slug)
    }

    /// A product as it is before anyone has edited it. `my-app` is named "My app".
    pub fn new(slug: Slug) -> Self {
        let mut name = slug.as_str().replace(['-', '_'], " ");
        if let Some(initial) = name.get_mut(..1) {
            initial.make_ascii_uppercase();
        }
        Self {
            slug,
            settings: Settings { name, ..Settings::default() },
            created_at: Time::LONG_AGO,
            counters: Counters::default(),
        }
    }
}
