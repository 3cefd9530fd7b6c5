//! The columns of our own CSV files, which the importer recognises.

use crate::line::source;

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

const EXTRA: [&str; 8] =
    ["rank", "bump", "share_url", "tags", "locale", "consent", "unsubscribed", "suppressed"];

/// With the bump, what a score is made of.
const SCORING: [&str; 2] = ["turn", "unscored_referrals"];
/// What someone skipped the line with, and the way that they joined.
const WAY_IN: [&str; 3] = ["shared_code", "guest_of", "joined_by"];
/// Says `yes` where the credit for this person counts only once the owner accepts it.
const REVIEW: [&str; 1] = ["referral_in_review"];
/// Goes before an answer's name where one of our columns has it.
const ANSWER_PREFIX: &str = "answer:";

/// The spreadsheet's columns, before those of the answers.
pub fn spreadsheet() -> impl Iterator<Item = &'static str> {
    FIXED.into_iter().chain(EXTRA).chain(source::FIELDS).chain(SCORING).chain(WAY_IN).chain(REVIEW)
}

/// Drops case, spaces and punctuation from a name, so that `E-Mail` and `e_mail` are the same.
pub fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub fn is_ours(heading: &str) -> bool {
    let heading = plain(heading);
    spreadsheet().any(|ours| plain(ours) == heading)
}

pub fn answer_heading(key: &str) -> String {
    let prefix = if is_ours(key) || key.starts_with(ANSWER_PREFIX) { ANSWER_PREFIX } else { "" };
    format!("{prefix}{key}")
}

/// The reverse of [`answer_heading`].
pub fn answer_key(heading: &str) -> &str {
    heading.strip_prefix(ANSWER_PREFIX).unwrap_or(heading)
}
