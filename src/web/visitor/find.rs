//! Getting a new link: "find my place", and the page that an expired link leads to.

use askama::Template;
use axum::http::HeaderMap;

use super::Page;
use super::email_form::{self, EmailForm, Sender, check_your_inbox};
use super::page::as_missing_page;
use crate::actions::{self, products};
use crate::domain::product::Product;
use crate::limits::client::Client;
use crate::web::Answer;
use crate::web::body::Form;
use crate::web::extract::Segments;
use crate::web::fields::Fields;

#[derive(Template)]
#[template(path = "visitor/find.html")]
struct Find<'a> {
    page: &'a Page,
    form: &'a EmailForm,
}

#[derive(Template)]
#[template(path = "visitor/expired.html")]
struct Expired<'a> {
    page: &'a Page,
    form: &'a EmailForm,
    products: &'a [Product],
}

pub async fn show(page: Page, Segments(slug): Segments<String>) -> Answer {
    let product = products::named(&page.app, &slug).await.map_err(as_missing_page)?;
    let form = &EmailForm { page: page.about(&product), fields: Fields::default(), problem: None };
    form.answer(&Find { page: &form.page, form })
}

pub async fn submit(
    page: Page,
    Segments(slug): Segments<String>,
    client: Client,
    headers: HeaderMap,
    Form(fields): Form,
) -> Answer {
    let fields = email_form::with_address(fields);
    let product = products::named(&page.app, &slug).await.map_err(as_missing_page);
    let product = email_form::counted_if_refused(&page.app, client, product).await?;
    let page = page.about(&product);
    let found = match email_form::sender(&page.app, &fields, client).await {
        Ok(Sender::Person(applicant)) => {
            actions::signup::join::find(&page.app, &product, applicant).await
        }
        Ok(Sender::Script(address)) => Ok(address),
        Err(error) => Err(error),
    };
    match email_form::unless_repeated(&page.app, &headers, &fields, found) {
        Ok(address) => check_your_inbox(page, &product.slug, &address, &fields, None),
        Err(error) => {
            let form = &EmailForm { page, fields, problem: Some(error.into()) };
            form.answer(&Find { page: &form.page, form })
        }
    }
}

pub async fn expired(page: Page) -> Answer {
    let products = &products::all(&page.app).await?;
    let page = match products.as_slice() {
        [only] => page.about(&only.clone().into()),
        _ => page,
    };
    let form = &EmailForm { page, fields: Fields::default(), problem: None };
    form.answer(&Expired { page: &form.page, form, products })
}

/// It signs nobody up, since its page shows no consent and asks no questions.
pub async fn renew(page: Page, client: Client, headers: HeaderMap, form: Form) -> Answer {
    let product = products::named(&page.app, form.0.get("product")).await;
    let product = email_form::counted_if_refused(&page.app, client, product).await?;
    submit(page, Segments(product.slug.to_string()), client, headers, form).await
}
