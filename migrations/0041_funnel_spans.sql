-- The funnel also keeps its sums by 4 hours, a day and 16 days, so that a long period is read from few rows.

CREATE TABLE half_hours AS SELECT * FROM funnel;
INSERT INTO half_hours (product, kind, slot, name, views, joins, confirms, referrals)
SELECT product, kind, slot, '', SUM(views), SUM(joins), SUM(confirms), SUM(referrals)
FROM funnel WHERE kind = 'source' GROUP BY product, kind, slot;
DROP TABLE funnel;

CREATE TABLE funnel (
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    -- With `name`, a label. Everyone is counted under one source, so the named sources add up to the whole.
    kind SORTED_TEXT NOT NULL,
    -- The length of the slot, in milliseconds. Everything is counted once in each span. The
    -- shortest is a half hour, so that days can be added up in any time zone.
    span BIGINT NOT NULL,
    -- Its start, which is a multiple of the span.
    slot BIGINT NOT NULL,
    -- The source with an empty name is the sum of all sources.
    name SORTED_TEXT NOT NULL,
    views BIGINT NOT NULL,
    joins BIGINT NOT NULL,
    confirms BIGINT NOT NULL,
    -- The friends that count for those who joined then.
    referrals BIGINT NOT NULL,
    PRIMARY KEY (product, kind, span, slot, name)
) /* clustered */;

INSERT INTO funnel (product, kind, span, slot, name, views, joins, confirms, referrals)
WITH spans (span) AS (VALUES (1800000), (14400000), (86400000), (1382400000))
SELECT product, kind, span, slot - (slot % span + span) % span, name,
    SUM(views), SUM(joins), SUM(confirms), SUM(referrals)
FROM half_hours CROSS JOIN spans GROUP BY 1, 2, 3, 4, 5;
DROP TABLE half_hours;

-- The name leads, so that a read of all names over time cannot be drawn to this index.
CREATE INDEX funnel_by_name ON funnel (name, product, kind, span, slot);

-- So do the figures of confirming. Each name begins with a digit for its span, and then twelve for
-- its slot's start in seconds. A figure from before 2001 has a shorter name and is dropped, as no
-- period reaches it.
CREATE TABLE half_hours AS
SELECT product, kind, CAST(substr(name, 1, 10) AS BIGINT) AS start, substr(name, 14) AS what, total
FROM figures WHERE kind IN ('confirm_way', 'confirm_time', 'provider_joins', 'provider_confirms')
    AND substr(name, 14, 1) = ' ';
DELETE FROM figures WHERE kind IN ('confirm_way', 'confirm_time', 'provider_joins', 'provider_confirms');
INSERT INTO figures (product, kind, name, total)
WITH spans (digit, span) AS (VALUES (1, 1800), (2, 14400), (3, 86400), (4, 1382400))
SELECT product, kind, CAST(digit * 1000000000000 + start - start % span AS TEXT) || what, SUM(total)
FROM half_hours CROSS JOIN spans GROUP BY 1, 2, 3;
DROP TABLE half_hours;
