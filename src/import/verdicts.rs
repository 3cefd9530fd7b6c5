//! What each value that bears on consent or state means. Where that is not certain, the owner says.

use serde::{Deserialize, Serialize};

use super::archive::STATUS_HEADING;
use super::columns::{self, Column, Meaning, Tool};
use super::hints::{self, Harmless};
use super::reader::Row;
use super::standing::{Standing, yes_or_no};
use super::tally::{self, A_DATE, BLANK, OTHERS, Tally};
use super::{Layout, Options};
use crate::domain::export_columns::plain;

/// What the name of a file or a sheet goes by, where it says who is in it.
pub(super) const FILE_NAME: &str = "(name)";

/// The owner's word on one value. The column is given by its name or as `#3`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub column: String,
    pub value: String,
    pub standing: Standing,
}

#[derive(Debug, Clone)]
pub struct Verdict {
    pub value: String,
    pub rows: i64,
    /// `None` until the owner chooses.
    pub standing: Option<Standing>,
}

/// A column that bears on consent or state.
#[derive(Debug, Clone)]
pub struct Bearing {
    pub name: String,
    /// The first of these that is filled in counts. With none, all rows have the one value.
    columns: Vec<usize>,
    pub verdicts: Vec<Verdict>,
}

impl Bearing {
    fn new(
        name: &str,
        columns: Vec<usize>,
        tally: &Tally,
        guess: impl Fn(&str) -> Option<Standing>,
    ) -> Self {
        let verdict = |(value, rows): (&str, _)| Verdict {
            value: value.into(),
            rows,
            standing: guess(value),
        };
        let mut verdicts = Vec::from_iter(tally.values().map(verdict));
        verdicts.sort_by_key(|verdict| -verdict.rows);
        Self { name: name.into(), columns, verdicts }
    }

    pub(super) fn standing_of(&self, row: &Row) -> Option<Standing> {
        if let [only] = &self.verdicts[..] {
            return only.standing;
        }
        let value = tally::value_of(tally::gist(first_filled(row, &self.columns)));
        let find = |value: &str| self.verdicts.iter().find(|verdict| verdict.value == value);
        find(&value).or_else(|| find(OTHERS))?.standing
    }

    fn is_harmless(&self) -> bool {
        self.verdicts.iter().all(|verdict| verdict.standing == Some(Standing::Confirmed))
    }

    /// Whether the choice is about one of its values.
    pub fn takes(&self, choice: &Choice) -> bool {
        self.is_meant_by(choice)
            && self.verdicts.iter().any(|it| it.value == tally::value_of(choice.value.trim()))
    }

    fn is_meant_by(&self, choice: &Choice) -> bool {
        let numbered =
            self.columns.first().is_some_and(|index| choice.column == format!("#{}", index + 1));
        numbered || self.name.to_lowercase() == choice.column.trim().to_lowercase()
    }
}

pub(super) fn first_filled<'a>(row: &'a Row, columns: &[usize]) -> &'a str {
    columns
        .iter()
        .map(|index| row.cell(*index))
        .find(|cell| !tally::is_blank(cell))
        .unwrap_or_default()
}

/// Mailchimp leaves both of these blank for contacts who never subscribed.
pub(super) fn opt_in_columns(layout: &Layout) -> Vec<usize> {
    let named = |name| layout.columns.iter().position(|column| plain(&column.name) == name);
    let is_all_that_says = is_one_of_mailchimps_files(layout);
    ["optintime", "confirmtime"]
        .into_iter()
        .filter_map(named)
        .filter(|_| is_all_that_says)
        .collect()
}

/// Fills in the layout's bearings, and gives each column that has one a meaning to match.
pub(super) fn weigh(layout: &mut Layout, tallies: &[Tally], opt_ins: &Tally, options: &Options) {
    let mut bearings = Vec::from_iter(of_name(layout, tallies, options));
    if let Some(&first) = opt_in_columns(layout).first().filter(|_| opt_ins.has(BLANK)) {
        let guess = |value: &str| {
            Some(if value == BLANK { Standing::OptedOut } else { Standing::Confirmed })
        };
        bearings.push(Bearing::new(
            &layout.columns[first].name,
            opt_in_columns(layout),
            opt_ins,
            guess,
        ));
    }
    for (index, tally) in tallies.iter().enumerate() {
        let Some(bearing) = of_column(layout, index, tally) else { continue };
        if layout.columns[index].meaning == Meaning::Answer {
            layout.columns[index].meaning = Meaning::Status;
        }
        bearings.push(bearing);
    }
    for bearing in &mut bearings {
        for choice in
            Vec::from_iter(options.values.iter().filter(|choice| bearing.is_meant_by(choice)))
        {
            let value = tally::value_of(choice.value.trim());
            bearing
                .verdicts
                .iter_mut()
                .filter(|it| it.value == value)
                .for_each(|it| it.standing = Some(choice.standing));
        }
    }
    layout.bearings = bearings;
}

