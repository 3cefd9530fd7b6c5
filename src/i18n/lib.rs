//! What visitors read, in their language. Each file in `locales/` is one language.

use std::borrow::{Borrow, Cow};
use std::fmt;
use std::sync::LazyLock;
use std::time::Duration;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use include_dir::{Dir, File, include_dir};
use unic_langid::LanguageIdentifier;

use clock::seconds_to_wait;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../locales");
static CATALOGS: LazyLock<Vec<Catalog>> = LazyLock::new(|| {
    let mut catalogs: Vec<_> = FILES.files().filter_map(Catalog::load).collect();
    catalogs.sort_by_key(|catalog| catalog.tag != "en");
    catalogs
});

struct Catalog {
    tag: &'static str,
    id: LanguageIdentifier,
    bundle: FluentBundle<FluentResource>,
}

impl Catalog {
    fn load(file: &'static File) -> Option<Self> {
        let tag = file.path().file_stem()?.to_str()?;
        let id: LanguageIdentifier = tag.parse().ok()?;
        let mut bundle = FluentBundle::new_concurrent(vec![id.clone()]);
        // Isolation marks would end up in subjects and plain-text mail.
        bundle.set_use_isolating(false);
        let resource = FluentResource::try_new(file.contents_utf8()?.to_owned()).ok()?;
        bundle.add_resource(resource).ok()?;

        let separator = format(&bundle, "thousands-separator", None)?.into_owned();
        let grouped = bundle.add_function("GROUPED", move |values, _| match values {
            [FluentValue::Number(number)] => group_digits(number.value as i64, &separator).into(),
            _ => FluentValue::Error,
        });
        grouped.ok()?;
        Some(Self { tag, id, bundle })
    }
}

fn format<'a>(
    bundle: &'a FluentBundle<FluentResource>,
    key: &str,
    arguments: Option<&FluentArgs>,
) -> Option<Cow<'a, str>> {
    let pattern = bundle.get_message(key)?.value()?;
    let mut errors = Vec::new();
    let text = bundle.format_pattern(pattern, arguments, &mut errors);
    errors.is_empty().then_some(text)
}

pub fn group_digits(number: i64, separator: &str) -> String {
    match number / 1000 {
        0 => number.to_string(),
        rest => format!("{}{separator}{:03}", group_digits(rest, separator), (number % 1000).abs()),
    }
}

/// Like `12%`. Some are never rounded to none, nor most to all.
pub fn percent(part: impl Borrow<i64>, whole: impl Borrow<i64>) -> String {
    let (part, whole) = (*part.borrow(), *whole.borrow().max(&1));
    match (100.0 * part as f64 / whole as f64).round() as i64 {
        0 if part > 0 => "<1%".into(),
        100 if part < whole => ">99%".into(),
        rounded => format!("{rounded}%"),
    }
}

/// One of the languages in `locales/`. The default is English.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Language(usize);

impl Language {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..CATALOGS.len()).map(Self)
    }

    /// The language for a tag such as `de`, `de-AT` or `de_AT`, if there is one.
    pub fn find(tag: &str) -> Option<Self> {
        // The tag ends many links, where people add a slash.
        let wanted: LanguageIdentifier = tag.trim().trim_end_matches('/').parse().ok()?;
        let exact = CATALOGS.iter().position(|catalog| catalog.id == wanted);
        let near = || CATALOGS.iter().position(|catalog| catalog.id.language == wanted.language);
        exact.or_else(near).map(Self)
    }

    /// The best language for an `Accept-Language` header.
    pub fn accepted(header: &str, is_offered: impl Fn(Self) -> bool) -> Option<Self> {
        let mut best: Option<(f32, Self)> = None;
        for range in header.split(',').take(32) {
            let (tag, weight) = range.split_once(';').unwrap_or((range, "q=1"));
            let weight = weight.trim().trim_start_matches("q=").parse().unwrap_or(0.0);
            if weight > best.map_or(0.0, |(weight, _)| weight)
                && let Some(language) = Self::find(tag)
                && is_offered(language)
            {
                best = Some((weight, language));
            }
        }
        best.map(|(_, language)| language)
    }

    pub fn tag(self) -> &'static str {
        CATALOGS.get(self.0).map_or("en", |catalog| catalog.tag)
    }

    pub fn say(self, key: &'static str) -> Phrase {
        Phrase::new(key).in_language(self)
    }
}

/// A message with its arguments, which becomes text when it is displayed.
#[derive(Debug, Clone, PartialEq)]
pub struct Phrase {
    language: Language,
    wording: Wording,
    arguments: Vec<(&'static str, Argument)>,
    is_for_applicants: bool,
}

#[derive(Debug, Clone, PartialEq)]
enum Wording {
    Key(&'static str),
    English(String),
}

#[derive(Debug, Clone, PartialEq)]
enum Argument {
    Text(String),
    Number(i64),
    Wait(Duration),
}

impl Phrase {
    pub fn new(key: &'static str) -> Self {
        Self {
            language: Language::default(),
            wording: Wording::Key(key),
            arguments: Vec::new(),
            is_for_applicants: false,
        }
    }

    /// Words for the owner or a programmer, which are not translated.
    pub fn english(text: impl fmt::Display) -> Self {
        Self { wording: Wording::English(text.to_string()), ..Self::new("") }
    }

    pub fn in_language(self, language: Language) -> Self {
        Self { language, ..self }
    }

    /// Where ranks are hidden, a message is replaced by the one whose key adds `-applying`, if
    /// there is one.
    pub fn for_applicants(self, is_for_applicants: bool) -> Self {
        Self { is_for_applicants, ..self }
    }

