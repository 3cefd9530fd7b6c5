//! Admins, their own accounts, and the audit log.

mod account;
mod audit;
mod members;
mod two_step;

use axum::routing::{get, post};

use super::Table;

pub fn routes() -> Table {
    vec![
        ("/admin/team", get(members::show).post(members::invite)),
        ("/admin/team/{id}/link", post(members::renew_link)),
        ("/admin/team/{id}/role", post(members::set_role)),
        ("/admin/team/{id}/remove", get(members::ask_to_remove).post(members::remove)),
        ("/admin/audit", get(audit::show)),
        // The guard lets a viewer post to whatever starts with `/admin/account`.
        ("/admin/account", get(account::show)),
        ("/admin/account/password", post(account::change_password)),
        ("/admin/account/sign-out-everywhere", post(account::sign_out_everywhere)),
        ("/admin/account/two-step", post(two_step::enrol)),
        ("/admin/account/two-step/on", get(two_step::show_key).post(two_step::turn_on)),
        ("/admin/account/two-step/off", post(two_step::turn_off)),
        ("/admin/account/recovery-codes", post(two_step::renew_recovery_codes)),
    ]
}
