//! Lists the IDs of the entries that a search matches, for work on many of them.

use super::sql::Sql;
use super::{Search, Start};
use crate::{Conn, Result};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::line::filter::Filter;
use domain::line::life::Status;
use domain::line::paging::Sort;
use domain::products::Slug;

#[derive(Clone, Copy, row_derive::FromRow)]
pub struct Match {
    pub id: Id,
    pub status: Status,
    created_at: Time,
}

impl Search {
    /// Which of these entries match the filter.
    #[boxed]
    pub async fn among(
        conn: &mut Conn,
        product: &Slug,
        filter: Filter,
        mut ids: Vec<Id>,
    ) -> Result<Vec<Id>> {
        if filter.to_pairs().is_empty() {
            return Ok(ids);
        }
        let mut search = Self::by_counters(conn, product, filter, Sort::Oldest).await?;
        // A narrow search for an address is applied only through its start, which is replaced below.
        if let Start::Ids(found) = &search.start {
            ids.retain(|id| found.binary_search(id).is_ok());
        }
        let limit = ids.len() as i64;
        search.start = Start::at(ids);
        let page = search.page(conn, None, limit).await?;
        Ok(page.into_iter().map(|ranked| ranked.entry.id).collect())
    }

    /// The IDs of the matching entries by rank. The search must have been planned for that sort.
    #[boxed]
    pub async fn line(&self, conn: &mut Conn) -> Result<Vec<Id>> {
        let mut sql = Sql::default();
        let product = sql.bind(&self.product)?;
        let matching = self.matching(&mut sql, &product)?.text;
        // The `|| ''` keeps the planner from starting at the product's entries if the plan does not.
        let text = format!(
            "SELECT e.id FROM {matching} AND e.product || '' = {product}
             ORDER BY e.score, e.turn DESC"
        );
        sql.query_scalar(text).fetch_all(conn).await
    }

    /// The next matching entries, the oldest first. It reads far less of each than a page does.
    #[boxed]
    pub async fn matches_after(
        &self,
        conn: &mut Conn,
        after: Option<Match>,
        limit: usize,
    ) -> Result<Vec<Match>> {
        let mut sql = Sql::default();
        let product = sql.bind(&self.product)?;
        let mut matching = self.matching(&mut sql, &product)?;
        let date = matching.date;
        let id = matching.id;
        if let Some(last) = after {
            let last_date = sql.bind(last.created_at)?;
            let last_id = sql.bind(last.id)?;
            matching.and(format!("({date}, {id}) > ({last_date}, {last_id})"));
        }
        // The `|| ''` keeps the planner from starting at the product's entries if the plan does not.
        let text = format!(
            "SELECT e.id, e.status, {date} AS created_at FROM {} AND e.product || '' = {product}
             ORDER BY {date}, {id} LIMIT {limit}",
            matching.text
        );
        sql.query_as(text).fetch_all(conn).await
    }
}
