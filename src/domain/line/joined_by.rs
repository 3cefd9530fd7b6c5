//! The way that an entry came onto its list.

use serde::{Deserialize, Serialize};

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum JoinedBy {
    /// Our own form, on our page or embedded.
    Form,
    /// A plain form on another site.
    OtherForm,
    /// The public API.
    Json,
    /// A provider's button on our form.
    SignIn,
    /// By hand, in the console.
    Owner,
    /// The owner's server, through the management API or the gate.
    #[default]
    Api,
    Import,
}

impl JoinedBy {
    /// How the console words this way of joining.
    pub fn in_words(&self) -> &'static str {
        match self {
            Self::Form => "The waitlist's own form",
            Self::OtherForm => "A plain form on another site",
            Self::Json => "The public JSON API",
            Self::SignIn => "Signing in with a provider",
            Self::Owner => "Added by hand",
            Self::Api => "Added by your server",
            Self::Import => "Imported",
        }
    }
}
