-- Opt-outs that belong to addresses, steps that keep their order, and mail and events that add up.

-- Every unsubscribed entry has a row in `opt_outs`, and the reverse. Those rows hold keyed hashes,
-- which SQL cannot make, so this asks the program to bring the two together at its next start.
INSERT INTO settings (name, value) SELECT 'opt_outs_to_upgrade', 'yes' WHERE EXISTS (SELECT 1 FROM entries);

-- The entry that had the address. Null once it is gone, and where an earlier version did not say.
ALTER TABLE corrected_addresses ADD COLUMN entry_id SORTED_TEXT;
CREATE INDEX corrected_addresses_by_entry ON corrected_addresses (entry_id) WHERE entry_id IS NOT NULL;

-- The few lines that erasing a person has to read.
CREATE INDEX audit_log_with_addresses ON audit_log (product) WHERE deed LIKE '%@%';

-- Putting a step off moves `waiting_since`. Meanwhile this keeps what it was.
ALTER TABLE step_people ADD COLUMN began_at BIGINT;
CREATE INDEX step_people_put_off ON step_people (step_id) WHERE began_at IS NOT NULL;

-- 1 while those for whom the step was put off are being made due again.
ALTER TABLE sequence_steps ADD COLUMN releasing BIGINT NOT NULL DEFAULT 0;

-- 1 while the owner or the receiver has switched it off. One that is off for failing keeps its events.
ALTER TABLE webhook_endpoints ADD COLUMN drops_events BIGINT NOT NULL DEFAULT 0;
UPDATE webhook_endpoints SET drops_events = 1 WHERE off_reason NOT LIKE 'Every attempt failed%';

-- Mail that was deleted with its entry counts as skipped.
UPDATE broadcasts SET skipped = queued - sent - failed - (SELECT COUNT(*) FROM outbox
    WHERE broadcast_id = broadcasts.id AND state IN ('queued', 'held') AND kind = 'broadcast');

UPDATE outbox SET state = 'held'
WHERE state = 'queued' AND kind <> 'test' AND lease IS NULL AND parcel_id IS NULL AND broadcast_id IN (
    SELECT id FROM broadcasts WHERE state = 'paused' UNION SELECT id FROM sequence_steps WHERE state = 'paused');
