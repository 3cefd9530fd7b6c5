//! Credits that look unusual, for the owner to withdraw or restore.

use askama::Template;

use crate::actions::credit;
use crate::db::credits::{self, Referral};
use crate::domain::credit::{BURST_JOINS, BURST_WINDOW, CreditState, Flag};
use crate::domain::id::Id;
use crate::domain::product::Product;
use crate::web::Answer;
use crate::web::admin::Console;
use crate::web::extract::Segments;
use crate::web::fields::Form;

const PAGE: usize = 100;

#[derive(Template)]
#[template(path = "admin/referrals.html")]
struct Referrals<'a> {
    console: &'a Console,
    product: &'a Product,
    referrals: Vec<Referral>,
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let before = console.query.get("before").parse().unwrap_or(Id::MAX);
    let referrals = Vec::new();
    console.answer(&Referrals { console: &console, product, referrals })
}

pub async fn decide(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = console.product(&slug).await?;
    for (field, withdrawn) in [("withdraw", true), ("restore", false)] {
        let friends: Vec<Id> = form.all(field).iter().filter_map(|id| id.parse().ok()).collect();
        credit::set_withdrawn(&console.app, &product.slug, &friends, withdrawn).await?;
    }
    console.done(&format!("/products/{}/referrals", product.slug), "Saved.")
}
