//! An invite's life: issued, used, revoked, sent again, reminded of and expired.

mod expiry;
mod issuing;
mod link;
mod owner;
mod using;

pub(crate) use expiry::remind_or_expire_loaded;
pub use expiry::step;
pub(crate) use issuing::{
    Eligible, change_status, invite_among, issue, lifetime_for, mail_of, needs_code, replace,
};
pub use link::{accept, code_for_link, come_back, of_link};
pub use owner::{resend, revoke};
pub(crate) use using::{give_away, use_up};
