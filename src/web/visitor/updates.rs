//! Chooses the sentence that tells a person whether they get updates by mail, and the button that
//! stops or resumes them.

use clock::Time;
use domain::line::entry::Entry;
use domain::line::life::Status;

pub struct Updates {
    /// The sentence's key in the translations.
    pub text: &'static str,
    pub may_stop: bool,
    pub may_resume: bool,
}

impl Updates {
    pub fn of(entry: &Entry, is_suppressed: bool, now: Time) -> Self {
        let is_on = entry.standing.unsubscribed_at.is_none();
        let (text, has_choice) = match entry.standing.shown_status(now) {
            Status::Erased => ("erased-text", false),
            _ if is_suppressed => ("mail-blocked", false),
            Status::Rejected => ("updates-none", false),
            Status::Left => ("updates-left", false),
            Status::Pending if is_on => ("updates-pending", true),
            Status::Confirmed if is_on => ("updates-on", true),
            Status::Confirmed => ("updates-stopped", true),
            Status::Invited | Status::Admitted | Status::Expired if is_on => {
                ("updates-on-no-place", true)
            }
            Status::Pending | Status::Invited | Status::Admitted | Status::Expired => {
                ("updates-stopped-no-place", true)
            }
        };
        Self { text, may_stop: has_choice && is_on, may_resume: has_choice && !is_on }
    }
}
