//! Pages of entries that match a filter.
//!
//! A page is quick when the database starts from the filter's rarest part. The counters say which
//! that is, so the statement is built here rather than left to a planner.

use sqlx::any::AnyArguments;
use sqlx::{Any, Arguments, AssertSqlSafe, Encode, Type};

use super::entries::select_entry;
use super::ranks::rank_of_e;
use super::{Conn, Result, figures, products, rows, singles};
use crate::domain::address::EmailAddress;
use crate::domain::broadcast::SUBSCRIBED;
use crate::domain::entry::Entry;
use crate::domain::filter::{Cursor, Filter, Sort};
use crate::domain::id::Id;
use crate::domain::label::Label;
use crate::domain::life::Status;
use crate::domain::product::Slug;
use crate::domain::referral_code::GivenCode;

/// Up to this many candidates are fetched and sorted. With more, matches are common enough to be
/// met soon by walking the entries in order.
const FEW: i64 = 5000;

#[derive(sqlx::FromRow)]
pub struct Ranked {
    #[sqlx(flatten)]
    pub entry: Entry,
    pub rank: Option<i64>,
}

enum Start {
    Ids(Vec<Id>),
    Label(Label),
    Entries,
}

/// Where in the order to read.
enum Stretch {
    FromStart,
    RestOfTie(Cursor),
    BeyondScore(Cursor),
    BeyondDate(Cursor),
}

pub struct Search {
    product: Slug,
    filter: Filter,
    sort: Sort,
    start: Start,
    /// A `LIKE` pattern that is still to be applied, and the entries that match by their code.
    pattern: Option<(String, Vec<Id>)>,
    /// How many entries match, where the counters say.
    pub total: Option<i64>,
}

impl Search {
    pub async fn plan(
        conn: &mut Conn,
        product: &Slug,
        mut filter: Filter,
        sort: Sort,
    ) -> Result<Self> {
        let mut start = Start::Entries;
        let mut pattern = None;
        if sort == Sort::Rank {
            filter.status.get_or_insert(Status::Confirmed);
        }
        let counts = products::counts(conn, product).await?;
        let mut fewest = filter
            .status
            .map_or(counts.values().sum(), |status| *counts.get(&status).unwrap_or(&0));
        let mut by_counters = filter.labels.len() + usize::from(filter.status.is_some()) <= 1
            && !filter.without_revoked;
        for label in &filter.labels {
            let count = figures::get(conn, product, label.kind.into(), &label.name).await?;
            if count <= fewest {
                fewest = count;
                // Labels are in order of date, so for any other order they have to be few.
                start = if sort != Sort::Rank || count <= FEW {
                    Start::Label(label.clone())
                } else {
                    Start::Entries
                };
            }
        }
        if let Some(text) = &filter.search {
            by_counters = false;
            let like = format!(
                "%{}%",
                text.to_lowercase().replace('!', "!!").replace('%', "!%").replace('_', "!_")
            );
            let mut ids = named_by(conn, product, text).await?;
            // A whole address means one person, and must not widen to others once that one is gone.
            let containing = match text.parse::<EmailAddress>() {
                Ok(_) => Vec::new(),
                Err(_) => containing(conn, product, &like).await?,
            };
            if containing.len() as i64 <= FEW {
                ids.extend(containing);
                ids.sort_unstable();
                ids.dedup();
                start = Start::Ids(ids);
            } else {
                pattern = Some((like, ids));
            }
        }
        Ok(Self {
            product: product.clone(),
            filter,
            sort,
            start,
            pattern,
            total: by_counters.then_some(fewest),
        })
    }

    /// What follows `FROM` to give the matching entries as `e`, and the columns of their date and ID.
    fn matching(
        &self,
        sql: &mut Sql,
        product: &str,
    ) -> Result<(Vec<String>, &'static str, &'static str)> {
        let (from, date, id) = match &self.start {
            Start::Ids(ids) => {
                let ids = sql.bind(rows(&singles(ids))?)?;
                (
                    format!("jsonb_each({ids}) AS r CROSS JOIN entries e WHERE e.id = r.value->>0"),
                    "e.created_at",
                    "e.id",
                )
            }
            Start::Label(label) => {
                let label = sql.label("l", product, label)?;
                (
                    format!("labels l CROSS JOIN entries e WHERE {label} AND e.id = l.entry_id"),
                    "l.created_at",
                    "l.entry_id",
                )
            }
            Start::Entries => {
                (format!("entries e WHERE e.product = {product}"), "e.created_at", "e.id")
            }
        };

        let mut conditions = vec![from];
        match (self.filter.status, self.sort) {
            (Some(Status::Confirmed), Sort::Rank) => conditions.push("e.score IS NOT NULL".into()),
            (_, Sort::Rank) => conditions.push("false".into()),
            (Some(status), _) => conditions.push(format!("e.status = {}", sql.bind(status)?)),
            (None, _) => {}
        }
        for label in self
            .filter
            .labels
            .iter()
            .filter(|label| !matches!(&self.start, Start::Label(start) if start == *label))
        {
            let label = sql.label("o", product, label)?;
            conditions.push(format!(
                "(SELECT 1 FROM labels o WHERE {label} AND o.created_at = {date} AND o.entry_id = {id}) = 1"
            ));
        }
        if let Some((pattern, ids)) = &self.pattern {
            let (pattern, ids) = (sql.bind(pattern)?, sql.bind(rows(&singles(ids))?)?);
            conditions.push(format!(
        "(e.email_key LIKE {pattern} ESCAPE '!' OR e.id IN (SELECT value->>0 FROM jsonb_each({ids})))"
    ));
        }
        if self.filter.without_revoked {
            conditions.push("e.revoked_at IS NULL".into());
        }
        Ok((conditions, date, id))
    }

