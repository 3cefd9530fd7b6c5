//! The filter and the cursor in the query of a page of the list.

use super::filter_form;
use crate::Console;
use app::Error;
use domain::line::filter::Filter;
use domain::line::paging::Cursor;
use web::fields::Fields;
use web::paged::CURSOR;

pub(super) fn filtered(route: &str, filter: &Filter, after: Option<Cursor>) -> String {
    let after = after.map(|cursor| (CURSOR.into(), cursor.to_string()));
    match filter.to_pairs().into_iter().chain(after).collect::<Fields>().encode() {
        query if query.is_empty() => route.into(),
        query => format!("{route}?{query}"),
    }
}

pub fn asked_for(console: &Console) -> Result<(Filter, Option<Cursor>), Error> {
    let after = console.query.parsed(CURSOR, "a link to the next page")?;
    Ok((filter_form::read(console)?, after))
}

/// The route of the page that a selection was made on.
pub fn same_page(console: &Console) -> Result<String, Error> {
    asked_for(console).map(|(filter, after)| filtered("/entries", &filter, after))
}
