//! The list of products, and each product's own pages.

mod address;
mod chart;
mod codes;
mod confirming;
mod dashboard;
mod delete;
mod embed;
mod entries;
mod floods;
mod funnel;
pub mod guide;
mod home;
mod mails;
mod navigation;
mod page;
mod page_options;
mod passes;
mod pictures;
mod preview;
mod questions;
mod referrals;
mod reward_lines;
mod rewards;
mod settings;

pub use self::preview::framed;
use super::Console;
use super::route::{Route, get, post};
use crate::domain::id::Id;
use crate::domain::product::{Product, Slug};
use crate::domain::role::Role::{Owner, Viewer};
use crate::web::fields::Fields;

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin", home::show),
        post(Owner, "/admin/checklist", home::tick),
        get(Viewer, "/admin/guide", guide::resume),
        post(Owner, "/admin/guide", guide::skip),
        get(Viewer, "/admin/products/{slug}/address", address::show),
        post(Owner, "/admin/products/{slug}/address", address::save),
        get(Viewer, "/admin/products/{slug}/share", address::share),
        get(Viewer, "/admin/products", home::new),
        post(Owner, "/admin/products", home::create),
        get(Viewer, "/admin/products/{slug}", dashboard::show),
        get(Viewer, "/admin/products/{slug}/entries", entries::list),
        post(Owner, "/admin/products/{slug}/entries", entries::change_selection),
        get(Owner, "/admin/products/{slug}/entries/remove", entries::ask_to_remove),
        get(Owner, "/admin/products/{slug}/entries/all", entries::ask_about_all),
        post(Owner, "/admin/products/{slug}/entries/all", entries::change_all),
        get(Viewer, "/admin/products/{slug}/entries/all/{id}", entries::show_progress),
        post(Owner, "/admin/products/{slug}/entries/all/{id}", entries::stop_changing),
        post(Owner, "/admin/products/{slug}/entries/columns", entries::pick_columns),
        get(Viewer, "/admin/products/{slug}/review", entries::review),
        post(Owner, "/admin/products/{slug}/review", entries::decide),
        get(Viewer, "/admin/products/{slug}/codes", codes::show),
        post(Owner, "/admin/products/{slug}/codes", codes::create),
        post(Owner, "/admin/products/{slug}/codes/link", codes::offer_link),
        get(Owner, "/admin/products/{slug}/codes/{id}", codes::show_one),
        post(Owner, "/admin/products/{slug}/codes/{id}", codes::revise),
        get(Viewer, "/admin/products/{slug}/passes", passes::show),
        post(Owner, "/admin/products/{slug}/passes", passes::save),
        post(Owner, "/admin/products/{slug}/block-domain", floods::block_domain),
        get(Viewer, "/admin/products/{slug}/entries/new", entries::new),
        post(Owner, "/admin/products/{slug}/entries/new", entries::add),
        get(Viewer, "/admin/products/{slug}/entries/{id}", entries::show),
        post(Owner, "/admin/products/{slug}/entries/{id}", entries::change_one),
        get(Viewer, "/admin/products/{slug}/referrals", referrals::show),
        post(Owner, "/admin/products/{slug}/referrals", referrals::decide),
        get(Viewer, "/admin/products/{slug}/rewards", rewards::list),
        post(Owner, "/admin/products/{slug}/rewards", rewards::hold),
        get(Viewer, "/admin/products/{slug}/rewards/{reward}", rewards::show),
        post(Owner, "/admin/products/{slug}/rewards/{reward}", rewards::reword),
        get(Viewer, "/admin/products/{slug}/rewards/{reward}/preview", rewards::preview),
        get(
            Owner,
            "/admin/products/{slug}/rewards/{reward}/coupons",
            rewards::ask_to_delete_coupons,
        ),
        post(Owner, "/admin/products/{slug}/rewards/{reward}/coupons", rewards::change_coupons)
            .within(settings::UPLOAD_DEADLINE),
        get(Viewer, "/admin/products/{slug}/settings", settings::show),
        post(Owner, "/admin/products/{slug}/settings", settings::save)
            .within(settings::UPLOAD_DEADLINE)
            .with_upload(settings::MAX_UPLOAD_BYTES),
        get(Viewer, "/admin/products/{slug}/settings/preview", preview::join_page),
        get(Viewer, "/admin/products/{slug}/settings/delete", delete::ask),
        post(Owner, "/admin/products/{slug}/settings/delete", delete::delete),
        get(Viewer, "/admin/products/{slug}/questions", questions::show),
        post(Owner, "/admin/products/{slug}/questions", questions::save),
        get(Owner, "/admin/products/{slug}/questions/remove", questions::ask_to_remove),
        post(Owner, "/admin/products/{slug}/questions/remove", questions::remove),
        get(Viewer, "/admin/products/{slug}/mails", mails::show),
        post(Owner, "/admin/products/{slug}/mails", mails::save),
        get(Viewer, "/admin/products/{slug}/mails/preview", mails::preview),
        post(Owner, "/admin/products/{slug}/mails/preview", mails::preview_draft),
        get(Viewer, "/admin/products/{slug}/embed", embed::show),
        get(Viewer, "/admin/products/{slug}/page", page::show),
        post(Owner, "/admin/products/{slug}/page", page::save)
            .within(settings::UPLOAD_DEADLINE)
            .with_upload(settings::MAX_UPLOAD_BYTES),
        get(Viewer, "/admin/products/{slug}/page/preview", page::preview_draft),
        post(Owner, "/admin/products/{slug}/page/preview", page::preview_form),
        get(Owner, "/admin/products/{slug}/page/discard", page::ask_to_discard),
        post(Owner, "/admin/products/{slug}/page/discard", page::discard),
        get(Viewer, "/admin/products/{slug}/page-options", page_options::show),
        post(Owner, "/admin/products/{slug}/page-options", page_options::save),
        get(Viewer, "/admin/products/{slug}/pictures", pictures::show),
        post(Owner, "/admin/products/{slug}/pictures", pictures::upload)
            .within(settings::UPLOAD_DEADLINE)
            .with_upload(settings::MAX_UPLOAD_BYTES),
        get(Owner, "/admin/products/{slug}/pictures/{id}/remove", pictures::ask_to_remove),
        post(Owner, "/admin/products/{slug}/pictures/{id}/remove", pictures::remove),
    ]
}

/// A route below a product's dashboard, as [`Console::done`] takes it.
fn route(product: &Slug, rest: impl std::fmt::Display) -> String {
    format!("/products/{product}{rest}")
}

/// Like `1 entry` or `1,200 entries`.
pub fn counted(count: impl std::borrow::Borrow<i64>, one: &str, many: &str) -> String {
    let count = *count.borrow();
    format!("{} {}", crate::i18n::group_digits(count, ","), if count == 1 { one } else { many })
}

/// An entry's address, which is empty once it is erased.
fn who(email: &str) -> &str {
    if email.is_empty() { "Erased" } else { email }
}

impl Console {
    pub fn entry_path(&self, product: &Product, id: impl std::borrow::Borrow<Id>) -> String {
        self.product_path(product, &format!("/entries/{}", id.borrow()))
    }

    /// The list of entries under a filter of one part.
    pub fn entries_path(&self, product: &Product, name: &str, value: impl ToString) -> String {
        let query = Fields::from_iter([(name, value.to_string())]).encode();
        self.product_path(product, &format!("/entries?{query}"))
    }
}
