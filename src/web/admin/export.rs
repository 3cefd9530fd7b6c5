//! Choosing an export, and downloading it.

use askama::Template;

use crate::Console;
use crate::route::{Route, get};
use actions::export::Format;
use api::export::download;
use app::Error;
use domain::line::filter::Filter;
use domain::products::Product;
use domain::team::role::Role::Viewer;
use web::Answer;
use web::extract::Segments;
use web::fields::Fields;

/// Each format, with its name and what it is for.
const FORMATS: [(Format, &str, &str); 4] = [
    (
        Format::Spreadsheet,
        "Spreadsheet",
        "Rank, source, tags, consent, opt-outs and a column for each question. It opens in Excel \
         with accents intact, and imports again with its opt-outs.",
    ),
    (
        Format::SafeToMail,
        "Safe to mail",
        "For a mailing tool. It leaves out everyone who has not confirmed, or who left, \
         unsubscribed, bounced or complained.",
    ),
    (
        Format::Csv,
        "Plain CSV",
        "The eleven fixed columns that the API gives. It does not say who has unsubscribed, so \
         do not mail from it, or move a list with it.",
    ),
    (
        Format::Jsonl,
        "JSON Lines",
        "All that the spreadsheet has, as one JSON object on each line, for scripts and data tools.",
    ),
];

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/export.csv", download),
        get(Viewer, "/admin/products/{slug}/export", show),
    ]
}

#[derive(Template)]
#[template(path = "admin/export.html")]
struct Choices<'a> {
    console: &'a Console,
    product: &'a Product,
    filter: Filter,
}

impl Choices<'_> {
    fn download(&self, format: &Format) -> String {
        let mut query = Fields::from_iter(self.filter.to_pairs());
        query.push("product", self.product.slug.to_string());
        query.push("format", format.to_string());
        self.console.path(&format!("/export.csv?{}", query.encode()))
    }

    fn entries(&self) -> String {
        let query = Fields::from_iter(self.filter.to_pairs()).encode();
        self.console.product_path(self.product, &format!("/entries?{query}"))
    }
}

async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let filter = Filter::from_pairs(console.query.pairs()).map_err(Error::from)?;
    console.answer(&Choices { console: &console, product, filter })
}
