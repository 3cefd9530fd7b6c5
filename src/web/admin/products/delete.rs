//! Deleting a product, once its slug has been typed.

use askama::Template;

use crate::Console;
use crate::text::counted;
use actions::products;
use app::Error;
use domain::products::{Product, Slug};
use i18n::Phrase;
use web::Answer;
use web::body::Form;
use web::extract::Segments;

#[derive(Template)]
#[template(path = "admin/products/delete_product.html")]
struct Delete<'a> {
    console: &'a Console,
    product: &'a Product,
    people: i64,
    comes_back: bool,
}

pub async fn ask(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let counts = db::products::counts(&mut *console.read().await?, &product.slug).await?;
    let mut configured = console.app.config.products.iter().flatten();
    console.answer(&Delete {
        console: &console,
        product,
        people: counts.values().sum(),
        comes_back: configured.any(|name| {
            name.parse().is_ok_and(|it: Slug| it == product.slug || it == *product.address())
        }),
    })
}

pub async fn delete(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = console.product(&slug).await?;
    if form.get("confirmation").trim() != product.address().to_string() {
        let message =
            Phrase::english(format!("Type “{}” to delete this product.", product.address()));
        let console = console.refusing(form, Error::invalid("confirmation", message));
        return ask(console, Segments(slug)).await;
    }
    products::delete(&console.app, &console.actor(), &product.slug).await?;
    console.done("", &format!("Deleted {}.", product.settings.name))
}
