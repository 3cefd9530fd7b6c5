//! Recounts what the counters and scores claim. Each check is one statement, so it sees one
//! moment of the data even while the server runs.

use crate::{Conn, Result};
use domain::boxed;
use domain::products::Product;

/// Each fault, and a statement that counts its cases. `$1` is a product, and `$2` is its boost.
const CHECKS: &[(&str, &str)] = &[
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
                FROM (SELECT turn FROM entries
                      WHERE product = $1 AND (position IS NOT NULL OR turn IS NOT NULL)
                      UNION ALL SELECT turn FROM tickets WHERE product = $1 AND turn IS NOT NULL) t) e
         WHERE p.slug = $1 AND (e.given <> e.different OR e.highest > p.last_turn)",
),
(
        "turns are held for entries that are not pending",
        "SELECT COUNT(*) FROM entries WHERE product = $1 AND turn IS NOT NULL AND position IS NULL
            AND status <> 'pending'",
    ),
    (
        "the count of open tickets differs from the tickets",
        "SELECT COUNT(*) FROM products p,
             (SELECT COUNT(*) FILTER (WHERE state = 'open') AS open, MAX(serial) AS highest
              FROM tickets WHERE product = $1) t
         WHERE p.slug = $1 AND (t.open <> p.open_tickets OR t.highest > p.last_ticket)",
    ),
    (
        "credits wait although their referrer is not pending, or count although it is",
        "SELECT COUNT(*) FROM credits c WHERE c.product = $1 AND c.state IN ('waiting', 'in_review', 'counted')
            AND (c.state = 'waiting') <> COALESCE(
                (SELECT status = 'pending' FROM entries WHERE id = c.referrer_id), false)",
    ),
    (
        "credits are in review without a dispute or a referrer, or count although disputed",
        "SELECT COUNT(*) FROM credits c WHERE c.product = $1
            AND (c.state = 'counted' AND c.flag = 'disputed'
                OR c.state = 'in_review' AND (COALESCE(c.flag, '') <> 'disputed' OR NOT EXISTS
                    (SELECT 1 FROM entries WHERE id = c.referrer_id AND status <> 'erased')))",
    ),
    (
        "tickets name entries that are gone",
        "SELECT COUNT(*) FROM tickets t WHERE t.product = $1 AND (t.entry_id IS NOT NULL
            AND NOT EXISTS (SELECT 1 FROM entries WHERE id = t.entry_id AND status <> 'erased')
            OR t.credited_id IS NOT NULL
            AND NOT EXISTS (SELECT 1 FROM entries WHERE id = t.credited_id AND status <> 'erased'))",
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
(
    "referral counts differ from the credits",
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
                UNION ALL SELECT 'answered', question, 1 FROM (SELECT DISTINCT entry_id,
                    substr(name, 1, length(name) - length(ltrim(name, replace(name, '=', '')))) AS question
                    FROM labels WHERE product = $1 AND kind = 'answer') AS answered
                UNION ALL SELECT 'referrals', CAST(referrals AS TEXT), 1 FROM entries
                WHERE product = $1 AND referrals > 0
                UNION ALL SELECT kind, name, -total FROM figures
                WHERE product = $1 AND kind IN ('source', 'campaign', 'language', 'device', 'answer',
                    'answered', 'tag', 'flag', 'referrals')
            ) AS both_sides GROUP BY kind, name HAVING SUM(total) <> 0) AS wrong",
    ),
    (
        "the funnel's confirmations differ from the positions",
        "SELECT ABS(COUNT(*) - (SELECT CAST(COALESCE(SUM(confirms), 0) AS BIGINT) FROM funnel
                                WHERE product = $1 AND kind = 'source' AND span = 1800000 AND name <> '')
             - COALESCE((SELECT total FROM figures WHERE product = $1 AND kind = 'blank_rows'), 0))
         FROM entries WHERE product = $1 AND position IS NOT NULL",
    ),
    (
        "the sums of all sources differ from the sources",
        "SELECT COUNT(*) FROM (
            SELECT slot FROM (
                SELECT *, CASE name WHEN '' THEN -1 ELSE 1 END AS side FROM funnel
                WHERE product = $1 AND kind = 'source' AND span = 1800000
            ) AS both_sides GROUP BY slot
            HAVING SUM(side * views) <> 0 OR SUM(side * joins) <> 0
                OR SUM(side * confirms) <> 0 OR SUM(side * referrals) <> 0) AS wrong",
    ),
    (
        "the funnel's longer spans differ from its half hours",
        "WITH longer (span) AS (VALUES (14400000), (86400000), (1382400000))
         SELECT COUNT(*) FROM (
            SELECT slot FROM (
                SELECT kind, l.span, slot - (slot % l.span + l.span) % l.span AS slot, name,
                    views, joins, confirms, referrals
                FROM funnel f CROSS JOIN longer l WHERE product = $1 AND f.span = 1800000
                UNION ALL SELECT kind, span, slot, name, -views, -joins, -confirms, -referrals
                FROM funnel WHERE product = $1 AND span > 1800000
            ) AS both_sides GROUP BY kind, span, slot, name
            HAVING SUM(views) <> 0 OR SUM(joins) <> 0 OR SUM(confirms) <> 0 OR SUM(referrals) <> 0
         ) AS wrong",
    ),
    (
        "the longer spans of the counts of confirming differ from their half hours",
        "WITH longer (digit, span) AS (VALUES ('2', 14400), ('3', 86400), ('4', 1382400)),
         counts AS (
            SELECT kind, substr(name, 1, 1) AS digit, CAST(substr(name, 2, 12) AS BIGINT) AS slot,
                substr(name, 15) AS what, total
            FROM figures WHERE product = $1
                AND kind IN ('confirm_way', 'confirm_time', 'provider_joins', 'provider_confirms'))
         SELECT COUNT(*) FROM (
            SELECT slot FROM (
                SELECT kind, l.digit, slot - (slot % span + span) % span AS slot, what, total
                FROM counts c CROSS JOIN longer l WHERE c.digit = '1'
                UNION ALL SELECT kind, digit, slot, what, -total FROM counts WHERE digit <> '1'
            ) AS both_sides GROUP BY kind, digit, slot, what HAVING SUM(total) <> 0) AS wrong",
    ),
    (
        // Here and below, the names that begin with 1 are those of the half hours.
        "the counts of the ways of confirming differ from the entries",
        "SELECT COUNT(*) FROM (
            SELECT way FROM (
                SELECT confirmed_by AS way, 1 AS total FROM entries
                WHERE product = $1 AND confirmed_by IS NOT NULL
                UNION ALL SELECT substr(name, 15), -total FROM figures
                WHERE product = $1 AND kind = 'confirm_way' AND name < '2'
            ) AS both_sides GROUP BY way HAVING SUM(total) <> 0) AS wrong",
    ),
    (
        // The counts can be higher, since they keep those who were purged or erased.
        "mailbox providers have more entries than are counted",
        "SELECT COUNT(*) FROM (
            SELECT provider FROM (
                SELECT mailbox_provider AS provider, 1 AS total FROM entries
                WHERE product = $1 AND mailbox_provider IS NOT NULL
                    AND (confirmed_at IS NULL OR confirmed_by IN ('code', 'link'))
                UNION ALL SELECT substr(name, 15), -total FROM figures
                WHERE product = $1 AND kind = 'provider_joins' AND name < '2'
            ) AS both_sides GROUP BY provider HAVING SUM(total) > 0) AS wrong",
    ),
    (
        "codes' counts differ from their uses, or pass their limits",
        "SELECT COUNT(*) FROM codes c WHERE product = $1 AND (used > uses
         OR used <> (SELECT COUNT(*) FROM code_uses u WHERE u.product = $1 AND code_id = c.id))",
    ),
    (
        "codes were spent on entries that are not admitted",
        "SELECT COUNT(*) FROM code_uses u WHERE product = $1 AND NOT EXISTS
         (SELECT 1 FROM entries WHERE id = u.entry_id AND status IN ('admitted', 'erased'))",
    ),
    (
        "guest passes are held by entries that are not admitted",
        "SELECT COUNT(*) FROM codes c WHERE product = $1 AND host_id IS NOT NULL AND used = 0 AND ended_at IS NULL
         AND NOT EXISTS (SELECT 1 FROM entries WHERE id = c.host_id AND status = 'admitted')",
    ),
    (
        "the counts of guest passes differ from the passes",
        "SELECT COUNT(*) FROM (
             SELECT kind FROM (
                 SELECT 'passes' AS kind, 1 AS total FROM codes WHERE product = $1 AND host_id IS NOT NULL AND ended_at IS NULL
                 UNION ALL SELECT 'guests', 1 FROM code_uses WHERE product = $1 AND host_id IS NOT NULL
                 UNION ALL SELECT kind, -total FROM figures WHERE product = $1 AND kind IN ('passes', 'guests')
             ) AS both_sides GROUP BY kind HAVING SUM(total) <> 0) AS wrong",
    ),
    (
        "an open contest's weights differ from its credits",
        "SELECT COUNT(*) FROM contests t CROSS JOIN entrants n
         WHERE t.product = $1 AND t.state = 'open' AND n.contest_id = t.id AND n.weight <>
           (SELECT COUNT(*) FROM contest_credits k CROSS JOIN credits c WHERE k.referrer_id = n.entry_id
            AND k.contest_id = t.id AND c.friend_id = k.friend_id AND c.state = 'counted')",
    ),
    (
        "the counts of coupons differ from the coupons",
        "SELECT COUNT(*) FROM (
             SELECT kind FROM (
                 SELECT CASE WHEN entry_id IS NULL THEN 'coupons_left' ELSE 'coupons_given' END AS kind,
                        reward_id AS name, 1 AS total
                 FROM coupons WHERE product = $1
                 UNION ALL SELECT 'coupons_owed', reward_id, 1 FROM grants WHERE product = $1 AND state = 'owed'
                 UNION ALL SELECT kind, name, -total FROM figures WHERE product = $1 AND kind LIKE 'coupons%'
             ) AS both_sides GROUP BY kind, name HAVING SUM(total) <> 0) AS wrong",
    ),
    (
        "grants of rewards do not fit the coupons that were given",
        "SELECT COUNT(*) FROM grants g WHERE product = $1 AND (state IN ('given', 'unsent')) <> EXISTS
         (SELECT 1 FROM coupons c WHERE c.entry_id = g.entry_id AND c.reward_id || '' = g.reward_id)",
    ),
    (
        "coupons were given to people who were not granted their reward",
        "SELECT COUNT(*) FROM coupons c CROSS JOIN entries e
         WHERE c.product = $1 AND e.id = c.entry_id AND e.status <> 'erased' AND NOT EXISTS
         (SELECT 1 FROM grants g WHERE g.entry_id = c.entry_id AND g.reward_id = c.reward_id)",
    ),
    (
        "rewards are granted to entries that are gone",
        "SELECT COUNT(*) FROM grants g WHERE product = $1
         AND NOT EXISTS (SELECT 1 FROM entries WHERE id = g.entry_id AND status <> 'erased')",
    ),
    (
        "invites do not fit their entries' statuses",
        "SELECT COUNT(*) FROM invites i CROSS JOIN entries e WHERE e.id = i.entry_id AND e.product = $1
         AND NOT (i.state = 'open' AND e.status IN ('invited', 'admitted')
            OR i.state = 'redeemed' AND e.status = 'admitted'
            OR i.state = 'redeemed' AND e.status IN ('expired', 'confirmed')
                AND COALESCE(i.redeemed_by, '') = 'gate, for another address'
            OR i.state = 'expired' AND e.status IN ('expired', 'confirmed', 'left'))",
    ),
];

/// What is wrong with a product's data. Empty when nothing is.
#[boxed]
pub async fn violations(conn: &mut Conn, product: &Product) -> Result<Vec<String>> {
    let mut violations = Vec::new();
    for (problem, sql) in CHECKS.iter().copied() {
        let query = sqlx::query_scalar(sql).bind(&product.slug).bind(product.settings.boost);
        match query.fetch_one(&mut *conn).await? {
            0_i64 => {}
            count => violations.push(format!("{}: {problem} ({count} wrong)", product.slug)),
        }
    }
    Ok(violations)
}
