//! One page of a longer list, and the cursor that says where the next one starts.

use std::fmt;
use std::str::FromStr;

use clock::Time;
use domain::id::Id;

/// The query parameter that holds a cursor, in every list of the console and the management API.
pub const CURSOR: &str = "cursor";

pub struct Paged<T> {
    pub rows: Vec<T>,
    has_more: bool,
}

impl<T> Paged<T> {
    /// From up to one row more than a page holds, which tells whether another page follows.
    pub fn cut(mut rows: Vec<T>, size: usize) -> Self {
        let has_more = rows.len() > size;
        rows.truncate(size);
        Self { rows, has_more }
    }

    /// The row that the next page starts after, if there is such a page.
    pub fn continues_after(&self) -> Option<&T> {
        if self.has_more { self.rows.last() } else { None }
    }
}

/// The last row of a page, in a list that is sorted by a time and then by ID.
pub struct TimeCursor {
    pub time: Time,
    pub id: Id,
}

impl fmt::Display for TimeCursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}", self.time.millis(), self.id)
    }
}

impl FromStr for TimeCursor {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let (millis, id) = text.split_once('_').unwrap_or_default();
        Ok(Self { time: Time::from_millis(millis.parse()?), id: id.parse()? })
    }
}
