//! What happens before and after a handler.

mod bearer;
mod deadline;
mod limit;
mod request;
mod security;

pub use bearer::{Caller, QUOTA_HEADERS, Reach, require_bearer};
pub use deadline::{DEADLINE, Deadline};
pub use limit::{limit_by_method, limit_writes, limited};
pub use request::around_every_request;
