//! The parts that console pages share. Each is a template of its own, since askama compiles
//! whatever a layout holds into every page that extends it.

use askama::Template;
use askama::filters::Safe;

use crate::Console;
use domain::products::Product;

#[derive(Template)]
#[template(path = "admin/page_top.html")]
pub struct PageTop<'a> {
    console: &'a Console,
}

/// What the last form did, or why it was refused.
#[derive(Template)]
#[template(path = "admin/outcome.html")]
pub struct Outcome<'a> {
    console: &'a Console,
}

#[derive(Template)]
#[template(path = "admin/product_heading.html")]
pub struct ProductHeading<'a> {
    console: &'a Console,
    product: &'a Product,
}

impl Console {
    pub fn page_top(&self) -> Safe<PageTop<'_>> {
        Safe(PageTop { console: self })
    }

    pub fn outcome(&self) -> Safe<Outcome<'_>> {
        Safe(Outcome { console: self })
    }

    pub fn product_heading<'a>(&'a self, product: &'a Product) -> Safe<ProductHeading<'a>> {
        Safe(ProductHeading { console: self, product })
    }
}
