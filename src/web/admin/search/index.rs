//! The pages and settings that the search finds. A test opens each of them as its lowest role.

use crate::Console;
use domain::team::role::Role::{self, Reports, Viewer};

pub struct Destination {
    /// The route, and for a setting the ID of its field after a `#`.
    pub route: &'static str,
    pub title: &'static str,
    /// What else people would type for it.
    pub other_words: &'static str,
    role: Role,
    needs_all_products: bool,
}

impl Destination {
    pub fn is_open_to(&self, console: &Console) -> bool {
        console.admin.role >= self.role && (console.sees_server() || !self.needs_all_products)
    }
}

const fn page(
    role: Role,
    route: &'static str,
    title: &'static str,
    other_words: &'static str,
) -> Destination {
    Destination { route, title, other_words, role, needs_all_products: false }
}

const fn server_page(
    role: Role,
    route: &'static str,
    title: &'static str,
    other_words: &'static str,
) -> Destination {
    Destination { needs_all_products: true, ..page(role, route, title, other_words) }
}

/// Each section's name, and what is in it.
type Index = [(&'static str, &'static [Destination])];

/// The routes are below a product.
pub static PRODUCT: &Index =
    &[("Overview", &[page(Reports, "", "Overview", "dashboard analytics")])];

/// The routes are below `/admin`.
pub static SERVER: &Index = &[("Team", &[server_page(Viewer, "/team", "Members", "team")])];
