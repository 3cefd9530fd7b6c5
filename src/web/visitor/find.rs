//! Getting a new link: "find my place", and the page that an expired link leads to.

use askama::Template;
use axum::http::HeaderMap;

use crate::Page;
use crate::email_form::{self, EmailForm};
use crate::remembered::HeldTickets;
use crate::ticket::{self, Feedback};
use crate::{dead_link, form_cookies};
use actions::line::signup::join;
use actions::line::tickets;
use actions::products;
use domain::products::Product;
use web::Answer;
use web::body::Form;
use web::extract::{Requester, Segments};
use web::fields::{Fields, Query};
use web::problem::as_missing_page;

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

pub async fn show(page: Page, Segments(slug): Segments<String>) -> Answer {
    let product = products::named(&page.app, &slug).await.map_err(as_missing_page)?;
    render(&EmailForm::new(page.about(&product), Fields::default(), None).await)
}

pub fn render(form: &EmailForm) -> Answer {
    form.answer(&Find { page: &form.page, form })
}

pub async fn submit(
    page: Page,
    Segments(slug): Segments<String>,
    Requester(client): Requester,
    headers: HeaderMap,
    Form(fields): Form,
) -> Answer {
    let fields = email_form::with_address(fields);
    let product = products::named(&page.app, &slug).await.map_err(as_missing_page);
    let product = email_form::counted_if_refused(&page.app, client, product).await?;
    let page = page.about(&product);
    let app = page.app.clone();
    let slug = &product.slug;
    let held = HeldTickets::read(&app, &headers, slug);
    let found = async {
        let applicant = email_form::applicant(&app, &fields, client).await?;
        join::find(&app, &product, applicant).await
    };
    let (address, shown) = match (found.await, held.as_ref().and_then(|it| it.search.as_ref())) {
        (Ok(found), _) => found,
        (Err(error), Some(search)) if form_cookies::is_repeat(&app, &headers, &fields, &error) => {
            let shown = tickets::named(&app, search).await?;
            return ticket::render(page, shown, held.as_ref(), Feedback::default()).await;
        }
        (Err(error), _) => return render(&EmailForm::new(page, fields, Some(error.into())).await),
    };
    let held = HeldTickets::with_ticket(&app, held, &address, &shown.ticket);
    let response =
        ticket::render_and_keep(page, shown, held, Feedback::default(), &headers).await?;
    Ok(form_cookies::set(&app, slug, &address, &fields, response))
}

pub async fn expired(page: Page, Query(query): Query) -> Answer {
    let products = &products::all(&page.app).await?;
    let wanted = query.get(dead_link::PRODUCT).trim_end_matches('/');
    let named = products.iter().find(|product| product.slug.to_string() == wanted);
    let page = match (named, products.as_slice()) {
        (Some(product), _) | (None, [product]) => page.about(&product.clone().into()),
        _ => page,
    };
    let form = &EmailForm::new(page, Fields::default(), None).await;
    form.answer(&Expired { page: &form.page, form, products })
}

/// It signs nobody up, since its page shows no consent and asks no questions.
pub async fn renew(
    page: Page,
    Requester(client): Requester,
    headers: HeaderMap,
    form: Form,
) -> Answer {
    let product = products::named(&page.app, form.0.get("product")).await;
    let product = email_form::counted_if_refused(&page.app, client, product).await?;
    submit(page, Segments(product.slug.to_string()), Requester(client), headers, form).await
}
