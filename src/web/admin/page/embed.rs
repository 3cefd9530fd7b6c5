//! The code that puts a product's form on the owner's own site.

use askama::Template;

use crate::Console;
use app::Error;
use domain::links;
use domain::products::Product;
use domain::products::questions::QuestionKind;
use i18n::Language;
use web::Answer;
use web::extract::Segments;

#[derive(Template)]
#[template(path = "admin/page/embed.html")]
struct Embed<'a> {
    console: &'a Console,
    product: &'a Product,
    element: String,
    popup: String,
    form: String,
    frame: String,
}

#[derive(Template)]
#[template(path = "admin/page/snippet.html")]
struct Snippet<'a> {
    product: &'a Product,
    join_url: &'a str,
    script_url: &'a str,
    as_frame: bool,
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let base = &console.app.config.base_url;
    let join_url = &base.url(&links::join(product.address()));
    let script_url = &base.url("/static/embed.js");
    let snippet = |as_frame| {
        Snippet { product, join_url, script_url, as_frame }.render().map_err(Error::fault)
    };
    let element = |more: &str| {
        format!(
            "<waitlist-form product=\"{}\"{more}></waitlist-form>\n<script src=\"{script_url}\" defer></script>",
            product.address()
        )
    };
    console.answer(&Embed {
        console: &console,
        product,
        element: element(""),
        popup: element(" popup"),
        form: snippet(false)?,
        frame: snippet(true)?,
    })
}
