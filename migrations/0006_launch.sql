-- Letting people in, and writing to them.

CREATE TABLE waves (
    id SORTED_TEXT PRIMARY KEY,
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    actor TEXT NOT NULL,
    -- JSON, and null for a wave of chosen people.
    filter TEXT,
    size BIGINT NOT NULL,
    invited BIGINT NOT NULL,
    redeemed BIGINT NOT NULL DEFAULT 0,
    expired BIGINT NOT NULL DEFAULT 0,
    -- How far down the line a filtered wave has looked.
    read_to TEXT,
    finished_at BIGINT
);

CREATE INDEX waves_by_product ON waves (product, id);
CREATE INDEX waves_under_way ON waves (id) WHERE finished_at IS NULL;

-- An entry's latest invite. Revoking one deletes it.
CREATE TABLE invites (
    entry_id SORTED_TEXT PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    code SORTED_TEXT NOT NULL UNIQUE,
    wave_id SORTED_TEXT,
    state TEXT NOT NULL,
    -- In milliseconds, and null for an invite that never expires.
    life BIGINT,
    -- When its mail left the outbox, which starts its life.
    sent_at BIGINT,
    remind_at BIGINT,
    expires_at BIGINT,
    redeemed_at BIGINT,
    -- A hash of the Idempotency-Key that it was redeemed with.
    redeemed_by TEXT
) /* clustered */;

CREATE INDEX invites_to_remind ON invites (remind_at) WHERE state = 'open' AND remind_at IS NOT NULL;
CREATE INDEX invites_to_expire ON invites (expires_at) WHERE state = 'open' AND expires_at IS NOT NULL;

CREATE TABLE broadcasts (
    id SORTED_TEXT PRIMARY KEY,
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    subject TEXT NOT NULL,
    markdown TEXT NOT NULL,
    -- JSON.
    filter TEXT NOT NULL,
    state TEXT NOT NULL,
    -- When it is to start, or did. People who join later do not get it.
    send_at BIGINT,
    -- As last counted, and exact once every recipient has a row in the outbox.
    recipients BIGINT NOT NULL,
    -- How many rows it has put in the outbox, and how far through the entries it has read.
    queued BIGINT NOT NULL,
    read_to TEXT,
    all_queued_at BIGINT,
    sent BIGINT NOT NULL DEFAULT 0,
    failed BIGINT NOT NULL DEFAULT 0,
    skipped BIGINT NOT NULL DEFAULT 0,
    finished_at BIGINT
);

CREATE INDEX broadcasts_by_product ON broadcasts (product, id);
CREATE INDEX broadcasts_under_way ON broadcasts (send_at) WHERE finished_at IS NULL;
