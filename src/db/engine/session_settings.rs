//! The statements that set up each new connection.

// A join or confirm changes a few bytes in pages all over the file, so small pages make a commit
// short. Upkeep makes the checkpoints. Where it does not run, a commit does so at 125 MB of log.
// `secure_delete` overwrites what is erased, instead of leaving it in free pages.
// `temp_store` keeps each batch's statement journal off the disk.
// The caches hold a batch and the indexes' upper pages. Larger ones are no faster than the system's.
pub const SQLITE_WRITER: &str = "PRAGMA page_size = 2048; PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -4000;
    PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = 60000;
    PRAGMA journal_size_limit = 134217728";

pub const SQLITE_BUSY_TIMEOUT: &str = "PRAGMA busy_timeout = 3000";

// Readers also make checkpoints, which must sync.
pub const SQLITE_READER: &str =
    "PRAGMA query_only = ON; PRAGMA cache_size = -1000; PRAGMA synchronous = FULL";

// A plan made while a table was tiny is kept, and would scan it whole in the middle of a launch.
pub const POSTGRES: &str = "SET enable_seqscan = off; SET jit = off; SET lock_timeout = '3s';
    SET client_min_messages = warning";

// A node that hangs or loses its network closes nothing, so its locks stop the others for this long.
pub const POSTGRES_WRITER: &str = "SET idle_in_transaction_session_timeout = '10s'";

// A batch that meets a lock held for longer sets that product's writes aside, and goes on.
pub const POSTGRES_BATCHES: &str = "SET lock_timeout = '250ms'";

pub const POSTGRES_READER: &str = "SET idle_in_transaction_session_timeout = '60s'";
