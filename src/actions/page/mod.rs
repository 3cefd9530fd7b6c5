//! Reading, drafting and publishing a launch page.

pub mod funnel;
pub mod link_preview;
pub mod logo;
pub mod picture_uses;
pub mod pictures;
mod publishing;
mod reading;

pub use self::publishing::{discard_draft, publish, publish_content, save_draft};
pub(crate) use self::reading::edition;
pub use self::reading::{content, draft, published, waiting};
