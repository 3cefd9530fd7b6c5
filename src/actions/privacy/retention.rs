//! How long personal data is kept, where no setting decides that.

use std::time::Duration;

use clock::days;

/// How long a finished mail stays in the outbox.
pub const MAIL_RETENTION: Duration = days(30);
/// How long an entry keeps the hash of the network that it joined from.
pub const NETWORK_RETENTION: Duration = days(30);
