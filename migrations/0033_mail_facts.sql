-- Mail that awaits a retry has its facts stored: see src/mail/facts.rs. This adds the fields that
-- earlier versions did not write. A quote inside a JSON string is escaped, so only keys can match.
UPDATE outbox SET facts = replace(facts, '"brand":{', '"brand":{"order":"confirmed",')
    WHERE facts NOT LIKE '%,"order":%';
UPDATE outbox SET facts = replace(facts, '"brand":{', '"brand":{"hide_ranks":false,')
    WHERE facts NOT LIKE '%,"hide_ranks":%';
UPDATE outbox SET facts = replace(facts, '"person":{', '"person":{"passes":[],')
    WHERE facts NOT LIKE '%,"passes":%';
UPDATE outbox SET facts = replace(facts, '"person":{', '"person":{"invite_is_given_away":false,')
    WHERE facts NOT LIKE '%,"invite_is_given_away":%';
