-- Turns, and ranks that cost the same however many people share a score.
-- score = turn - boost * (referrals - unscored_referrals) - bump while waiting, else null.

ALTER TABLE products ADD COLUMN last_turn BIGINT NOT NULL DEFAULT 0;
UPDATE products SET last_turn = last_position;

-- From the product's second counter. It is taken at confirming, and afresh on coming back.
ALTER TABLE entries ADD COLUMN turn BIGINT;
ALTER TABLE entries ADD COLUMN came_back_at BIGINT;
-- Set while the entry is out of the line because the owner removed it.
ALTER TABLE entries ADD COLUMN removed_at BIGINT;
-- Set from when the owner revokes its invite until it has another.
ALTER TABLE entries ADD COLUMN revoked_at BIGINT;

UPDATE entries SET removed_at = confirmed_at WHERE status = 'left' AND setback = 0
    AND id IN (SELECT entry_id FROM audit_log WHERE deed = 'Removed an entry');
UPDATE entries SET revoked_at = confirmed_at WHERE status = 'confirmed' AND setback = 0
    AND id IN (SELECT entry_id FROM audit_log WHERE deed = 'Revoked the invite');

-- Those who have come back keep their score. When they came back was not kept.
DROP INDEX entries_in_line;
UPDATE entries SET turn = position, bump = bump - setback, setback = 0,
    came_back_at = CASE WHEN setback <> 0 THEN confirmed_at END
    WHERE position IS NOT NULL;
CREATE INDEX entries_in_line ON entries (product, score, turn DESC) WHERE score IS NOT NULL;

-- Referrals that the turn already includes: an imported order's, or those from before coming back.
ALTER TABLE entries RENAME COLUMN setback TO unscored_referrals;

-- An import used to cancel such referrals with a bump, which held only for the boost of that day.
-- It shows as a bump of that boost for each referral: today's, or one that several entries share.
UPDATE entries SET unscored_referrals = opening_referrals, bump = 0
    WHERE referrals > 0 AND opening_referrals > 0 AND bump < 0 AND came_back_at IS NULL
    AND bump % NULLIF(opening_referrals, 0) = 0
    AND (product, -bump / NULLIF(opening_referrals, 0)) IN (
        SELECT slug, CAST(s.value->>'boost' AS BIGINT)
            FROM products CROSS JOIN jsonb_each('[' || settings || ']') AS s
        UNION
        SELECT product, -bump / opening_referrals FROM entries
            WHERE referrals > 0 AND opening_referrals > 0 AND bump < 0
                AND bump % NULLIF(opening_referrals, 0) = 0
            GROUP BY 1, 2 HAVING COUNT(DISTINCT opening_referrals) > 1);
UPDATE products SET reranked_to = 0
    WHERE slug IN (SELECT product FROM entries WHERE referrals > 0 AND unscored_referrals > 0);

DELETE FROM rank_buckets WHERE entries = 0;

-- How many entries wait with this score and a turn for which turn >> (6 * level) is bucket.
-- Kept only for the scores of a crowded rank bucket: one at level 1 with over 256 entries.
CREATE TABLE tie_buckets (
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    level BIGINT NOT NULL,
    score BIGINT NOT NULL,
    bucket BIGINT NOT NULL,
    entries BIGINT NOT NULL,
    PRIMARY KEY (product, level, score, bucket)
) /* clustered */;

INSERT INTO tie_buckets (product, level, score, bucket, entries)
    SELECT e.product, l.level, e.score, e.turn >> CAST(6 * l.level AS INTEGER), COUNT(*)
    FROM rank_buckets b CROSS JOIN entries e
        CROSS JOIN (SELECT 1 AS level UNION SELECT 2 UNION SELECT 3) AS l
    WHERE b.level = 1 AND b.entries > 256 AND e.product = b.product
        AND e.score >= b.bucket * 64 AND e.score < b.bucket * 64 + 64
    GROUP BY 1, 2, 3, 4;

-- A change to several entries answered with a number, and now with an object.
UPDATE keyed_calls SET result = '{"changed":' || result || ',"moves":[]}'
    WHERE substr(result, 1, 1) IN ('0', '1', '2', '3', '4', '5', '6', '7', '8', '9');
