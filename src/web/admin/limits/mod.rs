//! Rate limits, proxies and floods of joins.

pub mod crowds;
pub mod floods;
mod overview;

use crate::route::{Route, get, post};
use domain::team::role::Role::{Owner, Viewer};

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/rate-limits", overview::show),
        post(Owner, "/admin/rate-limits", overview::set_reserve),
        post(Owner, "/admin/rate-limits/proxies", crowds::set_proxy),
        post(Owner, "/admin/products/{slug}/block-domain", floods::block_domain),
    ]
}
