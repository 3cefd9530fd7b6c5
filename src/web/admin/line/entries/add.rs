//! Adding one person by hand.

use askama::Template;

use crate::Console;
use crate::paths::route;
use actions::line::signup::add;
use domain::products::Product;
use web::Answer;
use web::body::Form;
use web::extract::Segments;

#[derive(Template)]
#[template(path = "admin/line/new_entry.html")]
struct NewEntry<'a> {
    console: &'a Console,
    product: &'a Product,
}

pub async fn new(console: Console, Segments(slug): Segments<String>) -> Answer {
    console.answer(&NewEntry { console: &console, product: &console.product(&slug).await? })
}

pub async fn add(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = console.product(&slug).await?;
    let confirmed = form.has("confirmed");
    let promise = if confirmed {
        "An email with their place is queued."
    } else {
        "An email that asks them to confirm is queued."
    };
    match add::by_hand(&console.app, &console.actor(), &product, form.get("email"), confirmed).await
    {
        Ok(id) => {
            console
                .done_and_mailed(
                    &route(product.address(), format!("/entries/{id}")),
                    id,
                    "Added.",
                    promise,
                )
                .await
        }
        Err(error) => new(console.refusing(form, error), Segments(slug)).await,
    }
}
