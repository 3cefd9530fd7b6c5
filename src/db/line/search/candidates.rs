//! Looks for a condition that so few entries match that a search can start from them.

use super::answer_text::AnswerText;
use super::sql::Sql;
use super::{FEW, Search};
use crate::products::figures;
use crate::{Conn, Result};
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::line::label::Label;
use domain::products::Slug;
use domain::referrals::code::GivenCode;

impl Search {
    /// Tries the cheapest conditions first. The whole filter is then applied to what it gives.
    pub(super) async fn few_candidates(&self, conn: &mut Conn) -> Result<Option<Vec<Id>>> {
        for group in self.filter.groups() {
            if group.iter().any(|label| label.is_direct()) {
                continue;
            }
            let mut count = 0;
            for label in &group {
                count += figures::get(conn, &self.product, label.kind.into(), &label.name).await?;
            }
            if count <= FEW {
                return self.few_with_any_label(conn, &group).await;
            }
        }
        if let Some(least @ 1..) = self.filter.min_referrals
            && let Some(ids) = self.few_referrers(conn, least).await?
        {
            return Ok(Some(ids));
        }
        // In order of date, the indexes of dates and statuses give the order too, and need no help.
        let has_dates = self.filter.joined_since.is_some() || self.filter.joined_until.is_some();
        let has_rare_status = self.filter.status.is_some() && self.with_status <= FEW;
        if !self.sort.is_by_date()
            && (has_dates || has_rare_status)
            && let Some(ids) = self.few_by_status_and_dates(conn).await?
        {
            return Ok(Some(ids));
        }
        if let Some(domain) = &self.filter.domain {
            let ids = containing(conn, &self.product, &format!("%{domain}")).await?;
            if ids.len() as i64 <= FEW {
                return Ok(Some(ids));
            }
        }
        match &self.answer_text {
            Some(text) => self.few_with_answer_text(conn, text).await,
            None => Ok(None),
        }
    }

    async fn few_with_any_label(
        &self,
        conn: &mut Conn,
        labels: &[&Label],
    ) -> Result<Option<Vec<Id>>> {
        let mut sql = Sql::default();
        let product = sql.bind(&self.product)?;
        let is_wanted = sql.any_label("l", &product, labels)?;
        fetch_if_few(conn, sql, format!("SELECT entry_id FROM labels l WHERE {is_wanted}")).await
    }

    async fn few_referrers(&self, conn: &mut Conn, least: i64) -> Result<Option<Vec<Id>>> {
        let mut sql = Sql::default();
        // The `referrals > 0` lets the planner use the index that holds only referrers.
        let text = format!(
            "SELECT id FROM entries WHERE product = {} AND referrals > 0 AND referrals >= {}",
            sql.bind(&self.product)?,
            sql.bind(least)?
        );
        fetch_if_few(conn, sql, text).await
    }

    async fn few_by_status_and_dates(&self, conn: &mut Conn) -> Result<Option<Vec<Id>>> {
        let mut sql = Sql::default();
        let mut text =
            format!("SELECT id FROM entries WHERE product = {}", sql.bind(&self.product)?);
        if let Some(status) = self.filter.status {
            text += &format!(" AND status = {}", sql.bind(status)?);
        }
        if let Some(time) = self.filter.joined_since {
            text += &format!(" AND created_at >= {}", sql.bind(time)?);
        }
        if let Some(time) = self.filter.joined_until {
            text += &format!(" AND created_at <= {}", sql.bind(time)?);
        }
        fetch_if_few(conn, sql, text).await
    }

    async fn few_with_answer_text(
        &self,
        conn: &mut Conn,
        words: &AnswerText,
    ) -> Result<Option<Vec<Id>>> {
        let mut sql = Sql::default();
        let product = sql.bind(&self.product)?;
        let has_words = words.condition(&mut sql)?;
        // The `|| ''` has the table read straight through, which is quicker than by any index.
        let text =
            format!("SELECT id FROM entries e WHERE {has_words} AND product || '' = {product}");
        fetch_if_few(conn, sql, text).await
    }
}

/// The IDs that a statement selects, or `None` if there are more than [`FEW`].
async fn fetch_if_few(conn: &mut Conn, sql: Sql, select: String) -> Result<Option<Vec<Id>>> {
    let text = format!("{select} LIMIT {}", FEW + 1);
    let ids: Vec<Id> = sql.query_scalar(text).fetch_all(conn).await?;
    if ids.len() as i64 > FEW {
        return Ok(None);
    }
    Ok(Some(ids))
}

/// The entries with this address or code.
pub async fn named_by(conn: &mut Conn, product: &Slug, text: &str) -> Result<Vec<Id>> {
    let code = GivenCode::from_code_or_link(text);
    // Each part of the `UNION` uses an index of its own.
    let exact = "SELECT id FROM entries WHERE product = $1 AND email_key = $2
                 UNION SELECT id FROM entries WHERE referral_code = $3 AND product = $1
                 UNION SELECT entry_id FROM aliases WHERE product = $1 AND code = $4";
    sqlx::query_scalar(exact)
        .bind(product)
        .bind(text.parse::<EmailAddress>().ok().map(|address| address.key()))
        .bind(code.as_ref().and_then(GivenCode::as_ours))
        .bind(code.map(|code| code.to_string()))
        .fetch_all(conn)
        .await
}

/// The entries whose address fits the pattern. It stops at just over [`FEW`] of them.
pub async fn containing(conn: &mut Conn, product: &Slug, like: &str) -> Result<Vec<Id>> {
    // The scan needs only the index of addresses, which is far smaller than the rows. Written as
    // a join, fetching the IDs would tempt PostgreSQL to read every row after all.
    let containing = "
        SELECT (SELECT id FROM entries WHERE product = $1 AND email_key = found.email_key)
        FROM (SELECT email_key FROM entries WHERE product = $1 AND email_key LIKE $2 ESCAPE '!'
            ORDER BY email_key LIMIT $3) AS found";
    sqlx::query_scalar(containing).bind(product).bind(like).bind(FEW + 1).fetch_all(conn).await
}
