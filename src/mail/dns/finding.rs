//! What a check of one DNS record has found, in the owner's words.

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = DomainVerdict)]
pub enum Verdict {
    Good,
    Missing,
    Wrong,
    Unknown,
}

#[derive(Debug, Serialize, utoipa::ToSchema)]
#[schema(as = DomainFinding)]
pub struct Finding {
    pub subject: String,
    pub verdict: Verdict,
    pub explanation: String,
    /// The TXT record to publish.
    pub record: Option<Record>,
}

#[derive(Debug, Serialize, utoipa::ToSchema)]
#[schema(as = DomainRecord)]
pub struct Record {
    pub name: String,
    /// Null where only the provider knows it.
    pub value: Option<String>,
}

impl Finding {
    pub(super) fn new(verdict: Verdict, explanation: impl Into<String>) -> Self {
        Self { subject: String::new(), verdict, explanation: explanation.into(), record: None }
    }

    pub(super) fn publish(self, name: &str, value: Option<String>) -> Self {
        Self { record: Some(Record { name: name.into(), value }), ..self }
    }
}
