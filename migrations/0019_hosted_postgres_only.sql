-- With one parameter, ours took another application's calls of PostgreSQL's own jsonb_each.
-- SQLite's takes a path as its second, which is always '$' here.
CREATE OR REPLACE FUNCTION jsonb_each(items TEXT, path TEXT) RETURNS TABLE (value JSONB)
    LANGUAGE plpgsql IMMUTABLE STRICT ROWS 1
    AS 'BEGIN RETURN QUERY SELECT jsonb_array_elements(items::jsonb); END';

DROP FUNCTION jsonb_each(TEXT);

-- Starts each transaction that writes. A migration takes the same lock, and so waits for those
-- under way, and those that follow it see what it did.
CREATE OR REPLACE FUNCTION waitlist_require_schema(known BIGINT) RETURNS VOID LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(hashtextextended('schema', 0));
    IF (SELECT MAX(version) FROM _sqlx_migrations) > known THEN
        RAISE read_only_sql_transaction
            USING MESSAGE = 'the database is newer than this program. Upgrade waitlist';
    END IF;
END $$;
