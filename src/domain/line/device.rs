//! The kind of device that someone came with.

use serde::{Deserialize, Serialize};

use super::user_agent;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Device {
    Phone,
    Tablet,
    /// Also an iPad whose Safari says that it is a Mac.
    Desktop,
}

crate::text_columns!(Device);

impl Device {
    /// `None` for a program.
    pub fn of(agent: &str) -> Option<Self> {
        if !user_agent::is_browser(agent) {
            return None;
        }
        Some(if agent.contains("iPad") {
            Self::Tablet
        } else if agent.contains("Mobi") || agent.contains("iPhone") {
            Self::Phone
        } else if agent.contains("Android") {
            Self::Tablet
        } else {
            Self::Desktop
        })
    }
}
