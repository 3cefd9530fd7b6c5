//! Merge fields in the owner's words, written like `{{ rank }}`. In `{{ answers.name | there }}`,
//! the words after the bar stand in for a value that is empty.

use i18n::Phrase;

/// The merge fields of a mail to someone who has confirmed, besides their answers.
pub const FIELDS: [&str; 6] =
    ["product", "position", "rank", "referrals", "share_url", "status_url"];
pub const ANSWER_PREFIX: &str = "answers.";

/// Replaces each field, given its name and its stand-in. Values are not searched for fields again.
pub fn replace(mut text: &str, mut value: impl FnMut(&str, &str) -> String) -> String {
    let mut merged = String::new();
    while let Some((before, rest)) = text.split_once("{{") {
        // A field that is never closed keeps its braces in its name, and so is unknown.
        let (field, after) = rest.split_once("}}").unwrap_or((&text[before.len()..], ""));
        let (name, stand_in) = field.split_once('|').unwrap_or((field, ""));
        merged.push_str(before);
        merged.push_str(&value(name.trim(), stand_in.trim()));
        text = after;
    }
    merged + text
}

pub fn fill(text: &str, value: impl Fn(&str) -> String) -> String {
    replace(text, |name, stand_in| {
        let value = value(name);
        if value.is_empty() { stand_in.into() } else { value }
    })
}

pub fn names(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    replace(text, |name, _| {
        names.push(name.into());
        String::new()
    });
    names
}

/// Refuses a field that is not one of `known`, and says which are.
pub fn check(text: &str, known: &[impl AsRef<str>]) -> Result<(), Phrase> {
    let known: Vec<_> = known.iter().map(AsRef::as_ref).collect();
    let Some(unknown) = names(text).into_iter().find(|name| !known.contains(&name.as_str())) else {
        return Ok(());
    };
    let name: String = unknown.chars().take(40).collect();
    let why = if name.starts_with("{{") {
        format!("The merge field that starts with {name} needs }}}} at its end.")
    } else {
        format!("There is no merge field {{{{ {name} }}}}. These exist: {}.", known.join(", "))
    };
    Err(Phrase::english(why))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_filled_once() {
        assert_eq!(
            fill("{{a}} and {{ b }}!", |name| format!("{{{{{name}}}}}?")),
            "{{a}}? and {{b}}?!"
        );
    }

    #[test]
    fn a_stand_in_takes_the_place_of_an_empty_value() {
        assert_eq!(fill("Hi {{ name | there }}", |_| String::new()), "Hi there");
        assert_eq!(fill("Hi {{ name | there }}", |_| "Ann".into()), "Hi Ann");
    }

    #[test]
    fn an_unknown_or_unclosed_field_is_refused() {
        assert!(check("Hi {{ rank | soon }}", &["rank"]).is_ok());
        assert!(check("Hi {{ rnak }}", &["rank"]).unwrap_err().to_string().contains("rnak"));
        assert!(check("Hi {{ rank", &["rank"]).unwrap_err().to_string().contains("needs }}"));
    }
}
