//! What comes with a reward besides its title.

use super::product::{Reward, Settings};
use super::text;
use crate::i18n::Phrase;

pub const MAX_COUPONS_AT_ONCE: usize = 100_000;
const MAX_COUPON_CHARS: usize = 200;
const FEW_COUPONS: i64 = 10;

impl Reward {
    /// For its mail's row. A title has no tab.
    pub fn as_detail(&self) -> String {
        format!("{}\t{}", self.referrals, self.title)
    }

    /// Mail that an earlier release has queued gives only the title.
    pub fn from_detail(detail: &str) -> Self {
        let (referrals, title) = detail.split_once('\t').unwrap_or(("", detail));
        Self { referrals: referrals.parse().unwrap_or(0), title: title.into() }
    }
}

/// A reward is known by its number of referrals. Gives the old and the new number of each whose
/// title has moved to another.
pub fn renumbered(before: &[Reward], after: &[Reward]) -> Vec<(i64, i64)> {
    let only = |rewards: &[Reward], title: &str| {
        let mut named = rewards.iter().filter(|reward| reward.title == title);
        named.next().filter(|_| named.next().is_none()).map(|reward| reward.referrals)
    };
    let moves =
        before.iter().filter_map(|old| only(before, &old.title).zip(only(after, &old.title)));
    moves.filter(|(old, new)| old != new).collect()
}

/// One on each line, as a shop exports them. A first line that only names the column is left out.
pub fn parse_coupons(list: &str) -> Result<Vec<String>, Phrase> {
    let mut codes = Vec::new();
    for (index, line) in list.lines().enumerate() {
        let problem =
            |why: &dyn std::fmt::Display| Phrase::english(format!("Line {}: {why}", index + 1));
        let code =
            text::line(line.trim_matches([' ', '\t', '"', ',', ';', '\u{feff}']), MAX_COUPON_CHARS)
                .map_err(|why| problem(&why))?;
        let is_heading =
            ["code", "codes", "coupon", "coupons", "coupon code"].contains(&&*code.to_lowercase());
        if code.is_empty() || (is_heading && codes.is_empty()) {
            continue;
        }
        if code.contains([' ', ',', ';']) {
            return Err(problem(&"Give one code on each line, with nothing beside it."));
        }
        codes.push(code);
    }
    match codes.len() {
        1..=MAX_COUPONS_AT_ONCE => Ok(codes),
        _ => Err(Phrase::english(format!(
            "Paste 1 to {MAX_COUPONS_AT_ONCE} codes, one on each line."
        ))),
    }
}

/// One reward's coupons.
#[derive(Debug, Clone, Copy, Default, serde::Serialize, utoipa::ToSchema)]
#[schema(as = CouponPool)]
pub struct Pool {
    pub left: i64,
    pub given: i64,
    /// People who reached the reward while none was left.
    pub owed: i64,
}

impl Pool {
    pub fn exists(self) -> bool {
        self.left + self.given + self.owed > 0
    }

    /// A tenth of it is left, or a few where that is more.
    pub fn is_low(self) -> bool {
        let size = self.left + self.given;
        self.exists() && self.left <= (size / 10).max(FEW_COUPONS.min(size / 2))
    }
}

/// One that moves people by about a fiftieth of the line, where the present one is lost in it.
pub fn better_boost(settings: &Settings, waiting: i64) -> Option<i64> {
    let is_meant_to_move = settings.invites_sharing() && settings.boost > 0 && !settings.hide_ranks;
    let wanted =
        Some(waiting / 50).filter(|_| is_meant_to_move && settings.boost * 300 < waiting)?;
    Some(wanted - wanted % 10_i64.pow(wanted.ilog10()))
}
