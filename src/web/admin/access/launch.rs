//! Admitting everyone, and reopening the waitlist.

use askama::Template;

use super::invite_settings::save_first_url;
use super::paths::home;
use super::unconfirmed::Unconfirmed;
use crate::Console;
use crate::text::counted;
use actions::access::admission;
use actions::contests;
use actions::mail::backlog;
use app::{Error, Result};
use domain::contests::Contest;
use domain::line::life::Status;
use domain::products::Product;
use i18n::Phrase;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

#[derive(Template)]
#[template(path = "admin/access/launch.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
    /// How many people hold no invite, and so will be sent one.
    uninvited: i64,
    unconfirmed: Unconfirmed,
    /// The contest that admitting everyone would cut short.
    contest: Option<Contest>,
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    if product.settings.launched && console.problem.is_none() {
        return console.redirect(&home(product));
    }
    backlog::current(&console.app).await?;
    let conn = &mut *console.read().await?;
    let counts = db::products::counts(conn, &product.slug).await?;
    let count = |status| counts.get(&status).copied().unwrap_or(0);
    console.answer(&Page {
        console: &console,
        product,
        uninvited: count(Status::Confirmed) + count(Status::Expired),
        unconfirmed: Unconfirmed::read(&console, conn, product).await?,
        contest: contests::unfinished(conn, &product.slug, console.app.clock.now()).await?,
    })
}

pub async fn set_launched(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = &console.product(&slug).await?;
    if form.has("reopen") {
        admission::set_launched(&console.app, &console.actor(), &product.slug, false).await?;
        return console.done(&home(product), "The waitlist takes joins again.");
    }
    match admit_everyone(&console, product, &form).await {
        Ok(_) => {
            let notice = "Everyone is being admitted, and the join page forwards to your app.";
            console.done(&home(product), notice)
        }
        Err(error) => show(console.refusing(form, error), Segments(slug)).await,
    }
}

async fn admit_everyone(console: &Console, product: &Product, form: &Fields) -> Result<Product> {
    // A phone begins what is typed with a capital.
    if !form.get("confirmation").trim().eq_ignore_ascii_case(product.address().as_str()) {
        let why = Phrase::english(format!("Type “{}” to admit everyone.", product.address()));
        return Err(Error::invalid("confirmation", why));
    }
    save_first_url(console, product, form).await?;
    admission::set_launched(&console.app, &console.actor(), &product.slug, true).await
}
