-- What the console finds, counts and notes.

-- What entries can be filtered by: a source, an answer, a tag or a flag.
CREATE TABLE labels (
    product SORTED_TEXT NOT NULL,
    kind SORTED_TEXT NOT NULL,
    name SORTED_TEXT NOT NULL,
    -- The entry's own, so that a label's entries are in order of date.
    created_at BIGINT NOT NULL,
    entry_id SORTED_TEXT NOT NULL,
    PRIMARY KEY (product, kind, name, created_at, entry_id)
) /* clustered */;

CREATE INDEX labels_by_entry ON labels (entry_id);

-- The dashboard's counters, and how many entries have each label.
CREATE TABLE figures (
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    kind SORTED_TEXT NOT NULL,
    name SORTED_TEXT NOT NULL,
    total BIGINT NOT NULL,
    PRIMARY KEY (product, kind, name)
) /* clustered */;

CREATE TABLE notes (
    id SORTED_TEXT PRIMARY KEY,
    entry_id SORTED_TEXT NOT NULL,
    author TEXT NOT NULL,
    text TEXT NOT NULL
);

CREATE INDEX notes_by_entry ON notes (entry_id);
