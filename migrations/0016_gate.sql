-- Who gets in: rejections, shared codes, guest passes and the gate. And what other tools are told.

-- From when a rejected person has been told so, if the owner chose to tell them.
ALTER TABLE entries ADD COLUMN told_at BIGINT;

-- Shared codes, and guest passes, which are codes with a host and one use.
CREATE TABLE codes (
    id SORTED_TEXT PRIMARY KEY,
    product SORTED_TEXT NOT NULL,
    text TEXT NOT NULL,
    -- The text without what typing changes: case, hyphens and look-alike letters.
    key SORTED_TEXT NOT NULL,
    host_id SORTED_TEXT,
    uses BIGINT NOT NULL,
    used BIGINT NOT NULL,
    expires_at BIGINT,
    ended_at BIGINT
);

CREATE UNIQUE INDEX codes_by_key ON codes (product, key);
CREATE INDEX codes_shared ON codes (product, id) WHERE host_id IS NULL;
CREATE INDEX codes_by_host ON codes (host_id) WHERE host_id IS NOT NULL;

-- A code that someone has joined with. It is spent, or found wanting, when they confirm.
CREATE TABLE code_claims (
    entry_id SORTED_TEXT NOT NULL,
    code_id SORTED_TEXT NOT NULL,
    claimed_at BIGINT NOT NULL,
    -- Why it did not let them in. Null until they confirm.
    refusal TEXT,
    PRIMARY KEY (entry_id, code_id)
) /* clustered */;

-- It outlasts an erasure, since the use stays spent.
CREATE TABLE code_uses (
    entry_id SORTED_TEXT PRIMARY KEY,
    product SORTED_TEXT NOT NULL,
    code_id SORTED_TEXT NOT NULL,
    host_id SORTED_TEXT,
    used_at BIGINT NOT NULL
) /* clustered */;

CREATE INDEX code_uses_by_code ON code_uses (product, code_id);
CREATE INDEX code_uses_of_guests ON code_uses (product, used_at, entry_id) WHERE host_id IS NOT NULL;

-- The addresses that the gate has said yes to, by the hash that suppressions use.
CREATE TABLE gate_admissions (
    product SORTED_TEXT NOT NULL,
    address_hash SORTED_TEXT NOT NULL,
    reason TEXT NOT NULL,
    allowed_at BIGINT NOT NULL,
    PRIMARY KEY (product, address_hash)
) /* clustered */;

-- The entries that each transaction has changed, under its product's revision.
CREATE TABLE entry_changes (
    product SORTED_TEXT NOT NULL,
    revision BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,
    -- Separated by spaces.
    entry_ids TEXT NOT NULL,
    PRIMARY KEY (product, revision)
);

-- Entries whose address has just been suppressed. Telling of that needs their product's lock.
CREATE TABLE newly_suppressed (
    entry_id SORTED_TEXT PRIMARY KEY
);

-- JSON: when each attempt was made, and what came of it.
ALTER TABLE webhook_deliveries ADD COLUMN history TEXT NOT NULL DEFAULT '[]';

-- An endpoint that asked for every event meant those that there were.
UPDATE webhook_endpoints
SET events = 'waitlist.joined waitlist.confirmed waitlist.referral_credited waitlist.reward_reached waitlist.invited waitlist.admitted waitlist.left waitlist.erased mail.paused mail.backed_up'
WHERE events = '';
