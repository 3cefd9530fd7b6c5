-- Rewards get IDs, and each grant of one gets a row. A reward that is stored without an ID has its
-- number of referrals as one, with zeros in front: see src/domain/reward.rs.

-- Who has reached which reward. Its key is what makes that happen once.
CREATE TABLE grants (
    entry_id SORTED_TEXT NOT NULL,
    reward_id SORTED_TEXT NOT NULL,
    product SORTED_TEXT NOT NULL,
    -- How many the reward asked for at the time.
    referrals BIGINT NOT NULL,
    -- What has become of its coupon.
    state TEXT NOT NULL,
    -- An ID made when it was granted, which orders those who are owed a coupon.
    granted SORTED_TEXT NOT NULL,
    PRIMARY KEY (entry_id, reward_id)
) /* clustered */;

CREATE INDEX grants_owed ON grants (product, reward_id, granted) WHERE state = 'owed';

-- While people are being given rewards that they had reached already: the position up to which that is done.
ALTER TABLE products ADD COLUMN rewards_checked_to BIGINT;

-- When someone who was rejected without being told withdrew their application.
ALTER TABLE entries ADD COLUMN withdrew_at BIGINT;

ALTER TABLE coupons ADD COLUMN reward_id SORTED_TEXT NOT NULL DEFAULT '';
UPDATE coupons
    SET reward_id = substr('00000000000000000000000000', length(CAST(reward AS TEXT)) + 1) || reward;

ALTER TABLE sequence_steps ADD COLUMN reward_id SORTED_TEXT;
UPDATE sequence_steps
    SET reward_id = substr('00000000000000000000000000', length(CAST(reward AS TEXT)) + 1) || reward
    WHERE cause = 'reward';
ALTER TABLE sequence_steps DROP COLUMN reward;

CREATE TABLE stored_rewards AS
    SELECT product, referrals, title,
        substr('00000000000000000000000000', length(CAST(referrals AS TEXT)) + 1) || referrals AS id
    FROM (SELECT slug AS product, CAST(r.value->>'referrals' AS BIGINT) AS referrals, r.value->>'title' AS title
        FROM products CROSS JOIN jsonb_each('[' || settings || ']', '$') AS s
            CROSS JOIN jsonb_each(COALESCE(s.value->>'rewards', '[]'), '$') AS r) AS listed;

-- A pool whose reward is gone belongs to a removed reward, which the owner can see. Its title
-- is that in one of its mails, where the outbox still has any. The quotes before each % hold a tab.
UPDATE products SET settings = '{"removed_rewards":[' || orphans.list || '],' || substr(settings, 2)
    FROM (SELECT product,
            string_agg('{"referrals":' || reward || ',"title":"'
                || replace(replace(title, '\', '\\'), '"', '\"') || '"}', ',') AS list
        FROM (SELECT product, reward, COALESCE((
                SELECT MAX(substr(o.detail, length(CAST(pools.reward AS TEXT)) + 2))
                FROM coupons c JOIN outbox o ON o.entry_id = c.entry_id
                WHERE c.product = pools.product AND c.reward = pools.reward AND o.kind = 'reward'
                    AND o.detail LIKE pools.reward || '	%'), 'Reward for ' || reward) AS title
            FROM (SELECT DISTINCT product, reward FROM coupons
                EXCEPT SELECT product, referrals FROM stored_rewards) AS pools) AS titled
        GROUP BY product) AS orphans
    WHERE slug = orphans.product;

-- A reward's mail names it by its number, a tab and its title, or by the title alone. The number
-- may since have changed, and the coupons have then followed the title. The quotes hold a tab.
UPDATE outbox SET detail = COALESCE((
        SELECT MIN(r.referrals || '	' || r.title) FROM entries e JOIN stored_rewards r ON r.product = e.product
        WHERE e.id = outbox.entry_id
            AND (outbox.detail = r.title OR ltrim(outbox.detail, '0123456789') = '	' || r.title)), detail)
    WHERE kind IN ('reward', 'reward_again') AND NOT EXISTS (
        SELECT 1 FROM entries e JOIN stored_rewards r ON r.product = e.product
        WHERE e.id = outbox.entry_id AND outbox.detail = r.referrals || '	' || r.title);

-- A coupon, given or owed, shows a grant.
INSERT INTO grants (entry_id, reward_id, product, referrals, state, granted)
    SELECT c.entry_id, c.reward_id, c.product,
        CASE WHEN e.rewarded BETWEEN 1 AND c.reward THEN e.rewarded ELSE c.reward END,
        CASE WHEN COUNT(c.code) > 0 THEN 'given' ELSE 'owed' END, MIN(c.id)
    FROM coupons c JOIN entries e ON e.id = c.entry_id WHERE e.status <> 'erased'
    GROUP BY c.entry_id, c.reward_id, c.product, c.reward, e.rewarded;

-- A coupon is unsent if the outbox has its mails, and shows that none of them can have left.
UPDATE grants SET state = 'unsent' WHERE state = 'given' AND (
    SELECT MIN(CASE WHEN o.state IN ('cancelled', 'suppressed', 'capped') THEN 1 ELSE 0 END)
    FROM outbox o WHERE o.entry_id = grants.entry_id AND o.kind IN ('reward', 'reward_again')
        AND o.detail LIKE ltrim(grants.reward_id, '0') || '	%') = 1;

-- So does the highest number that an entry was rewarded for, and so does a mail.
INSERT INTO grants (entry_id, reward_id, product, referrals, state, granted)
    SELECT e.id, r.id, r.product, r.referrals, 'no_coupon', e.id
    FROM entries e JOIN stored_rewards r ON r.product = e.product
    WHERE e.rewarded >= r.referrals AND e.opening_referrals < r.referrals AND e.status <> 'erased'
    ON CONFLICT DO NOTHING;
INSERT INTO grants (entry_id, reward_id, product, referrals, state, granted)
    SELECT e.id, r.id, r.product, e.rewarded, 'no_coupon', e.id
    FROM outbox o JOIN entries e ON e.id = o.entry_id JOIN stored_rewards r ON r.product = e.product
    WHERE o.kind = 'reward' AND o.detail LIKE r.referrals || '	%' AND e.status <> 'erased'
    ON CONFLICT DO NOTHING;

-- From here on, `rewarded` is the count of referrals that an import or `waitlist demo` left an
-- entry with. Those earn no reward. Only sample entries are at example.com without a consent.
UPDATE entries SET rewarded = opening_referrals WHERE rewarded > opening_referrals;
UPDATE entries SET rewarded = referrals
    WHERE referrals > 0 AND consent_id IS NULL AND email_key LIKE '%@example.com';

UPDATE products SET rewards_checked_to = 0 WHERE slug IN (SELECT product FROM stored_rewards);
DROP TABLE stored_rewards;

-- Every coupon has a code, since a debt is a grant's state.
DELETE FROM coupons WHERE code IS NULL;
DROP INDEX coupons_left;
ALTER TABLE coupons DROP COLUMN reward;
CREATE INDEX coupons_left ON coupons (product, reward_id, id) WHERE entry_id IS NULL;

DELETE FROM figures WHERE kind IN ('coupons_left', 'coupons_given', 'coupons_owed');
INSERT INTO figures (product, kind, name, total)
    SELECT product, CASE WHEN entry_id IS NULL THEN 'coupons_left' ELSE 'coupons_given' END, reward_id, COUNT(*)
    FROM coupons GROUP BY 1, 2, 3;
INSERT INTO figures (product, kind, name, total)
    SELECT product, 'coupons_owed', reward_id, COUNT(*) FROM grants WHERE state = 'owed' GROUP BY 1, 3;
