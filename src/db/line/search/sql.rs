//! Collects the arguments of a statement that is built from a filter.

use sqlx::any::{AnyArguments, AnyRow};
use sqlx::query::{QueryAs, QueryScalar};
use sqlx::{Any, Arguments, AssertSqlSafe, Encode, FromRow, Type};

use crate::Result;
use domain::line::label::Label;

/// A statement's arguments. Every value goes through here, and never into the text.
#[derive(Default)]
pub struct Sql {
    arguments: AnyArguments,
}

impl Sql {
    /// Adds an argument, and gives its placeholder.
    pub fn bind<'v>(&mut self, value: impl Encode<'v, Any> + Type<Any>) -> Result<String> {
        self.arguments.add(value).map_err(sqlx::Error::Encode)?;
        Ok(format!("${}", self.arguments.len()))
    }

    /// The condition that a row of `labels` is one of these, which must be of one kind.
    pub fn any_label(&mut self, table: &str, product: &str, labels: &[&Label]) -> Result<String> {
        let kind = self.bind(labels.first().map(|label| label.kind))?;
        let mut names = Vec::new();
        for label in labels {
            names.push(self.bind(&label.name)?);
        }
        Ok(format!(
            "{table}.product = {product} AND {table}.kind = {kind} AND {table}.name IN ({})",
            names.join(", ")
        ))
    }

    /// The statement is not kept prepared, since each filter has a text of its own.
    pub fn query_as<T>(self, text: String) -> QueryAs<'static, Any, T, AnyArguments>
    where
        T: for<'r> FromRow<'r, AnyRow>,
    {
        sqlx::query_as_with(AssertSqlSafe(text), self.arguments).persistent(false)
    }

    /// Like [`Sql::query_as`], for rows of one column.
    pub fn query_scalar<T>(self, text: String) -> QueryScalar<'static, Any, T, AnyArguments>
    where
        (T,): for<'r> FromRow<'r, AnyRow>,
    {
        sqlx::query_scalar_with(AssertSqlSafe(text), self.arguments).persistent(false)
    }
}

/// The `LIKE` pattern, with `ESCAPE '!'`, for any text that holds this.
pub fn holding(text: &str) -> String {
    format!("%{}%", text.replace('!', "!!").replace('%', "!%").replace('_', "!_"))
}
