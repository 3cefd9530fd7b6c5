//! A product's broadcasts as a list, newest first.

use askama::Template;

use super::path::route;
use crate::Console;
use crate::campaigns::row::{Row, Tag, title};
use crate::paths;
use crate::text::counted;
use db::campaigns::broadcasts;
use db::mail::outbox::reports;
use domain::campaigns::broadcast::{Broadcast, BroadcastState};
use domain::id::Id;
use domain::products::Product;
use web::Answer;
use web::extract::Segments;
use web::paged::{CURSOR, Paged};

const PAGE: usize = 50;

pub struct Rows {
    pub rows: Vec<Row>,
    /// The cursor of the next page, if there is one.
    pub older: Option<Id>,
}

pub fn tag(state: BroadcastState, was_printed: bool) -> Tag {
    let (text, tone) = match state {
        BroadcastState::Draft => ("Draft", ""),
        BroadcastState::Scheduled => ("Scheduled", "info"),
        BroadcastState::Sending => ("Sending", "info"),
        BroadcastState::Paused => ("Paused", "warn"),
        BroadcastState::Cancelled => ("Cancelled", ""),
        BroadcastState::Sent if was_printed => ("Printed", "warn"),
        BroadcastState::Sent => ("Sent", "good"),
    };
    Tag { text, tone }
}

fn detail(console: &Console, broadcast: &Broadcast) -> String {
    let Some(start) = broadcast.send_at else { return "Not sent yet".into() };
    let start = console.time_and_zone(start);
    let people = counted(broadcast.recipients, "person", "people");
    if !broadcast.has_started() {
        format!("Starts {start}")
    } else if broadcast.sent == broadcast.recipients {
        format!("{people} · {start}")
    } else {
        format!("{} of {people} · {start}", console.number(broadcast.sent))
    }
}

pub async fn rows(
    console: &Console,
    product: &Product,
    before: Id,
    most: usize,
) -> db::Result<Rows> {
    let conn = &mut *console.read().await?;
    let found = broadcasts::newest(conn, &product.slug, before, most as i64 + 1).await?;
    let page = Paged::cut(found, most);
    let ids = Vec::from_iter(page.rows.iter().map(|broadcast| broadcast.id));
    let printed = reports::printed_among(conn, &ids).await?;
    let row = |broadcast: &Broadcast| Row {
        path: console.path(&route(product, broadcast.id)),
        title: title(product, &broadcast.content.subject),
        detail: detail(console, broadcast),
        tag: Some(tag(broadcast.state, printed.contains(&broadcast.id))),
    };
    let older = page.continues_after().map(|last| last.id);
    Ok(Rows { rows: page.rows.iter().map(row).collect(), older })
}

#[derive(Template)]
#[template(path = "admin/campaigns/broadcasts.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
    broadcasts: Rows,
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let before = console.query.get(CURSOR).parse().unwrap_or(Id::MAX);
    let broadcasts = rows(&console, product, before, PAGE).await?;
    console.answer(&Page { console: &console, product, broadcasts })
}

pub async fn redirect(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let target = match console.query.get(CURSOR).parse::<Id>() {
        Ok(cursor) => format!("/emails/broadcasts?{CURSOR}={cursor}"),
        Err(_) => "/emails".into(),
    };
    console.redirect(&paths::route(product.address(), target))
}
