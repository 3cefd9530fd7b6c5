//! A design as the editor's form, and back.

use serde_json::json;

use crate::console::Console;
use clock::Time;
use domain::field_error::FieldError;
use domain::page::look::Look;
use domain::page::section::{Item, MAX_ITEMS, MAX_SECTIONS, Section, field_name};
use domain::page::{Content, Design};
use i18n::Phrase;
use web::fields::Fields;

/// All sections as one value, since a change to their order renames their fields.
pub const SECTIONS: &str = "sections";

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
pub fn gather(console: &Console, sent: &Fields, stored: &Design) -> Fields {
    let sections: Vec<_> =
        (0..=MAX_SECTIONS).map_while(|index| section(console, sent, index)).collect();
    let pairs = sent.pairs().iter().filter(|(name, _)| {
        !name.starts_with(SECTIONS) && (name != "background" || sent.has("has_background"))
    });
    let mut fields: Fields = pairs.cloned().collect();
    fields.push(SECTIONS, json!(sections).to_string());
    // Only its section has a field for it.
    if sent.all("description").is_empty() {
        fields.push("description", &stored.description);
    }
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

/// With the fields that could not be read.
pub fn to_design(fields: &Fields) -> (Design, Vec<FieldError>) {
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
        ..Look::default()
    };
    for (name, value, _) in look.texts() {
        *value = fields.find(name).map(String::from);
    }
    let content = Content {
        sections: serde_json::from_str(fields.get(SECTIONS)).unwrap_or_default(),
        css: fields.get("css").into(),
    };
    let accent = colour("accent").unwrap_or_default();
    (Design { accent, description: fields.get("description").into(), look, content }, errors)
}
