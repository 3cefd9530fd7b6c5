//! What the dashboard offers to do about a flood.

use crate::console::Console;
use crate::mail::with_cancelled;
use crate::paths::route;
use actions::mail::blocking;
use domain::limits::flood::Flood;
use domain::products::Product;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

impl Console {
    /// A route below the product, with the flood's entries as its filter.
    pub fn flood_path(&self, product: &Product, route: &str, flood: &Flood) -> String {
        let query = Fields::from_iter(flood.filter().to_pairs()).encode();
        self.product_path(product, &format!("{route}?{query}"))
    }
}

pub async fn block_domain(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = console.product(&slug).await?;
    let domain = form.get("domain");
    let cancelled = blocking::block_domain(&console.app, &console.actor(), domain).await?;
    let done = format!("Addresses at {domain} can no longer join any of your waitlists.");
    console.done(&route(&product.slug, ""), &with_cancelled(&done, cancelled))
}
