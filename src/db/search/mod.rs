//! Pages of entries that match a filter.
//!
//! A page is quick when the database starts from the filter's rarest part. The counters say which
//! that is, so the statement is built here rather than left to a planner.

mod answer_text;
mod candidates;
mod sql;

use sqlx::AssertSqlSafe;

use self::answer_text::AnswerText;
use self::candidates::{containing, named_by};
use self::sql::{Sql, holding};

use super::entries::select_entry;
use super::ranks::rank_of_e;
use super::waves::is_passed_over;
use super::{Conn, Result, figures, products, rows, singles};
use crate::clock::Time;
use crate::domain::address::EmailAddress;
use crate::domain::broadcast::SUBSCRIBED;
use crate::domain::entry::Entry;
use crate::domain::filter::Filter;
use crate::domain::flood::FloodBounds;
use crate::domain::id::Id;
use crate::domain::label::Label;
use crate::domain::life::Status;
use crate::domain::paging::{Cursor, Sort};
use crate::domain::product::Slug;

/// Up to this many candidates are fetched and sorted. With more, matches are common enough to be
/// met soon by walking the entries in order.
const FEW: i64 = 5000;

#[derive(row_derive::FromRow)]
pub struct Ranked {
    #[sqlx(flatten)]
    pub entry: Entry,
    pub rank: Option<i64>,
}

#[derive(Clone, Copy, row_derive::FromRow)]
pub struct Match {
    pub id: Id,
    pub status: Status,
    created_at: Time,
}

enum Start {
    Ids(Vec<Id>),
    Label(Label),
    Entries,
}

impl Start {
    fn at(mut ids: Vec<Id>) -> Self {
        ids.sort_unstable();
        ids.dedup();
        Self::Ids(ids)
    }
}

/// Where in the order to read.
enum Stretch {
    FromStart,
    RestOfTie(Cursor),
    BeyondScore(Cursor),
    BeyondDate(Cursor),
    /// Those with as many referrals as the cursor, behind it.
    RestOfReferrals(Cursor),
    /// Those with fewer referrals than this, but some.
    FewerReferrals(i64),
    NoReferrals(Option<Cursor>),
}

pub struct Search {
    product: Slug,
    filter: Filter,
    sort: Sort,
    start: Start,
    /// Whether its start leaves few to look at.
    is_narrow: bool,
    /// A `LIKE` pattern that is still to be applied, and the entries that match by their code.
    pattern: Option<(String, Vec<Id>)>,
    answer_text: Option<AnswerText>,
    /// How many entries have the status that is wanted.
    with_status: i64,
    /// How many entries match, where the counters say.
    pub total: Option<i64>,
}

impl Search {
    pub async fn plan(conn: &mut Conn, product: &Slug, filter: Filter, sort: Sort) -> Result<Self> {
        let mut search = Self::by_counters(conn, product, filter, sort).await?;
        if !search.is_narrow
            && let Some(ids) = search.few_candidates(conn).await?
        {
            search.start = Start::at(ids);
        }
        Ok(search)
    }

