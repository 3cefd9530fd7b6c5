//! Letting people in: invites, waves, the autopilot, shared codes and guest passes.

mod autopilot;
mod codes;
mod invites;
mod passes;
mod plan_form;
mod waves;

use crate::route::{Route, get, post};
use domain::team::role::Role::{Editor, Viewer};

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/products/{slug}/codes", codes::show),
        post(Editor, "/admin/products/{slug}/codes", codes::create),
        post(Editor, "/admin/products/{slug}/codes/link", codes::offer_link),
        get(Editor, "/admin/products/{slug}/codes/{id}", codes::show_one),
        post(Editor, "/admin/products/{slug}/codes/{id}", codes::revise),
        get(Viewer, "/admin/products/{slug}/passes", passes::show),
        post(Editor, "/admin/products/{slug}/passes", passes::save),
        get(Viewer, "/admin/products/{slug}/invites", invites::show),
        get(Viewer, "/admin/products/{slug}/invites/wave", waves::preview),
        post(Editor, "/admin/products/{slug}/invites/wave", waves::run_wave),
        post(Editor, "/admin/products/{slug}/invites/chosen", waves::invite_chosen),
        post(Editor, "/admin/products/{slug}/invites/stop", waves::stop_wave),
        post(Editor, "/admin/products/{slug}/invites/revoke", invites::revoke),
        post(Editor, "/admin/products/{slug}/invites/resend", invites::resend),
        post(Editor, "/admin/products/{slug}/invites/settings", invites::save_settings),
        get(Editor, "/admin/products/{slug}/invites/autopilot", autopilot::ask),
        post(Editor, "/admin/products/{slug}/invites/autopilot", autopilot::save),
        post(Editor, "/admin/products/{slug}/invites/launch", invites::set_launched),
    ]
}
