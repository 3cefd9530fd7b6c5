//! Guest passes: how many people get, and who has brought whom.

use askama::Template;

use crate::console::Console;
use crate::paths::route;
use crate::settings_form::{Setting, SettingsForm};
use crate::text::who;
use db::access::passes::{self, Guest};
use db::products::figures;
use domain::products::{Product, Settings};
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;
use web::paged::{CURSOR, Paged};

const GUESTS_PER_PAGE: usize = 50;

const FORM: SettingsForm = SettingsForm(&[
    Setting::Number("guest_passes", |it| &mut it.guest_passes),
    Setting::Switch("guests_get_passes", |it| &mut it.guests_get_passes),
    Setting::Other { name: "max_guest_passes", show: show_cap, read: read_cap },
]);

#[derive(Template)]
#[template(path = "admin/access/passes.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
    given: i64,
    used: i64,
    guests: Paged<Guest>,
}

/// An empty field is a cap of 0, which is no cap.
fn show_cap(settings: &Settings) -> Vec<String> {
    match settings.max_guest_passes {
        0 => vec![String::new()],
        cap => vec![cap.to_string()],
    }
}

fn read_cap(form: &Fields, settings: &mut Settings) -> Result<(), String> {
    let cap = form.find("max_guest_passes").unwrap_or("0").trim();
    settings.max_guest_passes = cap.parse().map_err(|_| "Use a whole number, such as 500.")?;
    Ok(())
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let console = &console.editing(&FORM.stored(product));
    let conn = &mut *console.read().await?;
    let behind = console.query.get(CURSOR).parse().ok();
    let page = Page {
        console,
        product,
        given: figures::get(conn, &product.slug, figures::PASSES, "").await?,
        used: figures::get(conn, &product.slug, figures::GUESTS, "").await?,
        guests: Paged::cut(
            passes::guests(conn, &product.slug, behind, GUESTS_PER_PAGE as i64 + 1).await?,
            GUESTS_PER_PAGE,
        ),
    };
    console.answer(&page)
}

pub async fn save(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = console.product(&slug).await?;
    let edit = FORM.edit(&form, &product);
    match FORM.save(&console, &product, &edit).await {
        Ok(_) => console.done(&route(product.address(), "/passes"), &edit.notice("Saved.")),
        Err(error) => show(edit.refused(console, error), Segments(slug)).await,
    }
}
