-- Tickets, the turns that they hold, and a queue in which networks take turns.

ALTER TABLE products ADD COLUMN last_ticket BIGINT NOT NULL DEFAULT 0;
ALTER TABLE products ADD COLUMN open_tickets BIGINT NOT NULL DEFAULT 0;
-- The serial up to which tickets' time is up.
ALTER TABLE products ADD COLUMN tickets_over_to BIGINT NOT NULL DEFAULT 0;
-- Turns that were held and then given up, since the last renumbering began.
ALTER TABLE products ADD COLUMN unused_turns BIGINT NOT NULL DEFAULT 0;
-- While turns are being renumbered: the old turn up to which that is done.
ALTER TABLE products ADD COLUMN renumbered_to BIGINT;
-- Until then, long work counts on the turns staying as they are.
ALTER TABLE products ADD COLUMN turns_fixed_until BIGINT;

-- One for each accepted join. It holds no address: only the browser that typed one keeps it.
CREATE TABLE tickets (
    product SORTED_TEXT NOT NULL,
    serial BIGINT NOT NULL,
    number BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    -- 'open' while it counts towards later numbers, then 'closed', and 'over' once its time is up.
    state TEXT NOT NULL,
    -- How many joins its network had made shortly before.
    earlier_joins BIGINT NOT NULL,
    -- Tells a form that is sent again from a new join.
    form_key SORTED_TEXT,
    -- Its address's entry. Null for a filled honeypot, and once that entry is erased or deleted.
    entry_id SORTED_TEXT,
    -- 1 if its link credits that entry.
    credits BIGINT NOT NULL,
    -- The ticket through whose link it came, while that one credits nobody.
    via BIGINT,
    -- For an entry that was pending already: what replaces that entry's own if its holder confirms.
    answers TEXT,
    referrer_id SORTED_TEXT,
    PRIMARY KEY (product, serial)
) /* clustered */;
CREATE INDEX tickets_by_entry ON tickets (entry_id);
CREATE INDEX tickets_by_form ON tickets (form_key) WHERE form_key IS NOT NULL;
CREATE INDEX tickets_by_via ON tickets (product, via) WHERE via IS NOT NULL;

-- The addresses that have joined through a ticket's link, until its time is up.
CREATE TABLE ticket_friends (
    product SORTED_TEXT NOT NULL,
    serial BIGINT NOT NULL,
    address_hash SORTED_TEXT NOT NULL,
    PRIMARY KEY (product, serial, address_hash)
) /* clustered */;

-- A pending entry has a turn while that is held for it.
CREATE INDEX entries_by_turn ON entries (product, turn, position) WHERE turn IS NOT NULL;
CREATE INDEX entries_holding ON entries (created_at) WHERE turn IS NOT NULL AND position IS NULL;
-- Where the owner has moved an entry to.
CREATE INDEX entries_moved ON entries (product, (turn - bump)) WHERE bump <> 0;

-- Above 0 for mail that waits in rounds, the lowest first, and that no server has answered about.
ALTER TABLE outbox ADD COLUMN round BIGINT NOT NULL DEFAULT 0;
DROP INDEX outbox_due;
CREATE INDEX outbox_due ON outbox (priority, round, due_at, id) WHERE state = 'queued';
-- How far the rota of lanes has come, while more than one of them has mail.
ALTER TABLE transports ADD COLUMN rota_step BIGINT NOT NULL DEFAULT 0;
