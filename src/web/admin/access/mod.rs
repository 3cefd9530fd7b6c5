//! Letting people in: invites, waves, the autopilot, shared codes and guest passes.

mod autopilot;
mod codes;
mod invites;
mod passes;
mod plan_form;
mod waves;

use crate::route::{Route, get, post};
use domain::team::role::Role::{Owner, Viewer};

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/products/{slug}/codes", codes::show),
        post(Owner, "/admin/products/{slug}/codes", codes::create),
        post(Owner, "/admin/products/{slug}/codes/link", codes::offer_link),
        get(Owner, "/admin/products/{slug}/codes/{id}", codes::show_one),
        post(Owner, "/admin/products/{slug}/codes/{id}", codes::revise),
        get(Viewer, "/admin/products/{slug}/passes", passes::show),
        post(Owner, "/admin/products/{slug}/passes", passes::save),
        get(Viewer, "/admin/products/{slug}/invites", invites::show),
        get(Viewer, "/admin/products/{slug}/invites/wave", waves::preview),
        post(Owner, "/admin/products/{slug}/invites/wave", waves::run_wave),
        post(Owner, "/admin/products/{slug}/invites/chosen", waves::invite_chosen),
        post(Owner, "/admin/products/{slug}/invites/stop", waves::stop_wave),
        post(Owner, "/admin/products/{slug}/invites/revoke", invites::revoke),
        post(Owner, "/admin/products/{slug}/invites/resend", invites::resend),
        post(Owner, "/admin/products/{slug}/invites/settings", invites::save_settings),
        get(Owner, "/admin/products/{slug}/invites/autopilot", autopilot::ask),
        post(Owner, "/admin/products/{slug}/invites/autopilot", autopilot::save),
        post(Owner, "/admin/products/{slug}/invites/launch", invites::set_launched),
    ]
}
