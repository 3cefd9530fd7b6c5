//! Where invites lead, and how long they work.

use askama::Template;

use super::paths::home;
use crate::Console;
use crate::settings_form::{Setting, SettingsForm};
use actions::products;
use app::Result;
use domain::products::{Product, Settings};
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

const FORM: SettingsForm = SettingsForm(&[
    Setting::OptionalText("launch_url", |it| &mut it.launch_url),
    Setting::Number("invite_days", |it| &mut it.invite_days),
]);

#[derive(Template)]
#[template(path = "admin/access/invite_settings.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let console = &console.editing(&FORM.stored(product));
    console.answer(&Page { console, product })
}

pub async fn save(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let edit = FORM.edit(&form, product);
    match FORM.save(&console, product, &edit).await {
        Ok(product) => console.done(&home(&product), &edit.notice("Saved.")),
        Err(error) => show(edit.refused(console, error), Segments(slug)).await,
    }
}

/// Saves the app's URL from a form that asked for it on the way to inviting people. A URL that has
/// been stored since that form was shown is kept.
pub async fn save_first_url(console: &Console, product: &Product, form: &Fields) -> Result<()> {
    let Some(url) = form.find("launch_url") else { return Ok(()) };
    let change = |settings: &mut Settings| {
        settings.launch_url.get_or_insert_with(|| url.into());
    };
    products::change(&console.app, &console.actor(), &product.slug, change).await?;
    Ok(())
}
