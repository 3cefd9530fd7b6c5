//! The SQL of each of a filter's conditions.

use super::sql::Sql;
use super::{Search, Start, WideSearch};
use crate::access::waves::is_passed_over;
use crate::{Result, rows, singles};
use domain::limits::flood::FloodBounds;
use domain::line::filter::Filter;
use domain::line::label::Label;
use domain::line::life::Status;
use domain::line::paging::Sort;

/// What follows `FROM` to give the matching entries as `e`.
pub struct Matching {
    /// The tables, then `WHERE` and the conditions so far.
    pub text: String,
    /// The column of an entry's date, in the table whose index gives the order.
    pub date: &'static str,
    /// The column of an entry's ID, in the same table.
    pub id: &'static str,
}

impl Matching {
    pub fn and(&mut self, condition: impl AsRef<str>) {
        self.text.push_str(" AND ");
        self.text.push_str(condition.as_ref());
    }
}

impl Search {
    /// `product` is the placeholder of the product's slug. A search that starts from IDs does not
    /// test the product, so the caller does.
    pub(super) fn matching(&self, sql: &mut Sql, product: &str) -> Result<Matching> {
        // Every field is named, so that a new condition does not compile without its SQL.
        let Filter {
            status,
            labels,
            min_referrals,
            max_referrals,
            domain,
            networks,
            flood,
            joined_since,
            joined_until,
            without_revoked,
            without_step,
            // The plan has made these two into `start`, `wide_search` and `answer_text`.
            search: _,
            answer_text: _,
            // The alternatives are read in their groups.
            alternatives: _,
            sort: _,
        } = &self.filter;

        let mut matching = self.starting_rows(sql, product)?;
        match (*status, self.sort) {
            // Only those who are waiting have a score, and its index gives their order.
            (Some(Status::Confirmed), Sort::Rank) => matching.and("e.score IS NOT NULL"),
            (_, Sort::Rank) => matching.and("false"),
            // The `|| ''` keeps the planner on the index of referrals.
            (Some(status), Sort::Referrals) => {
                matching.and(format!("e.status || '' = {}", sql.bind(status)?))
            }
            (Some(status), _) => matching.and(format!("e.status = {}", sql.bind(status)?)),
            (None, _) => {}
        }
        for label in labels {
            let is_the_start = matches!(&self.start, Start::Label(start) if start == label);
            if !is_the_start {
                matching.and(has_any_label(sql, product, &matching, &[label])?);
            }
        }
        for group in self.filter.groups() {
            matching.and(has_any_label(sql, product, &matching, &group)?);
        }
        if let Some(text) = &self.answer_text {
            matching.and(text.condition(sql)?);
        }
        // Each `+ 0` keeps the planner on the index that gives the order.
        if let Some(count) = *min_referrals {
            matching.and(format!("e.referrals + 0 >= {}", sql.bind(count)?));
        }
        if let Some(count) = *max_referrals {
            matching.and(format!("e.referrals + 0 <= {}", sql.bind(count)?));
        }
        if let Some(search) = &self.wide_search {
            matching.and(fits_search(sql, search)?);
        }
        if let Some(domain) = domain {
            matching.and(is_at_domain(sql, domain)?);
        }
        if !networks.is_empty() {
            matching.and(is_from_any_network(sql, networks)?);
        }
        if let Some(time) = *joined_since {
            matching.and(format!("{} >= {}", matching.date, sql.bind(time)?));
        }
        if let Some(time) = *joined_until {
            matching.and(format!("{} <= {}", matching.date, sql.bind(time)?));
        }
        if let Some(bounds) = flood {
            matching.and(is_within_flood(sql, bounds)?);
        }
        if let Some(step) = *without_step {
            // Unlike `NOT EXISTS`, a scalar subquery stays one look-up for each entry.
            matching.and(format!(
                "(SELECT 1 FROM step_people WHERE entry_id = e.id AND step_id = {}) IS NULL",
                sql.bind(step)?
            ));
        }
        if *without_revoked {
            matching.and(concat!("NOT (", is_passed_over!(), ")"));
        }
        Ok(matching)
    }

