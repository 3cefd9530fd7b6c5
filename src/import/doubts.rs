//! What a file leaves open as a whole, and what the owner can tell the import to assume of it.

use serde::{Deserialize, Serialize};

use crate::{Layout, Meaning};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Assumption {
    AllSubscribed,
    SkipHidden,
    KeepHidden,
    BlankFormulas,
}

impl Assumption {
    pub fn label(self) -> &'static str {
        match self {
            Self::AllSubscribed => "Nobody in it has unsubscribed",
            Self::SkipHidden => "Leave them out, but heed their opt-outs",
            Self::KeepHidden => "Import them like the others",
            Self::BlankFormulas => "Read those cells as blank",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Doubt {
    /// What it is about, in a few words.
    pub subject: &'static str,
    pub cause: String,
    /// Any one of them settles it.
    pub answers: &'static [Assumption],
    pub answer: Option<Assumption>,
}

/// `hidden_people` are those in a sheet's hidden rows.
pub fn find(layout: &Layout, hidden_people: usize, assumed: &[Assumption]) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    let mut doubt = |subject, answers: &'static [Assumption], cause| {
        let answer = answers.iter().copied().find(|answer| assumed.contains(answer));
        doubts.push(Doubt { subject, cause, answers, answer });
    };
    if layout.is_ours() && layout.column(Meaning::Unsubscribed).is_none() {
        let cause = "This is our plain CSV, which does not say who has unsubscribed, so they would \
                     be mailed again. Export the list as a spreadsheet, which does, and import that.";
        doubt("Opt-outs", &[Assumption::AllSubscribed], cause.into());
    }
    if hidden_people > 0 {
        let cause = format!(
            "The sheet has people in rows that are hidden, filtered out or struck through: {hidden_people}."
        );
        doubt("Hidden rows", &[Assumption::SkipHidden, Assumption::KeepHidden], cause);
    }
    if let Some(sheet) = layout.sheet.as_ref().filter(|sheet| sheet.uncalculated.count > 0) {
        let cause = format!(
            "The sheet has formulas with no stored result: {}, the first in row {}. Open it in a \
             spreadsheet program and save it again, which stores them.",
            sheet.uncalculated.count, sheet.uncalculated.first_row
        );
        doubt("Formulas without a result", &[Assumption::BlankFormulas], cause);
    }
    doubts
}
