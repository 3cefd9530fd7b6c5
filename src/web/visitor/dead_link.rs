//! A link that has expired or been replaced opens nothing. Its signature still says whose it was,
//! so the pages that offer a new one keep that person's product and language.

use axum::http::Uri;

use crate::Page;
use actions::line::entries::status;
use actions::products;
use app::App;
use domain::boxed;
use domain::line::ticket::TicketName;
use domain::products::Slug;
use domain::products::form_fields::LOCALE;
use domain::token::Purpose;
use i18n::Language;
use web::fields::Fields;

/// The expired page's parameter, and its form's field.
pub const PRODUCT: &str = "product";

pub fn expired_route(product: Option<&Slug>, language: Option<Language>) -> String {
    let mut query = Fields::default();
    if let Some(product) = product {
        query.push(PRODUCT, product.to_string());
    }
    if let Some(language) = language {
        query.push(LOCALE, language.tag());
    }
    format!("/expired?{}", query.encode()).trim_end_matches('?').into()
}

/// Returns the URL to which an expired or replaced confirm link redirects.
pub async fn expired_url(app: &App, token: &str) -> String {
    if let Some(own_page) = &app.config.expired_redirect {
        return own_page.to_string();
    }
    let route = match status::holder_of_dead_link(app, token, &[Purpose::Confirm]).await {
        Some(entry) => expired_route(Some(&entry.product), entry.language()),
        None => expired_route(None, None),
    };
    app.config.base_url.url(&route)
}

/// Gives an error page the product and language of the dead token in the request's path or query.
#[boxed]
pub async fn page_for(page: Page, uri: &Uri) -> Page {
    let query = Fields::parse(uri.query().unwrap_or_default().as_bytes());
    if let Some(ticket) = TicketName::verify(query.get("token"), &page.app.keys)
        && let Ok(product) = products::get(&page.app, &ticket.product).await
    {
        return page.about(&product);
    }
    let texts = Vec::from_iter(uri.path().split('/').chain(query.find("token")));
    let purposes = [Purpose::Status, Purpose::Data, Purpose::Invite];
    for text in texts {
        if let Some(entry) = status::holder_of_dead_link(&page.app, text, &purposes).await {
            return page.clone().about_entry(&entry).await.unwrap_or(page);
        }
    }
    page
}
