//! Getting a new link: "find my place", and the page that an expired link leads to.

use askama::Template;
use axum::http::HeaderMap;

use super::Page;
use super::email_form::{self, EmailForm};
use super::inbox::Inbox;
use super::page::as_missing_page;
use crate::actions::{self, products};
use crate::domain::address::parse_address;
use crate::domain::form_fields::{EMAIL, HONEYPOT};
use crate::domain::product::Product;
use crate::limits::client::Client;
use crate::limits::hits::Limit;
use crate::web::body::Form;
use crate::web::extract::Segments;
use crate::web::fields::Fields;
use crate::web::{Answer, html};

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

impl Expired<'_> {
    fn has_unlisted(&self) -> bool {
        self.products.iter().any(|product| !product.settings.listed && !product.settings.home)
    }
}

#[derive(Template)]
#[template(path = "visitor/inbox.html")]
struct CheckYourInbox {
    page: Page,
    inbox: Inbox,
}

pub async fn show(page: Page, Segments(slug): Segments<String>) -> Answer {
    let product = products::named(&page.app, &slug).await.map_err(as_missing_page)?;
    render(&EmailForm::new(page.about(&product), Fields::default(), None).await)
}

pub(super) fn render(form: &EmailForm) -> Answer {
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
    let app = page.app.clone();
    let found = match email_form::applicant(&app, &fields, client).await {
        // A script gets the usual answer, so that it does not learn what gave it away.
        Ok(_) if fields.has(HONEYPOT) => {
            app.count_hit(Limit::Honeypot);
            Ok(())
        }
        Ok(applicant) => actions::signup::join::find(&app, &product, applicant).await,
        Err(error) => Err(error),
    };
    let found = found.or_else(|error| {
        if email_form::is_repeat(&app, &headers, &fields, &error) { Ok(()) } else { Err(error) }
    });
    match found.and_then(|()| Ok(parse_address(fields.get(EMAIL))?)) {
        Ok(address) => {
            let answer =
                html(&CheckYourInbox { inbox: Inbox::new(&page, Some(&address), 0), page })?;
            Ok(email_form::accepted(&app, &product.slug, &address, &fields, answer))
        }
        Err(error) => render(&EmailForm::new(page, fields, Some(error.into())).await),
    }
}

pub async fn expired(page: Page) -> Answer {
    let products = &products::all(&page.app).await?;
    let page = match products.as_slice() {
        [only] => page.about(&only.clone().into()),
        _ => page,
    };
    let form = &EmailForm::new(page, Fields::default(), None).await;
    form.answer(&Expired { page: &form.page, form, products })
}

/// It signs nobody up, since its page shows no consent and asks no questions.
pub async fn renew(page: Page, client: Client, headers: HeaderMap, form: Form) -> Answer {
    let product = products::named(&page.app, form.0.get("product")).await;
    let product = email_form::counted_if_refused(&page.app, client, product).await?;
    submit(page, Segments(product.slug.to_string()), client, headers, form).await
}
