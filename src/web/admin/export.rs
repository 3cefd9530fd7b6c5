//! Choosing an export, and downloading it.

use askama::Template;

use crate::Console;
use crate::line::audience::{self, Audience, Counting};
use crate::route::{Route, get};
use actions::export::{Format, Selection};
use api::export::{download, send};
use domain::products::Product;
use domain::team::role::Role::Viewer;
use web::Answer;
use web::extract::Segments;

/// Each format, with its name and what it is for.
const FORMATS: [(Format, &str, &str); 4] = [
    (
        Format::Spreadsheet,
        "Spreadsheet",
        "Every column, for Excel or Google Sheets. It imports again with its opt-outs.",
    ),
    (
        Format::SafeToMail,
        "Safe to email",
        "For a mailing tool. Leaves out all who are unconfirmed, gone, unsubscribed or suppressed.",
    ),
    (
        Format::Csv,
        "Plain CSV",
        "The API's eleven columns. It does not say who unsubscribed, so do not email from it.",
    ),
    (Format::Jsonl, "JSON Lines", "Every column, as one JSON object on each line, for scripts."),
];

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/export.csv", download),
        get(Viewer, "/admin/products/{slug}/export", show),
        get(Viewer, "/admin/products/{slug}/export/download", download_product),
    ]
}

#[derive(Template)]
#[template(path = "admin/export.html")]
struct Choices<'a> {
    console: &'a Console,
    product: &'a Product,
    audience: Audience,
}

async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let filter = audience::read(&console.query)?;
    let audience = Audience::load(&console, product, &filter, Counting::All).await?;
    console.answer(&Choices { console: &console, product, audience })
}

/// The route names the product, so a member who has only some products can export theirs.
async fn download_product(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = console.product(&slug).await?;
    let selection = Selection {
        format: console.query.parsed("format", "one of the formats")?.unwrap_or_default(),
        product: Some(product.slug),
        filter: audience::read(&console.query)?,
        hidden_codes: console.hidden_codes.clone(),
        hides_suppressions: !console.sees_server(),
        ..Selection::default()
    };
    send(console.app.clone(), &console.actor(), selection).await
}
