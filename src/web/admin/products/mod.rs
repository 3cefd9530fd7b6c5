//! The list of products, and each product's own pages.

mod address;
mod copy;
mod delete;
mod form;
mod guide;
mod home;
mod new;
mod question_fields;
mod settings;
mod share;
mod snippets;

use crate::Console;
pub use crate::paths::route;
use crate::route::{Route, get, post};
pub use crate::text::counted;
use domain::team::role::Role::{Editor, Owner, Reports, Viewer};
use web::body::UPLOAD_DEADLINE;
use web::extract::Segments;

pub fn routes() -> Vec<Route> {
    vec![
        get(Reports, "/admin", home::show).for_any_member(),
        get(Viewer, "/admin/guide", guide::resume),
        post(Owner, "/admin/guide", guide::skip),
        get(Viewer, "/admin/products/{slug}/address", address::show),
        post(Owner, "/admin/products/{slug}/address", address::save),
        get(Viewer, "/admin/products/{slug}/share", share::show),
        post(Editor, "/admin/products/{slug}/share", share::save),
        get(Owner, "/admin/products", new::show),
        post(Owner, "/admin/products", new::create),
        get(Viewer, "/admin/products/{slug}/settings", settings::show),
        post(Editor, "/admin/products/{slug}/settings", settings::save),
        get(Owner, "/admin/products/{slug}/settings/copy", copy::show),
        post(Owner, "/admin/products/{slug}/settings/copy", copy::create).within(UPLOAD_DEADLINE),
        get(Owner, "/admin/products/{slug}/settings/delete", delete::ask),
        post(Owner, "/admin/products/{slug}/settings/delete", delete::delete),
        get(Viewer, "/admin/products/{slug}/questions", form::show),
        post(Editor, "/admin/products/{slug}/questions", form::save),
        get(Viewer, "/admin/products/{slug}/questions/preview", form::preview_saved),
        post(Editor, "/admin/products/{slug}/questions/preview", form::preview_typed)
            .storing_nothing(),
        get(Editor, "/admin/products/{slug}/questions/remove", form::ask_to_remove),
        post(Editor, "/admin/products/{slug}/questions/remove", form::remove),
        moved("/admin/products/{slug}/embed", "/share#embed"),
        moved("/admin/products/{slug}/page-options", "/settings"),
        moved("/admin/products/{slug}/settings/preview", "/page/preview"),
    ]
}

/// Redirects a URL that an earlier release had to the product's page that took its place.
fn moved(path: &'static str, to: &'static str) -> Route {
    get(Viewer, path, move |console: Console, Segments(slug): Segments<String>| async move {
        let product = console.product(&slug).await?;
        console.redirect(&route(product.address(), to))
    })
}
