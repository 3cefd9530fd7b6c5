//! Forms that are sent twice, reloaded, or sent from a page that is out of date.

mod asking;
mod repeats;
mod stale;
mod walk;

use crate::support::*;

const ANN: &str = "ann@example.com";
const PRODUCT: &str = "/admin/products/launch";

/// A console page below the product's dashboard.
async fn tab(owner: &Browser, route: &str) -> Tab {
    owner.open(&format!("{PRODUCT}{route}")).await.is(200)
}

/// The page of a saved draft.
async fn draft(owner: &Browser) -> Tab {
    let form = tab(owner, "/broadcasts/new").await.form("Save draft");
    form.with("subject", "News").with("markdown", "Soon.").submit().await.says("Saved as a draft")
}
