//! The page that lists all of a product's emails, beside the settings of their sender.

use askama::Template;

use super::row::Row;
use super::{automatic, broadcasts, sequence};
use crate::Console;
use crate::paths::route;
use crate::settings_form::Setting::{OptionalText, Switch};
use crate::settings_form::SettingsForm;
use domain::id::Id;
use domain::products::Product;
use web::Answer;
use web::body::Form;
use web::extract::Segments;

const LATEST_BROADCASTS: usize = 5;

const SETTINGS: SettingsForm = SettingsForm(&[
    OptionalText("sender_name", |it| &mut it.sender_name),
    OptionalText("reply_to", |it| &mut it.reply_to),
    OptionalText("postal_address", |it| &mut it.postal_address),
    Switch("remind_unconfirmed", |it| &mut it.remind_unconfirmed),
    Switch("several_steps_a_day", |it| &mut it.several_steps_a_day),
]);

#[derive(Template)]
#[template(path = "admin/campaigns/emails.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
    broadcasts: broadcasts::Rows,
    steps: Vec<Row>,
    automatic: automatic::Rows,
    /// The name that emails come from while the product gives none.
    usual_sender: String,
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let console = &console.editing(&SETTINGS.stored(product));
    let sender = console.app.known_mail_setup().senders.of(false, None, &product.settings.name);
    let page = Page {
        console,
        product,
        broadcasts: broadcasts::rows(console, product, Id::MAX, LATEST_BROADCASTS).await?,
        steps: sequence::rows(console, product).await?,
        automatic: automatic::rows(console, product),
        usual_sender: sender.name.unwrap_or_default(),
    };
    console.answer(&page)
}

pub async fn save(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let edit = SETTINGS.edit(&form, product);
    match SETTINGS.save(&console, product, &edit).await {
        Ok(_) => console.done(&route(product.address(), "/emails"), &edit.notice("Saved.")),
        Err(error) => show(edit.refused(console, error), Segments(slug)).await,
    }
}
