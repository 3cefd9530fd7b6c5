//! What DNS says about the sender's domain and the recipients'.

mod finding;
mod recipients;
mod resolver;
mod sender;
mod spf;

pub use self::finding::{Finding, Verdict};
pub use self::recipients::RecipientDomains;
pub use self::resolver::{Dns, Unanswered};
pub use self::sender::examine;
