//! The queue of mail.

mod campaigns;
mod cancelling;
mod content;
pub mod counts;
mod deleting;
pub mod due;
mod queueing;
pub mod reports;
mod retrying;
mod row;
mod saving;

pub use campaigns::hold_if_paused;
pub use cancelling::{cancel, cancel_broadcast, cancellable, queued_after};
pub use deleting::delete_for;
pub use deleting::purge;
pub use queueing::{NewMail, enqueue, enqueue_test, move_to_first_round};
pub use retrying::{due_too_late, end_backoffs, make_due, requeue, revive};
pub use row::{Mail, PRINTED};
pub use saving::save;
