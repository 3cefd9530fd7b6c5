//! A filter in words, for the console and the audit log.

use std::fmt;

use super::Filter;
use crate::line::label::Label;
use clock::Time;

/// Reads like `confirmed people tagged “vip”`. It quotes the search, which may be an address, so
/// the audit log takes [`Filter::discreet`].
impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let clauses = clauses(self).join(" and ");
        let people = match self.status {
            Some(status) => format!("{} people {clauses}", status.in_words()),
            None if clauses.is_empty() => "everyone".into(),
            None => format!("people {clauses}"),
        };
        f.write_str(people.trim_end())
    }
}

/// What follows the word "people": one clause for each condition.
fn clauses(filter: &Filter) -> Vec<String> {
    let Filter {
        search,
        answer_text,
        labels,
        min_referrals,
        max_referrals,
        domain,
        networks,
        flood,
        joined_since,
        joined_until,
        // The alternatives are read in their groups, and the status goes before "people".
        alternatives: _,
        status: _,
        sort: _,
        without_revoked: _,
        without_step: _,
    } = filter;
    let mut clauses = Vec::new();
    if let Some(text) = search {
        clauses.push(format!("matching “{text}”"));
    }
    if let Some(text) = answer_text {
        clauses.push(format!("with “{text}” in an answer"));
    }
    clauses.extend(labels.iter().map(Label::in_words));
    for group in filter.groups() {
        let choices: Vec<_> = group.into_iter().map(Label::in_words).collect();
        clauses.push(choices.join(" or "));
    }
    match (min_referrals, max_referrals) {
        (Some(min), Some(max)) => clauses.push(format!("with {min} to {max} referrals")),
        (Some(min), None) => clauses.push(format!("with {min} or more referrals")),
        (None, Some(0)) => clauses.push("with no referrals".into()),
        (None, Some(max)) => clauses.push(format!("with {max} or fewer referrals")),
        (None, None) => {}
    }
    if let Some(domain) = domain {
        clauses.push(format!("at {domain}"));
    }
    match networks.len() {
        0 => {}
        1 => clauses.push("from one network".into()),
        count => clauses.push(format!("from {count} networks")),
    }
    if flood.is_some() {
        clauses.push("that came with the flood".into());
    }
    if let Some(time) = joined_since {
        clauses.push(format!("that joined since {}", in_utc(*time)));
    }
    if let Some(time) = joined_until {
        clauses.push(format!("that joined by {}", in_utc(*time)));
    }
    clauses
}

fn in_utc(time: Time) -> String {
    time.to_string().replace('T', " ").replace('Z', " UTC")
}
