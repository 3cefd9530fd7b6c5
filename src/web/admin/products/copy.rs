//! Copying a product under a new name.

use askama::Template;

use crate::Console;
use crate::paths::route;
use actions::products;
use domain::products::Product;
use web::Answer;
use web::body::Form;
use web::extract::Segments;

#[derive(Template)]
#[template(path = "admin/products/copy.html")]
struct CopyPage<'a> {
    console: &'a Console,
    product: &'a Product,
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    console.answer(&CopyPage { console: &console, product })
}

pub async fn create(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let original = console.product(&slug).await?;
    let actor = console.actor();
    let name = form.get("name");
    match products::copy(&console.app, &actor, &original.slug, name, form.get("slug")).await {
        Ok(copy) => {
            let mut notice = format!("Copied from {}.", original.settings.name);
            if copy.settings.site_url.is_some() {
                notice +=
                    " Referral links still lead to the same site. Change that under Page, Share.";
            }
            console.done(&route(copy.address(), "/settings"), &notice)
        }
        Err(error) => show(console.refusing(form, error), Segments(slug)).await,
    }
}
