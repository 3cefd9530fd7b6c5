-- A join belongs to its ticket until someone proves the mailbox.
-- `Tie`, in src/domain/ticket/tie.rs, explains the tickets' columns.

ALTER TABLE tickets ADD COLUMN kind TEXT NOT NULL DEFAULT 'further';
ALTER TABLE tickets ADD COLUMN address_hash SORTED_TEXT;
ALTER TABLE tickets ADD COLUMN credited_id SORTED_TEXT;
ALTER TABLE tickets ADD COLUMN issued_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE tickets ADD COLUMN age TEXT;
ALTER TABLE tickets ADD COLUMN turn BIGINT;
ALTER TABLE tickets ADD COLUMN mailed_at BIGINT;
ALTER TABLE tickets ADD COLUMN proved_at BIGINT;
ALTER TABLE tickets ADD COLUMN confirmed_at BIGINT;
ALTER TABLE tickets ADD COLUMN network_hash TEXT;
ALTER TABLE tickets ADD COLUMN stock_key TEXT;
ALTER TABLE tickets ADD COLUMN code_id SORTED_TEXT;
ALTER TABLE tickets ADD COLUMN details TEXT;

UPDATE tickets SET issued_at = created_at, credited_id = CASE WHEN credits = 1 THEN entry_id END;

-- The ticket that made a pending entry takes over its turn.
UPDATE tickets SET kind = 'first', age = e.id, turn = e.turn, mailed_at = tickets.created_at,
    network_hash = e.network_hash, referrer_id = e.referred_by,
    code_id = (SELECT MIN(c.code_id) FROM code_claims c WHERE c.entry_id = e.id)
FROM entries e
WHERE e.id = tickets.entry_id AND e.status = 'pending' AND tickets.credits = 1
  AND tickets.serial = (SELECT MIN(t.serial + 0) FROM tickets t WHERE t.entry_id = e.id);
UPDATE entries SET turn = NULL
WHERE status = 'pending' AND id IN (SELECT entry_id FROM tickets WHERE kind = 'first');
ALTER TABLE tickets DROP COLUMN credits;

CREATE INDEX tickets_by_turn ON tickets (product, turn) WHERE turn IS NOT NULL;
-- Tickets that have moved to another address, and left their friends behind.
CREATE INDEX tickets_crediting_others ON tickets (credited_id)
    WHERE credited_id IS NOT NULL AND credited_id IS DISTINCT FROM entry_id;

-- The code in the share link that it joined through.
ALTER TABLE entries ADD COLUMN came_by TEXT;
-- The `age` of its earliest ticket, where that is not its own ID.
ALTER TABLE entries ADD COLUMN aged_from TEXT;
-- 'code', 'link', 'sign_in' or 'owner'.
ALTER TABLE entries ADD COLUMN confirmed_by TEXT;
-- Set where its tickets left in doubt who referred it.
ALTER TABLE entries ADD COLUMN disputed_at BIGINT;
-- The six-digit codes of its mails with lower IDs are used up.
ALTER TABLE entries ADD COLUMN codes_used_to TEXT;
-- When its code or link was used, unless a link has been queued since.
ALTER TABLE entries ADD COLUMN answered_at BIGINT;
-- When an import first named it while it was pending.
ALTER TABLE entries ADD COLUMN imported_at BIGINT;
