//! Letting people in: invites, waves, the autopilot, shared codes and guest passes.

mod autopilot;
mod codes;
mod invite_settings;
mod invites;
mod launch;
mod one_invite;
mod passes;
mod paths;
mod plan_form;
mod unconfirmed;
mod waves;

pub use self::waves::WHO_CAN_BE_INVITED;
use crate::route::{Route, get, post};
use domain::team::role::Role::{Editor, Viewer};

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/products/{slug}/codes", codes::show),
        get(Editor, "/admin/products/{slug}/codes/new", codes::new),
        post(Editor, "/admin/products/{slug}/codes/new", codes::create),
        post(Editor, "/admin/products/{slug}/codes/link", codes::offer_link),
        get(Editor, "/admin/products/{slug}/codes/{id}", codes::show_one),
        post(Editor, "/admin/products/{slug}/codes/{id}", codes::revise),
        get(Editor, "/admin/products/{slug}/codes/{id}/end", codes::ask_to_end),
        get(Viewer, "/admin/products/{slug}/passes", passes::show),
        post(Editor, "/admin/products/{slug}/passes", passes::save),
        get(Viewer, "/admin/products/{slug}/invites", invites::show),
        get(Viewer, "/admin/products/{slug}/invites/wave", waves::preview),
        post(Editor, "/admin/products/{slug}/invites/wave", waves::run_wave),
        post(Editor, "/admin/products/{slug}/invites/stop", waves::stop_wave),
        post(Editor, "/admin/products/{slug}/invites/revoke", one_invite::revoke),
        post(Editor, "/admin/products/{slug}/invites/resend", one_invite::resend),
        get(Viewer, "/admin/products/{slug}/invites/settings", invite_settings::show),
        post(Editor, "/admin/products/{slug}/invites/settings", invite_settings::save),
        get(Viewer, "/admin/products/{slug}/invites/autopilot", autopilot::show),
        post(Editor, "/admin/products/{slug}/invites/autopilot", autopilot::save),
        get(Editor, "/admin/products/{slug}/invites/launch", launch::show),
        post(Editor, "/admin/products/{slug}/invites/launch", launch::set_launched),
    ]
}
