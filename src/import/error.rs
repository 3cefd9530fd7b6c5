//! The reasons for refusing a whole file.

use crate::Layout;

/// Why a whole file is refused. The owner's options can mend all but `Unreadable` and `Io`, and the
/// command and the console each say how.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("{0}")]
    Unreadable(String),
    #[error("{0}")]
    Encoding(String),
    #[error("{1}")]
    Columns(Box<Layout>, String),
    #[error("{1}")]
    DateOrder(Box<Layout>, String),
    #[error("{1}")]
    Values(Box<Layout>, String),
    #[error("{1}")]
    Zone(Box<Layout>, String),
    #[error("{1}")]
    Doubt(Box<Layout>, String),
    /// Several sheets hold addresses, and these are their names.
    #[error("These sheets hold addresses: {}. One is imported at a time.", .0.join(", "))]
    Sheets(Vec<String>),
    #[error("cannot read or spool the file: {0}")]
    Io(#[from] std::io::Error),
}

impl FileError {
    /// How far the file was understood.
    pub fn layout(&self) -> Option<&Layout> {
        match self {
            Self::Columns(layout, _)
            | Self::DateOrder(layout, _)
            | Self::Values(layout, _)
            | Self::Doubt(layout, _)
            | Self::Zone(layout, _) => Some(layout),
            _ => None,
        }
    }
}

pub fn unreadable(why: impl std::fmt::Display) -> FileError {
    FileError::Unreadable(why.to_string())
}

pub fn damaged(cause: impl std::fmt::Display) -> FileError {
    unreadable(format!(
        "The file is damaged or has a password ({cause}). Download or save it again."
    ))
}
