//! The parts that every console page has. Each is a template of its own, since askama compiles
//! whatever a layout holds into every page that extends it.

use askama::Template;
use askama::filters::Safe;

use crate::Console;

/// From the rest of the head to where a page's own heading begins.
#[derive(Template)]
#[template(path = "admin/page_top.html")]
pub struct PageTop<'a> {
    console: &'a Console,
}

/// The tabs, what is wrong with the server, and what the last form did.
#[derive(Template)]
#[template(path = "admin/below_heading.html")]
pub struct BelowHeading<'a> {
    console: &'a Console,
}

impl Console {
    pub fn page_top(&self) -> Safe<PageTop<'_>> {
        Safe(PageTop { console: self })
    }

    pub fn below_heading(&self) -> Safe<BelowHeading<'_>> {
        Safe(BelowHeading { console: self })
    }

    pub fn icon(&self, icon: icondata_core::Icon) -> Safe<String> {
        domain::page::icon::svg(icon)
    }
}
