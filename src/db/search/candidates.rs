//! Looks for a part of a filter that so few entries match that a search can start from them.

use sqlx::AssertSqlSafe;

use super::sql::Sql;
use super::{FEW, Search};
use crate::db::{Conn, Result, figures};
use crate::domain::address::EmailAddress;
use crate::domain::id::Id;
use crate::domain::product::Slug;
use crate::domain::referral_code::GivenCode;

impl Search {
    /// Tries the cheapest parts first. The whole filter is applied to what it gives.
    pub(super) async fn few_candidates(&self, conn: &mut Conn) -> Result<Option<Vec<Id>>> {
        let (product, filter) = (&self.product, &self.filter);
        for group in filter.groups() {
            let mut count = 0;
            for label in &group {
                count += figures::get(conn, product, label.kind.into(), &label.name).await?;
            }
            if count <= FEW {
                let labelled = |sql: &mut Sql| {
                    Ok(format!(
                        "entry_id FROM labels l WHERE {}",
                        sql.any_label("l", "$1", &group)?
                    ))
                };
                return self.few(conn, labelled).await;
            }
        }
        if let Some(least @ 1..) = filter.min_referrals {
            let referrers = |sql: &mut Sql| {
                Ok(format!(
                    "id FROM entries WHERE product = $1 AND referrals > 0 AND referrals >= {}",
                    sql.bind(least)?
                ))
            };
            if let Some(ids) = self.few(conn, referrers).await? {
                return Ok(Some(ids));
            }
        }
        // In order of date, these two have an index that gives the order too.
        let has_dates = filter.joined_since.or(filter.joined_until).is_some();
        if !self.sort.is_by_date() && (has_dates || filter.status.is_some()) {
            let dated = |sql: &mut Sql| {
                let mut conditions = vec!["e.product = $1".into()];
                if let Some(status) = filter.status {
                    conditions.push(format!("e.status = {}", sql.bind(status)?));
                }
                conditions.extend(self.dates(sql, "e.created_at")?);
                Ok(format!("id FROM entries e WHERE {}", conditions.join(" AND ")))
            };
            if (has_dates || self.with_status <= FEW)
                && let Some(ids) = self.few(conn, dated).await?
            {
                return Ok(Some(ids));
            }
        }
        if let Some(domain) = &filter.domain {
            let ids = containing(conn, product, &format!("%{domain}")).await?;
            if ids.len() as i64 <= FEW {
                return Ok(Some(ids));
            }
        }
        let Some(text) = &self.answer_text else { return Ok(None) };
        // The `|| ''` has the table read straight through, which is quicker than by any index.
        self.few(conn, |sql| {
            Ok(format!("id FROM entries e WHERE {} AND product || '' = $1", text.condition(sql)?))
        })
        .await
    }

    /// `select` gives what follows `SELECT`, where `$1` is the product. `None` if it finds many.
    async fn few(
        &self,
        conn: &mut Conn,
        select: impl FnOnce(&mut Sql) -> Result<String>,
    ) -> Result<Option<Vec<Id>>> {
        let mut sql = Sql::default();
        sql.bind(&self.product)?;
        let text = format!("SELECT {} LIMIT {}", select(&mut sql)?, FEW + 1);
        let query = sqlx::query_scalar_with(AssertSqlSafe(text), sql.arguments);
        let ids = query.persistent(false).fetch_all(conn).await?;
        Ok(Some(ids).filter(|ids| ids.len() as i64 <= FEW))
    }
}

/// The entries with this address or code.
pub(super) async fn named_by(conn: &mut Conn, product: &Slug, text: &str) -> Result<Vec<Id>> {
    let code = GivenCode::from_code_or_link(text);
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

/// Those whose address fits the pattern, or just over [`FEW`] of them.
pub(super) async fn containing(conn: &mut Conn, product: &Slug, like: &str) -> Result<Vec<Id>> {
    // The scan needs only the index of addresses, which is far smaller than the rows. Written as
    // a join, fetching the IDs would tempt PostgreSQL to read every row after all.
    let containing = "
        SELECT (SELECT id FROM entries WHERE product = $1 AND email_key = found.email_key)
        FROM (SELECT email_key FROM entries WHERE product = $1 AND email_key LIKE $2 ESCAPE '!'
            ORDER BY email_key LIMIT $3) AS found";
    sqlx::query_scalar(containing).bind(product).bind(like).bind(FEW + 1).fetch_all(conn).await
}
