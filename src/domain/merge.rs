//! Merge fields in the owner's words, written like `{{ rank }}`.

use std::convert::Infallible;

use crate::i18n::Phrase;

/// Replaces each field by its value. Values are not searched for fields again.
fn substitute<E>(
    mut text: &str,
    mut value: impl FnMut(&str) -> Result<String, E>,
) -> Result<String, E> {
    let mut merged = String::new();
    while let Some((before, rest)) = text.split_once("{{") {
        let (name, after) = rest.split_once("}}").unwrap_or((rest, ""));
        merged.push_str(before);
        merged.push_str(&value(name.trim())?);
        text = after;
    }
    Ok(merged + text)
}

pub fn fill(text: &str, mut value: impl FnMut(&str) -> String) -> String {
    let Ok(merged) = substitute::<Infallible>(text, |name| Ok(value(name)));
    merged
}

/// Refuses a field that is not one of `known`, and says which are.
pub fn check(text: &str, known: &[impl AsRef<str>]) -> Result<(), Phrase> {
    let known: Vec<_> = known.iter().map(AsRef::as_ref).collect();
    let checked = substitute(text, |name| match known.contains(&name) {
        true => Ok(String::new()),
        false => Err(name.chars().take(40).collect::<String>()),
    });
    checked.map(drop).map_err(|name| {
        Phrase::english(format!(
            "There is no merge field {{{{ {name} }}}}. These exist: {}.",
            known.join(", ")
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_filled_once_and_unknown_ones_refused() {
        assert_eq!(
            fill("{{a}} and {{ b }}!", |name| format!("{{{{{name}}}}}?")),
            "{{a}}? and {{b}}?!"
        );
        assert!(check("Hi {{ rank }}", &["rank"]).is_ok());
        assert!(check("Hi {{ rnak }}", &["rank"]).unwrap_err().to_string().contains("rnak"));
        assert!(check("Hi {{ rank and so on", &["rank"]).is_err());
    }
}
