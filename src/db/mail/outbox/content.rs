//! How a mail's content is stored: as JSON in the column `content`.
//!
//! The column is null where the JSON would only repeat `kind`, which keeps the rows of joins and
//! confirms small.

use crate::{Result, to_json};
use domain::mail::content::MailContent;
use domain::mail::kind::MailKind;

pub fn to_column(content: &MailContent) -> Result<Option<String>> {
    let json = to_json(content)?;
    Ok((json != kind_alone(content.kind())).then_some(json))
}

fn kind_alone(kind: MailKind) -> String {
    format!("\"{kind}\"")
}

#[derive(row_derive::FromRow)]
pub struct StoredContent {
    kind: MailKind,
    content: Option<String>,
}

/// Content that is missing or damaged is no error here, since one such row would then keep every
/// other mail from being read and sent.
impl From<StoredContent> for Option<MailContent> {
    fn from(StoredContent { kind, content }: StoredContent) -> Self {
        serde_json::from_str(&content.unwrap_or_else(|| kind_alone(kind))).ok()
    }
}
