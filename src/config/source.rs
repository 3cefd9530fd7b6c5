//! Reads one setting at a time, with errors that name it.

use std::ops::RangeInclusive;

/// A setting that is wrong. The message never repeats its value, which may hold a password.
#[derive(Debug, thiserror::Error)]
#[error("{setting} must be {expected}")]
pub struct ConfigError {
    setting: &'static str,
    expected: String,
}

impl ConfigError {
    pub fn new(setting: &'static str, expected: impl Into<String>) -> Self {
        Self { setting, expected: expected.into() }
    }
}

pub struct Source<'a> {
    lookup: &'a dyn Fn(&str) -> Option<String>,
}

impl<'a> Source<'a> {
    pub fn new(lookup: &'a dyn Fn(&str) -> Option<String>) -> Self {
        Self { lookup }
    }

    /// A blank value counts as unset, since Compose files and `.env` templates leave those behind.
    pub fn text(&self, name: &str) -> Option<String> {
        let value = (self.lookup)(name)?;
        Some(value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    pub fn list(&self, name: &str) -> Option<Vec<String>> {
        let text = self.text(name)?;
        let items = text.split([',', ' ']).filter(|item| !item.is_empty());
        Some(items.map(str::to_owned).collect())
    }

    pub fn parse<T>(
        &self,
        name: &'static str,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>, ConfigError> {
        self.text(name)
            .map(|text| parse(&text).ok_or_else(|| ConfigError::new(name, expected)))
            .transpose()
    }

    pub fn number(
        &self,
        name: &'static str,
        range: RangeInclusive<u64>,
        default: u64,
    ) -> Result<u64, ConfigError> {
        let (least, most) = (range.start(), range.end());
        let expected = format!("a whole number from {least} to {most}, such as {default}");
        let parse = |text: &str| text.parse().ok().filter(|number| range.contains(number));
        Ok(self.parse(name, &expected, parse)?.unwrap_or(default))
    }

    pub fn choice(
        &self,
        name: &'static str,
        choices: &[&'static str],
    ) -> Result<Option<&'static str>, ConfigError> {
        self.parse(name, &format!("one of: {}", choices.join(", ")), |text| {
            choices.iter().copied().find(|choice| choice.eq_ignore_ascii_case(text))
        })
    }
}
