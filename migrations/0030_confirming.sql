-- How people confirm, how long they take, and how many do at each mailbox provider.

-- The provider under which the entry's join is counted. Null for one that is not: it was imported,
-- added, signed in at once, erased, or made before this migration.
ALTER TABLE entries ADD COLUMN mailbox_provider TEXT;

-- Nothing says who of a provider's people were purged, or who pressed a link and who signed in.
-- So the providers and the ways are counted from here on.
INSERT INTO figures (product, kind, name, total)
SELECT product, 'confirming_counted_after', '', MAX(COALESCE(confirmed_at, created_at))
FROM entries GROUP BY product;

-- The time that it took is known where a confirmation mail is still on record, and no admin or key
-- has added or confirmed the entry. A name is the half hour of confirming, and the band.
INSERT INTO figures (product, kind, name, total)
SELECT product, 'confirm_time', CAST(confirmed_at / 1800000 * 1800000 AS TEXT) || ' ' || CASE
    WHEN confirmed_at - created_at < 60000 THEN 'minute'
    WHEN confirmed_at - created_at < 300000 THEN 'five_minutes'
    WHEN confirmed_at - created_at < 3600000 THEN 'hour'
    WHEN confirmed_at - created_at < 86400000 THEN 'day'
    ELSE 'longer' END, COUNT(*)
FROM entries e
WHERE confirmed_at IS NOT NULL AND COALESCE(joined_by, 'form') IN ('form', 'other_form', 'json')
    AND EXISTS (SELECT 1 FROM outbox o WHERE o.entry_id = e.id AND o.kind = 'confirmation')
    AND NOT EXISTS (SELECT 1 FROM audit_log a WHERE a.entry_id = e.id
        AND a.deed IN ('Added an entry', 'Joined an entry', 'Confirmed an entry'))
GROUP BY 1, 3;
