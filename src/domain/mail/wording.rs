//! The owner's own subject and text for one of our mails.

use serde::{Deserialize, Serialize};

use super::merge;

/// The owner's words for a mail, in place of ours in every language.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Wording {
    pub subject: Option<String>,
    pub text: Option<String>,
}

impl Wording {
    pub fn merge_fields(&self) -> Vec<String> {
        self.subject.iter().chain(&self.text).flat_map(|text| merge::names(text)).collect()
    }
}
