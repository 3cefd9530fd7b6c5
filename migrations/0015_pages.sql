-- Launch pages, their pictures, and the funnel.

-- Apart from the product's settings, which every batch of joins reads.
CREATE TABLE pages (
    product SORTED_TEXT PRIMARY KEY REFERENCES products ON DELETE CASCADE,
    -- The sections and the CSS. Null until the page is first published.
    published TEXT,
    -- Only what differs from the published page, so that it undoes no change made elsewhere.
    draft TEXT
);

CREATE TABLE pictures (
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    id SORTED_TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    media_type TEXT NOT NULL,
    small_base64 TEXT NOT NULL,
    large_base64 TEXT NOT NULL,
    PRIMARY KEY (product, id)
);

-- The sources that have rows of their own in the funnel, besides those that every product has.
CREATE TABLE funnel_sources (
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    name SORTED_TEXT NOT NULL,
    PRIMARY KEY (product, name)
) /* clustered */;

CREATE TABLE funnel (
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    -- The start of a half hour, so that days can be added up in any time zone.
    slot BIGINT NOT NULL,
    source SORTED_TEXT NOT NULL,
    views BIGINT NOT NULL,
    joins BIGINT NOT NULL,
    confirms BIGINT NOT NULL,
    -- The friends that count for those who joined then.
    referrals BIGINT NOT NULL,
    PRIMARY KEY (product, slot, source)
) /* clustered */;
CREATE INDEX funnel_by_source ON funnel (product, source);

INSERT INTO funnel_sources (product, name)
SELECT product, name FROM (
    SELECT product, name, ROW_NUMBER() OVER (PARTITION BY product ORDER BY total DESC, name) AS place
    FROM figures WHERE kind = 'source'
) AS ranked WHERE place <= 200 AND name NOT IN ('direct', 'referral', 'other');

INSERT INTO funnel (product, slot, source, views, joins, confirms, referrals)
WITH named AS (
    SELECT e.product, e.created_at, e.confirmed_at, e.position, e.referrals, CASE
        WHEN e.referred_by IS NOT NULL AND COALESCE(e.source, '') NOT LIKE '%"utm_source"%' THEN 'referral'
        WHEN l.name IS NULL THEN 'direct'
        WHEN l.name IN ('direct', 'referral') THEN l.name
        ELSE COALESCE(s.name, 'other') END AS source
    FROM entries e
    LEFT JOIN labels l ON l.entry_id = e.id AND l.kind || '' = 'source'
    LEFT JOIN funnel_sources s ON s.product = e.product AND s.name = l.name
)
SELECT product, happened / 1800000 * 1800000, source, 0, SUM(joins), SUM(confirms), SUM(referrals) FROM (
    SELECT product, created_at AS happened, source, 1 AS joins, 0 AS confirms, referrals FROM named
    UNION ALL
    SELECT product, COALESCE(confirmed_at, created_at), source, 0, 1, 0 FROM named WHERE position IS NOT NULL
) AS steps GROUP BY 1, 2, 3;
