-- Times are milliseconds since 1970. IDs are ULIDs. A hash is 128 bits of a keyed HMAC, in hex.
-- SORTED_TEXT is text that sorts byte by byte on both engines; see src/db/migrate.rs.

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- A product's row is also the lock that every change to its entries takes first.
CREATE TABLE products (
    slug SORTED_TEXT PRIMARY KEY,
    settings TEXT NOT NULL,
    last_position BIGINT NOT NULL DEFAULT 0,
    -- While a new boost is being applied: the position up to which that is done.
    reranked_to BIGINT,
    -- Raised to take the lock.
    revision BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    -- Set while a deleted product's rows are being removed, a batch at a time.
    deleted_at BIGINT
);

CREATE TABLE logos (
    product SORTED_TEXT PRIMARY KEY REFERENCES products ON DELETE CASCADE,
    media_type TEXT NOT NULL,
    base64 TEXT NOT NULL
);

-- Each wording that someone has agreed to, kept once.
CREATE TABLE consents (
    id SORTED_TEXT PRIMARY KEY,
    wording TEXT NOT NULL
);

CREATE TABLE entries (
    id SORTED_TEXT PRIMARY KEY,
    product SORTED_TEXT NOT NULL REFERENCES products,
    -- As typed, and empty once erased.
    email TEXT NOT NULL,
    -- In lower case with an ASCII domain, and null once erased.
    email_key SORTED_TEXT,
    status TEXT NOT NULL,
    -- Raising it kills the links sent before.
    generation BIGINT NOT NULL,
    position BIGINT,
    referral_code SORTED_TEXT,
    referred_by SORTED_TEXT,
    referrals BIGINT NOT NULL,
    -- How many of those an import brought in, and so have no rows in credits.
    opening_referrals BIGINT NOT NULL,
    -- The highest reward tier, in referrals, that has been mailed.
    rewarded BIGINT NOT NULL,
    -- Places given by the owner.
    bump BIGINT NOT NULL,
    -- Places lost by leaving and coming back.
    setback BIGINT NOT NULL,
    -- position + setback - boost * referrals - bump while waiting, else null.
    score BIGINT,
    answers TEXT NOT NULL,
    locale TEXT,
    source TEXT,
    consent_id TEXT,
    network_hash TEXT,
    created_at BIGINT NOT NULL,
    -- The latest join that caused a mail. The retention period runs from here.
    joined_at BIGINT NOT NULL,
    cooldown_until BIGINT NOT NULL,
    confirmed_at BIGINT,
    unsubscribed_at BIGINT
);

CREATE UNIQUE INDEX entries_by_address ON entries (product, email_key);
CREATE UNIQUE INDEX entries_by_position ON entries (product, position) WHERE position IS NOT NULL;
CREATE UNIQUE INDEX entries_by_code ON entries (referral_code) WHERE referral_code IS NOT NULL;
CREATE INDEX entries_in_line ON entries (product, score, position DESC) WHERE score IS NOT NULL;
CREATE INDEX entries_by_age ON entries (created_at, id);
CREATE INDEX entries_by_product_and_age ON entries (product, created_at, id);
CREATE INDEX entries_by_status ON entries (product, status, created_at, id);
CREATE INDEX entries_by_referrer ON entries (referred_by, created_at) WHERE referred_by IS NOT NULL;
CREATE INDEX entries_by_referrals ON entries (product, referrals DESC, position) WHERE referrals > 0;
CREATE INDEX entries_unsubscribed ON entries (product, status) WHERE unsubscribed_at IS NOT NULL;
CREATE INDEX entries_to_purge ON entries (joined_at) WHERE status = 'pending';
CREATE INDEX entries_with_network ON entries (created_at) WHERE network_hash IS NOT NULL;

CREATE TABLE entry_counts (
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    status TEXT NOT NULL,
    entries BIGINT NOT NULL,
    PRIMARY KEY (product, status)
) /* clustered */;

-- How many entries wait with a score for which score >> (6 * level) is bucket, at levels 1 to 3.
CREATE TABLE rank_buckets (
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    level BIGINT NOT NULL,
    bucket BIGINT NOT NULL,
    entries BIGINT NOT NULL,
    PRIMARY KEY (product, level, bucket)
) /* clustered */;

