//! Work on pixels. All of it is slow, and belongs on a blocking thread.

pub mod fonts;
pub mod link_preview;
pub mod resize;
