-- Who can sign in to the console, and what they have done.

CREATE TABLE admins (
    id SORTED_TEXT PRIMARY KEY,
    email TEXT NOT NULL,
    email_key TEXT NOT NULL UNIQUE,
    -- Empty until an invited admin accepts.
    password_hash TEXT NOT NULL,
    -- Until then: who saw the link of their invitation, and when it expires.
    invited_by TEXT,
    invited_until BIGINT,
    -- Raising it ends the admin's sessions, and the link of their invitation.
    generation BIGINT NOT NULL,
    role TEXT NOT NULL,
    -- In base32, and null while two-step sign-in is off.
    totp_secret TEXT,
    -- The last time step whose code was used, since each code is good once.
    totp_step BIGINT NOT NULL
);

CREATE TABLE sessions (
    id_hash TEXT PRIMARY KEY,
    data TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE recovery_codes (
    admin_id SORTED_TEXT NOT NULL REFERENCES admins ON DELETE CASCADE,
    code_hash TEXT NOT NULL,
    PRIMARY KEY (admin_id, code_hash)
);

-- Names entries by ID alone, so that it holds nothing to erase.
CREATE TABLE audit_log (
    id SORTED_TEXT PRIMARY KEY,
    actor TEXT NOT NULL,
    deed TEXT NOT NULL,
    product TEXT,
    entry_id SORTED_TEXT
);

CREATE INDEX audit_log_by_entry ON audit_log (entry_id) WHERE entry_id IS NOT NULL;
