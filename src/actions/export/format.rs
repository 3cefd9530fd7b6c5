//! The formats that an export can have.

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, strum::Display, strum::EnumString, clap::ValueEnum,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Format {
    /// The fixed columns that programs rely on
    #[default]
    Csv,
    /// Every column, with one for each question, in a form that Excel opens
    Spreadsheet,
    /// The spreadsheet's columns, for only those who may be mailed
    SafeToMail,
    /// One JSON object on each line
    Jsonl,
}
