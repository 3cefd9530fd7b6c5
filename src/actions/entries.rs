//! What the owner does to entries.
