-- The funnel counts by campaign, language and device as well as by source, and a site has one name.

-- `phone`, `tablet` or `desktop`. Null unless a browser sent the join.
ALTER TABLE entries ADD COLUMN device TEXT;

-- Each stored source with its one name, by the rules of `domain::line::site`.
CREATE TABLE merged_sources AS
WITH RECURSIVE
prefixes (prefix) AS (
    VALUES ('www.'), ('m.'), ('mobile.'), ('l.'), ('lm.'), ('web.'), ('old.'), ('out.')
),
second_levels (ending) AS (
    VALUES ('ac.__'), ('co.__'), ('com.__'), ('edu.__'), ('gov.__'), ('ne.__'), ('net.__'), ('or.__'), ('org.__')
),
stripped (name, site) AS (
    SELECT name, name
    FROM (SELECT name FROM figures WHERE kind = 'source' UNION SELECT name FROM funnel_sources) AS known
    UNION ALL
    SELECT name, CAST(substr(site, length(prefix) + 1) AS SORTED_TEXT)
    FROM stripped JOIN prefixes ON site LIKE prefix || '%.%'
    WHERE NOT EXISTS (SELECT 1 FROM second_levels WHERE site LIKE prefix || ending)
)
SELECT name, CAST(CASE
    WHEN site LIKE 'google.__' OR site LIKE 'google.co.__' OR site LIKE 'google.com.__' THEN 'google.com'
    WHEN site IN ('fb.com', 'fb.me', 'mbasic.facebook.com', 'touch.facebook.com',
        'com.facebook.katana', 'com.facebook.lite') THEN 'facebook.com'
    WHEN site = 'com.facebook.orca' THEN 'messenger.com'
    WHEN site = 'com.instagram.android' THEN 'instagram.com'
    WHEN site IN ('threads.net', 'com.instagram.barcelona') THEN 'threads.com'
    WHEN site IN ('t.co', 'twitter.com', 'com.twitter.android') THEN 'x.com'
    WHEN site IN ('lnkd.in', 'com.linkedin.android') THEN 'linkedin.com'
    WHEN site = 'com.reddit.frontpage' THEN 'reddit.com'
    WHEN site IN ('youtu.be', 'com.google.android.youtube') THEN 'youtube.com'
    WHEN site = 'com.google.android.googlequicksearchbox' THEN 'google.com'
    WHEN site = 'com.google.android.gm' THEN 'mail.google.com'
    WHEN site IN ('go.bsky.app', 'xyz.blueskyweb.app') THEN 'bsky.app'
    WHEN site IN ('t.me', 'org.telegram.messenger') THEN 'telegram.org'
    WHEN site = 'com.whatsapp' THEN 'whatsapp.com'
    WHEN site = 'com.slack' THEN 'slack.com'
    WHEN site = 'com.discord' THEN 'discord.com'
    WHEN site = 'com.pinterest' THEN 'pinterest.com'
    WHEN site = 'com.zhiliaoapp.musically' THEN 'tiktok.com'
    WHEN site = 'com.github.android' THEN 'github.com'
    ELSE site END AS SORTED_TEXT) AS site
FROM (
    SELECT name, site, ROW_NUMBER() OVER (PARTITION BY name ORDER BY length(site)) AS place FROM stripped
) AS bare WHERE place = 1;
DELETE FROM merged_sources WHERE name = site;
CREATE INDEX merged_sources_by_name ON merged_sources (name);

UPDATE labels SET name = (SELECT site FROM merged_sources m WHERE m.name = labels.name)
WHERE product IN (SELECT slug FROM products) AND kind = 'source' AND name IN (SELECT name FROM merged_sources);

-- An entry's label names the source that the funnel counts it under. There, a friend's link goes
-- before the site that it was posted on.
DELETE FROM labels WHERE kind = 'source' AND (name = 'direct' OR entry_id IN (
    SELECT id FROM entries WHERE referred_by IS NOT NULL AND COALESCE(source, '') NOT LIKE '%"utm_source":%'));
INSERT INTO labels (product, kind, name, created_at, entry_id)
SELECT product, 'source', 'referral', created_at, id FROM entries
WHERE referred_by IS NOT NULL AND COALESCE(source, '') NOT LIKE '%"utm_source":%' AND status <> 'erased';

INSERT INTO labels (product, kind, name, created_at, entry_id)
SELECT product, 'language', locale, created_at, id FROM entries WHERE locale IS NOT NULL;

