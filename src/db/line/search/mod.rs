//! Finds and counts the entries that match a filter.
//!
//! A search is quick when the database starts from the filter's rarest condition. The counters say
//! which that is, so the plan is made here rather than left to the database's planner.
//!
//! The statements hold the planner to that plan in two ways. Neither engine uses a column's index
//! for an expression, so `column || ''` and `column + 0` test a column without offering its index.
//! And SQLite reads the tables of a `CROSS JOIN` in the order written.

mod answer_text;
mod candidates;
mod conditions;
mod counts;
mod ids;
mod page;
mod plan;
pub mod quick;
mod sql;

use self::answer_text::AnswerText;
pub use self::page::Ranked;
use domain::id::Id;
use domain::line::filter::Filter;
use domain::line::label::Label;
use domain::line::paging::Sort;
use domain::products::Slug;

/// Up to this many candidates are fetched and sorted. With more, matches are common enough to be
/// met soon by walking the entries in order.
const FEW: i64 = 5000;

/// A filter with the plan for running it, which [`Search::plan`] makes.
pub struct Search {
    product: Slug,
    filter: Filter,
    sort: Sort,
    start: Start,
    /// Whether `start` leaves few entries to look at.
    is_narrow: bool,
    /// The filter's search, if it matches too many entries for `start` to list them.
    wide_search: Option<WideSearch>,
    answer_text: Option<AnswerText>,
    /// How many entries have the status that is wanted.
    with_status: i64,
    /// How many entries match, if the counters can tell.
    pub total: Option<i64>,
}

/// The rows that a statement begins with, and tests against the rest of the filter.
enum Start {
    /// These entries. The IDs are sorted and distinct.
    Ids(Vec<Id>),
    /// The entries that have this label.
    Label(Label),
    /// All of the product's entries.
    Entries,
}

impl Start {
    fn at(mut ids: Vec<Id>) -> Self {
        ids.sort_unstable();
        ids.dedup();
        Self::Ids(ids)
    }
}

struct WideSearch {
    /// The `LIKE` pattern for addresses.
    pattern: String,
    /// The entries whose whole address or code is the text, which the pattern may miss.
    named: Vec<Id>,
}
