//! Adding one person by hand.

use askama::Template;

use crate::actions::entries::{self, Admission};
use crate::domain::product::Product;
use crate::web::Answer;
use crate::web::admin::Console;
use crate::web::admin::product::route;
use crate::web::extract::Segments;
use crate::web::fields::Form;

#[derive(Template)]
#[template(path = "admin/new_entry.html")]
struct NewEntry<'a> {
    console: &'a Console,
    product: &'a Product,
}

pub async fn new(console: Console, Segments(slug): Segments<String>) -> Answer {
    console.answer(&NewEntry { console: &console, product: &console.product(&slug).await? })
}

pub async fn add(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = console.product(&slug).await?.slug;
    let (admission, notice) = match form.has("confirmed") {
        true => (Admission::Confirmed, "Added. A mail will tell them their place."),
        false => (Admission::AskToConfirm, "Added. A mail will ask them to confirm."),
    };
    match entries::add(&console.app, &console.actor(), &product, form.get("email"), admission).await
    {
        Ok(id) => console.done(&route(&product, format!("/entries/{id}")), notice),
        Err(error) => new(console.refusing(form, error), Segments(slug)).await,
    }
}
