//! Recounts what the counters and scores claim. Each check is one statement, so it sees one
//! moment of the data even while the server runs.

use super::{Conn, Result};
use crate::domain::product::Product;

/// What is wrong if the statement counts more than zero, given a product and its boost.
const CHECKS: [(&str, &str); 9] = [
    (
        "positions have a gap, or do not end at the product's counter",
        "SELECT COUNT(*) FROM products p,
            (SELECT COUNT(*) AS given, COALESCE(MAX(position), 0) AS highest FROM entries
                WHERE product = $1 AND position IS NOT NULL) e
         WHERE p.slug = $1 AND (e.given <> e.highest OR e.highest <> p.last_position)",
    ),
    (
        "counts by status differ from the entries",
        "SELECT COUNT(*) FROM (
            SELECT status FROM (
                SELECT status, 1 AS entries FROM entries WHERE product = $1
                UNION ALL SELECT status, -entries FROM entry_counts WHERE product = $1
            ) AS both_sides GROUP BY status HAVING SUM(entries) <> 0) AS wrong",
    ),
    (
        "scores do not follow from turn, referrals and bump",
        "SELECT COUNT(*) FROM entries e, products p WHERE p.slug = $1 AND e.product = $1
         AND ((e.score IS NOT NULL) <> (e.status = 'confirmed')
            OR (e.score <> e.turn - $2 * (e.referrals - e.unscored_referrals) - e.bump
                AND e.position <= COALESCE(p.reranked_to, e.position)))",
    ),
    (
        "rank buckets differ from the scores",
        "SELECT COUNT(*) FROM (
            SELECT level FROM (
                SELECT level, score >> CAST(6 * level AS INTEGER) AS bucket, 1 AS entries
                FROM entries, (SELECT 1 AS level UNION SELECT 2 UNION SELECT 3) AS levels
                WHERE product = $1 AND score IS NOT NULL
                UNION ALL SELECT level, bucket, -entries FROM rank_buckets WHERE product = $1
            ) AS both_sides GROUP BY level, bucket HAVING SUM(entries) <> 0) AS wrong",
    ),
    (
"turns repeat, or run ahead of the product's counter",
"SELECT COUNT(*) FROM products p,
            (SELECT COUNT(*) AS given, COUNT(DISTINCT turn) AS different, MAX(turn) AS highest
                FROM entries WHERE product = $1 AND position IS NOT NULL) e
         WHERE p.slug = $1 AND (e.given <> e.different OR e.highest > p.last_turn)",
),
(
"tie buckets differ from the turns",
"SELECT COUNT(*) FROM (
            SELECT level FROM (
                SELECT l.level, e.score, e.turn >> CAST(6 * l.level AS INTEGER) AS bucket, 1 AS entries
                FROM rank_buckets b CROSS JOIN entries e
                    CROSS JOIN (SELECT 1 AS level UNION SELECT 2 UNION SELECT 3) AS l
                WHERE b.product = $1 AND b.level = 1 AND b.entries > 256 AND e.product = $1
                    AND e.score >= b.bucket * 64 AND e.score < b.bucket * 64 + 64
                UNION ALL SELECT level, score, bucket, -entries FROM tie_buckets WHERE product = $1
            ) AS both_sides GROUP BY level, score, bucket HAVING SUM(entries) <> 0) AS wrong",
),
( "referral counts differ from the credits",
        "SELECT COUNT(*) FROM (
            SELECT id FROM (
                SELECT id, referrals - opening_referrals AS referrals FROM entries
                WHERE product = $1 AND referrals <> opening_referrals
                UNION ALL SELECT referrer_id, -1 FROM credits WHERE product = $1 AND state = 'counted'
            ) AS both_sides GROUP BY id HAVING SUM(referrals) <> 0) AS wrong",
    ),
    (
        "the dashboard's figures differ from the labels and referrals",
        "SELECT COUNT(*) FROM (
            SELECT kind FROM (
                SELECT kind, name, 1 AS total FROM labels WHERE product = $1
                UNION ALL SELECT 'referrals', CAST(referrals AS TEXT), 1 FROM entries
                WHERE product = $1 AND referrals > 0
                UNION ALL SELECT kind, name, -total FROM figures
                WHERE product = $1 AND kind IN ('source', 'answer', 'tag', 'flag', 'referrals')
            ) AS both_sides GROUP BY kind, name HAVING SUM(total) <> 0) AS wrong",
    ),
    (
        "invites do not fit their entries' statuses",
        "SELECT COUNT(*) FROM invites i CROSS JOIN entries e WHERE e.id = i.entry_id AND e.product = $1
         AND NOT (i.state = 'open' AND e.status IN ('invited', 'admitted')
            OR i.state = 'redeemed' AND e.status = 'admitted'
            OR i.state = 'expired' AND e.status IN ('expired', 'confirmed', 'left'))",
    ),
];

/// What is wrong with a product's data. Empty when nothing is.
pub async fn violations(conn: &mut Conn, product: &Product) -> Result<Vec<String>> {
    let mut violations = Vec::new();
    for (problem, sql) in CHECKS {
        let query = sqlx::query_scalar(sql).bind(&product.slug).bind(product.settings.boost);
        match query.fetch_one(&mut *conn).await? {
            0_i64 => {}
            count => violations.push(format!("{}: {problem} ({count} wrong)", product.slug)),
        }
    }
    Ok(violations)
}
