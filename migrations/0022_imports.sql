-- Imports that a stopping node hands over, that an erasure reaches, and that can take back a complaint.

-- The node that has the lease.
ALTER TABLE imports ADD COLUMN leased_by SORTED_TEXT;
-- 1 once someone who may be in its files has been erased. They are deleted as soon as it has run.
ALTER TABLE imports ADD COLUMN holds_erased BIGINT NOT NULL DEFAULT 0;

-- The run that made a complaint of it, while nothing else has, and the reason that it had before.
ALTER TABLE suppressions ADD COLUMN complaint_run_id SORTED_TEXT;
ALTER TABLE suppressions ADD COLUMN earlier_reason TEXT;
