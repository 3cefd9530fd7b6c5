//! What each value that bears on consent or state means. Where that is not certain, the owner says.

use crate::archive::STATUS_HEADING;
use crate::column_names::{Tool, names_the_status};
use crate::columns::{Column, Meaning, answer_key};
use crate::dates::A_DATE;
use crate::hints::{self, Harmless};
use crate::standing::{Standing, yes_or_no};
use crate::status_column::{StatusColumn, Verdict};
use crate::tally::{self, BLANK, Tally};
use crate::{Layout, Options};
use domain::export::columns::plain;
use domain::products::questions::Question;

/// The name shown for the status that the name of a file or a sheet gives to all its people.
pub const FILE_NAME: &str = "(name)";
/// The name shown for the status of a workbook's other sheets, where they list opt-outs.
pub const OTHER_SHEET: &str = "(sheet)";

/// These columns of Mailchimp's can be all ones and zeros without being a yes or a no.
const MAILCHIMPS_NUMBERS: [&str; 5] = ["memberrating", "gmtoff", "dstoff", "latitude", "longitude"];

/// Finds the two columns that Mailchimp leaves blank for contacts who never subscribed.
pub fn opt_in_columns(layout: &Layout) -> Vec<usize> {
    if !is_one_of_mailchimps_files(layout) {
        return Vec::new();
    }
    let named = |name| layout.columns.iter().position(|column| plain(&column.name) == name);
    ["optintime", "confirmtime"].into_iter().filter_map(named).collect()
}

/// Finds the layout's status columns, and applies the owner's choices to their values.
pub fn find_status_columns(
    layout: &mut Layout,
    tallies: &[Tally],
    opt_ins: &Tally,
    questions: &[Question],
    options: &Options,
) {
    let mut status_columns = of_other_sheets(layout);
    // Our own export says where each person stands, and its other columns are their answers.
    if !layout.is_ours() {
        status_columns.extend(of_rows(layout, tallies, opt_ins, questions, options));
    }
    for status_column in &mut status_columns {
        for choice in &options.values {
            if let Some(index) = status_column.verdict_meant_by(choice) {
                status_column.verdicts[index].standing = Some(choice.standing);
            }
        }
    }
    layout.status_columns = status_columns;
}

/// Makes a status column for each sheet of opt-outs, in the order of the sheets.
fn of_other_sheets(layout: &Layout) -> Vec<StatusColumn> {
    let sheets = layout.sheet.iter().flat_map(|sheet| &sheet.opt_out_sheets);
    let status_column = |(name, addresses): &(String, usize)| StatusColumn {
        name: OTHER_SHEET.into(),
        columns: Vec::new(),
        is_of_another_sheet: true,
        verdicts: vec![Verdict {
            value: name.trim().to_lowercase(),
            rows: *addresses as i64,
            // A sheet named "Cleaned" is as likely a list that someone has tidied.
            standing: if plain(name) == "cleaned" {
                None
            } else {
                Standing::from_alarming_word(name)
            },
        }],
    };
    sheets.map(status_column).collect()
}

fn of_rows(
    layout: &mut Layout,
    tallies: &[Tally],
    opt_ins: &Tally,
    questions: &[Question],
    options: &Options,
) -> Vec<StatusColumn> {
    let mut status_columns = Vec::from_iter(of_name(layout, tallies, options));
    if opt_ins.has(BLANK)
        && let Some(&first) = opt_in_columns(layout).first()
    {
        let guess = |value: &str| {
            Some(if value == BLANK { Standing::OptedOut } else { Standing::Confirmed })
        };
        status_columns.push(StatusColumn::new(
            &layout.columns[first].name,
            opt_in_columns(layout),
            opt_ins,
            guess,
        ));
    }
    for (index, tally) in tallies.iter().enumerate() {
        let Some(status_column) = of_column(layout, index, tally, questions) else { continue };
        if layout.columns[index].meaning == Meaning::Answer {
            layout.columns[index].meaning = Meaning::Status;
        }
        status_columns.push(status_column);
    }
    status_columns
}

/// Lists of people who have gone are often told from the others by their name alone.
fn of_name(layout: &Layout, tallies: &[Tally], options: &Options) -> Option<StatusColumn> {
    let name = plain(&options.name);
    let unconfirmed = name.contains("unconfirmed").then_some("unconfirmed");
    let word = hints::opt_out_list_word(&name).or(unconfirmed)?;
    let standing = if layout.tool != Some(Tool::Mailchimp) {
        None
    } else if word == "cleaned" {
        Some(Standing::Bounced)
    } else if name.starts_with(word) {
        Some(Standing::OptedOut)
    } else {
        None
    };
    let rows = tallies.first()?.values().map(|(_, count)| count).sum();
    let verdicts = vec![Verdict { value: word.into(), rows, standing }];
    Some(StatusColumn {
        name: FILE_NAME.into(),
        columns: Vec::new(),
        is_of_another_sheet: false,
        verdicts,
    })
}

