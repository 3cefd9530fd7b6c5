//! Referrals: credits and rewards.

pub mod credits;
pub mod reward_lines;
pub mod rewards;
pub mod throwaway_domains;

use crate::route::{Route, get, post};
use domain::team::role::Role::{Editor, Viewer};
use web::body::UPLOAD_DEADLINE;

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        get(Viewer, "/admin/products/{slug}/referrals", credits::show),
        post(Editor, "/admin/products/{slug}/referrals", credits::decide),
        get(Viewer, "/admin/products/{slug}/rewards", rewards::list),
        post(Editor, "/admin/products/{slug}/rewards", rewards::hold),
        get(Viewer, "/admin/products/{slug}/rewards/{reward}", rewards::show),
        post(Editor, "/admin/products/{slug}/rewards/{reward}", rewards::reword),
        get(Viewer, "/admin/products/{slug}/rewards/{reward}/preview", rewards::preview),
        get(
            Editor,
            "/admin/products/{slug}/rewards/{reward}/coupons",
            rewards::ask_to_delete_coupons,
        ),
        post(Editor, "/admin/products/{slug}/rewards/{reward}/coupons", rewards::change_coupons)
            .within(UPLOAD_DEADLINE),
    ];
    routes.extend(throwaway_domains::routes());
    routes
}
