//! Referrals: how they are doing, their review, rewards and coupons.

mod coupons;
pub mod credits;
mod rewards;
pub mod throwaway_domains;

use crate::route::{Route, get, post};
use domain::team::role::Role::{Editor, Viewer};
use web::body::UPLOAD_DEADLINE;

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        get(Viewer, "/admin/products/{slug}/referrals", credits::show),
        post(Editor, "/admin/products/{slug}/referrals", credits::decide),
        get(Viewer, "/admin/products/{slug}/rewards", rewards::show),
        post(Editor, "/admin/products/{slug}/rewards", rewards::save),
        get(Viewer, "/admin/products/{slug}/rewards/{reward}", coupons::show),
        get(Viewer, "/admin/products/{slug}/rewards/{reward}/preview", rewards::redirect_to_email),
        get(Editor, "/admin/products/{slug}/rewards/{reward}/coupons", coupons::ask_to_delete),
        post(Editor, "/admin/products/{slug}/rewards/{reward}/coupons", coupons::change)
            .within(UPLOAD_DEADLINE),
    ];
    routes.extend(throwaway_domains::routes());
    routes
}
