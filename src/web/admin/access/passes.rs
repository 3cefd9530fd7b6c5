//! Guest passes: how many people get, and who has brought whom.

use askama::Template;

use crate::console::Console;
use crate::edit::Edit;
use crate::products::{route, who};
use actions::products;
use db::access::passes::{self, Guest};
use db::products::figures;
use domain::products::{Product, Settings};
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;
use web::paged::{CURSOR, Paged};

const GUESTS_PER_PAGE: usize = 50;

#[derive(Template)]
#[template(path = "admin/access/passes.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
    given: i64,
    used: i64,
    guests: Paged<Guest>,
}

fn stored(settings: &Settings) -> Fields {
    let cap = Some(settings.max_guest_passes).filter(|cap| *cap > 0);
    Fields::from_iter([
        ("guest_passes", settings.guest_passes.to_string()),
        ("guests_get_passes", if settings.guests_get_passes { "on" } else { "" }.into()),
        ("max_guest_passes", cap.map(|cap| cap.to_string()).unwrap_or_default()),
    ])
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let console = &console.editing(&stored(&product.settings));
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
    let edit = Edit::new(&form, &stored(&product.settings));
    let saved = async {
        let form = edit.checked()?;
        let number = |name| form.parsed(name, "a whole number").map(Option::unwrap_or_default);
        let each = number("guest_passes")?;
        let cap = number("max_guest_passes")?;
        let apply = |settings: &mut Settings| {
            settings.guest_passes = each;
            settings.max_guest_passes = cap;
            settings.guests_get_passes = form.has("guests_get_passes");
        };
        products::change(&console.app, &console.actor(), &product.slug, apply).await
    };
    match saved.await {
        Ok(_) => console.done(&route(&product.slug, "/passes"), &edit.notice("Saved.")),
        Err(error) => show(edit.refused(console, error), Segments(slug)).await,
    }
}
