//! The parts of the list's filter that are folded away, and its dates in the owner's time zone.

use jiff::civil;

use crate::app::Error;
use crate::clock::Time;
use crate::domain::filter::Filter;
use crate::domain::label::Label;
use crate::domain::product::Product;
use crate::i18n::Phrase;
use crate::web::admin::console::Console;

/// Each date field, with the part of the filter that it sets and the time of day that it means.
const DAYS: [(&str, &str, civil::Time); 2] =
    [("first_day", "since", civil::Time::MIN), ("last_day", "until", civil::Time::MAX)];

pub fn day_of(console: &Console, time: Option<Time>) -> String {
    time.map(|time| time.in_zone(&console.zone).date().to_string()).unwrap_or_default()
}

/// A day that was left alone keeps its exact time, such as a flood's filter has.
pub fn read(console: &Console) -> Result<Filter, Error> {
    let mut query = console.query.clone();
    let given = Filter::from_pairs(query.pairs())?;
    for ((field, part, time_of_day), time) in
        DAYS.into_iter().zip([given.joined_since, given.joined_until])
    {
        let Some(day) = console.query.all(field).pop().filter(|day| *day != day_of(console, time))
        else {
            continue;
        };
        query = query.without(part);
        if !day.is_empty() {
            let moment = day
                .parse::<civil::Date>()
                .and_then(|day| console.zone.to_timestamp(day.to_datetime(time_of_day)));
            let moment = moment.map_err(|_| {
                Error::invalid(field, Phrase::english("Use a day such as 2026-03-01."))
            })?;
            query.push(part, moment.to_string());
        }
    }
    Ok(Filter::from_pairs(query.pairs())?)
}

/// Each question with choices, and for each of those its label's name and its words.
pub fn choices(product: &Product) -> Vec<(&str, Vec<(String, &str)>)> {
    let questions =
        product.settings.questions.iter().filter(|question| question.kind.has_choices());
    let group = questions.map(|question| {
        let choices = question
            .choices
            .iter()
            .map(|choice| (Label::answer(question, Some(choice)).name, choice.as_str()));
        (question.label.as_str(), choices.collect())
    });
    group.collect()
}

/// The parts of the filter that the form has no field for, and must not drop.
pub fn unseen_parts(product: &Product, filter: &Filter) -> Vec<(String, String)> {
    let offered = Vec::from_iter(
        choices(product).into_iter().flat_map(|(_, choices)| choices).map(|(name, _)| name),
    );
    let mut parts = filter.to_pairs();
    parts.retain(|(name, value)| match name.as_str() {
        "anyAnswer" => !offered.contains(value),
        name => ["network", "flood", "since", "until", "anySource", "anyTag"].contains(&name),
    });
    parts
}

pub fn is_unfolded(filter: &Filter) -> bool {
    Filter { search: None, answer_text: None, ..filter.clone() }.needs_a_scan()
}
