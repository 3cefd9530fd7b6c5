//! Which version of a page is published.

use serde::{Deserialize, Serialize};

/// What a product's settings know of its published [`Content`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Edition {
    /// A hash of it.
    pub version: String,
    pub has_css: bool,
}