    pub fn text(self, name: &'static str, text: impl fmt::Display) -> Self {
        self.with(name, Argument::Text(text.to_string()))
    }

    pub fn number(self, name: &'static str, number: impl std::borrow::Borrow<i64>) -> Self {
        self.with(name, Argument::Number(*number.borrow()))
    }

    /// A length of time, spelled in the largest unit that suits it and rounded up.
    pub fn wait(self, name: &'static str, wait: impl std::borrow::Borrow<Duration>) -> Self {
        self.with(name, Argument::Wait(*wait.borrow()))
    }

    /// Like [`Phrase::wait`] but rounded down, so that whoever counts on it is not late.
    pub fn time_left(self, name: &'static str, left: impl std::borrow::Borrow<Duration>) -> Self {
        let seconds = left.borrow().as_secs();
        self.wait(name, Duration::from_secs(seconds - seconds % unit_for(seconds)))
    }

    /// Like [`Phrase::wait`] but rounded to the nearest, for an estimate.
    pub fn about(self, name: &'static str, wait: Duration) -> Self {
        let unit = unit_for(wait.as_secs());
        let units = wait.as_secs().saturating_add(unit / 2) / unit;
        self.wait(name, Duration::from_secs(units * unit))
    }

    fn with(mut self, name: &'static str, argument: Argument) -> Self {
        self.arguments.push((name, argument));
        self
    }

    pub fn duration(length: Duration) -> Self {
        let seconds = seconds_to_wait(length);
        let (key, unit) = match seconds {
            0..60 => ("seconds", 1),
            60..7200 if seconds != 3600 => ("minutes", 60),
            60..172_800 if seconds != 86_400 => ("hours", 3600),
            _ => ("days", 86_400),
        };
        Self::new(key).number("count", seconds.div_ceil(unit) as i64)
    }
}

/// The seconds in the unit that a length of time is spelled in.
fn unit_for(seconds: u64) -> u64 {
    match seconds {
        0..60 => 1,
        60..7200 => 60,
        7200..172_800 => 3600,
        _ => 86_400,
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = match &self.wording {
            Wording::Key(key) => key,
            Wording::English(text) => return f.write_str(text),
        };
        let mut arguments = FluentArgs::new();
        for (name, argument) in &self.arguments {
            match argument {
                Argument::Text(text) => arguments.set(*name, text.as_str()),
                Argument::Number(number) => arguments.set(*name, *number),
                Argument::Wait(wait) => {
                    let wait = Self::duration(*wait).in_language(self.language);
                    arguments.set(*name, wait.to_string());
                }
            }
        }
        let say = |key: &str| format(&CATALOGS.get(self.language.0)?.bundle, key, Some(&arguments));
        let text = if self.is_for_applicants {
            say(&format!("{key}-applying")).or_else(|| say(key))
        } else {
            say(key)
        };
        debug_assert!(text.is_some(), "cannot format the message {key}");
        f.write_str(text.as_deref().unwrap_or(key))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    #[test]
    fn only_none_is_0_percent_and_only_all_is_100() {
        let parts = [0, 1, 120, 999, 1000].map(|part| percent(part, 1000));
        assert_eq!(parts, ["0%", "<1%", "12%", ">99%", "100%"]);
    }

    /// Each message's key, with the variables that it uses.
    fn messages(file: &File) -> BTreeMap<String, BTreeSet<String>> {
        let mut messages = BTreeMap::<String, BTreeSet<String>>::new();
        let mut key = "";
        for line in file.contents_utf8().unwrap().lines().filter(|line| !line.starts_with('#')) {
            if line.starts_with(char::is_alphabetic) {
                key = line.split(' ').next().unwrap();
            }
            let variables = line.split('$').skip(1);
            let names = variables.map(|rest| rest.chars().take_while(char::is_ascii_alphabetic));
            messages.entry(key.into()).or_default().extend(names.map(String::from_iter));
        }
        messages
    }

    #[test]
    fn every_language_has_every_message_with_the_same_variables() {
        assert_eq!(Language::all().count(), FILES.files().count(), "a file does not parse");
        let english = messages(FILES.get_file("en.ftl").unwrap());
        for file in FILES.files() {
            let translated = messages(file);
            for key in english.keys().chain(translated.keys()) {
                assert_eq!(translated.get(key), english.get(key), "{key} in {:?}", file.path());
            }
        }
    }

    #[test]
    fn each_twin_for_applicants_has_its_message() {
        let english = messages(FILES.get_file("en.ftl").unwrap());
        let twins = english.keys().filter_map(|key| key.strip_suffix("-applying"));
        assert_eq!(Vec::from_iter(twins.filter(|key| !english.contains_key(*key))), [""; 0]);
    }

    #[test]
    fn accept_language_is_read_by_weight() {
        let tag = |header| Language::accepted(header, |_| true).map(Language::tag);
        assert_eq!(tag("de-AT,de;q=0.9,en;q=0.8"), Some("de"));
        assert_eq!(tag("ja, en;q=0.2, fr;q=0.7"), Some("fr"));
        assert_eq!(tag("es;q=0, *"), None);
        assert_eq!(tag(";;,=,q=NaN"), None);
    }

    #[test]
    fn numbers_and_waits_read_naturally() {
        assert_eq!(group_digits(-1_234_005, ","), "-1,234,005");
        let spelled = |seconds| Phrase::duration(Duration::from_secs(seconds)).to_string();
        assert_eq!(
            [1, 59, 61, 3600, 7201, 86_400, 604_800].map(spelled),
            ["1 second", "59 seconds", "2 minutes", "1 hour", "3 hours", "1 day", "7 days"]
        );
    }
}
