-- Where events are sent, and what became of each.

CREATE TABLE webhook_endpoints (
    id SORTED_TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    url TEXT NOT NULL,
    -- Null for every product.
    product SORTED_TEXT REFERENCES products ON DELETE CASCADE,
    -- Types separated by spaces, or empty for all.
    events TEXT NOT NULL,
    secret TEXT NOT NULL,
    -- A replaced secret signs beside the new one for a while.
    old_secret TEXT,
    old_secret_until BIGINT NOT NULL,
    -- Why it is switched off, or null while it is on.
    off_reason TEXT,
    -- Failures since the last success, and when the first of them was.
    failures BIGINT NOT NULL,
    failing_since BIGINT,
    paused_until BIGINT NOT NULL
);

-- The queue and the log in one. No row holds an address: it is read from the entry when the
-- payload is sent or shown, so whatever erases or deletes an entry has cleared it here too.
CREATE TABLE webhook_deliveries (
    id SORTED_TEXT PRIMARY KEY,
    -- Not a foreign key, since a cascade could be a million rows in one transaction.
    endpoint_id SORTED_TEXT NOT NULL,
    kind TEXT NOT NULL,
    -- The entry whose address completes the data.
    entry_id SORTED_TEXT,
    data TEXT NOT NULL,
    state TEXT NOT NULL,
    -- When to try next, or when a worker's lease ends. Once finished, when that was.
    due_at BIGINT NOT NULL,
    lease TEXT,
    attempts BIGINT NOT NULL,
    -- The last attempt's status line, or why there was none.
    outcome TEXT,
    -- The start of the last answer. Not kept where it could echo an address.
    answer TEXT
);

CREATE INDEX webhook_deliveries_by_endpoint ON webhook_deliveries (endpoint_id, state, due_at, id);

-- The alerts that have been raised and whose trouble is not over yet.
CREATE TABLE alerts (
    kind TEXT PRIMARY KEY,
    seen_at BIGINT NOT NULL
);
