//! The products that a member can switch between, and the one that the sidebar is about.

use axum::http::HeaderMap;
use axum::response::Response;

use app::{App, Result};
use clock::days;
use db::products::used_features::{self, UsedFeatures};
use db::team::admins::Admin;
use domain::products::{Product, Slug};
use web::cookies::{self, NewCookie};

/// Names the product that was open last, so that the server's pages keep its links.
const LAST_PRODUCT: &str = "waitlist_product";

pub struct Switcher {
    /// The products that the member sees, by name.
    pub products: Vec<Product>,
    pub chosen: Option<Product>,
    /// Whether the page's route names the chosen product. It is false for a route that names a
    /// product which the member does not see.
    pub is_chosen_by_route: bool,
    pub features: UsedFeatures,
    remembered: Option<String>,
}

impl Switcher {
    /// `named` is the slug in the page's route, which can be one that the product had earlier.
    pub async fn load(
        app: &App,
        admin: &Admin,
        named: Option<&str>,
        headers: &HeaderMap,
    ) -> Result<Self> {
        let conn = &mut *app.db.read().await?;
        let mut products = db::products::all(conn).await?;
        products.retain(|product| admin.sees(&product.slug));
        products.sort_by_key(|product| product.settings.name.to_lowercase());

        let mut by_route = None;
        if let Some(Ok(slug)) = named.map(str::parse::<Slug>) {
            by_route = db::products::get(conn, &slug).await?;
        }
        let by_route = by_route.filter(|product| admin.sees(&product.slug));
        let features = match &by_route {
            Some(product) => used_features::of(conn, product).await?,
            None => UsedFeatures::default(),
        };
        let is_chosen_by_route = by_route.is_some();
        let remembered = cookies::get(headers, LAST_PRODUCT);
        let last = products.iter().find(|it| remembered.as_deref() == Some(it.slug.as_str()));
        let chosen = by_route.or_else(|| last.or(products.first()).cloned());
        Ok(Self { products, chosen, is_chosen_by_route, features, remembered })
    }

    /// Keeps the chosen product for the pages that name none.
    pub fn remember(&self, app: &App, response: Response) -> Response {
        let Some(product) = &self.chosen else { return response };
        let value = product.slug.as_str();
        if self.products.len() < 2 || self.remembered.as_deref() == Some(value) {
            return response;
        }
        let cookie = NewCookie { name: LAST_PRODUCT, value, route: "/admin", life: days(365) };
        cookie.set(&app.config.base_url, response)
    }
}
