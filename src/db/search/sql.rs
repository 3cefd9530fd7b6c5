//! Builds a statement from a filter's parts.

use sqlx::any::AnyArguments;
use sqlx::{Any, Arguments, Encode, Type};

use crate::db::Result;
use crate::domain::label::Label;

/// A statement's arguments. Every value goes through here, and never into the text.
#[derive(Default)]
pub struct Sql {
    pub arguments: AnyArguments,
}

impl Sql {
    /// Gives the value's placeholder.
    pub fn bind<'v>(&mut self, value: impl Encode<'v, Any> + Type<Any>) -> Result<String> {
        self.arguments.add(value).map_err(sqlx::Error::Encode)?;
        Ok(format!("${}", self.arguments.len()))
    }

    /// For labels of one kind.
    pub fn any_label(&mut self, table: &str, product: &str, labels: &[&Label]) -> Result<String> {
        let kind = self.bind(labels.first().map(|label| label.kind))?;
        let names =
            labels.iter().map(|label| self.bind(&label.name)).collect::<Result<Vec<_>>>()?;
        Ok(format!(
            "{table}.product = {product} AND {table}.kind = {kind} AND {table}.name IN ({})",
            names.join(", ")
        ))
    }
}

/// The `LIKE` pattern, with `ESCAPE '!'`, for any text that holds this.
pub fn holding(text: &str) -> String {
    format!("%{}%", text.replace('!', "!!").replace('%', "!%").replace('_', "!_"))
}
