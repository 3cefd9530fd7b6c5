//! The list of products, and each product's own pages.

mod chart;
mod dashboard;
mod delete;
mod embed;
mod entries;
mod home;
mod mails;
mod navigation;
mod preview;
mod questions;
mod referrals;
mod settings;

use axum::routing::{get, post};

pub use self::preview::framed;
use super::{Console, Table};
use crate::domain::id::Id;
use crate::domain::product::{Product, Slug};
use crate::web::fields::Fields;

pub fn routes() -> Table {
    vec![
        ("/admin", get(home::show)),
        ("/admin/checklist", post(home::tick)),
        ("/admin/products", get(home::new).post(home::create)),
        ("/admin/products/{slug}", get(dashboard::show)),
        ("/admin/products/{slug}/entries", get(entries::list).post(entries::change_selection)),
        ("/admin/products/{slug}/entries/new", get(entries::new).post(entries::add)),
        ("/admin/products/{slug}/entries/{id}", get(entries::show).post(entries::change_one)),
        ("/admin/products/{slug}/referrals", get(referrals::show).post(referrals::decide)),
        ("/admin/products/{slug}/settings", get(settings::show).post(settings::save)),
        ("/admin/products/{slug}/settings/preview", get(preview::join_page)),
        ("/admin/products/{slug}/settings/delete", get(delete::ask).post(delete::delete)),
        ("/admin/products/{slug}/questions", get(questions::show).post(questions::save)),
        ("/admin/products/{slug}/mails", get(mails::show).post(mails::save)),
        ("/admin/products/{slug}/mails/preview", get(mails::preview).post(mails::preview_draft)),
        ("/admin/products/{slug}/embed", get(embed::show)),
    ]
}

/// A route below a product's dashboard, as [`Console::done`] takes it.
fn route(product: &Slug, rest: impl std::fmt::Display) -> String {
    format!("/products/{product}{rest}")
}

/// Like `1 entry` or `1,200 entries`.
fn counted(count: impl std::borrow::Borrow<i64>, one: &str, many: &str) -> String {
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
