//! How often things happened, by day.

use std::collections::{BTreeMap, HashMap};

use crate::{Conn, Result, Touches, hold_for_rows};
use clock::Time;
use domain::boxed;

#[boxed]
pub async fn add(conn: &mut Conn, counts: &BTreeMap<&'static str, i64>, now: Time) -> Result<()> {
    let sql = "
        INSERT INTO tallies (day, name, total)
        SELECT CAST(value->>0 AS BIGINT), value->>1, CAST(value->>2 AS BIGINT) FROM jsonb_each($1, '$')
        WHERE true ON CONFLICT (day, name) DO UPDATE SET total = tallies.total + excluded.total";
    let rows: Vec<_> =
        counts.iter().map(|(name, count)| (now.start_of_day(), name, count)).collect();
    hold_for_rows(conn, sql, Touches::writes("tallies"), &rows).await
}

/// Totals by name, from the day of `start` on.
#[boxed]
pub async fn totals_from(conn: &mut Conn, start: Time) -> Result<HashMap<String, i64>> {
    let sql = "SELECT name, CAST(SUM(total) AS BIGINT) FROM tallies WHERE day >= $1 GROUP BY name";
    Ok(sqlx::query_as(sql).bind(start.start_of_day()).fetch_all(conn).await?.into_iter().collect())
}
