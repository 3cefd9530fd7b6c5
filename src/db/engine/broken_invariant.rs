//! Errors for states that only a bug in this program can cause.

/// It becomes a database error, which rolls the transaction back and is logged as a fault.
#[derive(Debug, thiserror::Error)]
pub enum BrokenInvariant {
    #[error("a product was used without its lock")]
    ProductNotLocked,
    #[error("an entry was used without being loaded under its product's lock")]
    EntryNotLoaded,
    #[error("an entry has a position but no referral code")]
    PositionWithoutReferralCode,
    #[error("a ticket was moved to an address that has no entry")]
    TicketMovedToNoEntry,
    #[error("taking one use of an allowance gave no result")]
    AllowanceWithoutResult,
    #[error("the database gave a row for a statement that was not sent")]
    RowWithoutStatement,
    #[error("the schema has no table of products")]
    NoProductsTable,
    #[error("SQLite gave no report on its log")]
    NoCheckpointReport,
}

impl From<BrokenInvariant> for sqlx::Error {
    /// This variant shows its text as it is, and [`super::failure`] takes it for neither an outage
    /// nor a reason to try again.
    fn from(invariant: BrokenInvariant) -> Self {
        Self::InvalidArgument(format!("broken invariant: {invariant}"))
    }
}
