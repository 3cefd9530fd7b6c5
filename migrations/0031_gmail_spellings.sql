-- Gmail delivers every spelling of a mailbox to one inbox, and Google names an account by its own.

-- Confirmed Gmail entries with dots, a tag or the other domain. The plain spelling is found by its
-- address, and a join writes nothing here. `db/gmail.rs` repeats the condition word for word, since
-- SQLite uses a partial index only then.
CREATE INDEX entries_by_gmail_spelling ON entries (replace(email_key, '.', ''))
    WHERE position + 0 IS NOT NULL AND (email_key LIKE '%.%@gmail.com'
        OR email_key LIKE '%+%@gmail.com' OR email_key LIKE '%@googlemail.com');

-- A keyed hash of the product and the address that was let in, where that is not the entry's own.
ALTER TABLE gate_entries ADD COLUMN spelling_hash SORTED_TEXT;
CREATE INDEX gate_entries_by_spelling ON gate_entries (spelling_hash) WHERE spelling_hash IS NOT NULL;
