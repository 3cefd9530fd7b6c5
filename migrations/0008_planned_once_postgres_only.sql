-- PL/pgSQL keeps its plan between calls, where a SQL function is planned again for each.
CREATE OR REPLACE FUNCTION jsonb_each(items TEXT) RETURNS TABLE (value JSONB)
    LANGUAGE plpgsql IMMUTABLE STRICT ROWS 1
    AS 'BEGIN RETURN QUERY SELECT jsonb_array_elements(items::jsonb); END';
