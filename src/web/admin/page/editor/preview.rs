//! The editor's preview of the draft.

use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;

use super::form;
use crate::console::Console;
use crate::page::preview::framed;
use actions::page::{self, logo};
use app::Error;
use domain::page::Design;
use domain::page::look::Scheme;
use domain::page::palette::Style;
use domain::products::Product;
use web::Answer;
use web::body::Form;
use web::extract::Segments;

pub async fn of_draft(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = console.product(&slug).await?;
    let design = page::draft(&mut *console.read().await?, &product).await?;
    show(&console, product, design).await
}

/// Shows the form as it is, without saving or checking it.
pub async fn of_form(
    console: Console,
    Segments(slug): Segments<String>,
    Form(sent): Form,
) -> Answer {
    let product = console.product(&slug).await?;
    let draft = page::draft(&mut *console.read().await?, &product).await?;
    let (design, _) = form::to_design(&form::gather(&console, &sent), &draft);
    show(&console, product, design).await
}

/// `?device=light` or `dark` shows the page as such a device would, whatever the admin's own is.
async fn show(console: &Console, product: Product, mut design: Design) -> Answer {
    let look = &mut design.look;
    if look.scheme == Scheme::Auto
        && let Ok(device @ (Scheme::Light | Scheme::Dark)) = console.query.get("device").parse()
    {
        let style = Style {
            theme: look.theme,
            scheme: look.scheme,
            accent: design.accent,
            background: look.background,
        };
        look.background = Some(style.palette(device == Scheme::Dark).page);
        look.scheme = device;
    }
    Ok(framed(&visitor::preview(&console.app, product, design).await?))
}

pub async fn logo(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = console.product(&slug).await?;
    let file = logo::draft_file(&console.app, &product).await?.ok_or(Error::NotFound)?;
    Ok(([(CONTENT_TYPE, file.media_type)], file.bytes).into_response())
}
