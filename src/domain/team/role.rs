//! What an admin may do.

/// Each role may do all that the roles before it may.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    /// Sees a product's figures, and never an address or an answer's text.
    Reports,
    /// Sees and exports a product's people and settings, and changes only their own account.
    Viewer,
    /// Also changes a product and its people, and nothing that belongs to the whole server.
    Editor,
    Owner,
}

impl Role {
    /// Some newsletters put their reader's address into a link, as its source or campaign.
    pub fn may_read_origin(self, name: &str) -> bool {
        self >= Self::Viewer || !name.contains('@')
    }

    pub fn with_article(self) -> &'static str {
        match self {
            Self::Reports => "a reader of reports",
            Self::Viewer => "a viewer",
            Self::Editor => "an editor",
            Self::Owner => "an owner",
        }
    }
}
