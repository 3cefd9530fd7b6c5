//! Admins, their own accounts, and the audit log.

mod account;
pub mod analytics_guard;
pub mod api_keys;
mod audit;
mod members;
pub mod sign_in;
pub mod time_zone;
mod two_step;

use crate::route::{Route, get, post};
use domain::team::role::Role::{Owner, Viewer};

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        get(Viewer, "/admin/team", members::show),
        post(Owner, "/admin/team", members::invite),
        get(Viewer, "/admin/team/step-down", members::ask_to_step_down),
        post(Owner, "/admin/team/{id}/link", members::renew_link),
        post(Owner, "/admin/team/{id}/role", members::set_role),
        get(Viewer, "/admin/team/{id}/remove", members::ask_to_remove),
        post(Owner, "/admin/team/{id}/remove", members::remove),
        get(Viewer, "/admin/audit", audit::show),
        get(Viewer, "/admin/account", account::show),
        post(Viewer, "/admin/account/password", account::change_password).renewing_session(),
        post(Viewer, "/admin/account/sign-out-everywhere", account::sign_out_everywhere),
        post(Viewer, "/admin/account/digest", account::ask_for_digest),
        post(Viewer, "/admin/account/two-step", two_step::enrol),
        get(Viewer, "/admin/account/two-step/on", two_step::show_key),
        post(Viewer, "/admin/account/two-step/on", two_step::turn_on).renewing_session(),
        post(Viewer, "/admin/account/two-step/off", two_step::turn_off),
        get(Viewer, "/admin/account/recovery-codes", two_step::show_recovery_codes),
        post(Viewer, "/admin/account/recovery-codes", two_step::renew_recovery_codes),
        get(Viewer, "/admin/time-zone", time_zone::show),
        post(Owner, "/admin/time-zone", time_zone::save),
    ];
    routes.extend(api_keys::routes());
    routes
}
