//! How the owner's site asks for the embedded form.

use domain::page::look::Scheme;
use web::fields::Fields;

#[derive(Clone, Copy, Default, PartialEq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Layout {
    #[default]
    Card,
    /// The field and its button, on the site's own background.
    Line,
    /// For `<waitlist-form>`, which shows the page's markup in the site's own.
    Element,
}

#[derive(Clone, Copy, Default)]
pub struct Frame {
    /// In place of the product's, and with no background of ours.
    pub scheme: Option<Scheme>,
    pub layout: Layout,
}

impl Frame {
    pub fn asked_in(query: &Fields) -> Self {
        Self {
            scheme: query.get("theme").parse().ok(),
            layout: query.get("layout").parse().unwrap_or_default(),
        }
    }

    /// The scheme to show in place of the product's. A line has no background of ours, so it cannot
    /// follow the visitor's device: it is light until the site asks otherwise.
    pub fn shown_scheme(self) -> Option<Scheme> {
        self.scheme.or((self.layout == Layout::Line).then_some(Scheme::Light))
    }

    /// What keeps these choices from one page to the next.
    pub fn to_fields(self) -> Fields {
        let mut fields = Fields::default();
        if let Some(scheme) = self.scheme {
            fields.push("theme", scheme.to_string());
        }
        if self.layout != Layout::Card {
            fields.push("layout", self.layout.to_string());
        }
        fields
    }
}
