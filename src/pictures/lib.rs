//! Decodes, resizes and draws pictures. All of it is slow, and belongs in the queue for heavy work.

mod colours;
pub mod decode;
pub mod fonts;
pub mod link_preview;
pub mod resize;
mod shrink;
mod tone;
