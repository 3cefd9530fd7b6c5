//! The parts of the list's filter as chips, each of which can be taken off.

use super::choices::answer_in_words;
use super::filter_form::sort_in_words;
use super::list_query::with_query;
use crate::Console;
use crate::text::counted;
use domain::line::filter::{Filter, Parameter};
use domain::line::label::{Label, LabelKind};
use domain::line::paging::Sort;
use domain::products::Product;
use web::fields::Fields;

pub struct Chip {
    pub text: String,
    /// The list without this part.
    pub path: String,
}

/// A chip for every part but the search, which is in its own field.
pub fn of(console: &Console, product: &Product, filter: &Filter) -> Vec<Chip> {
    let all = filter.to_pairs();
    let path_without = |name: &str, value: &str| {
        let mut rest: Fields =
            all.iter().filter(|pair| pair.0 != name || pair.1 != value).cloned().collect();
        // The order of the line would bring its status back.
        if name == Parameter::Status.name() && filter.sort == Sort::Rank {
            rest = rest.without("sort");
        }
        console.product_path(product, &with_query("/entries", &rest))
    };
    let mut chips = Vec::new();
    for (parameter, value) in filter.parameters() {
        if parameter != Parameter::Search {
            let text = in_words(console, product, filter, parameter, &value);
            chips.push(Chip { text, path: path_without(parameter.name(), &value) });
        }
    }
    if filter.sort != Sort::default() {
        let path = path_without("sort", &filter.sort.to_string());
        chips.push(Chip { text: sort_in_words(&filter.sort).into(), path });
    }
    chips
}

fn in_words(
    console: &Console,
    product: &Product,
    filter: &Filter,
    parameter: Parameter,
    value: &str,
) -> String {
    let time = |time: Option<clock::Time>| time.map(|it| console.time(it)).unwrap_or_default();
    match parameter {
        Parameter::Status => format!("Status: {}", filter.status.map_or(value, |it| it.in_words())),
        Parameter::Answer => answer_in_words(product, value),
        Parameter::AnyAnswer => format!("Any of {}", answer_in_words(product, value)),
        Parameter::AnySource => format!("Any source of: {value}"),
        Parameter::AnyTag => format!("Any tag of: {value}"),
        Parameter::AnswerText => format!("Answers contain: {value}"),
        Parameter::Flag => format!("Flag: {}", value.replace('_', " ")),
        Parameter::Language => {
            format!("Language: {}", Label::new(LabelKind::Language, value).title())
        }
        Parameter::Domain => format!("Email at {value}"),
        Parameter::Network => {
            format!("From {}", counted(filter.networks.len() as i64, "network", "networks"))
        }
        Parameter::Flood => "Came with one flood".into(),
        Parameter::Since => format!("Joined from {}", time(filter.joined_since)),
        Parameter::Until => format!("Joined until {}", time(filter.joined_until)),
        Parameter::MinReferrals => format!("Referrals: {value} or more"),
        Parameter::MaxReferrals => format!("Referrals: {value} or fewer"),
        // Every other parameter's name reads well as it is, so a new one needs no words here.
        _ => format!("{}: {value}", title_of(parameter.name())),
    }
}

/// A name in camel case as words, like `Any tag` for `anyTag`.
fn title_of(name: &str) -> String {
    let mut title = String::new();
    for letter in name.chars() {
        if title.is_empty() {
            title.push(letter.to_ascii_uppercase());
        } else if letter.is_ascii_uppercase() {
            title.extend([' ', letter.to_ascii_lowercase()]);
        } else {
            title.push(letter);
        }
    }
    title
}
