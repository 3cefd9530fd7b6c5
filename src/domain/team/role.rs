//! What an admin may do.

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Owner,
    /// Sees and exports everything, and changes only their own account.
    Viewer,
}

impl Role {
    pub fn with_article(self) -> &'static str {
        match self {
            Self::Owner => "an owner",
            Self::Viewer => "a viewer",
        }
    }
}
