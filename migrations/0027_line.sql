-- Who a change to many entries is for, how each entry came, and who has answered each question.

-- The entries that one count found, in order, a thousand to a part. A change takes the count's ID.
CREATE TABLE counted_entries (
    count_id SORTED_TEXT NOT NULL,
    part BIGINT NOT NULL,
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    entries BIGINT NOT NULL,
    -- With spaces between them.
    entry_ids TEXT NOT NULL,
    PRIMARY KEY (count_id, part)
);

-- Nothing says whom a change that is under way was counted for, so it ends where it is.
UPDATE bulk_changes SET stopped_by = 'an upgrade' WHERE finished_at IS NULL;
ALTER TABLE bulk_changes DROP COLUMN read_to;

-- The tickets of filled honeypots are in nobody's number.
UPDATE products SET open_tickets = open_tickets - (SELECT COUNT(*) FROM tickets
    WHERE entry_id IS NULL AND state = 'open' AND product || '' = products.slug);
UPDATE tickets SET state = 'closed' WHERE entry_id IS NULL AND state = 'open';

-- How many entries have answered each question. A label's name is the question's key, up to any
-- `=`, and trimming all of its other characters leaves what follows the key.
INSERT INTO figures (product, kind, name, total)
    SELECT product, 'answered', question, COUNT(DISTINCT entry_id) FROM (
        SELECT product, entry_id,
            substr(name, 1, length(name) - length(ltrim(name, replace(name, '=', '')))) AS question
        FROM labels WHERE kind = 'answer'
    ) AS answers GROUP BY product, question;

-- The way that the entry came. Null once it is erased, and where that was not kept.
ALTER TABLE entries ADD COLUMN joined_by TEXT;
-- When the person agreed to the wording of consent_id. Until then, that is only what their
-- confirmation mail and its page show.
ALTER TABLE entries ADD COLUMN agreed_at BIGINT;

UPDATE entries SET joined_by = 'owner' WHERE status <> 'erased'
    AND id IN (SELECT entry_id FROM audit_log WHERE deed = 'Added an entry');
-- Whoever confirmed by themselves had the wording before them. The audit log names the others:
-- those whom the owner confirmed, and those whom the owner's server put in line at once.
UPDATE entries SET agreed_at = confirmed_at WHERE consent_id IS NOT NULL AND confirmed_at IS NOT NULL;
UPDATE entries SET agreed_at = NULL
    WHERE id IN (SELECT entry_id FROM audit_log WHERE deed = 'Confirmed an entry');
UPDATE entries SET agreed_at = NULL WHERE confirmed_at - created_at < 2000
    AND id IN (SELECT entry_id FROM audit_log WHERE deed = 'Joined an entry');
