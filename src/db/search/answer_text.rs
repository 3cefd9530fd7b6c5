//! Finds words in answers, which are stored as JSON.

use std::collections::BTreeSet;

use super::sql::{Sql, holding};
use crate::db::{Conn, Result, products, to_json};
use crate::domain::product::Slug;

pub struct AnswerText {
    operator: &'static str,
    /// Both engines can be blind to the case of ASCII letters alone, so other text has several.
    patterns: BTreeSet<String>,
    /// The questions' names that hold the words, and would match for everyone who answered.
    keys: Vec<String>,
}

impl AnswerText {
    pub async fn new(conn: &mut Conn, product: &Slug, text: &str) -> Result<Self> {
        let lower = text.to_lowercase();
        let capitalised = |word: &str| {
            let mut letters = word.chars();
            letters
                .next()
                .into_iter()
                .flat_map(char::to_uppercase)
                .chain(letters)
                .collect::<String>()
        };
        let titled = Vec::from_iter(lower.split(' ').map(capitalised)).join(" ");
        let mut patterns = BTreeSet::new();
        for spelling in [text, &lower, &text.to_uppercase(), &capitalised(&lower), &titled] {
            let quoted = to_json(&spelling.to_ascii_lowercase())?;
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

    /// For a row `e` of entries.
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
