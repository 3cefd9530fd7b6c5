//! Recognises what each column holds, by its name and its first values.

use crate::cells::{address_in, whole_number};
use crate::column_names::{ADDRESS_NAMES, NAMES, OUR_NAMES, TOOLS, Tool, source_field};
use crate::columns::{Column, Meaning};
use crate::row::Row;
use crate::standing::{self, Standing};
use crate::{DateOrder, dates, hints};
use domain::export::columns::{self, plain};
use domain::export::csv_cell::unguard;
use domain::line::source;
use domain::products::questions::MAX_LABEL_CHARS;

const EXAMPLES: usize = 3;

pub fn recognise(header: Option<&Row>, body: &[Row], width: usize) -> (Option<Tool>, Vec<Column>) {
    let values =
        |index| body.iter().map(move |row| row.cell(index)).filter(|cell| !cell.is_empty());
    let mut columns: Vec<Column> = Vec::new();
    for index in 0..width {
        let heading = header.map_or("", |row| unguard(row.cell(index)));
        let heading: String = heading.chars().take(MAX_LABEL_CHARS).collect();
        let name = match heading.as_str() {
            "" => format!("Column {}", index + 1),
            name if columns.iter().any(|column| column.name == name) => {
                format!("{name} {}", index + 1)
            }
            name => name.into(),
        };
        let examples =
            values(index).take(EXAMPLES).map(|value| value.chars().take(60).collect()).collect();
        columns.push(Column {
            name,
            meaning: Meaning::Answer,
            examples,
            misfit: None,
            is_chosen: false,
        });
    }
    let names: Vec<_> = columns.iter().map(|column| plain(&column.name)).collect();
    let has_all =
        |wanted: &[&str]| wanted.iter().all(|wanted| names.iter().any(|name| name == wanted));
    let tool = TOOLS.into_iter().find(|(_, marks)| has_all(marks)).map(|(tool, _)| tool);
    // Clerk's headings are common ones, so only its IDs identify it.
    let has_clerks_ids =
        || columns.iter().flat_map(|column| &column.examples).any(|it| it.starts_with("wle_"));
    let tool = tool.filter(|tool| *tool != Tool::Clerk || has_clerks_ids());
    let ours = tool == Some(Tool::Waitlist);

    let mut claims: Vec<(usize, Meaning)> = Vec::new();
    let mut unfilled_dates = Vec::new();
    let index_of = |wanted: &str| names.iter().position(|name| name == wanted);
    let address = if ours { index_of("email") } else { address_column(&names, body) };
    if let Some(index) = address {
        claims.push((index, Meaning::Address));
    }
    if ours {
        for (meaning, name) in OUR_NAMES {
            if let Some(index) = index_of(name) {
                claims.push((index, meaning));
            }
        }
    }
    for (meaning, known) in NAMES {
        // In our own export every other column is a question, whatever its name.
        let usable = |name: &&&str| match **name {
            "state" => tool.is_none(),
            name => !ours || columns::is_ours(name),
        };
        for index in known.iter().filter(usable).filter_map(|name| index_of(name)) {
            if meaning == Meaning::Date && !ours && values(index).next().is_none() {
                unfilled_dates.push((index, meaning));
            } else if ours || fits(meaning, &names[index], values(index)) {
                claims.push((index, meaning));
            } else if names[index] != "state" {
                columns[index].misfit = Some(meaning);
            }
        }
    }
    for (index, column) in columns.iter().enumerate() {
        // Elsewhere "referrer" is more often a person than a site.
        let is_source =
            source_field(&column.name).is_some_and(|field| ours || field != source::REFERRER);
        if is_source {
            claims.push((index, Meaning::Source));
        }
        // Missing an opt-out does the most harm, so any name that speaks of one will do.
        let is_opt_out = !ours
            && names[index].contains("unsubscribe")
            && !hints::names_something_besides_mail(&names[index])
            && !["reason", "link", "url", "token", "not", "never"]
                .iter()
                .any(|word| names[index].contains(word))
            && values(index).all(|value| standing::yes_or_no(value).is_some());
        if is_opt_out {
            claims.push((index, Meaning::Unsubscribed));
        }
        let is_yes_or_no = || values(index).all(|value| standing::yes_or_no(value).is_some());
        if !ours && hints::names_being_subscribed(&names[index]) && is_yes_or_no() {
            claims.push((index, Meaning::Subscribed));
        }
        // GetWaitlist takes people off its list by letting them in.
        if tool == Some(Tool::GetWaitlist) && names[index] == "removeddate" {
            claims.push((index, Meaning::Admitted));
        }
    }
    if !ours {
        let holds_dates = |index: &usize| {
            values(*index).next().is_some_and(|first| {
                dates::is_date(first) || dates::parse(first, DateOrder::DayFirst).is_some()
            })
        };
        let named = (0..width)
            .filter(|index| hints::names_the_sign_up(&names[*index]) && holds_dates(index));
        if let [only] = Vec::from_iter(named)[..] {
            claims.push((only, Meaning::Date));
        }
    }
    if header.is_none() {
        let all_dates = |index: &usize| {
            values(*index).next().is_some() && values(*index).all(dates::is_spelled_out)
        };
        claims.extend((0..width).find(all_dates).map(|index| (index, Meaning::Date)));
    }
    for (index, meaning) in claims.into_iter().chain(unfilled_dates) {
        let taken = meaning.is_single() && columns.iter().any(|column| column.meaning == meaning);
        if let Some(column) =
            columns.get_mut(index).filter(|column| column.meaning == Meaning::Answer && !taken)
        {
            column.meaning = meaning;
        }
    }
    (tool, columns)
}

/// Finds the address column by its name, or failing that as the column with the most addresses.
fn address_column(names: &[String], body: &[Row]) -> Option<usize> {
    let addresses =
        |index: usize| body.iter().filter(|row| address_in(row.cell(index)).is_ok()).count();
    let score = |index: usize| {
        let (name, count) = (names[index].as_str(), addresses(index));
        let named = ADDRESS_NAMES.contains(&name);
        let someone_else = ["refer", "friend", "invite"].iter().any(|word| name.contains(word));
        (count > 0, named, !someone_else, count, name == "username" || name.contains("mail"))
    };
    let best = (0..names.len()).rev().max_by_key(|index| score(*index))?;
    let (has_addresses, named, ..) = score(best);
    (has_addresses || named).then_some(best)
}

/// Whether a column's values bear its name out: a "Position" can be a job, and a "State" a place.
fn fits<'a>(meaning: Meaning, name: &str, values: impl Iterator<Item = &'a str>) -> bool {
    let mut values = values.peekable();
    let is_empty = values.peek().is_none();
    let mut fitting = |test: fn(&str) -> bool| is_empty || values.any(test);
    match meaning {
        Meaning::Status if name == "state" => {
            !is_empty && fitting(|value| Standing::from_status(&plain(value)).is_some())
        }

        Meaning::Position | Meaning::Referrals => {
            // Any number will do, so that one that cannot be read is reported.
            fitting(|value| {
                whole_number(value).is_some() || value.replace(',', ".").parse::<f64>().is_ok()
            })
        }
        Meaning::AnswersJson => fitting(|value| value.starts_with('{')),
        Meaning::ConfirmedDate => fitting(|value| {
            dates::parse(value, DateOrder::DayFirst).is_some() || dates::is_spelled_out(value)
        }),
        _ => true,
    }
}
