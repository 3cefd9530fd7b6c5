-- What used to stop or go missing with nobody told.

-- Set while the invite's mail has ended without being accepted. Its life has then not started.
ALTER TABLE invites ADD COLUMN undelivered_at BIGINT;
CREATE INDEX invites_undelivered ON invites (wave_id) WHERE undelivered_at IS NOT NULL;

UPDATE invites SET undelivered_at = sent_at, sent_at = NULL, remind_at = NULL, expires_at = NULL
    WHERE state = 'open'
    AND EXISTS (SELECT 1 FROM outbox o WHERE o.entry_id = invites.entry_id AND o.kind = 'invite'
        AND o.detail = invites.code AND o.state IN ('failed', 'suppressed', 'cancelled'))
    AND NOT EXISTS (SELECT 1 FROM outbox o WHERE o.entry_id = invites.entry_id
        AND o.state IN ('sent', 'queued') AND o.kind IN ('invite', 'invite_again', 'invite_reminder')
        AND COALESCE(o.detail, invites.code) = invites.code);

-- An invite that was accepted on our own page, for want of an app, has 'page' as its redeemed_by.
-- Stored ones are those redeemed before the product's app was first named. An ID starts with its
-- time in base32, so the time of redeeming is written that way to compare the two.
CREATE TABLE first_apps AS SELECT product, MIN(id) AS named_in FROM audit_log
    WHERE deed LIKE 'Changed %launch url%' GROUP BY product;
UPDATE invites SET redeemed_by = 'page' WHERE state = 'redeemed' AND redeemed_by IS NULL
    AND (SELECT substr(digits, CAST((redeemed_at >> 45) & 31 AS INTEGER) + 1, 1)
            || substr(digits, CAST((redeemed_at >> 40) & 31 AS INTEGER) + 1, 1)
            || substr(digits, CAST((redeemed_at >> 35) & 31 AS INTEGER) + 1, 1)
            || substr(digits, CAST((redeemed_at >> 30) & 31 AS INTEGER) + 1, 1)
            || substr(digits, CAST((redeemed_at >> 25) & 31 AS INTEGER) + 1, 1)
            || substr(digits, CAST((redeemed_at >> 20) & 31 AS INTEGER) + 1, 1)
            || substr(digits, CAST((redeemed_at >> 15) & 31 AS INTEGER) + 1, 1)
            || substr(digits, CAST((redeemed_at >> 10) & 31 AS INTEGER) + 1, 1)
            || substr(digits, CAST((redeemed_at >> 5) & 31 AS INTEGER) + 1, 1)
            || substr(digits, CAST(redeemed_at & 31 AS INTEGER) + 1, 1)
        FROM (SELECT '0123456789ABCDEFGHJKMNPQRSTVWXYZ' AS digits) AS base32)
    < COALESCE((SELECT named_in FROM first_apps
        WHERE product = (SELECT product FROM entries WHERE id = invites.entry_id)), 'Z');
DROP TABLE first_apps;
CREATE INDEX invites_without_app ON invites (entry_id) WHERE redeemed_by = 'page';

-- Set while bulk mail is paused because a backup from this time was restored.
ALTER TABLE transports ADD COLUMN restored_from BIGINT;

-- How each running server's background jobs are getting on.
CREATE TABLE nodes (
    id SORTED_TEXT PRIMARY KEY,
    reported_at BIGINT NOT NULL,
    -- JSON.
    jobs TEXT NOT NULL
);

-- Invisible characters behind an address were stored with it. Its key never had them.
UPDATE entries SET email = replace(replace(email, marks.space, ''), marks.order_mark, '')
    FROM (SELECT value->>0 AS space, value->>1 AS order_mark
        FROM jsonb_each('[["\u200b", "\ufeff"]]')) AS marks
    WHERE length(email) > length(replace(replace(email, marks.space, ''), marks.order_mark, ''));
