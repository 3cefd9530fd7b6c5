//! Reads one page of the entries that a search matches, with their ranks.

use super::conditions::Matching;
use super::sql::Sql;
use super::{Search, Start};
use crate::line::entries::select_entry;
use crate::line::ranks::rank_of_e;
use crate::{Conn, Result};
use domain::boxed;
use domain::line::entry::Entry;
use domain::line::paging::{Cursor, Sort};

#[derive(row_derive::FromRow)]
pub struct Ranked {
    #[sqlx(flatten)]
    pub entry: Entry,
    pub rank: Option<i64>,
}

/// A part of the order that is one range of an index. A page reads several in turn, since one
/// condition for all of them would read a long tie from its start. "Behind" and "beyond" are in the
/// [`Direction`] of reading.
#[derive(Clone, Copy)]
enum IndexRange {
    All,
    /// Those with the cursor's score, behind it.
    RestOfScore(Cursor),
    BeyondScore(Cursor),
    BeyondDate(Cursor),
    /// Those with as many referrals as the cursor, behind it.
    RestOfReferrals(Cursor),
    /// Those with fewer referrals than this, but some.
    FewerReferrals(i64),
    /// Those with more referrals than this, which is 0 or more.
    MoreReferrals(i64),
    /// Those with no referrals or no position, the oldest first.
    NoReferrals(Option<Cursor>),
}

#[derive(Clone, Copy)]
enum Direction {
    Forward,
    Backward,
}

impl Direction {
    /// The operators for "later" and "earlier" in a column that the list shows rising.
    fn operators(self) -> (char, char) {
        match self {
            Self::Forward => ('>', '<'),
            Self::Backward => ('<', '>'),
        }
    }

    /// The keywords for a column that the list shows rising, and for one that it shows falling.
    fn keywords(self) -> (&'static str, &'static str) {
        match self {
            Self::Forward => ("ASC", "DESC"),
            Self::Backward => ("DESC", "ASC"),
        }
    }
}

impl IndexRange {
    /// The ranges that come before a cursor, the nearest first.
    fn preceding(cursor: Cursor, sort: Sort) -> Vec<Self> {
        match sort {
            Sort::Referrals if cursor.referrals > 0 => {
                vec![Self::RestOfReferrals(cursor), Self::MoreReferrals(cursor.referrals)]
            }
            Sort::Referrals => vec![Self::NoReferrals(Some(cursor)), Self::MoreReferrals(0)],
            Sort::Rank | Sort::Newest | Sort::Oldest => Self::following(Some(cursor), sort),
        }
    }

    /// The ranges that follow a cursor, in their order.
    fn following(after: Option<Cursor>, sort: Sort) -> Vec<Self> {
        match (sort, after) {
            (Sort::Referrals, None) => {
                vec![Self::FewerReferrals(i64::MAX), Self::NoReferrals(None)]
            }
            (Sort::Referrals, Some(cursor)) if cursor.referrals > 0 => vec![
                Self::RestOfReferrals(cursor),
                Self::FewerReferrals(cursor.referrals),
                Self::NoReferrals(None),
            ],
            (Sort::Referrals, Some(_)) => vec![Self::NoReferrals(after)],
            (_, None) => vec![Self::All],
            (Sort::Rank, Some(cursor)) => {
                vec![Self::RestOfScore(cursor), Self::BeyondScore(cursor)]
            }
            (Sort::Newest | Sort::Oldest, Some(cursor)) => vec![Self::BeyondDate(cursor)],
        }
    }
}

impl Search {
    #[boxed]
    pub async fn page(
        &self,
        conn: &mut Conn,
        after: Option<Cursor>,
        limit: i64,
    ) -> Result<Vec<Ranked>> {
        let ranges = IndexRange::following(after, self.sort);
        self.read_ranges(conn, ranges, Direction::Forward, limit).await
    }

    /// The entries just before a cursor, the nearest first.
    #[boxed]
    pub async fn page_before(
        &self,
        conn: &mut Conn,
        before: Cursor,
        limit: i64,
    ) -> Result<Vec<Ranked>> {
        let ranges = IndexRange::preceding(before, self.sort);
        self.read_ranges(conn, ranges, Direction::Backward, limit).await
    }

