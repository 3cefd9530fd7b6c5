-- What imports need.

-- Referral codes from another tool, in lower case, so that links already shared still work.
CREATE TABLE aliases (
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    code SORTED_TEXT NOT NULL,
    entry_id SORTED_TEXT NOT NULL,
    PRIMARY KEY (product, code)
) /* clustered */;

CREATE INDEX aliases_by_entry ON aliases (entry_id);

-- Addresses that an import must not bring back. They can still join by themselves.
CREATE TABLE opt_outs (
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    address_hash SORTED_TEXT NOT NULL,
    PRIMARY KEY (product, address_hash)
) /* clustered */;

-- An upload, kept here so that any node can show or run it, and go on after a crash.
CREATE TABLE imports (
    id SORTED_TEXT PRIMARY KEY,
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    file_name TEXT NOT NULL,
    actor TEXT NOT NULL,
    state TEXT NOT NULL,
    -- JSON.
    options TEXT NOT NULL,
    rows_done BIGINT NOT NULL DEFAULT 0,
    rows_total BIGINT NOT NULL DEFAULT 0,
    -- JSON of what became of the rows so far.
    counts TEXT NOT NULL,
    failure TEXT,
    leased_until BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE import_chunks (
    import_id SORTED_TEXT NOT NULL REFERENCES imports ON DELETE CASCADE,
    -- 'upload' or 'refused'.
    file TEXT NOT NULL,
    number BIGINT NOT NULL,
    base64 TEXT NOT NULL,
    PRIMARY KEY (import_id, file, number)
);