-- The cast has both engines fold only ASCII letters.
INSERT INTO labels (product, kind, name, created_at, entry_id)
SELECT e.product, 'campaign', lower(CAST(s.value->>'utm_campaign' AS SORTED_TEXT)), e.created_at, e.id
FROM entries e CROSS JOIN jsonb_each('[' || e.source || ']', '$') AS s
WHERE e.source LIKE '%"utm_campaign":%' AND s.value->>'utm_campaign' IS NOT NULL;

DELETE FROM figures WHERE kind = 'source';
INSERT INTO figures (product, kind, name, total)
SELECT product, kind, name, COUNT(*) FROM labels
WHERE product IN (SELECT slug FROM products) AND kind IN ('source', 'campaign', 'language')
GROUP BY product, kind, name;

CREATE TABLE merged_funnel AS
SELECT product, slot, COALESCE(m.site, f.source) AS name, views, joins, confirms, referrals
FROM funnel f LEFT JOIN merged_sources m ON m.name = f.source;
CREATE TABLE merged_names AS
SELECT DISTINCT product, COALESCE(m.site, s.name) AS name
FROM funnel_sources s LEFT JOIN merged_sources m ON m.name = s.name;
DROP TABLE funnel;
DROP TABLE funnel_sources;

-- The sources and campaigns that have rows of their own in the funnel, besides those that every
-- product has.
CREATE TABLE funnel_sources (
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    kind SORTED_TEXT NOT NULL,
    name SORTED_TEXT NOT NULL,
    PRIMARY KEY (product, kind, name)
) /* clustered */;

CREATE TABLE funnel (
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    -- With `name`, a label. Everyone is counted under one source, so the sources add up to the whole.
    kind SORTED_TEXT NOT NULL,
    -- The start of a half hour, so that days can be added up in any time zone.
    slot BIGINT NOT NULL,
    name SORTED_TEXT NOT NULL,
    views BIGINT NOT NULL,
    joins BIGINT NOT NULL,
    confirms BIGINT NOT NULL,
    -- The friends that count for those who joined then.
    referrals BIGINT NOT NULL,
    PRIMARY KEY (product, kind, slot, name)
) /* clustered */;
-- The name leads, so that a read of one kind over time cannot be drawn to this index.
CREATE INDEX funnel_by_name ON funnel (name, product, kind);

INSERT INTO funnel_sources (product, kind, name) SELECT product, 'source', name FROM merged_names;
INSERT INTO funnel (product, kind, slot, name, views, joins, confirms, referrals)
SELECT product, 'source', slot, name, SUM(views), SUM(joins), SUM(confirms), SUM(referrals)
FROM merged_funnel GROUP BY product, slot, name;
DROP TABLE merged_funnel;
DROP TABLE merged_names;
DROP TABLE merged_sources;

INSERT INTO funnel_sources (product, kind, name)
SELECT product, 'campaign', name FROM (
    SELECT product, name, ROW_NUMBER() OVER (PARTITION BY product ORDER BY total DESC, name) AS place
    FROM figures WHERE kind = 'campaign'
) AS ranked WHERE place <= 200 AND name <> 'other';

-- Earlier views were counted by source alone, but entries tell their campaign and language.
INSERT INTO funnel (product, kind, slot, name, views, joins, confirms, referrals)
WITH named AS (
    SELECT l.product, l.kind, e.created_at, e.confirmed_at, e.position, e.referrals,
        CASE WHEN l.kind = 'language' THEN l.name ELSE COALESCE(s.name, 'other') END AS name
    FROM labels l JOIN entries e ON e.id = l.entry_id
    LEFT JOIN funnel_sources s ON s.product = l.product AND s.kind = l.kind AND s.name = l.name
    WHERE l.product IN (SELECT slug FROM products) AND l.kind IN ('campaign', 'language')
)
SELECT product, kind, happened / 1800000 * 1800000, name, 0, SUM(joins), SUM(confirms), SUM(referrals) FROM (
    SELECT product, kind, created_at AS happened, name, 1 AS joins, 0 AS confirms, referrals FROM named
    UNION ALL
    SELECT product, kind, COALESCE(confirmed_at, created_at), name, 0, 1, 0 FROM named WHERE position IS NOT NULL
) AS steps GROUP BY 1, 2, 3, 4;

-- The steps of setting up are now each product's own. A product that has people is past them.
INSERT INTO figures (product, kind, name, total)
SELECT p.slug, 'set_up', s.step, 1 FROM products p CROSS JOIN (
    SELECT 'name' AS step UNION SELECT 'look' UNION SELECT 'test_mail' UNION SELECT 'import' UNION SELECT 'embed'
) AS s
WHERE p.last_position >= 10 OR EXISTS (SELECT 1 FROM settings WHERE name = 'checklist_' || s.step);
DELETE FROM settings WHERE name LIKE 'checklist%';
