//! Finds words in answers, which are stored as JSON.

use std::collections::BTreeSet;

use super::sql::{Sql, holding};
use crate::{Conn, Result, products, to_json};
use domain::boxed;
use domain::products::Slug;

pub struct AnswerText {
    operator: &'static str,
    /// One `LIKE` pattern for each usual spelling, since the engines may ignore the case of ASCII
    /// letters alone.
    patterns: BTreeSet<String>,
    /// The questions' names that hold the words, and would match for everyone who answered.
    keys: Vec<String>,
}

impl AnswerText {
    #[boxed]
    pub async fn new(conn: &mut Conn, product: &Slug, text: &str) -> Result<Self> {
        let lower = text.to_lowercase();
        let titled = Vec::from_iter(lower.split(' ').map(capitalised)).join(" ");
        let mut patterns = BTreeSet::new();
        for spelling in [text, &lower, &text.to_uppercase(), &capitalised(&lower), &titled] {
            let quoted = to_json(&spelling.to_ascii_lowercase())?;
            // The stored answers have JSON's escapes, so the pattern has them too, without the quotes.
            patterns.insert(holding(&quoted[1..quoted.len() - 1]));
        }
        let mut keys = Vec::new();
        if let Some(product) = products::get(conn, product).await? {
            keys.extend(product.settings.questions.into_iter().map(|question| question.key));
            keys.extend(product.settings.imported_answers);
        }
        keys.retain(|key| key.to_lowercase().contains(&lower));
        let operator = if conn.is_sqlite() { "LIKE" } else { "ILIKE" };
        Ok(Self { operator, patterns, keys })
    }

    /// The condition that the entry `e` has the words in an answer.
    pub fn condition(&self, sql: &mut Sql) -> Result<String> {
        let mut answers = String::from("e.answers");
        for key in &self.keys {
            answers = format!("replace({answers}, {}, '')", sql.bind(to_json(key)? + ":")?);
        }
        let mut tests = Vec::new();
        for pattern in &self.patterns {
            tests.push(format!("{answers} {} {} ESCAPE '!'", self.operator, sql.bind(pattern)?));
        }
        Ok(format!("({})", tests.join(" OR ")))
    }
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    match letters.next() {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => String::new(),
    }
}
