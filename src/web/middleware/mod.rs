//! What happens before and after a handler.

mod bearer;
mod limit;
mod request;
mod security;

pub use bearer::{Caller, QUOTA_HEADERS, require_bearer};
pub use limit::{limit_by_method, limit_writes, limited};
pub use request::around_every_request;