-- One row for each confirmed friend, whether or not they counted.
CREATE TABLE credits (
    friend_id SORTED_TEXT PRIMARY KEY,
    referrer_id SORTED_TEXT NOT NULL,
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    state TEXT NOT NULL,
    flag TEXT,
    created_at BIGINT NOT NULL
) /* clustered */;

CREATE INDEX credits_by_referrer ON credits (referrer_id, friend_id);
CREATE INDEX credits_flagged ON credits (product, referrer_id, state, flag) WHERE flag IS NOT NULL;
CREATE INDEX credits_by_product ON credits (product);

-- Mailboxes that can earn nobody a credit any more, with the state that such a credit gets.
CREATE TABLE spent_mailboxes (
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    mailbox_hash SORTED_TEXT NOT NULL,
    credit_state TEXT NOT NULL,
    PRIMARY KEY (product, mailbox_hash)
) /* clustered */;

CREATE TABLE outbox (
    id SORTED_TEXT PRIMARY KEY,
    entry_id SORTED_TEXT REFERENCES entries ON DELETE CASCADE,
    broadcast_id SORTED_TEXT,
    kind TEXT NOT NULL,
    priority BIGINT NOT NULL,
    -- What this kind needs besides the entry: a reward's title, a message, an invite's code,
    -- a test's recipient.
    detail TEXT,
    state TEXT NOT NULL,
    -- When to try next. While a worker holds the mail, this is when its lease ends.
    due_at BIGINT NOT NULL,
    lease TEXT,
    attempts BIGINT NOT NULL DEFAULT 0,
    -- JSON of what the mail is rendered from, fixed by the first attempt.
    facts TEXT,
    -- Mails that went to the provider in one request, and so are retried in one.
    parcel_id SORTED_TEXT,
    reason TEXT,
    finished_at BIGINT
);

CREATE INDEX outbox_due ON outbox (priority, due_at, id) WHERE state = 'queued';
CREATE INDEX outbox_by_entry ON outbox (entry_id);
CREATE INDEX outbox_by_broadcast ON outbox (broadcast_id, state, id) WHERE broadcast_id IS NOT NULL;
CREATE INDEX outbox_by_parcel ON outbox (parcel_id) WHERE parcel_id IS NOT NULL;
CREATE INDEX outbox_finished ON outbox (state, finished_at, id) WHERE finished_at IS NOT NULL;

-- A transport's send budget and health. Its row is the lock for taking mail from the outbox.
CREATE TABLE transports (
    name TEXT PRIMARY KEY,
    -- When the token bucket will be full again, in microseconds.
    full_at BIGINT NOT NULL DEFAULT 0,
    -- Failures since the last success that may be our fault.
    faults BIGINT NOT NULL DEFAULT 0,
    fault TEXT,
    -- Set from the fault that pauses the queue until the next success.
    paused_until BIGINT,
    -- Recent bulk mails, and how many of them bounced. Both are halved now and then.
    bulk_sent BIGINT NOT NULL DEFAULT 0,
    bulk_bounced BIGINT NOT NULL DEFAULT 0,
    -- Set from when too many have bounced until the owner resumes.
    bulk_paused_at BIGINT
);

CREATE TABLE suppressions (
    address_hash SORTED_TEXT PRIMARY KEY,
    -- The masked address, and null once its owner is erased.
    hint TEXT,
    reason TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE INDEX suppressions_by_age ON suppressions (created_at);

CREATE TABLE blocked_domains (
    domain SORTED_TEXT PRIMARY KEY
);

-- Uses within one day's allowance share a row, whose time is the start of that day.
CREATE TABLE allowance_uses (
    subject_hash SORTED_TEXT NOT NULL,
    used_at BIGINT NOT NULL,
    uses BIGINT NOT NULL,
    PRIMARY KEY (subject_hash, used_at)
) /* clustered */;

CREATE INDEX allowance_uses_by_age ON allowance_uses (used_at);

CREATE TABLE spent_captchas (
    expires_at BIGINT NOT NULL,
    nonce SORTED_TEXT NOT NULL,
    PRIMARY KEY (expires_at, nonce)
) /* clustered */;

-- How often something happened each day (UTC), such as a limit being hit.
CREATE TABLE tallies (
    day BIGINT NOT NULL,
    name TEXT NOT NULL,
    total BIGINT NOT NULL,
    PRIMARY KEY (day, name)
);
