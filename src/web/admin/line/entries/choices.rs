//! The menus of the list's filter.

use strum::VariantArray;

use db::Conn;
use db::products::{self, figures};
use domain::access::hidden_codes::HiddenCodes;
use domain::line::filter::{Filter, Parameter};
use domain::line::label::{Label, LabelKind};
use domain::line::life::Status;
use domain::line::source::DIRECT;
use domain::products::Product;

/// A menu offers only this many of the commonest labels. Any other can be given in the URL.
const MOST_CHOICES: i64 = 100;

/// The kinds of label that have a menu, each with its parameter and its title.
const LABEL_MENUS: [(LabelKind, Parameter, &str); 7] = [
    (LabelKind::Source, Parameter::Source, "Source"),
    (LabelKind::Campaign, Parameter::Campaign, "Campaign"),
    (LabelKind::Language, Parameter::Language, "Language"),
    (LabelKind::Device, Parameter::Device, "Device"),
    (LabelKind::Answer, Parameter::Answer, "Answer"),
    (LabelKind::Tag, Parameter::Tag, "Tag"),
    (LabelKind::Flag, Parameter::Flag, "Flag"),
];

pub struct Menu {
    pub parameter: Parameter,
    pub title: &'static str,
    pub chosen: String,
    pub choices: Vec<Choice>,
}

pub struct Choice {
    pub value: String,
    pub text: String,
    /// `None` for a value that has no counter.
    pub entries: Option<i64>,
}

/// A menu for each part of the filter, and for each other kind of label that some entry has.
pub async fn menus(
    conn: &mut Conn,
    product: &Product,
    filter: &Filter,
    hidden: &HiddenCodes,
) -> db::Result<Vec<Menu>> {
    let counts = products::counts(conn, &product.slug).await?;
    let status = |status: &Status| Choice {
        value: status.to_string(),
        text: status.in_words().into(),
        entries: Some(counts.get(status).copied().unwrap_or(0)),
    };
    let mut menus = vec![Menu {
        parameter: Parameter::Status,
        title: "Status",
        chosen: filter.status.map(|status| status.to_string()).unwrap_or_default(),
        choices: Status::VARIANTS.iter().map(status).collect(),
    }];
    for (kind, parameter, title) in LABEL_MENUS {
        let mut known = figures::largest(conn, &product.slug, kind.into(), MOST_CHOICES).await?;
        known.retain(|(name, _)| !hidden.hides_label(&Label::new(kind, name)));
        // No label is stored for those who came directly, so they have no counter.
        if kind == LabelKind::Source && !known.is_empty() {
            known.retain(|(name, _)| name != DIRECT);
            known.push((DIRECT.into(), 0));
        }
        let given = filter.parameters().into_iter().filter(|(given, _)| *given == parameter);
        let mut chosen: Vec<_> = given.map(|(_, value)| value).collect();
        for name in &chosen {
            if known.iter().all(|(known, _)| known != name) {
                let entries = figures::get(conn, &product.slug, kind.into(), name).await?;
                known.push((name.clone(), entries));
            }
        }
        if chosen.is_empty() && !known.is_empty() {
            chosen.push(String::new());
        }
        known.sort();
        let choice = |(name, entries): &(String, i64)| Choice {
            value: name.clone(),
            text: match kind {
                LabelKind::Answer => answer_in_words(product, name),
                LabelKind::Flag => name.replace('_', " "),
                _ => Label::new(kind, name).title(),
            },
            entries: Some(*entries).filter(|entries| *entries > 0),
        };
        menus.extend(chosen.into_iter().map(|chosen| Menu {
            parameter,
            title,
            chosen,
            choices: known.iter().map(choice).collect(),
        }));
    }
    Ok(menus)
}

/// An answer's label, such as `role=CTO`, in its question's words.
pub fn answer_in_words(product: &Product, name: &str) -> String {
    let (key, choice) = name.split_once('=').unwrap_or((name, "answered"));
    let question = product.settings.questions.iter().find(|question| question.key == key);
    format!("{}: {choice}", question.map_or(key, |question| &question.label))
}
