-- Gives PostgreSQL what SQLite has built in, so that both can run the same statements.

CREATE DOMAIN SORTED_TEXT AS TEXT COLLATE "C";

-- A batch of rows arrives as one JSON array. The low estimate steers the planner to index
-- look-ups, and STRICT keeps it from inlining the function and losing that estimate.
-- PostgreSQL's own function of this name takes JSONB, so the two do not clash.
CREATE FUNCTION jsonb_each(items TEXT) RETURNS TABLE (value JSONB)
    LANGUAGE sql IMMUTABLE STRICT ROWS 1
    AS 'SELECT jsonb_array_elements(items::jsonb)';
