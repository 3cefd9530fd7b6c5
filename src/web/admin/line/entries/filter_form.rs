//! The parts of the list's filter that are folded away, and its dates in the owner's time zone.

use jiff::civil;

use super::choices::Menu;
use crate::console::Console;
use crate::line::audience::{self, AUDIENCE};
use app::Error;
use clock::Time;
use domain::line::filter::{Filter, Parameter};
use domain::line::label::Label;
use domain::line::paging::Sort;
use domain::products::Product;
use i18n::Phrase;
use web::fields::Fields;

/// The parameters that the list's form always has a field for.
const IN_THE_FORM: &[Parameter] = &[
    Parameter::Search,
    Parameter::AnswerText,
    Parameter::Domain,
    Parameter::MinReferrals,
    Parameter::MaxReferrals,
];

pub fn day_of(console: &Console, time: Option<Time>) -> String {
    time.map(|time| time.in_zone(&console.zone).date().to_string()).unwrap_or_default()
}

/// Reads the page's filter. The form's two days, which are in the owner's time zone, take the
/// place of `since` and `until`.
pub fn read(console: &Console, sent: &Fields) -> Result<Filter, Error> {
    if sent.has(AUDIENCE) {
        return audience::read(sent);
    }
    let mut query = sent.clone();
    let given = Filter::from_pairs(query.pairs())?;
    for (field, parameter, given_time, time_of_day) in [
        ("first_day", Parameter::Since, given.joined_since, civil::Time::MIN),
        ("last_day", Parameter::Until, given.joined_until, civil::Time::MAX),
    ] {
        let Some(day) = sent.all(field).pop() else { continue };
        // A day that was left alone keeps its exact time, such as a flood's filter has.
        if day == day_of(console, given_time) {
            continue;
        }
        query = query.without(parameter.name());
        if !day.is_empty() {
            let moment = day
                .parse::<civil::Date>()
                .and_then(|day| console.zone.to_timestamp(day.to_datetime(time_of_day)));
            let moment = moment.map_err(|_| {
                Error::invalid(field, Phrase::english("Use a day such as 2026-03-01."))
            })?;
            query.push(parameter.name(), moment.to_string());
        }
    }
    Ok(Filter::from_pairs(query.pairs())?)
}

/// Each question that has choices, with the label's name and the words of each choice.
pub fn choices(product: &Product) -> Vec<(&str, Vec<(String, &str)>)> {
    let mut groups = Vec::new();
    for question in &product.settings.questions {
        if !question.kind.has_choices() {
            continue;
        }
        let mut choices = Vec::new();
        for choice in &question.choices {
            choices.push((Label::answer(question, Some(choice)).name, choice.as_str()));
        }
        groups.push((question.label.as_str(), choices));
    }
    groups
}

/// The filter's parameters that the form has no field for. It sends them as hidden fields, since
/// dropping one would widen the filter.
pub fn unseen_parts(
    product: &Product,
    filter: &Filter,
    menus: &[Menu],
) -> Vec<(&'static str, String)> {
    let tick_boxes: Vec<_> = choices(product).into_iter().flat_map(|(_, group)| group).collect();
    let mut unseen = Vec::new();
    for (parameter, value) in filter.parameters() {
        let has_tick_box =
            parameter == Parameter::AnyAnswer && tick_boxes.iter().any(|(name, _)| *name == value);
        let has_menu = menus.iter().any(|menu| menu.parameter == parameter);
        if !has_tick_box && !has_menu && !IN_THE_FORM.contains(&parameter) {
            unseen.push((parameter.name(), value));
        }
    }
    unseen
}

pub fn sort_in_words(sort: &Sort) -> &'static str {
    match sort {
        Sort::Newest => "Newest first",
        Sort::Oldest => "Oldest first",
        Sort::Rank => "By rank",
        Sort::Referrals => "Most referrals first",
    }
}
