//! Signs of an opt-out within a cell, such as `UNSUBSCRIBED 3/4` or `{"unsubscribed":true}`.
//!
//! A sign is never certain, since "not unsubscribed" has one too. It makes the import ask.

use crate::hints::{self, Harmless};
use crate::standing::{Standing, yes_or_no};
use domain::export::columns::plain;

const QUOTES: [char; 2] = ['"', '\''];

/// The part of a cell that has a sign: one member of its JSON, or else all of it.
pub fn find(cell: &str) -> Option<&str> {
    if !cell.starts_with(['{', '[']) {
        return has_sign(cell).then_some(cell);
    }
    // Split and not parsed, since some tools write Python's spelling.
    let mut members = cell.split([',', '{', '}']).map(|it| it.trim_matches([' ', '[', '\n', '\r']));
    members.find(|member| has_sign(member))
}

fn has_sign(text: &str) -> bool {
    let member = text.split_once(':').filter(|(key, _)| key.trim_end().ends_with(QUOTES));
    let Some((key, value)) = member else { return speaks_of_opting_out(text) };
    let key = plain(key);
    let value = value.trim();
    let word = value.trim_matches(['"', '\'', '[', ']', ' ']);
    // With no value at all, an object follows.
    let is_unset = !value.is_empty() && matches!(word, "" | "null" | "None" | "none");
    let is_no = !word.is_empty() && !is_unset && yes_or_no(word) == Some(false);
    let key_says_so = if hints::names_an_opt_out(&key) {
        !is_unset && !is_no
    } else {
        is_no && hints::harmless_answer(&key, false) == Some(Harmless::Yes)
    };
    key_says_so || Standing::from_alarming_word(word).is_some() || speaks_of_opting_out(word)
}

fn speaks_of_opting_out(text: &str) -> bool {
    let text = text.to_lowercase();
    if matches!(text.as_str(), "stop" | "remove" | "removed" | "dnc") {
        return true;
    }
    // Everyone has a link to unsubscribe by.
    let prose = text.split_whitespace().filter(|it| !it.contains('@') && !it.contains("://"));
    let words = prose.flat_map(|it| it.split(|c: char| !c.is_alphabetic()));
    let mut last = ["", "", ""];
    for word in words.filter(|word| !word.is_empty()) {
        last = [last[1], last[2], word];
        if ends_in_opting_out(last) {
            return true;
        }
    }
    false
}

fn ends_in_opting_out(words: [&str; 3]) -> bool {
    const STARTS: [&str; 8] = [
        "unsubscri",
        "optout",
        "optedout",
        "hardbounce",
        "abgemeldet",
        "abmeld",
        "désabonn",
        "désinscri",
    ];
    match words {
        [_, _, "unsub" | "unsubbed" | "bounced" | "undeliverable" | "ausgetragen"]
        | [_, _, "blocklisted" | "blacklisted" | "suppressed"]
        | [_, "un" | "not", "subscribed"]
        | [_, "opt" | "opted" | "opting", "out"]
        | [_, "hard", "bounce"]
        | [_, "spam", "complaint"]
        | [_, "as", "spam"]
        | [_, "de", "baja"]
        | [_, "remove", "me"]
        | [_, "be", "removed"]
        | [_, "stop", "emailing" | "mailing" | "sending"]
        | ["no", "more", "email" | "emails" | "mail" | "mails"]
        | ["do", "not", "email" | "mail" | "contact" | "send" | "e"]
        | ["don", "t", "email" | "mail" | "contact" | "send" | "e"]
        | [_, "dont", "email" | "mail" | "contact" | "send" | "e"] => true,
        [_, _, word] => STARTS.iter().any(|start| word.starts_with(start)),
    }
}
