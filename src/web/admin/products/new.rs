//! Making a product.

use askama::Template;

use crate::Console;
use crate::paths::route;
use actions::products;
use web::Answer;
use web::body::Form;

#[derive(Template)]
#[template(path = "admin/products/new_product.html")]
struct NewProduct<'a> {
    console: &'a Console,
}

pub async fn show(console: Console) -> Answer {
    console.answer(&NewProduct { console: &console })
}

pub async fn create(console: Console, Form(form): Form) -> Answer {
    let actor = console.actor();
    match products::create(&console.app, &actor, form.get("name"), form.get("slug")).await {
        Ok(product) => console.done(
            &route(product.address(), "/page"),
            "Created. Its page is open, and here you can make it your own.",
        ),
        Err(error) => show(console.refusing(form, error)).await,
    }
}
