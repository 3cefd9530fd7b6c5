//! Lists a struct's fields as a table's columns, for statements that pass rows by position.

use serde::ser::SerializeSeq;
use sqlx::{Any, Type};

pub struct Column {
    pub name: &'static str,
    pub is_number: bool,
}

impl Column {
    /// The getter is never called. It only tells the compiler the field's type.
    pub fn of<S, T: Type<Any>>(name: &'static str, _: fn(&S) -> &T) -> Self {
        Self { name, is_number: T::type_info() == <i64 as Type<Any>>::type_info() }
    }
}

pub trait Columns {
    fn columns() -> Vec<Column>;

    /// Writes a cell for each of [`Columns::columns`], in that order.
    fn write_cells<S: SerializeSeq>(&self, row: &mut S) -> Result<(), S::Error>;
}

/// Implements [`Columns`] from one list. It does not compile if the list lacks a field.
macro_rules! columns {
    (@name $field:ident) => { stringify!($field) };
    (@name $field:ident $stored:literal) => { $stored };
    ($type:ident: $($field:ident $(as $stored:literal)?),* $(; without $($other:ident),*)?) => {
        impl $crate::columns::Columns for $type {
            fn columns() -> Vec<$crate::columns::Column> {
                vec![$($crate::columns::Column::of(columns!(@name $field $($stored)?), |it: &Self| &it.$field)),*]
            }

            fn write_cells<S: serde::ser::SerializeSeq>(&self, row: &mut S) -> Result<(), S::Error> {
                let Self { $($field,)* $($($other: _,)*)? } = self;
                $(row.serialize_element($field)?;)*
                Ok(())
            }
        }
    };
}
pub(crate) use columns;