fn of_column(
    layout: &Layout,
    index: usize,
    tally: &Tally,
    questions: &[Question],
) -> Option<StatusColumn> {
    let column @ Column { name, meaning, is_chosen, .. } = &layout.columns[index];
    let is_free_text = tally.is_free_text();
    let tally = &if is_free_text { tally.condensed() } else { tally.clone() };
    let with = |tally: &Tally, guess: &dyn Fn(&str) -> Option<Standing>| {
        StatusColumn::new(name, vec![index], tally, guess)
    };
    let yes_no = |when: bool, then: Standing| {
        with(tally, &|value| match answer(value) {
            Some(answer) => Some(if answer == when { then } else { Standing::Confirmed }),
            None => Standing::from_telling_word(&plain(value)),
        })
    };
    let says_who_confirmed = |it: &Column| {
        it.meaning == Meaning::Confirmed
            || (it.meaning == Meaning::Status && hints::names_only_a_status(&plain(&it.name)))
    };
    let has_alarms = tally.filled().any(tally::is_alarming);
    // Mailchimp has these columns only in its files of people who have gone.
    let opt_out_column = |other, then| {
        if is_one_of_mailchimps_files(layout) && layout.column(other).is_none() {
            Some(with(tally, &|value| (value != BLANK || tally.is_empty()).then_some(then)))
        } else if tally.is_empty() {
            None
        } else {
            Some(yes_no(true, then))
        }
    };
    match meaning {
        Meaning::Unsubscribed => opt_out_column(Meaning::Bounced, Standing::OptedOut),
        Meaning::Bounced => opt_out_column(Meaning::Unsubscribed, Standing::Bounced),
        // If nobody said yes, the column was more likely never used than refused by everyone.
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
            Some(with(tally, &|value| match value {
                BLANK => Some(Standing::Unconfirmed),
                _ => unless_alarming(value),
            }))
        }
        Meaning::Address if Standing::from_alarming_word(name).is_some() => {
            Some(with(&tally.condensed(), &|_| None))
        }
        // This is never certain: a tag, for one, may have been left on someone who has subscribed since.
        _ if meaning.is_single() && has_alarms => Some(with(&tally.condensed(), &unless_alarming)),
        Meaning::Status => Some(with(tally, &|value| guess(layout, name, tally, value))),
        Meaning::Answer if !is_chosen => {
            let heading = plain(name);
            let is_yes_or_no = tally.filled().all(|value| answer(value).is_some());
            let is_named = hints::harmless_answer(&heading, is_yes_or_no).is_some()
                && (!is_free_text || hints::names_an_opt_out(&heading));
            // Under a heading that we cannot read, a yes or a no can be anything.
            let is_unexplained = !is_free_text
                && tally.is_mostly_yes_or_no()
                && answer_key(column, questions).1.is_none();
            let may_be_status = has_alarms || is_named || is_unexplained;
            if !may_be_status || is_known_harmless(layout.tool, &heading, has_alarms) {
                return None;
            }
            let status_column = with(tally, &|value| guess(layout, name, tally, value));
            if status_column.is_harmless() { None } else { Some(status_column) }
        }
        _ => None,
    }
}

fn unless_alarming(value: &str) -> Option<Standing> {
    (!tally::is_alarming(value)).then_some(Standing::Confirmed)
}

/// Whether a column holds remarks, of which some have a sign of an opt-out. The rest say nothing.
fn holds_remarks(name: &str, tally: &Tally) -> bool {
    let is_status = |value: &str| Standing::from_status(&plain(value)).is_some();
    hints::harmless_answer(name, true).is_none()
        && !tally.is_mostly_yes_or_no()
        && !tally.filled().any(is_status)
        && tally.filled().any(tally::is_alarming)
}

/// Whether this is a single file of Mailchimp's, and not the merged files of its ZIP file.
fn is_one_of_mailchimps_files(layout: &Layout) -> bool {
    layout.tool == Some(Tool::Mailchimp)
        && layout.columns.iter().all(|column| column.name != STATUS_HEADING)
}

fn answer(value: &str) -> Option<bool> {
    yes_or_no(if value == BLANK { "" } else { value })
}

/// Columns that sound as if they were about mail, in tools where they are about something else.
fn is_known_harmless(tool: Option<Tool>, name: &str, has_alarms: bool) -> bool {
    match tool {
        Some(Tool::Substack) => name.contains("subscription") && !has_alarms,
        // Mailchimp fills the first two only for people whom the file marks as gone anyway.
        Some(Tool::Mailchimp) => {
            name.starts_with("unsub")
                || name.starts_with("clean")
                || MAILCHIMPS_NUMBERS.contains(&name)
        }
        _ => false,
    }
}

/// Gives a value's meaning only where it is certain. Someone who takes no text messages may want mail.
fn guess(layout: &Layout, heading: &str, tally: &Tally, value: &str) -> Option<Standing> {
    let name = plain(heading);
    if holds_remarks(&name, tally) {
        return unless_alarming(value);
    }
    let another_speaks_for_mail = !name.contains("mail")
        && !names_the_status(&name)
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
        return (hints::harmless_answer(&name, is_yes_or_no) == Some(harmless) && !is_code)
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
        _ if !hints::names_only_a_status(&name) => Standing::from_telling_word(&word),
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