    /// Which of these entries match.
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
        if let Start::Ids(found) = &search.start {
            ids.retain(|id| found.binary_search(id).is_ok());
        }
        let limit = ids.len() as i64;
        search.start = Start::at(ids);
        Ok(search
            .page(conn, None, limit)
            .await?
            .into_iter()
            .map(|ranked| ranked.entry.id)
            .collect())
    }

    async fn by_counters(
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
        let with_status = fewest;
        let by_counters = filter.labels.len() + usize::from(filter.status.is_some()) <= 1
            && !filter.needs_a_scan();
        for label in &filter.labels {
            let count = figures::get(conn, product, label.kind.into(), &label.name).await?;
            if count <= fewest {
                fewest = count;
                // Labels are in order of date, so for any other order they have to be few.
                start = if sort.is_by_date() || count <= FEW {
                    Start::Label(label.clone())
                } else {
                    Start::Entries
                };
            }
        }
        if let Some(text) = &filter.search {
            let like = holding(&text.to_lowercase());
            let mut ids = named_by(conn, product, text).await?;
            // A whole address means one person, and must not widen to others once that one is gone.
            let containing = match text.parse::<EmailAddress>() {
                Ok(_) => Vec::new(),
                Err(_) => containing(conn, product, &like).await?,
            };
            if containing.len() as i64 <= FEW {
                ids.extend(containing);
                start = Start::at(ids);
            } else {
                pattern = Some((like, ids));
            }
        }
        let answer_text = match &filter.answer_text {
            Some(text) => Some(AnswerText::new(conn, product, text).await?),
            None => None,
        };
        let is_narrow = match start {
            Start::Ids(_) => true,
            Start::Label(_) => fewest <= FEW,
            Start::Entries => sort.is_by_date() && fewest <= FEW,
        };
        Ok(Self {
            product: product.clone(),
            filter,
            sort,
            start,
            is_narrow,
            pattern,
            answer_text,
            with_status,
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
                    format!(
                        "jsonb_each({ids}, '$') AS r CROSS JOIN entries e WHERE e.id = r.value->>0"
                    ),
                    "e.created_at",
                    "e.id",
                )
            }
            Start::Label(label) => {
                let label = sql.any_label("l", product, &[label])?;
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
            // The `|| ''` keeps the planner on the index of referrals.
            (Some(status), Sort::Referrals) => {
                conditions.push(format!("e.status || '' = {}", sql.bind(status)?))
            }
            (Some(status), _) => conditions.push(format!("e.status = {}", sql.bind(status)?)),
            (None, _) => {}
        }
        let others = self
            .filter
            .labels
            .iter()
            .filter(|label| !matches!(&self.start, Start::Label(start) if start == *label));
        for group in others.map(|label| vec![label]).chain(self.filter.groups()) {
            let labels = sql.any_label("o", product, &group)?;
            conditions.push(format!(
"(SELECT 1 FROM labels o WHERE {labels} AND o.created_at = {date} AND o.entry_id = {id} LIMIT 1) = 1"
));
        }
        if let Some(text) = &self.answer_text {
            conditions.push(text.condition(sql)?);
        }
        // The `+ 0` keeps the planner on the index that gives the order.
        for (bound, count) in [(">=", self.filter.min_referrals), ("<=", self.filter.max_referrals)]
        {
            if let Some(count) = count {
                conditions.push(format!("e.referrals + 0 {bound} {}", sql.bind(count)?));
            }
        }
        if let Some((pattern, ids)) = &self.pattern {
            let (pattern, ids) = (sql.bind(pattern)?, sql.bind(rows(&singles(ids))?)?);
            conditions.push(format!(
        "(e.email_key LIKE {pattern} ESCAPE '!' OR e.id IN (SELECT value->>0 FROM jsonb_each({ids}, '$')))"
    ));
        }
        // A domain has no character that means something to `LIKE`.
        if let Some(domain) = &self.filter.domain {
            let (at, below) =
                (sql.bind(format!("%@{domain}"))?, sql.bind(format!("%@%.{domain}"))?);
            conditions.push(format!("(e.email_key LIKE {at} OR e.email_key LIKE {below})"));
        }
        if !self.filter.networks.is_empty() {
            let hashes = self
                .filter
                .networks
                .iter()
                .map(|hash| sql.bind(hash))
                .collect::<Result<Vec<_>>>()?;
            conditions.push(format!("e.network_hash || '' IN ({})", hashes.join(", ")));
        }
        conditions.extend(self.dates(sql, date)?);
        if let Some(bounds) = &self.filter.flood {
            conditions.extend(Self::within_flood(sql, bounds)?);
        }
        if let Some(step) = self.filter.without_step {
            conditions.push(format!(
                "(SELECT 1 FROM step_people WHERE entry_id = e.id AND step_id = {}) IS NULL",
                sql.bind(step)?
            ));
        }
        if self.filter.without_revoked {
            conditions.push(concat!("NOT (", is_passed_over!(), ")").into());
        }
        Ok((conditions, date, id))
    }

    fn dates(&self, sql: &mut Sql, date: &str) -> Result<Vec<String>> {
        let bounds =
            [(">=", self.filter.joined_since), ("<=", self.filter.joined_until)].into_iter();
        let given = bounds.filter_map(|(bound, time)| Some((bound, time?)));
        given.map(|(bound, time)| Ok(format!("{date} {bound} {}", sql.bind(time)?))).collect()
    }

    /// Only a public join has a network. Each `|| ''` keeps the planner on the index of the order.
    fn within_flood(sql: &mut Sql, bounds: &FloodBounds) -> Result<Vec<String>> {
        let mut surges = Vec::new();
        for &(first, last) in &bounds.surges {
            surges.push(format!("e.id || '' BETWEEN {} AND {}", sql.bind(first)?, sql.bind(last)?));
        }
        let mut conditions =
            vec!["e.network_hash || '' IS NOT NULL".into(), format!("({})", surges.join(" OR "))];
        if let Some(time) = bounds.mailed_by {
            conditions.push(format!(
                "(SELECT MIN(finished_at + 0) FROM outbox
                  WHERE entry_id = e.id AND state || '' IN ('sent', 'failed')) <= {}",
                sql.bind(time)?
            ));
        }
        Ok(conditions)
    }

    /// The IDs of the matching entries by rank, for a search with that sort.
    pub async fn line(&self, conn: &mut Conn) -> Result<Vec<Id>> {
        let mut sql = Sql::default();
        let product = sql.bind(&self.product)?;
        let matching = self.matching(&mut sql, &product)?.0.join(" AND ");
        let text = format!(
            "SELECT e.id FROM {matching} AND e.product || '' = {product} ORDER BY e.score, e.turn DESC"
        );
        sqlx::query_scalar_with(AssertSqlSafe(text), sql.arguments)
            .persistent(false)
            .fetch_all(conn)
            .await
    }

    /// The next matching entries, the oldest first. It reads far less of each than a page does.
    pub async fn matches_after(
        &self,
        conn: &mut Conn,
        after: Option<Match>,
        limit: usize,
    ) -> Result<Vec<Match>> {
        let mut sql = Sql::default();
        let product = sql.bind(&self.product)?;
        let (mut conditions, date, id) = self.matching(&mut sql, &product)?;
        if let Some(last) = after {
            let (last_date, last_id) = (sql.bind(last.created_at)?, sql.bind(last.id)?);
            conditions.push(format!("({date}, {id}) > ({last_date}, {last_id})"));
        }
        let text = format!(
            "SELECT e.id, e.status, {date} AS created_at FROM {} AND e.product || '' = {product}
             ORDER BY {date}, {id} LIMIT {limit}",
            conditions.join(" AND ")
        );
        sqlx::query_as_with(AssertSqlSafe(text), sql.arguments)
            .persistent(false)
            .fetch_all(conn)
            .await
    }

    /// How many of the matching entries have each status.
    pub async fn count(&self, conn: &mut Conn) -> Result<Vec<(Status, i64)>> {
        let mut sql = Sql::default();
        let product = sql.bind(&self.product)?;
        let matching = self.matching(&mut sql, &product)?.0.join(" AND ");
        let text = format!(
            "SELECT e.status || '', COUNT(*) FROM {matching} AND e.product = {product} GROUP BY 1 ORDER BY 2 DESC"
        );
        sqlx::query_as_with(AssertSqlSafe(text), sql.arguments)
            .persistent(false)
            .fetch_all(conn)
            .await
    }

    /// How many of the matching entries a broadcast would reach.
    pub async fn count_subscribed(&self, conn: &mut Conn) -> Result<i64> {
        let mut sql = Sql::default();
        let product = sql.bind(&self.product)?;
        let statuses = SUBSCRIBED
            .into_iter()
            .filter(|status| self.filter.status.is_none_or(|wanted| wanted == *status));
        let statuses = sql.bind(rows(&singles(&Vec::from_iter(statuses)))?)?;
        let is_meant = format!("IN (SELECT value->>0 FROM jsonb_each({statuses}, '$'))");
        let text = if self.filter.labels.is_empty() && !self.filter.needs_a_scan() {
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
        // Each is a range of an index. One condition for all would read a long tie from its start.
        let stretches = match (after, self.sort) {
            (None, Sort::Referrals) => {
                vec![Stretch::FewerReferrals(i64::MAX), Stretch::NoReferrals(None)]
            }
            (Some(cursor), Sort::Referrals) if cursor.referrals > 0 => vec![
                Stretch::RestOfReferrals(cursor),
                Stretch::FewerReferrals(cursor.referrals),
                Stretch::NoReferrals(None),
            ],
            (Some(_), Sort::Referrals) => vec![Stretch::NoReferrals(after)],
            (None, _) => vec![Stretch::FromStart],
            (Some(cursor), Sort::Rank) => {
                vec![Stretch::RestOfTie(cursor), Stretch::BeyondScore(cursor)]
            }
            (Some(cursor), Sort::Newest | Sort::Oldest) => vec![Stretch::BeyondDate(cursor)],
        };
        let mut page = Vec::new();
        for stretch in stretches {
            let room = limit - page.len() as i64;
            let is_ruled_out = matches!(stretch, Stretch::NoReferrals(_))
                && self.filter.min_referrals > Some(0)
                && !matches!(self.start, Start::Ids(_));
            if room > 0 && !is_ruled_out {
                page.extend(self.stretch(conn, stretch, room).await?);
            }
        }
        Ok(page)
    }

    async fn stretch(&self, conn: &mut Conn, stretch: Stretch, limit: i64) -> Result<Vec<Ranked>> {
        let mut sql = Sql::default();
        let product = sql.bind(&self.product)?;
        let (mut conditions, date, id) = self.matching(&mut sql, &product)?;

        let by_referrals =
            matches!(stretch, Stretch::RestOfReferrals(_) | Stretch::FewerReferrals(_));
        if let Stretch::NoReferrals(_) = stretch {
            conditions.push("(e.referrals + 0 <= 0 OR e.position + 0 IS NULL)".into());
        }
        match stretch {
            Stretch::FromStart | Stretch::NoReferrals(None) => {}
            Stretch::RestOfReferrals(Cursor { referrals, position, .. }) => {
                conditions.push(format!(
                    "e.referrals > 0 AND e.referrals = {} AND e.position > {}",
                    sql.bind(referrals)?,
                    sql.bind(position)?
                ))
            }
            Stretch::FewerReferrals(than) => conditions.push(format!(
                "e.referrals > 0 AND e.referrals < {} AND e.position + 0 IS NOT NULL",
                sql.bind(than)?
            )),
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
            Stretch::BeyondDate(cursor) | Stretch::NoReferrals(Some(cursor)) => {
                let beyond = if self.sort == Sort::Newest { '<' } else { '>' };
                let (last_date, last_id) = (sql.bind(cursor.created_at)?, sql.bind(cursor.id)?);
                conditions.push(format!("({date}, {id}) {beyond} ({last_date}, {last_id})"));
            }
        }

        let order = |date: &str, id: &str| match self.sort {
            Sort::Newest => format!("{date} DESC, {id} DESC"),
            Sort::Referrals if by_referrals => "e.referrals DESC, e.position".into(),
            Sort::Oldest | Sort::Referrals => format!("{date}, {id}"),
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
