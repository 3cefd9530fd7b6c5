//! Counts how people confirm, how long they take, and how many do at each mailbox provider.
//!
//! These are rows of `figures`, so they are saved by a statement that joins and confirms make
//! anyway. Each is named by its slot of time and by what it counts, as in `1001772373600 Gmail`.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::products::figures;
use crate::{Conn, Result, rows};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::line::confirm_time::TimeBand;
use domain::line::confirming::Way;
use domain::line::entry::Entry;
use domain::mail::kind::MailKind;
use domain::page::funnel::{SPANS, slot_in, slot_of, slots_within};
use domain::products::Slug;

/// Confirmations by their way, under the time of confirming.
pub const WAYS: &str = "confirm_way";
/// Confirmations by their [`TimeBand`], under the time of confirming.
pub const TIMES: &str = "confirm_time";
/// Joins that have had only the mail to confirm with, by provider, under the time of joining.
pub const PROVIDER_JOINS: &str = "provider_joins";
/// The joins of [`PROVIDER_JOINS`] that have confirmed, also by provider and under the time of
/// joining.
pub const PROVIDER_CONFIRMS: &str = "provider_confirms";
/// On a list that is older than these counts, this figure holds the time after which they begin.
const COUNTED_AFTER: &str = "confirming_counted_after";

/// How far an entry has come from joining to confirming.
#[derive(Clone, Copy, PartialEq)]
pub struct Progress {
    joined_at: Time,
    confirmed_at: Option<Time>,
    way: Option<Way>,
}

impl Progress {
    pub fn of(entry: &Entry) -> Self {
        Self {
            joined_at: entry.created_at,
            confirmed_at: entry.standing.confirmed_at,
            way: entry.standing.confirmed_by,
        }
    }

    /// Whether the entry is pending, or has confirmed with the mail. Any other way of confirming
    /// leaves open whether the mail was seen.
    pub fn counts_in_provider_rate(self) -> bool {
        self.confirmed_at.is_none() || matches!(self.way, Some(Way::Code | Way::Link))
    }

    /// Adds what the entry counts for at this progress, or with a `by` of -1 takes that back.
    pub fn count(self, figures: &mut figures::FigureDeltas, entry: &Entry, by: i64) {
        let mut add = |kind: &'static str, time: Time, what: &str| {
            for span in SPANS {
                let slot = slot_name(span, slot_in(span, time.millis()));
                figures.add(&entry.product, kind, format!("{slot} {what}"), by);
            }
        };
        let provider = entry.person.mailbox_provider.as_deref();
        if let Some((way, confirmed_at)) = self.way.zip(self.confirmed_at) {
            add(WAYS, confirmed_at, &way.to_string());
            if provider.is_some() && way != Way::Owner {
                add(TIMES, confirmed_at, TimeBand::of(confirmed_at.since(self.joined_at)).into());
            }
        }
        if let Some(provider) = provider
            && self.counts_in_provider_rate()
        {
            add(PROVIDER_JOINS, self.joined_at, provider);
            if self.confirmed_at.is_some() {
                add(PROVIDER_CONFIRMS, self.joined_at, provider);
            }
        }
    }
}

/// A digit for the span, and the slot's start in seconds, padded so that names sort by time.
fn slot_name(span: i64, start: i64) -> String {
    let digit = SPANS.iter().filter(|other| **other <= span).count();
    format!("{digit}{:012}", start / 1000)
}

/// The totals of one kind in a stretch of time, by what they count.
#[boxed]
pub async fn within(
    conn: &mut Conn,
    product: &Slug,
    kind: &str,
    stretch: &Range<Time>,
) -> Result<BTreeMap<String, i64>> {
    let [start, end] = [stretch.start, stretch.end].map(|time| Time::from_millis(slot_of(time)));
    let mut names = Vec::new();
    for (span, starts) in slots_within(&(start..end)) {
        names.push((slot_name(span, starts.start), slot_name(span, starts.end)));
    }
    let sql = "SELECT substr(name, 15), CAST(SUM(total) AS BIGINT)
               FROM jsonb_each($1, '$') AS r CROSS JOIN figures
               WHERE product = $2 AND kind = $3 AND name >= r.value->>0 AND name < r.value->>1
               GROUP BY 1";
    let query = sqlx::query_as(sql).bind(rows(&names)?).bind(product).bind(kind);
    Ok(query.fetch_all(conn).await?.into_iter().collect())
}

/// `None` where the ways and providers have been counted from the first join on.
#[boxed]
pub async fn counted_after(conn: &mut Conn, product: &Slug) -> Result<Option<Time>> {
    let millis = figures::get(conn, product, COUNTED_AFTER, "").await?;
    Ok((millis > 0).then_some(Time::from_millis(millis)))
}

#[derive(row_derive::FromRow)]
pub struct LateMail {
    pub id: Id,
    pub entry_id: Option<Id>,
    pub kind: MailKind,
}

/// Lists the oldest top-priority mail, of all products, that was queued before `queued_before` and
/// that still waits or was sent after `left_after`.
#[boxed]
pub async fn late_mail(
    conn: &mut Conn,
    queued_before: Time,
    left_after: Time,
    limit: i64,
) -> Result<Vec<LateMail>> {
    // The `|| ''` and the `+ 0` keep the planner on the indexes of waiting and of finished mail.
    let sql = "
        SELECT id, entry_id, kind FROM outbox WHERE id IN (SELECT id FROM (
            SELECT id FROM outbox WHERE state = 'queued' AND priority = 0 AND id || '' < $1
            UNION ALL
            SELECT id FROM outbox
            WHERE state = 'sent' AND finished_at > $2 AND id || '' < $1 AND priority + 0 = 0
        ) AS late ORDER BY id || '' LIMIT $3) ORDER BY id";
    let query = sqlx::query_as(sql).bind(Id::first_at(queued_before)).bind(left_after);
    query.bind(limit).fetch_all(conn).await
}
