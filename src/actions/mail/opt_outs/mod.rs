//! An opt-out belongs to an address on a product, and outlasts whatever happens to its entry.
//!
//! [`among`] is the check that mail and exports rely on. An entry's `unsubscribed_at` is a copy of
//! its answer for pages and counts, so code that changes one of the two must change the other.

mod agreement;
mod changing;
mod joining;
pub mod link;
mod lookup;

pub use agreement::{disagreements, upgrade};
pub use changing::{copy_to_entries, follow_correction, set_subscribed};
pub use joining::{JoinersOptOuts, lift_by_confirming, predates_join};
pub use lookup::among;
