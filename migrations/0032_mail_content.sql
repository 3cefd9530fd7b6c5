-- Turns the texts that each kind of mail kept in its own format into the JSON of `MailContent`:
-- see src/domain/mail_content.rs. The column stays null for a kind that needs nothing.
ALTER TABLE outbox RENAME COLUMN detail TO content;

-- The broadcast or the step that `content` names.
DROP INDEX outbox_by_broadcast;
ALTER TABLE outbox RENAME COLUMN broadcast_id TO campaign_id;
CREATE INDEX outbox_by_campaign ON outbox (campaign_id, state, id) WHERE campaign_id IS NOT NULL;

-- The engines share no function that quotes JSON or makes a character, so both are done by hand.
CREATE TABLE control_characters AS
    SELECT CAST(value->>0 AS BIGINT) AS code, value->>1 AS raw, '\u00' || (value->>2) AS escaped
    FROM jsonb_each('[
        [1,"\u0001","01"], [2,"\u0002","02"], [3,"\u0003","03"], [4,"\u0004","04"], [5,"\u0005","05"],
        [6,"\u0006","06"], [7,"\u0007","07"], [8,"\u0008","08"], [9,"\u0009","09"], [10,"\u000a","0a"],
        [11,"\u000b","0b"], [12,"\u000c","0c"], [13,"\u000d","0d"], [14,"\u000e","0e"], [15,"\u000f","0f"],
        [16,"\u0010","10"], [17,"\u0011","11"], [18,"\u0012","12"], [19,"\u0013","13"], [20,"\u0014","14"],
        [21,"\u0015","15"], [22,"\u0016","16"], [23,"\u0017","17"], [24,"\u0018","18"], [25,"\u0019","19"],
        [26,"\u001a","1a"], [27,"\u001b","1b"], [28,"\u001c","1c"], [29,"\u001d","1d"], [30,"\u001e","1e"],
        [31,"\u001f","1f"]]', '$');

-- Every free text, escaped for JSON. A line break is then \u000a, and a tab \u0009. A backslash
-- becomes \u005c, so that nothing which someone typed can look like either.
CREATE TABLE mail_texts AS
    WITH RECURSIVE escaping (id, kind, done_to, body) AS (
        SELECT id, kind, CAST(0 AS BIGINT), replace(replace(content, '\', '\u005c'), '"', '\u0022')
        FROM outbox WHERE content IS NOT NULL AND kind IN
            ('prize', 'prize_declined', 'message', 'digest', 'password_reset', 'team_invitation', 'test')
        UNION ALL
        SELECT id, kind, code, replace(body, raw, escaped)
        FROM escaping JOIN control_characters ON code = done_to + 1)
    SELECT id, kind, body FROM escaping WHERE done_to = 31;

UPDATE outbox SET content = '{"' || t.kind || '":"' || t.body || '"}'
    FROM mail_texts t WHERE t.id = outbox.id AND t.kind IN ('prize', 'prize_declined', 'message');

-- A test had its address.
UPDATE outbox SET content = CASE
        WHEN campaign_id IS NULL THEN '{"test":{"to":"' || t.body || '"}}'
        ELSE '{"campaign_test":{"to":"' || t.body || '","campaign":{"'
            || CASE WHEN campaign_id IN (SELECT id FROM sequence_steps) THEN 'step' ELSE 'broadcast' END
            || '":"' || campaign_id || '"}}}' END
    FROM mail_texts t WHERE t.id = outbox.id AND t.kind = 'test';

-- The mails to admins had several lines. Trimming every character but the line break finds the
-- first line's end, so each `rest` starts with a line break.
CREATE TABLE mail_lines AS
    SELECT id, kind, br, substr(body, 1, length(body) - length(rest)) AS address, rest,
        ltrim(substr(rest, 2), replace(body, br, '')) AS after_second
    FROM (SELECT id, kind, br, body, ltrim(body, replace(body, br, '')) AS rest
        FROM (SELECT id, kind, raw AS br, replace(body, escaped, raw) AS body
            FROM mail_texts JOIN control_characters ON code = 10
            WHERE kind IN ('digest', 'password_reset', 'team_invitation')) AS bodies) AS parted;

-- A link's second line had the admin's ID, a space and their generation.
UPDATE outbox SET content = '{"' || l.kind || '":{"to":"' || l.address
        || '","admin":"' || substr(l.rest, 2, 26) || '","generation":' || substr(l.rest, 29) || '}}'
    FROM mail_lines l WHERE l.id = outbox.id AND l.kind <> 'digest';

-- A digest's second line was its subject. Of the others, those that start with "# " were headings.
UPDATE outbox SET content = '{"digest":{"to":"' || l.address
        || '","subject":"' || substr(l.rest, 2, length(l.rest) - length(l.after_second) - 1)
        || '","lines":['
        || substr(replace(replace(l.after_second, l.br || '# ', '"},{"heading":"'), l.br, '"},{"text":"') || '"}', 4)
        || ']}}'
    FROM mail_lines l WHERE l.id = outbox.id AND l.kind = 'digest';

-- A reward had its ID or its number of referrals, a tab and its title, which is one line. The ID of
-- a number is that number with zeros in front. A title alone is that of a reward which was removed
-- before it had an ID, and gets the ID that no reward has.
UPDATE outbox SET content = '{"' || outbox.kind || '":{"id":"'
        || substr('00000000000000000000000000', length(r.reward) + 1) || r.reward
        || '","title":"' || replace(replace(r.title, '\', '\\'), '"', '\"') || '"}}'
    FROM (SELECT id,
            CASE WHEN rest = '' THEN '' ELSE substr(content, 1, length(content) - length(rest)) END AS reward,
            CASE WHEN rest = '' THEN content ELSE replace(substr(rest, 2), tab, ' ') END AS title
        FROM (SELECT id, content, raw AS tab, ltrim(content, replace(content, raw, '')) AS rest
            FROM outbox JOIN control_characters ON code = 9
            WHERE kind IN ('reward', 'reward_again') AND content IS NOT NULL) AS parted) AS r
    WHERE r.id = outbox.id;

-- An invite had its code. Without one, it was for whichever invite its entry has.
UPDATE outbox SET content = '{"' || kind || '":"'
        || COALESCE(content, (SELECT code FROM invites WHERE entry_id = outbox.entry_id)) || '"}'
    WHERE kind IN ('invite', 'invite_reminder', 'invite_again', 'admission');

UPDATE outbox SET content = '"confirmation_with_code"' WHERE kind = 'confirmation' AND content IS NOT NULL;
UPDATE outbox SET content = '{"' || kind || '":"' || campaign_id || '"}' WHERE kind IN ('broadcast', 'step');

DROP TABLE mail_lines;
DROP TABLE mail_texts;
DROP TABLE control_characters;
