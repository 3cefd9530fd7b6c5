//! The theme, and the words and picture at the top of the page.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use utoipa::ToSchema;

use super::accent::Accent;
use super::picture::PictureId;

pub const MAX_HEADLINE_CHARS: usize = 100;
pub const MAX_TAGLINE_CHARS: usize = 200;
pub const MAX_BUTTON_CHARS: usize = 30;

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantArray,
    ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Theme {
    #[default]
    Spotlight,
    Editorial,
    Poster,
}

impl Theme {
    /// Returns the theme's name and description, for the editor.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Spotlight => ("Spotlight", "Centred and soft, with room for a screenshot"),
            Self::Editorial => ("Editorial", "Serif type on paper, with a picture beside it"),
            Self::Poster => ("Poster", "Huge capitals on a block of your colour"),
        }
    }
}

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, Display, EnumString, ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Scheme {
    /// Light or dark, as the visitor's device is.
    #[default]
    Auto,
    Light,
    Dark,
}

/// How the picture at the top of the page takes the room that the theme has for it.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, Display, EnumString, ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PictureFit {
    /// An upright picture is shown whole, and the theme crops any other.
    #[default]
    Auto,
    Whole,
    /// It fills the room, and keeps its top.
    Top,
    /// It fills the room, and keeps its middle.
    Middle,
}

/// Whether the product's name is printed beside its logo.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, Display, EnumString, ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum LogoName {
    /// It is, unless the logo is at least twice as wide as it is high.
    #[default]
    Auto,
    Shown,
    Hidden,
}

/// Where a text is `None`, the page shows the built-in one in the visitor's language.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Look {
    pub theme: Theme,
    pub scheme: Scheme,
    pub background: Option<Accent>,
    pub headline: Option<String>,
    pub tagline: Option<String>,
    pub button_text: Option<String>,
    pub picture: Option<PictureId>,
    pub picture_fit: PictureFit,
    /// The picture's alt text.
    pub picture_text: Option<String>,
    /// An upload that replaces the link preview drawn from the theme.
    pub preview_picture: Option<PictureId>,
    pub share_message: Option<String>,
    pub logo_name: LogoName,
}

impl Look {
    /// The fit that the picture gets. `Auto` leaves the cropping to the theme.
    pub fn shown_fit(&self) -> PictureFit {
        let is_upright = self.picture.as_ref().is_some_and(|it| it.height > it.width);
        match self.picture_fit {
            PictureFit::Auto if is_upright => PictureFit::Whole,
            fit => fit,
        }
    }

    /// Returns each text with its field's name and its limit in characters.
    pub fn texts(&mut self) -> [(&'static str, &mut Option<String>, usize); 5] {
        [
            ("headline", &mut self.headline, MAX_HEADLINE_CHARS),
            ("tagline", &mut self.tagline, MAX_TAGLINE_CHARS),
            ("button_text", &mut self.button_text, MAX_BUTTON_CHARS),
            ("picture_text", &mut self.picture_text, MAX_TAGLINE_CHARS),
            ("share_message", &mut self.share_message, MAX_TAGLINE_CHARS),
        ]
    }
}
