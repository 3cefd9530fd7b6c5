//! A file's column, and what it can hold.

use serde::{Deserialize, Serialize};

use domain::export::columns;
use domain::products::questions::Question;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Meaning {
    Address,
    /// When the person joined.
    Date,
    ConfirmedDate,
    /// A word such as `subscribed` or `bounced`.
    Status,
    /// This and the next four say yes or no. A date counts as yes.
    Confirmed,
    Subscribed,
    Unsubscribed,
    Bounced,
    Admitted,
    Position,
    Referrals,
    ReferralCode,
    Tags,
    /// A UTM field, or the referring site.
    Source,
    Answer,
    AnswersJson,
    Ignore,
    /// This and the rest are for our own exports.
    Id,
    Product,
    ReferredBy,
    ReferralInReview,
    Bump,
    Turn,
    UnscoredReferrals,
    Locale,
    Consent,
    JoinedBy,
    Suppressed,
}

impl Meaning {
    /// Whether at most one column can have it.
    pub fn is_single(self) -> bool {
        use Meaning::*;
        !matches!(
            self,
            Status
                | Confirmed
                | Subscribed
                | Unsubscribed
                | Bounced
                | Admitted
                | Source
                | Answer
                | Ignore
        )
    }

    pub(super) fn is_ours_only(self) -> bool {
        use Meaning::*;
        matches!(
            self,
            Id | Product
                | ReferredBy
                | ReferralInReview
                | Bump
                | Turn
                | UnscoredReferrals
                | Locale
                | Consent
                | JoinedBy
                | Suppressed
        )
    }
}

#[derive(Debug, Clone)]
pub struct Column {
    pub name: String,
    pub meaning: Meaning,
    pub examples: Vec<String>,
    /// What its name suggests, where its values say otherwise.
    pub(super) misfit: Option<Meaning>,
    /// Whether the owner has said what it holds.
    pub(super) is_chosen: bool,
}

/// The member of `answers` that a column fills: a question's, if it names one.
pub fn answer_key<'a>(
    column: &'a Column,
    questions: &'a [Question],
) -> (&'a str, Option<&'a Question>) {
    let name = columns::answer_key(&column.name);
    let question = questions.iter().find(|question| {
        question.key.eq_ignore_ascii_case(name) || question.label.eq_ignore_ascii_case(name)
    });
    (question.map_or(name, |question| &question.key), question)
}
