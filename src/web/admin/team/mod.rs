//! Admins, their own accounts, and the audit log.

mod account;
pub mod analytics_guard;
pub mod api_keys;
mod audit;
mod invitations;
mod members;
mod rights_form;
pub mod sign_in;
pub mod time_zone;
mod two_step;

use crate::route::{Route, get, post};
use domain::team::role::Role::{Owner, Reports, Viewer};

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        get(Viewer, "/admin/team", members::list),
        get(Owner, "/admin/team/invite", invitations::show),
        post(Owner, "/admin/team/invite", invitations::invite),
        get(Viewer, "/admin/team/step-down", members::ask_to_step_down),
        get(Owner, "/admin/team/{id}", members::show),
        post(Owner, "/admin/team/{id}", members::save),
        post(Owner, "/admin/team/{id}/link", invitations::renew),
        get(Owner, "/admin/team/{id}/remove", members::ask_to_remove),
        post(Owner, "/admin/team/{id}/remove", members::remove),
        get(Viewer, "/admin/audit", audit::show),
        get(Viewer, "/admin/time-zone", time_zone::show),
        post(Owner, "/admin/time-zone", time_zone::save),
    ];
    let personal = [
        get(Reports, "/admin/account", account::show),
        post(Reports, "/admin/account/password", account::change_password).renewing_session(),
        post(Reports, "/admin/account/sign-out-everywhere", account::sign_out_everywhere),
        post(Reports, "/admin/account/two-step", two_step::enrol),
        get(Reports, "/admin/account/two-step/on", two_step::show_key),
        post(Reports, "/admin/account/two-step/on", two_step::turn_on).renewing_session(),
        post(Reports, "/admin/account/two-step/off", two_step::turn_off),
        get(Reports, "/admin/account/recovery-codes", two_step::show_recovery_codes),
        post(Reports, "/admin/account/recovery-codes", two_step::renew_recovery_codes),
        get(Reports, "/admin/unsaved", sign_in::unsaved::show),
    ];
    routes.extend(personal.map(Route::personal));
    routes.extend(api_keys::routes());
    routes
}
