//! x

use std::collections::BTreeSet;

use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};

use crate::arrival::Arrival;
use crate::field_names::OPENED_BY;
use crate::form_id;
use crate::previous_users::PreviousUsers;
use crate::remembered::{self, HeldTickets, unless_outdated};
use crate::sent_form::SentForm;
use crate::{Page, form_cookies, sign_in_cookies};
use actions::line::entries::status;
use app::{App, Error};
use db::mail::suppressions;
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::products::Slug;
use domain::products::form_fields::EMAIL;
use domain::token::Purpose;
use i18n::Phrase;
use web::Answer;
use web::fields::Fields;

/// Each takes a read, and several cookies in the answer.
const PRODUCTS_FORGOTTEN: usize = 8;

/// Answers the button. On a status page, its form has that page's `token`.
pub async fn press(sent: &SentForm, headers: &HeaderMap) -> Answer {
    let SentForm { page, product, fields, .. } = sent;
    let mut target = page.join_path();
    let link = Fields::parse(fields.get(OPENED_BY).as_bytes()).encode();
    if !link.is_empty() {
        target.push(if target.contains('?') { '&' } else { '?' });
        target.push_str(&link);
    }
    let on_page = hash_of_member(&page.app, fields.find("token")).await?;
    let plan = ForgetPlan::plan(page, &product.slug, on_page, headers).await?;
    Ok(plan.apply(page, Redirect::to(&target).into_response()))
}

/// What the button does to a browser, on every product that it is remembered for.
pub struct ForgetPlan {
    products: BTreeSet<Slug>,
    users: PreviousUsers,
}

impl ForgetPlan {
    /// `on_page` is the hash of the address that the visitor has disowned, which no cookie need name.
    pub async fn plan(
        page: &Page,
        product: &Slug,
        on_page: Option<String>,
        headers: &HeaderMap,
    ) -> Result<Self, Error> {
        let app = &page.app;
        let mut users = PreviousUsers::read(headers);
        users.left_at = Some(Id::new(&app.clock));
        let others = remembered::products(headers).into_iter().take(PRODUCTS_FORGOTTEN);
        let products = BTreeSet::from_iter(others.chain([product.clone()]));
        for slug in &products {
            let held = HeldTickets::read_on(page, headers, slug);
            if let Some(address) = held.and_then(|held| held.address.parse::<EmailAddress>().ok()) {
                users.add(&suppressions::hash(&app.keys, &address));
            }
            let token = remembered::member_token(headers, slug);
            if let Some(hash) = hash_of_member(app, token.as_deref()).await? {
                users.add(&hash);
            }
        }
        if let Some(hash) = on_page {
            users.add(&hash);
        }
        Ok(Self { products, users })
    }

    pub fn apply(&self, page: &Page, mut response: Response) -> Response {
        for slug in &self.products {
            response = remembered::forget(page, slug, response);
            response = form_cookies::forget(&page.app, slug, response);
            response = Arrival::forget(page, slug, response);
        }
        response = form_id::forget_sender(&page.app, response);
        self.users.keep(page, sign_in_cookies::forget(&page.app, response))
    }
}

async fn hash_of_member(app: &App, token: Option<&str>) -> Result<Option<String>, Error> {
    let Some(token) = token else { return Ok(None) };
    let entry = unless_outdated(status::open(app, token, Purpose::Status).await)?;
    Ok(entry.and_then(|entry| entry.address()).map(|it| suppressions::hash(&app.keys, &it)))
}

/// In place of such a form. It keeps only an address that is no previous user's.
pub async fn show_new_form(sent: SentForm, headers: &HeaderMap) -> Answer {
    let users = PreviousUsers::read(headers);
    let typed = sent.fields.get(EMAIL).parse::<EmailAddress>().ok();
    let mut fields = Fields::default();
    if let Some(address) = typed.filter(|address| !users.has(&sent.page.app, address)) {
        fields.push(EMAIL, address.as_typed());
    }
    let note = Phrase::new("form-from-before");
    SentForm::new(sent.page, sent.product, fields, &HeaderMap::new())
        .show_again(None, Some(note))
        .await
}