    /// Each `CROSS JOIN` has SQLite read the IDs or the labels first, and look up their entries.
    fn starting_rows(&self, sql: &mut Sql, product: &str) -> Result<Matching> {
        match &self.start {
            Start::Ids(ids) => {
                let ids = sql.bind(rows(&singles(ids))?)?;
                let text = format!(
                    "jsonb_each({ids}, '$') AS r CROSS JOIN entries e WHERE e.id = r.value->>0"
                );
                Ok(Matching { text, date: "e.created_at", id: "e.id" })
            }
            Start::Label(label) => {
                let label = sql.any_label("l", product, &[label])?;
                let text =
                    format!("labels l CROSS JOIN entries e WHERE {label} AND e.id = l.entry_id");
                Ok(Matching { text, date: "l.created_at", id: "l.entry_id" })
            }
            Start::Entries => {
                let text = format!("entries e WHERE e.product = {product}");
                Ok(Matching { text, date: "e.created_at", id: "e.id" })
            }
        }
    }
}

/// The condition that the entry has the source `direct`, for which no label is stored.
const IS_DIRECT: &str = r#"(e.status || '' <> 'erased' AND CASE
    WHEN e.source LIKE '%"utm_source":%' THEN lower(e.source) LIKE '%"utm_source":"direct"%'
    ELSE e.referred_by IS NULL AND COALESCE(e.source, '') NOT LIKE '%"referrer":%' END)"#;

/// The condition that the entry has any of these labels, which must be of one kind.
fn has_any_label(
    sql: &mut Sql,
    product: &str,
    matching: &Matching,
    labels: &[&Label],
) -> Result<String> {
    let Matching { date, id, .. } = matching;
    let wants_direct = labels.iter().any(|label| label.is_direct());
    if wants_direct && labels.len() == 1 {
        return Ok(IS_DIRECT.into());
    }
    let labels = sql.any_label("o", product, labels)?;
    // A planner may turn `EXISTS` into a join that starts elsewhere, while a scalar subquery stays
    // one look-up for each entry. The date is compared because it is a part of a label's key.
    let has_label = format!(
        "(SELECT 1 FROM labels o
          WHERE {labels} AND o.created_at = {date} AND o.entry_id = {id} LIMIT 1) = 1"
    );
    Ok(if wants_direct { format!("({IS_DIRECT} OR {has_label})") } else { has_label })
}

fn fits_search(sql: &mut Sql, search: &WideSearch) -> Result<String> {
    let pattern = sql.bind(&search.pattern)?;
    let named = sql.bind(rows(&singles(&search.named))?)?;
    Ok(format!(
        "(e.email_key LIKE {pattern} ESCAPE '!'
          OR e.id IN (SELECT value->>0 FROM jsonb_each({named}, '$')))"
    ))
}

fn is_at_domain(sql: &mut Sql, domain: &str) -> Result<String> {
    // A domain has no character that means something to `LIKE`.
    let at = sql.bind(format!("%@{domain}"))?;
    let below = sql.bind(format!("%@%.{domain}"))?;
    Ok(format!("(e.email_key LIKE {at} OR e.email_key LIKE {below})"))
}

fn is_from_any_network(sql: &mut Sql, networks: &[String]) -> Result<String> {
    let mut hashes = Vec::new();
    for hash in networks {
        hashes.push(sql.bind(hash)?);
    }
    // The `|| ''` keeps the planner on the index that gives the order.
    Ok(format!("e.network_hash || '' IN ({})", hashes.join(", ")))
}

fn is_within_flood(sql: &mut Sql, bounds: &FloodBounds) -> Result<String> {
    let mut surges = Vec::new();
    for &(first, last) in &bounds.surges {
        // The `|| ''` keeps the planner off the index of IDs, which spans all products.
        surges.push(format!("e.id || '' BETWEEN {} AND {}", sql.bind(first)?, sql.bind(last)?));
    }
    // Only a public join has a network. The `|| ''` keeps the planner on the index of the order.
    let mut condition = format!("e.network_hash || '' IS NOT NULL AND ({})", surges.join(" OR "));
    if let Some(time) = bounds.mailed_by {
        // The `+ 0` and the `|| ''` have the planner find the mail by its entry, and not walk all
        // finished mail in order of time.
        condition += &format!(
            " AND (SELECT MIN(finished_at + 0) FROM outbox
                   WHERE entry_id = e.id AND state || '' IN ('sent', 'failed')) <= {}",
            sql.bind(time)?
        );
    }
    Ok(condition)
}
