-- Who may call the management API, and what they have asked for already.

CREATE TABLE api_keys (
    id SORTED_TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    secret_hash TEXT NOT NULL UNIQUE,
    -- The secret's first characters, to tell keys apart by.
    hint TEXT NOT NULL,
    -- Separated by spaces.
    scopes TEXT NOT NULL,
    -- Null for all.
    product SORTED_TEXT REFERENCES products ON DELETE CASCADE,
    tier TEXT NOT NULL
);

-- A call that came with an Idempotency-Key. It holds keyed hashes, and nothing to erase.
CREATE TABLE keyed_calls (
    key_hash SORTED_TEXT PRIMARY KEY,
    request_hash TEXT NOT NULL,
    -- For whatever the call creates, so that doing it again after a crash creates no second one.
    id SORTED_TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    -- JSON, once it has succeeded.
    result TEXT
) /* clustered */;

CREATE INDEX keyed_calls_by_age ON keyed_calls (started_at);
