//! Counts the entries that a search matches.

use super::sql::Sql;
use super::{Search, Start};
use crate::{Conn, Result, rows, singles};
use domain::boxed;
use domain::campaigns::broadcast::SUBSCRIBED;
use domain::line::life::Status;

impl Search {
    /// Whether so few entries can match that a page may count them.
    pub fn has_few_candidates(&self) -> bool {
        self.is_narrow || matches!(self.start, Start::Ids(_))
    }

    /// How many entries match, or `None` if only a long scan could tell.
    #[boxed]
    pub async fn quick_count(&self, conn: &mut Conn) -> Result<Option<i64>> {
        if self.total.is_some() || !self.has_few_candidates() {
            return Ok(self.total);
        }
        Ok(Some(self.count(conn).await?.iter().map(|(_, count)| count).sum()))
    }

    /// How many of the matching entries have each status, the commonest first.
    #[boxed]
    pub async fn count(&self, conn: &mut Conn) -> Result<Vec<(Status, i64)>> {
        let mut sql = Sql::default();
        let product = sql.bind(&self.product)?;
        let matching = self.matching(&mut sql, &product)?.text;
        // The `|| ''` keeps the planner from starting at the index of statuses for the grouping.
        let text = format!(
            "SELECT e.status || '', COUNT(*) FROM {matching} AND e.product = {product}
             GROUP BY 1 ORDER BY 2 DESC"
        );
        sql.query_as(text).fetch_all(conn).await
    }

    /// How many of the matching entries a broadcast would reach.
    #[boxed]
    pub async fn count_subscribed(&self, conn: &mut Conn) -> Result<i64> {
        let mut statuses = SUBSCRIBED.to_vec();
        if let Some(wanted) = self.filter.status {
            statuses.retain(|status| *status == wanted);
        }
        let mut sql = Sql::default();
        let product = sql.bind(&self.product)?;
        let statuses = sql.bind(rows(&singles(&statuses))?)?;
        let is_subscribed = format!("IN (SELECT value->>0 FROM jsonb_each({statuses}, '$'))");
        let text = if self.filter.labels.is_empty() && !self.filter.needs_a_scan() {
            // The counters have each status's total, so only the unsubscribed need counting.
            format!(
                "SELECT CAST(COALESCE(SUM(entries), 0) AS BIGINT) - (
                    SELECT COUNT(*) FROM entries WHERE product = {product} AND status {is_subscribed}
                    AND unsubscribed_at IS NOT NULL)
                 FROM entry_counts WHERE product = {product} AND status {is_subscribed}"
            )
        } else {
            let matching = self.matching(&mut sql, &product)?.text;
            // The `|| ''` keeps the planner from starting at the index of statuses.
            format!(
                "SELECT COUNT(*) FROM {matching}
                 AND e.unsubscribed_at IS NULL AND e.status || '' {is_subscribed}"
            )
        };
        sql.query_scalar(text).fetch_one(conn).await
    }
}
