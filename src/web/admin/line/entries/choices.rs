//! The menus of the filter above the list.

use strum::VariantArray;

use db::Conn;
use db::products::{self, figures};
use domain::access::hidden_codes::HiddenCodes;
use domain::line::filter::Filter;
use domain::line::label::{Label, LabelKind};
use domain::line::life::Status;
use domain::products::Product;
use domain::products::questions::Question;

/// A menu offers only this many of the commonest labels. Any other can be given in the URL.
const MOST_CHOICES: i64 = 100;

pub struct Menu {
    pub name: &'static str,
    pub chosen: String,
    pub choices: Vec<Choice>,
}

pub struct Choice {
    pub value: String,
    pub text: String,
    pub entries: i64,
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
        text: status.to_string(),
        entries: counts.get(status).copied().unwrap_or(0),
    };
    let mut menus = vec![Menu {
        name: "status",
        chosen: filter.status.map(|status| status.to_string()).unwrap_or_default(),
        choices: Status::VARIANTS.iter().map(status).collect(),
    }];
    for kind in [LabelKind::Source, LabelKind::Answer, LabelKind::Tag, LabelKind::Flag] {
        let mut known = figures::largest(conn, &product.slug, kind.into(), MOST_CHOICES).await?;
        known.retain(|(name, _)| !hidden.hides_label(&Label::new(kind, name)));
        let given = filter.labels.iter().filter(|label| label.kind == kind);
        let mut chosen: Vec<_> = given.map(|label| label.name.clone()).collect();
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
            text: wording(&Label::new(kind, name), &product.settings.questions),
            entries: *entries,
        };
        menus.extend(chosen.into_iter().map(|chosen| Menu {
            name: kind.into(),
            chosen,
            choices: known.iter().map(choice).collect(),
        }));
    }
    Ok(menus)
}

fn wording(label: &Label, questions: &[Question]) -> String {
    match label.kind {
        LabelKind::Answer => {
            let (key, choice) = label.name.split_once('=').unwrap_or((&label.name, "answered"));
            let question = questions.iter().find(|question| question.key == key);
            format!("{}: {choice}", question.map_or(key, |question| &question.label))
        }
        LabelKind::Flag => label.name.replace('_', " "),
        LabelKind::Source
        | LabelKind::Tag
        | LabelKind::Campaign
        | LabelKind::Language
        | LabelKind::Device => label.title(),
    }
}
