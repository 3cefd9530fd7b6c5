//! The list of a product's broadcasts, and the page that shows one's progress.

use askama::Template;

use super::draft_page::render_draft;
use super::path::{BroadcastPath, route};
use crate::Console;
use crate::page::preview::framed;
use actions::campaigns::broadcasts;
use actions::mail::{backlog, preview};
use db::mail::outbox::reports::ListedMail;
use domain::campaigns::broadcast::{Broadcast, BroadcastState, FIRST_PART};
use domain::id::Id;
use domain::mail::{MAIL_RETENTION, MailState};
use domain::products::Product;
use web::Answer;
use web::extract::Segments;
use web::paged::{CURSOR, Paged};

const PAGE: usize = 50;
const OUTCOMES: [MailState; 6] = [
    MailState::Sent,
    MailState::Queued,
    MailState::Held,
    MailState::Failed,
    MailState::Suppressed,
    MailState::Cancelled,
];

fn tone(state: &BroadcastState) -> &'static str {
    match state {
        BroadcastState::Sent => "good",
        BroadcastState::Scheduled | BroadcastState::Sending => "info",
        BroadcastState::Paused => "warn",
        BroadcastState::Draft | BroadcastState::Cancelled => "",
    }
}

#[derive(Template)]
#[template(path = "admin/campaigns/broadcasts.html")]
struct List<'a> {
    console: &'a Console,
    product: &'a Product,
    broadcasts: Paged<Broadcast>,
}

pub async fn list(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let before = console.query.get(CURSOR).parse().unwrap_or(Id::MAX);
    let broadcasts = db::campaigns::broadcasts::newest(
        &mut *console.read().await?,
        &product.slug,
        before,
        PAGE as i64 + 1,
    )
    .await?;
    console.answer(&List { console: &console, product, broadcasts: Paged::cut(broadcasts, PAGE) })
}

#[derive(Template)]
#[template(path = "admin/campaigns/broadcast.html")]
struct Progress<'a> {
    console: &'a Console,
    product: &'a Product,
    broadcast: Broadcast,
    outcome: MailState,
    mails: Paged<ListedMail>,
}

pub async fn show(console: Console, Segments((slug, id)): BroadcastPath) -> Answer {
    let product = &console.product(&slug).await?;
    let broadcast = broadcasts::get(&console.app, &product.slug, id).await?;
    if broadcast.state == BroadcastState::Draft {
        let form = broadcast.content.filter.to_pairs().into_iter().collect();
        return render_draft(console.showing(form), product, id, Some(broadcast)).await;
    }
    let outcome = console.query.get("outcome").parse().unwrap_or(MailState::Sent);
    backlog::current(&console.app).await?;
    let after = console.query.get(CURSOR).parse().unwrap_or(Id::MIN);
    let mails = db::mail::outbox::reports::of_broadcast(
        &mut *console.read().await?,
        id,
        outcome,
        after,
        PAGE as i64 + 1,
    )
    .await?;
    console.answer(&Progress {
        console: &console,
        product,
        broadcast,
        outcome,
        mails: Paged::cut(mails, PAGE),
    })
}

pub async fn show_mail(console: Console, Segments((slug, id)): BroadcastPath) -> Answer {
    let product = &console.product(&slug).await?;
    let broadcast = broadcasts::get(&console.app, &product.slug, id).await?;
    let mail = preview::broadcast(&console.app, product, &broadcast.content)?;
    Ok(framed(&mail.html))
}
