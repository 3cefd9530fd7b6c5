-- Visitors who confirm by signing in with a provider.

-- Those set up in the console. One in the environment hides the row with its slug.
CREATE TABLE sign_in_providers (
    -- 'google', 'github', 'oidc', or 'oidc-2' and so on. It is part of the callback's URL.
    slug SORTED_TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    url TEXT NOT NULL,
    client_id TEXT NOT NULL,
    client_secret TEXT NOT NULL
);

-- What a visitor had typed when they left for the provider. Only their browser can decrypt it.
CREATE TABLE sign_in_attempts (
    state_hash SORTED_TEXT PRIMARY KEY,
    encrypted TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX sign_in_attempts_by_age ON sign_in_attempts (expires_at);
