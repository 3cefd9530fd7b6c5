//! The filter and the place in the list that a page's query gives.

use super::filter_form;
use crate::Console;
use app::Error;
use domain::line::filter::Filter;
use domain::line::paging::Cursor;
use web::fields::Fields;
use web::paged::CURSOR;

/// The query parameter that holds the first person of the page after this one.
const BEFORE: &str = "before";

/// Where in the list a page is.
#[derive(Clone, Copy)]
pub enum Place {
    First,
    After(Cursor),
    Before(Cursor),
}

impl Place {
    pub fn read(query: &Fields) -> Result<Self, Error> {
        let after = query.parsed(CURSOR, "a link to the next page")?.map(Self::After);
        let before = query.parsed(BEFORE, "a link to the previous page")?.map(Self::Before);
        Ok(after.or(before).unwrap_or(Self::First))
    }

    /// The route of the list at this place.
    pub fn route(self, filter: &Filter) -> String {
        let mut query = Fields::from_iter(filter.to_pairs());
        match self {
            Self::First => {}
            Self::After(cursor) => query.push(CURSOR, cursor.to_string()),
            Self::Before(cursor) => query.push(BEFORE, cursor.to_string()),
        }
        with_query("/entries", &query)
    }
}

pub fn with_query(route: &str, query: &Fields) -> String {
    if query.pairs().is_empty() { route.into() } else { format!("{route}?{}", query.encode()) }
}

pub fn filtered(route: &str, filter: &Filter) -> String {
    with_query(route, &Fields::from_iter(filter.to_pairs()))
}

/// The route of the page that a selection was made on.
pub fn same_page(console: &Console) -> Result<String, Error> {
    Ok(Place::read(&console.query)?.route(&filter_form::read(console, &console.query)?))
}
