//! The code that puts a product's form on the owner's own site.

use askama::Template;

use app::Error;
use config::BaseUrl;
use domain::links;
use domain::products::Product;
use domain::products::questions::QuestionKind;
use i18n::Language;

pub struct Snippets {
    pub element: String,
    pub popup: String,
    pub form: String,
    pub frame: String,
}

#[derive(Template)]
#[template(path = "admin/products/snippet.html")]
struct Snippet<'a> {
    product: &'a Product,
    join_url: &'a str,
    script_url: &'a str,
    as_frame: bool,
}

impl Snippets {
    pub fn of(product: &Product, base: &BaseUrl) -> Result<Self, Error> {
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
        Ok(Self {
            element: element(""),
            popup: element(" popup"),
            form: snippet(false)?,
            frame: snippet(true)?,
        })
    }
}
