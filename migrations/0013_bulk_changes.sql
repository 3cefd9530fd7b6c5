-- One change to all the entries that match a filter, carried out a step at a time.
CREATE TABLE bulk_changes (
    -- Entries that were made after it are left alone, since the owner has not seen them counted.
    id SORTED_TEXT PRIMARY KEY,
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    actor TEXT NOT NULL,
    -- JSON, both. Whatever in them could say who someone is goes when the change is finished.
    filter TEXT NOT NULL,
    change TEXT NOT NULL,
    -- How many matched at the start, how many have been looked at, and how many of those changed.
    total BIGINT NOT NULL,
    seen BIGINT NOT NULL,
    changed BIGINT NOT NULL,
    read_to TEXT,
    -- For a move: the outermost of the scores that are kept free at that end of the line.
    edge BIGINT,
    finished_at BIGINT,
    stopped_by TEXT
);
CREATE INDEX bulk_changes_under_way ON bulk_changes (id) WHERE finished_at IS NULL;
