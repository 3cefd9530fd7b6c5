-- The gate's yes belongs to an entry, so that it follows a correction and ends with an erasure.
CREATE TABLE gate_entries (
    entry_id SORTED_TEXT PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    reason TEXT NOT NULL,
    allowed_at BIGINT NOT NULL
) /* clustered */;

-- `gate_admissions` knows addresses only by a keyed hash, but each yes to an entry is in the audit
-- log too, with its reason in brackets. Its time is that of the invite that it used up, or else
-- the first ten base32 digits of the record's ID.
WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < 31)
INSERT INTO gate_entries (entry_id, reason, allowed_at)
SELECT e.id, substr(a.deed, 21, length(a.deed) - 21), COALESCE(
    (SELECT redeemed_at FROM invites WHERE entry_id = e.id AND redeemed_by = 'gate'),
    (SELECT CAST(SUM(CAST(digit.n AS BIGINT) << (45 - 5 * place.n)) AS BIGINT)
        FROM numbers place CROSS JOIN numbers digit
        WHERE place.n < 10 AND substr(a.id, place.n + 1, 1)
            = substr('0123456789ABCDEFGHJKMNPQRSTVWXYZ', digit.n + 1, 1)))
FROM audit_log a CROSS JOIN entries e
WHERE e.id = a.entry_id AND e.status <> 'erased'
  -- The yes of one that is not admitted stays with its address, below, unless that has changed.
  AND (e.status = 'admitted' OR EXISTS (SELECT 1 FROM audit_log
    WHERE entry_id = e.id AND deed = 'Corrected an entry''s address'))
  AND a.id IN (
    SELECT MIN(id) FROM audit_log
    WHERE deed IN ('Let in at the gate (invite)', 'Let in at the gate (code)',
        'Let in at the gate (pass)', 'Let in at the gate (admitted)')
    GROUP BY entry_id);

-- `gate_admissions` keeps only those who came in by another's invite, and so were not admitted.
-- Each is given an entry when the gate is next asked about them. No row is ever added.
DELETE FROM gate_admissions WHERE reason <> 'invite';
DELETE FROM gate_admissions
    WHERE (product, address_hash) IN (SELECT product, address_hash FROM corrected_addresses);
DELETE FROM gate_admissions WHERE (product, allowed_at) IN (
    SELECT e.product, i.redeemed_at FROM invites i CROSS JOIN entries e
        WHERE e.id = i.entry_id AND i.redeemed_by = 'gate'
    EXCEPT
    SELECT e.product, i.redeemed_at FROM invites i CROSS JOIN entries e
        WHERE e.id = i.entry_id AND i.redeemed_by = 'gate, for another address');

-- An invite counts as given away only until its own person has come in some other way.
UPDATE invites SET redeemed_by = 'gate' WHERE redeemed_by = 'gate, for another address'
    AND entry_id IN (SELECT entry_id FROM gate_entries);
CREATE INDEX invites_given_away ON invites (entry_id) WHERE redeemed_by = 'gate, for another address';

-- Those whom the autopilot passes over.
CREATE INDEX entries_revoked ON entries (product, revoked_at) WHERE revoked_at IS NOT NULL;
