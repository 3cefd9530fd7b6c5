//! The page on which a broadcast is written.

use askama::Template;

use super::path::route;
use super::timing;
use crate::Console;
use crate::campaigns::editor::{Editor, shown_filter};
use crate::line::audience::{self, AUDIENCE, Audience, Counting};
use crate::mail::Outlook;
use actions::campaigns::broadcasts;
use domain::campaigns::broadcast::{Broadcast, BroadcastContent, FIRST_PART};
use domain::id::Id;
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
    editor: Editor,
    audience: Audience,
    is_saved: bool,
    /// How long the draft would take, as it was last saved.
    estimate: Option<Outlook>,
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
    let BroadcastContent { subject, markdown, filter, wait_minutes } =
        saved.map(|it| it.content.clone()).unwrap_or_default();
    Fields::from_iter([
        ("subject", subject),
        ("markdown", markdown),
        (AUDIENCE, audience::encode(&filter)),
        ("wait_minutes", wait_minutes.map(|it| it.to_string()).unwrap_or_default()),
    ])
}

pub async fn render_draft(
    console: Console,
    product: &Product,
    id: Id,
    saved: Option<Broadcast>,
) -> Answer {
    let console = &console.editing(&stored_fields(saved.as_ref()));
    let filter = shown_filter(console, saved.as_ref().map(|it| &it.content.filter));
    let audience = Audience::load(console, product, &filter, Counting::Subscribed).await?;
    let action = console.path(&route(product, id));
    let typed_preview = console.product_path(product, "/emails/preview");
    let is_saved = saved.is_some();
    // A copy that is not saved yet has its original's words.
    let previewed = if is_saved { Some(id) } else { console.query.get("copy").parse().ok() };
    let editor = Editor {
        stored_preview: match previewed {
            Some(id) => console.path(&route(product, id)) + "/preview",
            None => typed_preview.clone(),
        },
        action,
        typed_preview,
        merge_fields: broadcasts::merge_fields(&console.app, product).await?,
    };
    let estimate = match &saved {
        Some(saved) => timing::estimate(console, saved).await?,
        None => None,
    };
    let offers_two_parts = console.form.has("wait_minutes")
        || broadcasts::may_need_two_parts(&console.app, &product.slug).await?;
    let page = Draft { console, product, editor, audience, is_saved, estimate, offers_two_parts };
    console.answer(&page)
}
