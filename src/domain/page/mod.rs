//! A product's launch page, as its owner designs it.

pub mod accent;
mod design;
pub mod draft;
mod edition;
pub mod funnel;
pub mod icon;
pub mod logo;
pub mod look;
pub mod own_pictures;
pub mod palette;
pub mod picture;
pub mod section;

pub use self::design::{Content, Design, MAX_CSS_CHARS};
pub use self::edition::Edition;
