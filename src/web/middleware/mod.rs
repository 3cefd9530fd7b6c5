//! What happens before and after a handler.

mod bearer;
mod body_budget;
pub mod deadline;
mod hidden_codes;
mod limit;
pub mod once;
mod team_limit;

pub use bearer::{Caller, QUOTA_HEADERS, Reach, accept_bearer, require_bearer};
pub use body_budget::within_body_budget;
pub use deadline::{DEADLINE, Deadline};
pub use limit::{
    FromCache, limit_attempt, limit_link, limit_visitor, limited, limited_unless_cached,
};
pub use once::{FORM_ID, Same, field_for, form_id_field, new_form_id, once};
pub use team_limit::limited_for_team;
