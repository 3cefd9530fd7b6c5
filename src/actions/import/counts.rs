//! What became of a file's rows. Each row is in exactly one count.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::treatment::Treatment;
use import::{Plan, Standing};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    pub added: i64,
    pub admitted: i64,
    pub unconfirmed: i64,
    pub asked: i64,
    pub confirmed: i64,
    pub present: i64,
    pub skipped: i64,
    pub opted_out: i64,
    pub repeats: i64,
    pub refused: i64,
    pub other_products: i64,
    pub hidden: i64,
}

impl Counts {
    /// The rows that never reach the database.
    pub(super) fn left_out_of(plan: &Plan) -> Self {
        Self {
            repeats: plan.repeats,
            refused: plan.refusals.count,
            other_products: plan.other_products,
            hidden: plan.hidden,
            ..Self::default()
        }
    }

    /// How many of the plan's people have been treated.
    pub(super) fn people(&self) -> usize {
        let new = self.added + self.admitted + self.unconfirmed + self.asked;
        (new + self.confirmed + self.present + self.skipped + self.opted_out) as usize
    }

    pub(super) fn add(&mut self, treatment: Treatment, standing: Standing) {
        let count = match treatment {
            Treatment::Add if standing == Standing::Admitted => &mut self.admitted,
            Treatment::Add | Treatment::Copy => &mut self.added,
            Treatment::AddUnconfirmed => &mut self.unconfirmed,
            Treatment::Ask => &mut self.asked,
            Treatment::Confirm => &mut self.confirmed,
            Treatment::Present | Treatment::Corrected => &mut self.present,
            Treatment::Skip => &mut self.skipped,
            Treatment::OptOut => &mut self.opted_out,
        };
        *count += 1;
    }

    /// The number added and each other that is not zero, with its name and what it means.
    pub fn lines(&self) -> Vec<(i64, &'static str, &'static str)> {
        let others = [
            (self.admitted, "admitted", "let in by the old tool, and so not in line"),
            (self.unconfirmed, "unconfirmed", "pending, as in the file, and sent no mail"),
            (self.asked, "asked to confirm", "pending until they follow the link in their mail"),
            (self.confirmed, "confirmed", "pending here, and confirmed in the file"),
            (self.present, "already here", "on the list before this import"),
            (self.skipped, "skipped", "left, unsubscribed, bounced or erased before"),
            (self.opted_out, "opted out", "the file says that they must not be mailed"),
            (self.repeats, "repeated", "another row has the same address"),
            (self.refused, "refused", "the row cannot be read"),
            (self.hidden, "hidden", "the sheet hides the row, or strikes it through"),
            (self.other_products, "in other products", "import the file into those as well"),
        ];
        let others = others.into_iter().filter(|(count, ..)| *count > 0);
        [(self.added, "added", "new on the list")].into_iter().chain(others).collect()
    }
}

/// Like `120 added, 3 skipped`.
impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.lines().into_iter().map(|(count, name, _)| format!("{count} {name}"));
        f.write_str(&parts.collect::<Vec<_>>().join(", "))
    }
}