    /// How many of the matching entries a broadcast would reach.
    pub async fn count_subscribed(&self, conn: &mut Conn) -> Result<i64> {
        let mut sql = Sql::default();
        let product = sql.bind(&self.product)?;
        let statuses = SUBSCRIBED
            .into_iter()
            .filter(|status| self.filter.status.is_none_or(|wanted| wanted == *status));
        let statuses = sql.bind(rows(&singles(&Vec::from_iter(statuses)))?)?;
        let is_meant = format!("IN (SELECT value->>0 FROM jsonb_each({statuses}))");
        let text = if self.filter.labels.is_empty() && self.filter.search.is_none() {
            format!(
                "SELECT CAST(COALESCE(SUM(entries), 0) AS BIGINT) - (
                    SELECT COUNT(*) FROM entries WHERE product = {product} AND status {is_meant}
                    AND unsubscribed_at IS NOT NULL)
                 FROM entry_counts WHERE product = {product} AND status {is_meant}"
            )
        } else {
            // The `|| ''` keeps the planner from starting at the index of statuses.
            let matching = self.matching(&mut sql, &product)?.0.join(" AND ");
            format!(
                "SELECT COUNT(*) FROM {matching} AND e.unsubscribed_at IS NULL AND e.status || '' {is_meant}"
            )
        };
        sqlx::query_scalar_with(AssertSqlSafe(text), sql.arguments)
            .persistent(false)
            .fetch_one(conn)
            .await
    }

    pub async fn page(
        &self,
        conn: &mut Conn,
        after: Option<Cursor>,
        limit: i64,
    ) -> Result<Vec<Ranked>> {
        match (after, self.sort) {
            (None, _) => self.stretch(conn, Stretch::FromStart, limit).await,
            // Two ranges of the index. One condition for both would read a long tie from its start.
            (Some(cursor), Sort::Rank) => {
                let mut page = self.stretch(conn, Stretch::RestOfTie(cursor), limit).await?;
                let room = limit - page.len() as i64;
                page.extend(self.stretch(conn, Stretch::BeyondScore(cursor), room).await?);
                Ok(page)
            }
            (Some(cursor), _) => self.stretch(conn, Stretch::BeyondDate(cursor), limit).await,
        }
    }

    async fn stretch(&self, conn: &mut Conn, stretch: Stretch, limit: i64) -> Result<Vec<Ranked>> {
        let mut sql = Sql::default();
        let product = sql.bind(&self.product)?;
        let (mut conditions, date, id) = self.matching(&mut sql, &product)?;
        match stretch {
            Stretch::FromStart => {}
            Stretch::RestOfTie(Cursor { score, turn, .. }) => {
                conditions.push(format!(
                    "e.score = {} AND e.turn < {}",
                    sql.bind(score)?,
                    sql.bind(turn)?
                ));
            }
            Stretch::BeyondScore(cursor) => {
                conditions.push(format!("e.score > {}", sql.bind(cursor.score)?))
            }
            Stretch::BeyondDate(cursor) => {
                let beyond = if self.sort == Sort::Newest { '<' } else { '>' };
                let (last_date, last_id) = (sql.bind(cursor.created_at)?, sql.bind(cursor.id)?);
                conditions.push(format!("({date}, {id}) {beyond} ({last_date}, {last_id})"));
            }
        }

        let order = |date: &str, id: &str| match self.sort {
            Sort::Newest => format!("{date} DESC, {id} DESC"),
            Sort::Oldest => format!("{date}, {id}"),
            Sort::Rank => "e.score, e.turn DESC".into(),
        };
        // The page is cut first, so that only its rows have their rank worked out.
        let text = format!(
            "SELECT e.*, {} AS rank FROM ({} FROM {} ORDER BY {} LIMIT {limit}) e
             WHERE e.product = {product} ORDER BY {}",
            rank_of_e!(),
            select_entry!(),
            conditions.join(" AND "),
            order(date, id),
            order("e.created_at", "e.id"),
        );
        sqlx::query_as_with(AssertSqlSafe(text), sql.arguments)
            .persistent(false)
            .fetch_all(conn)
            .await
    }
}

/// The entries with this address or code.
async fn named_by(conn: &mut Conn, product: &Slug, text: &str) -> Result<Vec<Id>> {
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
async fn containing(conn: &mut Conn, product: &Slug, like: &str) -> Result<Vec<Id>> {
    // The scan needs only the index of addresses, which is far smaller than the rows. Written as
    // a join, fetching the IDs would tempt PostgreSQL to read every row after all.
    let containing = "
        SELECT (SELECT id FROM entries WHERE product = $1 AND email_key = found.email_key)
        FROM (SELECT email_key FROM entries WHERE product = $1 AND email_key LIKE $2 ESCAPE '!'
            ORDER BY email_key LIMIT $3) AS found";
    sqlx::query_scalar(containing).bind(product).bind(like).bind(FEW + 1).fetch_all(conn).await
}

/// A statement's arguments. Every value goes through here, and never into the text.
#[derive(Default)]
struct Sql {
    arguments: AnyArguments,
}

impl Sql {
    /// Gives the value's placeholder.
    fn bind<'v>(&mut self, value: impl Encode<'v, Any> + Type<Any>) -> Result<String> {
        self.arguments.add(value).map_err(sqlx::Error::Encode)?;
        Ok(format!("${}", self.arguments.len()))
    }

    fn label(&mut self, table: &str, product: &str, label: &Label) -> Result<String> {
        Ok(format!(
            "{table}.product = {product} AND {table}.kind = {} AND {table}.name = {}",
            self.bind(label.kind)?,
            self.bind(&label.name)?
        ))
    }
}
