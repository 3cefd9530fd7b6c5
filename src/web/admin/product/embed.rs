//! The code that puts a product's form on the owner's own site.

use askama::Template;

use crate::app::Error;
use crate::domain::links;
use crate::domain::product::Product;
use crate::domain::questions::QuestionKind;
use crate::i18n::Language;
use crate::web::Answer;
use crate::web::admin::Console;
use crate::web::extract::Segments;

#[derive(Template)]
#[template(path = "admin/embed.html")]
struct Embed<'a> {
    console: &'a Console,
    product: &'a Product,
    element: String,
    popup: String,
    form: String,
    frame: String,
}

#[derive(Template)]
#[template(path = "admin/snippet.html")]
struct Snippet<'a> {
    product: &'a Product,
    join_url: &'a str,
    script_url: &'a str,
    as_frame: bool,
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let base = &console.app.config.base_url;
    let (join_url, script_url) =
        (&base.url(&links::join(product.address())), &base.url("/static/embed.js"));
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
