//! A reward's pool of coupons, and the list that an owner pastes to fill it.

use crate::text;
use i18n::Phrase;

pub const MAX_COUPONS_AT_ONCE: usize = 100_000;
pub const MAX_COUPON_CHARS: usize = 200;
const FEW_COUPONS: i64 = 10;

/// One reward's coupons.
#[derive(Debug, Clone, Copy, Default, serde::Serialize, utoipa::ToSchema)]
#[schema(as = CouponPool)]
pub struct Pool {
    pub left: i64,
    pub given: i64,
    /// People who reached the reward while none was left.
    pub owed: i64,
    /// People who reached the reward before it had coupons. They get the first that are added.
    #[serde(skip)]
    pub earlier: i64,
}

impl Pool {
    pub fn exists(self) -> bool {
        self.left + self.given > 0
    }

    pub fn after_giving(self) -> Self {
        Self { left: self.left - 1, given: self.given + 1, ..self }
    }

    /// Whether only a tenth of the pool is left, or only a few coupons where that is more.
    pub fn is_low(self) -> bool {
        let size = self.left + self.given;
        self.exists() && self.left <= (size / 10).max(FEW_COUPONS.min(size / 2))
    }
}

/// Parses coupons with one on each line, as a shop exports them. A first line that only names the
/// column is left out.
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
        if codes.len() > MAX_COUPONS_AT_ONCE {
            break;
        }
    }
    match codes.len() {
        1..=MAX_COUPONS_AT_ONCE => Ok(codes),
        _ => Err(Phrase::english(format!(
            "Give 1 to {MAX_COUPONS_AT_ONCE} codes, one on each line."
        ))),
    }
}
