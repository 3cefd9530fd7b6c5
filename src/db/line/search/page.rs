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
/// condition for all of them would read a long tie from its start.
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
    /// Those with no referrals or no position, the oldest first.
    NoReferrals(Option<Cursor>),
}

impl IndexRange {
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
        let mut page = Vec::new();
        for range in IndexRange::following(after, self.sort) {
            let room = limit - page.len() as i64;
            // A filter that asks for referrals would walk all who have none in vain.
            let is_ruled_out = matches!(range, IndexRange::NoReferrals(_))
                && self.filter.min_referrals > Some(0)
                && !matches!(self.start, Start::Ids(_));
            if room > 0 && !is_ruled_out {
                page.extend(self.read_range(conn, range, room).await?);
            }
        }
        Ok(page)
    }

    async fn read_range(
        &self,
        conn: &mut Conn,
        range: IndexRange,
        limit: i64,
    ) -> Result<Vec<Ranked>> {
        let mut sql = Sql::default();
        let product = sql.bind(&self.product)?;
        let mut matching = self.matching(&mut sql, &product)?;
        self.keep_to_range(&mut sql, &mut matching, range)?;
        // The page is cut first, so that only its rows have their rank worked out.
        let text = format!(
            "SELECT e.*, {} AS rank FROM ({} FROM {} ORDER BY {} LIMIT {limit}) e
             WHERE e.product = {product} ORDER BY {}",
            rank_of_e!(),
            select_entry!(),
            matching.text,
            self.order_by(range, matching.date, matching.id),
            self.order_by(range, "e.created_at", "e.id"),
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
    ) -> Result<()> {
        match range {
            IndexRange::All => {}
            IndexRange::RestOfScore(cursor) => matching.and(format!(
                "e.score = {} AND e.turn < {}",
                sql.bind(cursor.score)?,
                sql.bind(cursor.turn)?
            )),
            IndexRange::BeyondScore(cursor) => {
                matching.and(format!("e.score > {}", sql.bind(cursor.score)?))
            }
            IndexRange::BeyondDate(cursor) => self.keep_beyond_date(sql, matching, cursor)?,
            IndexRange::RestOfReferrals(cursor) => matching.and(format!(
                "e.referrals > 0 AND e.referrals = {} AND e.position > {}",
                sql.bind(cursor.referrals)?,
                sql.bind(cursor.position)?
            )),
            // The `+ 0` keeps the planner off the index of positions.
            IndexRange::FewerReferrals(than) => matching.and(format!(
                "e.referrals > 0 AND e.referrals < {} AND e.position + 0 IS NOT NULL",
                sql.bind(than)?
            )),
            IndexRange::NoReferrals(after) => {
                // Each `+ 0` keeps the planner on the index of dates, which gives this order.
                matching.and("(e.referrals + 0 <= 0 OR e.position + 0 IS NULL)");
                if let Some(cursor) = after {
                    self.keep_beyond_date(sql, matching, cursor)?;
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
    ) -> Result<()> {
        let beyond = if self.sort == Sort::Newest { '<' } else { '>' };
        let date = sql.bind(cursor.created_at)?;
        let id = sql.bind(cursor.id)?;
        matching.and(format!("({}, {}) {beyond} ({date}, {id})", matching.date, matching.id));
        Ok(())
    }

    fn order_by(&self, range: IndexRange, date: &str, id: &str) -> String {
        match (self.sort, range) {
            (Sort::Newest, _) => format!("{date} DESC, {id} DESC"),
            (Sort::Oldest, _) | (Sort::Referrals, IndexRange::NoReferrals(_)) => {
                format!("{date}, {id}")
            }
            (Sort::Referrals, _) => "e.referrals DESC, e.position".into(),
            (Sort::Rank, _) => "e.score, e.turn DESC".into(),
        }
    }
}
