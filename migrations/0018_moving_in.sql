-- Going public and moving in: later slugs, and imports that can be undone.

-- Each slug that a product has been given after the one that its rows carry.
CREATE TABLE product_slugs (
    slug SORTED_TEXT PRIMARY KEY,
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE
) /* clustered */;

-- Addresses that the owner has corrected, so that importing their file again brings no typo back.
CREATE TABLE corrected_addresses (
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    address_hash SORTED_TEXT NOT NULL,
    PRIMARY KEY (product, address_hash)
) /* clustered */;

-- An import that has written something, from the console or the command line.
CREATE TABLE import_runs (
    id SORTED_TEXT PRIMARY KEY,
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    file_name TEXT NOT NULL,
    -- JSON of what became of the rows.
    counts TEXT NOT NULL,
    state TEXT NOT NULL,
    -- JSON of what undoing it has done so far.
    undone TEXT NOT NULL
);

-- What each batch of a run changed, as JSON. It holds IDs and hashes, and no address.
CREATE TABLE import_journal (
    run_id SORTED_TEXT NOT NULL,
    id SORTED_TEXT NOT NULL,
    changes TEXT NOT NULL,
    PRIMARY KEY (run_id, id)
);

-- The run that added it, while nothing else has asked for it too.
ALTER TABLE opt_outs ADD COLUMN run_id SORTED_TEXT;
ALTER TABLE suppressions ADD COLUMN run_id SORTED_TEXT;
