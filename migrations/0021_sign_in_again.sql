-- Signing in gives a browser the cookie that keeps the owner's analytics script out of it.
-- A session from before that cookie would let the script in, so everyone signs in again.
DELETE FROM sessions;
