-- Several mail providers, their quotas, and their reports.

-- Those connected in the console or the API. The environment's comes before them.
CREATE TABLE mail_providers (
    -- Also the name of its row in `transports`.
    id SORTED_TEXT PRIMARY KEY,
    place BIGINT NOT NULL,
    -- JSON, with the login.
    settings TEXT NOT NULL
);

-- What holds for all providers, in one row. Its lock guards the outbox and `transports`.
CREATE TABLE mail_state (
    id BIGINT PRIMARY KEY,
    -- Changes with the providers and the senders, so that each node knows to read them again.
    setup_version SORTED_TEXT,
    -- How far the rota of lanes has come, while more than one of them has mail.
    rota_step BIGINT NOT NULL DEFAULT 0,
    -- Recent bulk mails and how many bounced, and the same over a longer time for complaints.
    bulk_sent BIGINT NOT NULL DEFAULT 0,
    bulk_bounced BIGINT NOT NULL DEFAULT 0,
    bulk_sent_longer BIGINT NOT NULL DEFAULT 0,
    bulk_complaints BIGINT NOT NULL DEFAULT 0,
    -- Set from when the brake stops bulk mail until the owner resumes.
    bulk_paused_at BIGINT,
    -- Set while bulk mail is paused because a backup from this time was restored.
    restored_from BIGINT
);
INSERT INTO mail_state (id, bulk_sent, bulk_bounced, bulk_sent_longer, bulk_paused_at, restored_from)
SELECT 1, bulk_sent, bulk_bounced, bulk_sent, bulk_paused_at, restored_from FROM transports
ORDER BY full_at DESC, COALESCE(bulk_paused_at, 0) DESC LIMIT 1;

ALTER TABLE transports DROP COLUMN rota_step;
ALTER TABLE transports DROP COLUMN bulk_sent;
ALTER TABLE transports DROP COLUMN bulk_bounced;
ALTER TABLE transports DROP COLUMN bulk_paused_at;
ALTER TABLE transports DROP COLUMN restored_from;
-- JSON: how many mails it took when, for its quotas.
ALTER TABLE transports ADD COLUMN sent TEXT NOT NULL DEFAULT '[]';
-- JSON: the mails that it has refused since it last took one.
ALTER TABLE transports ADD COLUMN refusals TEXT NOT NULL DEFAULT '[]';
-- The latest lease under which it took a mail.
ALTER TABLE transports ADD COLUMN last_success SORTED_TEXT;
-- Set during a pause for refusals that may yet be the recipients' own. Mail with a later ID is new.
ALTER TABLE transports ADD COLUMN suspected_since SORTED_TEXT;
-- The most mails for a batch, after it refused a larger one for its quota.
ALTER TABLE transports ADD COLUMN batch_limit BIGINT;

-- The provider that last refused or deferred the mail, or that it is pinned to.
ALTER TABLE outbox ADD COLUMN transport SORTED_TEXT;
-- Until then no other provider may have it: it may have arrived, or it is a test of that provider.
ALTER TABLE outbox ADD COLUMN pinned_until BIGINT;
-- The lease under which it was first refused.
ALTER TABLE outbox ADD COLUMN refused_in SORTED_TEXT;
UPDATE outbox SET transport = 'resend', pinned_until = due_at + 86400000 WHERE parcel_id IS NOT NULL;

-- Keyed hashes of the reports that have been counted.
CREATE TABLE seen_reports (
    report_hash SORTED_TEXT PRIMARY KEY,
    seen_at BIGINT NOT NULL
);
CREATE INDEX seen_reports_by_age ON seen_reports (seen_at);

-- For a broadcast in two parts: the minutes to wait after the first, how many imported people that
-- has had so far, and when the rest goes.
ALTER TABLE broadcasts ADD COLUMN wait_minutes BIGINT;
ALTER TABLE broadcasts ADD COLUMN first_part BIGINT NOT NULL DEFAULT 0;
ALTER TABLE broadcasts ADD COLUMN rest_at BIGINT;
