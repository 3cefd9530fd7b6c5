//! Letting people in: invites, waves, codes, guest passes and the gate.

mod autopilot;
pub mod codes;
pub mod invites;
pub mod passes;

use crate::route::{Route, get, post};
use domain::team::role::Role::{Owner, Viewer};

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        get(Viewer, "/admin/products/{slug}/codes", codes::show),
        post(Owner, "/admin/products/{slug}/codes", codes::create),
        post(Owner, "/admin/products/{slug}/codes/link", codes::offer_link),
        get(Owner, "/admin/products/{slug}/codes/{id}", codes::show_one),
        post(Owner, "/admin/products/{slug}/codes/{id}", codes::revise),
        get(Viewer, "/admin/products/{slug}/passes", passes::show),
        post(Owner, "/admin/products/{slug}/passes", passes::save),
    ];
    routes.extend(invites::routes());
    routes
}
