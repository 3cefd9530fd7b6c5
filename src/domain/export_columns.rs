//! The columns of our own CSV files, which the importer knows again.

/// The export that programs rely on.
pub const FIXED: [&str; 11] = [
    "id",
    "email",
    "product",
    "status",
    "position",
    "referral_code",
    "referred_by",
    "referrals",
    "created_at",
    "confirmed_at",
    "answers",
];

/// What the spreadsheet export adds, besides the source's fields and a column for each question.
pub const EXTRA: [&str; 7] =
    ["rank", "bump", "tags", "locale", "consent", "unsubscribed", "suppressed"];

/// Goes before a question whose name one of our columns has.
pub const ANSWER_PREFIX: &str = "answer:";

pub fn is_fixed(is_it: impl Fn(&str) -> bool) -> bool {
    FIXED.into_iter().chain(EXTRA).chain(super::source::FIELDS).chain(["share_url"]).any(is_it)
}
