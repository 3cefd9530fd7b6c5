//! Reading, drafting and publishing a launch page.

mod drafts;
pub mod funnel;
pub mod link_preview;
pub mod logo;
pub mod picture_uses;
pub mod pictures;
mod publishing;
mod reading;

pub(crate) use self::drafts::follow_published;
pub use self::drafts::set_draft_logo;
pub use self::publishing::{discard_draft, publish, publish_content, save_draft};
pub(crate) use self::reading::edition;
pub use self::reading::{content, draft, published, waiting};
