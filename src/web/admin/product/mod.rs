//! The list of products, and each product's own pages.

mod embed;
mod home;
mod navigation;
mod questions;
mod referrals;
mod settings;

use axum::routing::get;

use super::Table;

pub fn routes() -> Table {
    vec![
        ("/admin", get(home::show)),
        ("/admin/products/{slug}/settings", get(settings::show).post(settings::save)),
        ("/admin/products/{slug}/questions", get(questions::show).post(questions::save)),
        ("/admin/products/{slug}/referrals", get(referrals::show).post(referrals::decide)),
        ("/admin/products/{slug}/embed", get(embed::show)),
    ]
}