    async fn read_ranges(
        &self,
        conn: &mut Conn,
        ranges: Vec<IndexRange>,
        direction: Direction,
        limit: i64,
    ) -> Result<Vec<Ranked>> {
        let mut page = Vec::new();
        for range in ranges {
            let room = limit - page.len() as i64;
            // A filter that asks for referrals would walk all who have none in vain.
            let is_ruled_out = matches!(range, IndexRange::NoReferrals(_))
                && self.filter.min_referrals > Some(0)
                && !matches!(self.start, Start::Ids(_));
            if room > 0 && !is_ruled_out {
                page.extend(self.read_range(conn, range, direction, room).await?);
            }
        }
        Ok(page)
    }

    async fn read_range(
        &self,
        conn: &mut Conn,
        range: IndexRange,
        direction: Direction,
        limit: i64,
    ) -> Result<Vec<Ranked>> {
        let mut sql = Sql::default();
        let product = sql.bind(&self.product)?;
        let mut matching = self.matching(&mut sql, &product)?;
        self.keep_to_range(&mut sql, &mut matching, range, direction)?;
        // The page is cut first, so that only its rows have their rank worked out.
        let text = format!(
            "SELECT e.*, {} AS rank FROM ({} FROM {} ORDER BY {} LIMIT {limit}) e
             WHERE e.product = {product} ORDER BY {}",
            rank_of_e!(),
            select_entry!(),
            matching.text,
            self.order_by(range, direction, matching.date, matching.id),
            self.order_by(range, direction, "e.created_at", "e.id"),
        );
        sql.query_as(text).fetch_all(conn).await
    }

    /// The index of referrals holds only rows with `referrals > 0`, so a range of it must say that
    /// in so many words, even where its other condition implies it.
    fn keep_to_range(
        &self,
        sql: &mut Sql,
        matching: &mut Matching,
        range: IndexRange,
        direction: Direction,
    ) -> Result<()> {
        let (later, earlier) = direction.operators();
        match range {
            IndexRange::All => {}
            IndexRange::RestOfScore(cursor) => matching.and(format!(
                "e.score = {} AND e.turn {earlier} {}",
                sql.bind(cursor.score)?,
                sql.bind(cursor.turn)?
            )),
            IndexRange::BeyondScore(cursor) => {
                matching.and(format!("e.score {later} {}", sql.bind(cursor.score)?))
            }
            IndexRange::BeyondDate(cursor) => {
                self.keep_beyond_date(sql, matching, cursor, direction)?
            }
            IndexRange::RestOfReferrals(cursor) => matching.and(format!(
                "e.referrals > 0 AND e.referrals = {} AND e.position {later} {}",
                sql.bind(cursor.referrals)?,
                sql.bind(cursor.position)?
            )),
            // The `+ 0` keeps the planner off the index of positions.
            IndexRange::FewerReferrals(than) => matching.and(format!(
                "e.referrals > 0 AND e.referrals < {} AND e.position + 0 IS NOT NULL",
                sql.bind(than)?
            )),
            IndexRange::MoreReferrals(than) => matching.and(format!(
                "e.referrals > 0 AND e.referrals > {} AND e.position + 0 IS NOT NULL",
                sql.bind(than)?
            )),
            IndexRange::NoReferrals(after) => {
                // Each `+ 0` keeps the planner on the index of dates, which gives this order.
                matching.and("(e.referrals + 0 <= 0 OR e.position + 0 IS NULL)");
                if let Some(cursor) = after {
                    self.keep_beyond_date(sql, matching, cursor, direction)?;
                }
            }
        }
        Ok(())
    }

    fn keep_beyond_date(
        &self,
        sql: &mut Sql,
        matching: &mut Matching,
        cursor: Cursor,
        direction: Direction,
    ) -> Result<()> {
        let (later, earlier) = direction.operators();
        let beyond = if self.sort == Sort::Newest { earlier } else { later };
        let date = sql.bind(cursor.created_at)?;
        let id = sql.bind(cursor.id)?;
        matching.and(format!("({}, {}) {beyond} ({date}, {id})", matching.date, matching.id));
        Ok(())
    }

    fn order_by(&self, range: IndexRange, direction: Direction, date: &str, id: &str) -> String {
        let (rising, falling) = direction.keywords();
        match (self.sort, range) {
            (Sort::Newest, _) => format!("{date} {falling}, {id} {falling}"),
            (Sort::Oldest, _) | (Sort::Referrals, IndexRange::NoReferrals(_)) => {
                format!("{date} {rising}, {id} {rising}")
            }
            (Sort::Referrals, _) => format!("e.referrals {falling}, e.position {rising}"),
            (Sort::Rank, _) => format!("e.score {rising}, e.turn {falling}"),
        }
    }
}
