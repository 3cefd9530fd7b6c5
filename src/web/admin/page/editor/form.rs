//! A design as the editor's form, and back.

use serde_json::json;

use super::rewards::{self, REWARDS};
use crate::console::Console;
use clock::Time;
use domain::field_error::FieldError;
use domain::page::logo;
use domain::page::look::Look;
use domain::page::section::{Item, MAX_ITEMS, MAX_SECTIONS, Section, field_name};
use domain::page::{Content, Design};
use i18n::Phrase;
use web::fields::Fields;

/// All sections as one value, since a change to their order renames their fields.
pub const SECTIONS: &str = "sections";
/// A hidden field with the logo's ID, so that an older tab is noticed. It does not set the logo.
pub const LOGO: &str = "logo";
/// A picture's field has a file's field beside it, with this after its name.
pub const UPLOAD: &str = ".file";

pub fn to_fields(design: &Design) -> Fields {
    let mut look = design.look.clone();
    let text = |value: Option<String>| value.unwrap_or_default();
    let mut fields = Fields::from_iter([
        ("theme", look.theme.to_string()),
        ("scheme", look.scheme.to_string()),
        ("accent", design.accent.to_string()),
        ("background", text(look.background.map(|it| it.to_string()))),
        ("picture", text(look.picture.take().map(String::from))),
        ("preview_picture", text(look.preview_picture.take().map(String::from))),
        ("picture_fit", look.picture_fit.to_string()),
        (LOGO, logo::id_in(design.logo_version.as_deref().unwrap_or_default()).into()),
        ("logo_name", look.logo_name.to_string()),
        ("show_count", if design.show_count { "on" } else { "" }.into()),
        (REWARDS, json!(design.rewards).to_string()),
        ("description", design.description.clone()),
        ("css", design.content.css.clone()),
        (SECTIONS, json!(design.content.sections).to_string()),
    ]);
    for (name, value, _) in look.texts() {
        fields.push(name, text(value.take()));
    }
    fields
}

/// What a browser sent, in the shape that [`to_fields`] gives.
pub fn gather(console: &Console, sent: &Fields) -> Fields {
    let sections: Vec<_> =
        (0..=MAX_SECTIONS).map_while(|index| section(console, sent, index)).collect();
    let pairs = sent.pairs().iter().filter(|(name, _)| {
        !name.starts_with(SECTIONS)
            && !name.starts_with(REWARDS)
            && (name != "background" || sent.has("has_background"))
    });
    let mut fields: Fields = pairs.cloned().collect();
    fields.push(SECTIONS, json!(sections).to_string());
    fields.push(REWARDS, json!(rewards::read(sent)).to_string());
    fields
}

fn section(console: &Console, sent: &Fields, index: usize) -> Option<Section> {
    let get = |item, name| sent.get(&field_name(index, item, name)).trim().replace('\r', "");
    let item = |item| Item {
        title: get(item, "title"),
        text: get(item, "text"),
        url: get(item, "url"),
        icon: get(item, "icon").parse().ok(),
        picture: get(item, "picture").parse().ok(),
    };
    let at = get(None, "at").parse().and_then(|time| console.zone.to_timestamp(time));
    Some(Section {
        kind: get(None, "kind").parse().ok()?,
        hidden: !get(None, "hidden").is_empty(),
        title: get(None, "title"),
        text: get(None, "text"),
        at: at
            .map_or_else(|_| get(None, "at"), |at| Time::from_seconds(at.as_second()).to_string()),
        items: (0..=MAX_ITEMS).map(Some).map(item).filter(|item| !item.is_empty()).collect(),
    })
}

/// With the fields that could not be read. The logo is that of the stored `draft`.
pub fn to_design(fields: &Fields, draft: &Design) -> (Design, Vec<FieldError>) {
    let mut errors = Vec::new();
    let mut colour = |name| {
        let parsed = fields.find(name)?.parse();
        parsed.map_err(|why| errors.push(FieldError::new(name, Phrase::english(why)))).ok()
    };
    let mut look = Look {
        theme: fields.get("theme").parse().unwrap_or_default(),
        scheme: fields.get("scheme").parse().unwrap_or_default(),
        background: colour("background"),
        picture: fields.get("picture").parse().ok(),
        preview_picture: fields.get("preview_picture").parse().ok(),
        picture_fit: fields.get("picture_fit").parse().unwrap_or_default(),
        logo_name: fields.get("logo_name").parse().unwrap_or_default(),
        ..Look::default()
    };
    for (name, value, _) in look.texts() {
        *value = fields.find(name).map(String::from);
    }
    let content = Content {
        sections: serde_json::from_str(fields.get(SECTIONS)).unwrap_or_default(),
        css: fields.get("css").into(),
    };
    let design = Design {
        accent: colour("accent").unwrap_or_default(),
        description: fields.get("description").into(),
        logo_version: draft.logo_version.clone(),
        show_count: fields.has("show_count"),
        rewards: serde_json::from_str(fields.get(REWARDS)).unwrap_or_default(),
        look,
        content,
    };
    (design, errors)
}
