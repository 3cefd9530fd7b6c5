//! The fields of a query or a form.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::str::FromStr;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};

use app::Error;
use app::upload::Upload;
use i18n::Phrase;

/// Names and values in the order sent. Kept whole, so that a refused form can show them again.
#[derive(Debug, Clone, Default)]
pub struct Fields {
    values: Vec<(String, String)>,
    files: BTreeMap<String, Upload>,
}

impl Fields {
    pub fn parse(encoded: &[u8]) -> Self {
        url::form_urlencoded::parse(encoded).collect()
    }

    pub fn find(&self, name: &str) -> Option<&str> {
        self.all(name).into_iter().find(|value| !value.is_empty())
    }

    /// Empty where the field is missing.
    pub fn get(&self, name: &str) -> &str {
        self.find(name).unwrap_or_default()
    }

    pub fn all(&self, name: &str) -> Vec<&str> {
        self.values.iter().filter(|(key, _)| key == name).map(|(_, value)| value.as_str()).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    pub fn holds(&self, name: &str, value: &str) -> bool {
        self.all(name).contains(&value)
    }

    /// `None` where the field is missing or empty.
    pub fn parsed<T: FromStr>(&self, name: &str, expected: &str) -> Result<Option<T>, Error> {
        let wrong = |_| Error::invalid(name, Phrase::english(format!("Use {expected}.")));
        self.find(name).map(|text| text.trim().parse().map_err(wrong)).transpose()
    }

    /// Skipping a misspelt name would give the caller something that they did not ask for.
    pub fn refuse_other_names(&self, known: &[&[&str]]) -> Result<(), Error> {
        let known = known.concat();
        let Some((name, _)) = self.values.iter().find(|(name, _)| !known.contains(&&**name)) else {
            return Ok(());
        };
        let advice = format!("There is no such parameter. Use {}.", known.join(", "));
        Err(Error::invalid(name, Phrase::english(advice)))
    }

    pub fn file(&self, name: &str) -> Option<&Upload> {
        self.files.get(name).filter(|file| file.size() > 0)
    }

    /// Those that were chosen, by their fields' names.
    pub fn files(&self) -> Vec<(String, Upload)> {
        self.files.clone().into_iter().filter(|(_, file)| file.size() > 0).collect()
    }

    pub fn attach(&mut self, name: String, file: Upload) {
        self.files.insert(name, file);
    }

    pub fn only(&self, names: &[&str]) -> Self {
        self.values.iter().filter(|(name, _)| names.contains(&&**name)).cloned().collect()
    }

    pub fn without(&self, name: &str) -> Self {
        let values = self.values.iter().filter(|(key, _)| key != name).cloned().collect();
        Self { values, files: self.files.clone() }
    }

    /// The same for the same fields and files, however they were encoded.
    pub fn digest(&self) -> String {
        let mut hash = Sha256::new().chain_update(self.encode());
        for file in self.files.values() {
            hash.update(file.hash());
        }
        HEXLOWER.encode(&hash.finalize())
    }

    pub fn push(&mut self, name: impl Into<String>, value: impl AsRef<str>) {
        // PostgreSQL cannot store a NUL. Browsers make the same replacement.
        self.values.push((name.into(), value.as_ref().replace('\0', "\u{fffd}")));
    }

    pub fn extend(&mut self, more: &Self) {
        self.values.extend_from_slice(&more.values);
    }

    pub fn pairs(&self) -> &[(String, String)] {
        &self.values
    }

    pub fn encode(&self) -> String {
        url::form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.values).finish()
    }
}

impl<N: Into<String>, V: AsRef<str>> FromIterator<(N, V)> for Fields {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        let mut fields = Self::default();
        for (name, value) in pairs {
            fields.push(name, value);
        }
        fields
    }
}

pub struct Query(pub Fields);

impl Query {
    pub fn of(parts: &Parts) -> Fields {
        Fields::parse(parts.uri.query().unwrap_or_default().as_bytes())
    }
}

impl<S: Sync> FromRequestParts<S> for Query {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self(Self::of(parts)))
    }
}
