-- Filters that the team has given a name. Whatever chooses one takes a copy, so nothing refers here.
CREATE TABLE saved_filters (
    id SORTED_TEXT PRIMARY KEY,
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    name TEXT NOT NULL,
    -- JSON.
    filter TEXT NOT NULL
);
CREATE INDEX saved_filters_of_product ON saved_filters (product);
