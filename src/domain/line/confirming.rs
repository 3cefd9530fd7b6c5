//! Who confirms an entry, and how.

use serde::Serialize;

use super::ticket::TicketName;
use clock::Time;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Way {
    /// The six digits in a mail, typed into a ticket.
    Code,
    Link,
    SignIn,
    /// The console, the management API or the gate.
    Owner,
}

#[derive(Debug, Clone)]
pub struct Confirmer {
    pub way: Way,
    /// The tickets that their browser holds. Those for the entry's address are proved.
    pub held: Vec<TicketName>,
    pub network_hash: Option<String>,
    /// The mail that they answer had left by then.
    pub mailed_by: Option<Time>,
    /// When they were shown the answers that will be kept. An unproved ticket issued after that is
    /// ignored.
    pub seen_at: Option<Time>,
    /// Whether they have said that those answers are not theirs.
    pub drops_answers: bool,
}

impl Confirmer {
    pub fn by(way: Way) -> Self {
        Self {
            way,
            held: Vec::new(),
            network_hash: None,
            mailed_by: None,
            seen_at: None,
            drops_answers: false,
        }
    }
}
