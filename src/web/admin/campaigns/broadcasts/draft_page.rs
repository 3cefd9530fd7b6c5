//! The page on which a broadcast is written.

use askama::Template;

use super::path::route;
use crate::Console;
use actions::campaigns::broadcasts;
use actions::mail::backlog;
use app::Error;
use domain::campaigns::broadcast::{Broadcast, BroadcastContent, FIRST_PART};
use domain::id::Id;
use domain::line::filter::Filter;
use domain::products::Product;
use web::Answer;
use web::fields::Fields;

pub const USUAL_WAIT: &str = "60";
const WAITS: [(&str, &str); 4] = [
    ("", "All at once"),
    (USUAL_WAIT, "In two parts, an hour apart"),
    ("240", "In two parts, 4 hours apart"),
    ("1440", "In two parts, a day apart"),
];

#[derive(Template)]
#[template(path = "admin/campaigns/broadcast_draft.html")]
struct Draft<'a> {
    console: &'a Console,
    product: &'a Product,
    id: Id,
    filter: Filter,
    fields: Vec<String>,
    /// `None` until the draft is first saved.
    saved: Option<Broadcast>,
    offers_two_parts: bool,
}

impl Draft<'_> {
    /// The wait between two parts, if it is none of the choices. The API can set any.
    fn unusual_wait(&self) -> Option<&str> {
        self.console
            .form
            .find("wait_minutes")
            .filter(|minutes| !WAITS.iter().any(|(usual, _)| usual == minutes))
    }
}

pub fn stored_fields(saved: Option<&Broadcast>) -> Fields {
    let BroadcastContent { subject, markdown, wait_minutes, .. } =
        saved.map(|it| it.content.clone()).unwrap_or_default();
    Fields::from_iter([
        ("subject", subject),
        ("markdown", markdown),
        ("wait_minutes", wait_minutes.map(|it| it.to_string()).unwrap_or_default()),
    ])
}

pub async fn render_draft(
    console: Console,
    product: &Product,
    id: Id,
    saved: Option<Broadcast>,
) -> Answer {
    let console = console.editing(&stored_fields(saved.as_ref()));
    let filter = Filter::from_pairs(console.form.pairs()).map_err(Error::from)?;
    let fields = broadcasts::merge_fields(&console.app, product).await?;
    let offers_two_parts = console.form.has("wait_minutes")
        || broadcasts::may_need_two_parts(&console.app, &product.slug).await?;
    backlog::current(&console.app).await?;
    console.answer(&Draft {
        console: &console,
        product,
        id,
        filter,
        fields,
        saved,
        offers_two_parts,
    })
}