/// Lists of people who have gone are often told from the others by their name alone.
fn of_name(layout: &Layout, tallies: &[Tally], options: &Options) -> Option<Bearing> {
    let name = plain(&options.name);
    let says_so = [
        "unsub",
        "nonsub",
        "optout",
        "optedout",
        "cleaned",
        "bounce",
        "complain",
        "suppress",
        "blocklist",
        "blacklist",
        "unconfirmed",
    ];
    let word = says_so.into_iter().find(|word| name.contains(word))?;
    let standing = match word {
        _ if layout.tool != Some(Tool::Mailchimp) => None,
        "cleaned" => Some(Standing::Bounced),
        _ => Some(Standing::OptedOut).filter(|_| name.starts_with(word)),
    };
    let rows = tallies.first()?.values().map(|(_, count)| count).sum();
    let verdicts = vec![Verdict { value: word.into(), rows, standing }];
    Some(Bearing { name: FILE_NAME.into(), columns: Vec::new(), verdicts })
}

fn of_column(layout: &Layout, index: usize, tally: &Tally) -> Option<Bearing> {
    let Column { name, meaning, is_chosen, .. } = &layout.columns[index];
    let is_free_text = tally.is_free_text();
    let tally = &if is_free_text { tally.condensed() } else { tally.clone() };
    let with = |tally: &Tally, guess: &dyn Fn(&str) -> Option<Standing>| {
        Bearing::new(name, vec![index], tally, guess)
    };
    let yes_no = |when: bool, then: Standing| {
        with(tally, &|value| match answer(value) {
            Some(answer) => Some(if answer == when { then } else { Standing::Confirmed }),
            None => Standing::from_telling_word(&plain(value)),
        })
    };
    let says_who_confirmed = |it: &Column| {
        it.meaning == Meaning::Confirmed
            || (it.meaning == Meaning::Status && is_status(&plain(&it.name)))
    };
    let is_alarming = |value: &str| Standing::from_alarming_word(value).is_some();
    // Mailchimp has these columns only in its files of people who have gone.
    let way_out = |other, then| match is_one_of_mailchimps_files(layout)
        && layout.column(other).is_none()
    {
        true => Some(with(tally, &|value| (value != BLANK || tally.is_empty()).then_some(then))),
        false => (!tally.is_empty()).then(|| yes_no(true, then)),
    };
    match meaning {
        Meaning::Unsubscribed => way_out(Meaning::Bounced, Standing::OptedOut),
        Meaning::Bounced => way_out(Meaning::Unsubscribed, Standing::Bounced),
        // Nobody said yes: more likely a column that was never used than a list of refusals.
        Meaning::Subscribed | Meaning::Confirmed if tally.is_empty() => {
            Some(with(tally, &|_| None))
        }
        _ if tally.is_empty() => None,
        Meaning::Subscribed => Some(yes_no(false, Standing::OptedOut)),
        Meaning::Confirmed => Some(yes_no(false, Standing::Unconfirmed)),
        Meaning::Admitted => Some(yes_no(true, Standing::Admitted)),
        Meaning::ConfirmedDate
            if tally.has(BLANK)
                && layout.tool != Some(Tool::Mailchimp)
                && !layout.columns.iter().any(says_who_confirmed) =>
        {
            Some(with(tally, &|value| {
                Some(if value == BLANK { Standing::Unconfirmed } else { Standing::Confirmed })
            }))
        }
        // A tag may have been left on someone who has subscribed since.
        Meaning::Tags if tally.filled().any(is_alarming) => {
            Some(with(&tally.condensed(), &|value| {
                (!is_alarming(value)).then_some(Standing::Confirmed)
            }))
        }
        Meaning::Address if is_alarming(name) => Some(with(&tally.condensed(), &|_| None)),
        Meaning::Status => Some(with(tally, &|value| guess(layout, name, tally, value))),
        Meaning::Answer if !is_chosen => {
            let is_yes_or_no = tally.filled().all(|value| answer(value).is_some());
            let is_named = hints::bearing(&plain(name), is_yes_or_no).is_some()
                && !is_free_text
                && !is_known_harmless(layout.tool, &plain(name));
            let bearing = with(tally, &|value| guess(layout, name, tally, value));
            ((is_named || tally.filled().any(is_alarming)) && !bearing.is_harmless())
                .then_some(bearing)
        }
        _ => None,
    }
}

