-- Keeping unconfirmed people until the launch, and asking each of them once as people are let in.

-- With the product first, the purge never reads the entries of a product that keeps them.
DROP INDEX entries_to_purge;
CREATE INDEX entries_to_purge ON entries (product, joined_at) WHERE status = 'pending';

-- The addresses that have had their last call. The hash outlasts the entry, so none gets a second.
CREATE TABLE last_calls (
    product SORTED_TEXT NOT NULL REFERENCES products ON DELETE CASCADE,
    address_hash SORTED_TEXT NOT NULL,
    PRIMARY KEY (product, address_hash)
) /* clustered */;

-- How far the last calls have got through a product's pending entries, by `joined_at` and then ID.
CREATE TABLE last_call_progress (
    product SORTED_TEXT PRIMARY KEY REFERENCES products ON DELETE CASCADE,
    -- The time of the latest wave or of the launch. Entries with a later `joined_at` are left out.
    called_at BIGINT NOT NULL,
    -- The last entry that was looked at. The next wave goes on from there.
    read_to_time BIGINT NOT NULL,
    read_to_id SORTED_TEXT NOT NULL,
    -- When there is more to do. Null once everyone up to `called_at` has been looked at.
    due_at BIGINT,
    -- The purge waits until then, even if the product no longer keeps unconfirmed people.
    kept_until BIGINT NOT NULL
);
