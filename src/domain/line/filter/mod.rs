//! Which of a product's entries are meant, and in what order.
//!
//! [`Filter`] holds the conditions, and [`Parameter`] names them for links, forms and the API. Code
//! that must deal with every condition, such as the SQL, takes a `Filter` apart without `..`, so
//! that it does not compile until it has dealt with a new one.

mod parameter;
mod privacy;
mod values;
mod words;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::parameter::{NETWORK_SEPARATOR, Parameter, ValueKind};
pub use self::values::parse_time;
use super::label::Label;
use super::life::Status;
use super::paging::Sort;
use crate::id::Id;
use crate::limits::flood::FloodBounds;
use clock::Time;

pub const MAX_NETWORKS: usize = 100;

/// An entry must meet every condition that is set. Waves, broadcasts, steps and bulk changes store
/// a filter as JSON, so a field keeps its name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Filter {
    /// An address, a part of one, or a whole referral code.
    pub search: Option<String>,
    /// Words in any of the answers.
    pub answer_text: Option<String>,
    pub status: Option<Status>,
    /// An entry must have all of these labels.
    pub labels: Vec<Label>,
    /// An entry must have one label from each [group](Filter::groups) of these.
    pub alternatives: Vec<Label>,
    pub min_referrals: Option<i64>,
    pub max_referrals: Option<i64>,
    /// The address is at this domain, or below it.
    pub domain: Option<String>,
    /// The entry joined from any of these networks, each given as its hash.
    pub networks: Vec<String>,
    pub flood: Option<FloodBounds>,
    pub joined_since: Option<Time>,
    /// The entry joined in this second or earlier.
    pub joined_until: Option<Time>,
    pub sort: Sort,
    /// Passes over those whose invite the owner revoked. Only the autopilot sets it.
    pub without_revoked: bool,
    /// Passes over those who have had this step, or wait for it. Only a sequence sets it.
    pub without_step: Option<Id>,
}

impl Filter {
    /// The alternatives, grouped by their kind. Answers have a group for each question.
    pub fn groups(&self) -> Vec<Vec<&Label>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for label in &self.alternatives {
            groups.entry((label.kind, label.question())).or_default().push(label);
        }
        groups.into_values().collect()
    }

    /// Whether the filter has a condition that no counter keeps track of. There are counters only
    /// for statuses and for single labels.
    pub fn needs_a_scan(&self) -> bool {
        let counted = Self {
            status: self.status,
            labels: self.labels.clone(),
            sort: self.sort,
            ..Self::default()
        };
        *self != counted
    }
}