fn is_status(name: &str) -> bool {
    hints::names_a_status(name) || ["state", "subscribertype"].contains(&name)
}

/// As it came, and not read together with the others of its ZIP file.
fn is_one_of_mailchimps_files(layout: &Layout) -> bool {
    layout.tool == Some(Tool::Mailchimp)
        && layout.columns.iter().all(|column| column.name != STATUS_HEADING)
}

fn answer(value: &str) -> Option<bool> {
    yes_or_no(if value == BLANK { "" } else { value })
}

/// Columns that sound as if they were about mail, in tools where they are about something else.
fn is_known_harmless(tool: Option<Tool>, name: &str) -> bool {
    match tool {
        Some(Tool::Substack) => name.contains("subscription"),
        Some(Tool::Mailchimp) => name.starts_with("unsub") || name.starts_with("clean"),
        _ => false,
    }
}

/// Only what is certain. Someone who takes no text messages may well want mail.
fn guess(layout: &Layout, heading: &str, tally: &Tally, value: &str) -> Option<Standing> {
    let name = plain(heading);
    let another_speaks_for_mail = !name.contains("mail")
        && !columns::names_the_status(&name)
        && layout.columns.iter().any(|it| hints::names_consent_to_mail(&plain(&it.name)));
    let may_be_beside_the_point =
        another_speaks_for_mail || hints::names_something_besides_mail(&name);
    read(layout, heading, tally, value)
        .filter(|standing| *standing == Standing::Confirmed || !may_be_beside_the_point)
}

/// What a value means, if its column is about mail or the line.
fn read(layout: &Layout, heading: &str, tally: &Tally, value: &str) -> Option<Standing> {
    use Standing::{Admitted, Confirmed, OptedOut, Unconfirmed};
    let (name, word) = (plain(heading), plain(value));
    if let Some(answer) = answer(value) {
        let is_yes_or_no = tally.filled().all(|value| self::answer(value).is_some());
        let harmless = if answer { Harmless::Yes } else { Harmless::No };
        // A number under `status` is a code, and only its tool knows for what.
        let is_code = hints::names_a_status(&name) && value != A_DATE;
        return (hints::bearing(&name, is_yes_or_no) == Some(harmless) && !is_code)
            .then_some(Confirmed);
    }

    // A waitlist's `pending` people wait and its `active` ones are in. A mailing list means neither.
    let speaks_of = |words: &[&str]| tally.filled().any(|value| words.contains(&&*plain(value)));
    let is_a_waitlist = speaks_of(&[
        "applied",
        "waiting",
        "waitlisted",
        "approved",
        "accepted",
        "invited",
        "completed",
        "rejected",
        "admitted",
        "granted",
    ]);
    let is_a_mailing_list = speaks_of(&[
        "subscribed",
        "unsubscribed",
        "confirmed",
        "verified",
        "active",
        "cancelled",
        "bounced",
    ]);
    match (layout.tool, &*word) {
        _ if !is_status(&name) => Standing::from_telling_word(&word),
        (Some(Tool::Clerk), "pending") => Some(Confirmed),
        (Some(Tool::Clerk), "invited" | "completed")
        | (Some(Tool::Prefinery), "invited" | "active") => Some(Admitted),
        (Some(Tool::Listmonk), "enabled") => None,
        (Some(Tool::Kit), "inactive") => Some(Unconfirmed),
        (Some(Tool::Kit), "cold") => Some(Confirmed),
        (Some(Tool::Buttondown), "removed") => Some(OptedOut),
        (
            Some(Tool::Buttondown),
            "regular" | "premium" | "gifted" | "trialed" | "churning" | "churned" | "pastdue"
            | "unpaid" | "paused" | "upcoming",
        ) => Some(Confirmed),
        (_, "pending" | "active" | "enabled") if is_a_waitlist => None,
        (_, "pending") if !is_a_mailing_list => None,
        _ => Standing::from_status(&word),
    }
}
