//! The page of a broadcast that is scheduled or has started.

use askama::Template;

use super::draft_page::render_draft;
use super::list::tag;
use super::path::{BroadcastPath, route};
use super::timing;
use crate::Console;
use crate::campaigns::preview;
use crate::campaigns::row::{Tag, title};
use crate::mail::Outlook;
use actions::campaigns::broadcasts;
use db::mail::outbox::reports::{self, ListedMail};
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

#[derive(Template)]
#[template(path = "admin/campaigns/broadcast.html")]
struct Progress<'a> {
    console: &'a Console,
    product: &'a Product,
    here: String,
    subject: String,
    tag: Tag,
    broadcast: Broadcast,
    estimate: Option<Outlook>,
    outcome: MailState,
    mails: Paged<ListedMail>,
    has_printed_mail: bool,
}

/// An address can be suppressed because of another product, so only those who see them all are told.
fn outcomes(console: &Console) -> Vec<MailState> {
    let mut outcomes = OUTCOMES.to_vec();
    outcomes.retain(|outcome| console.sees_server() || *outcome != MailState::Suppressed);
    outcomes
}

pub async fn show(console: Console, Segments((slug, id)): BroadcastPath) -> Answer {
    let product = &console.product(&slug).await?;
    let broadcast = broadcasts::get(&console.app, &product.slug, id).await?;
    if broadcast.state == BroadcastState::Draft {
        let form = timing::fields(&console.query);
        return render_draft(console.showing(form), product, id, Some(broadcast)).await;
    }
    let estimate = match broadcast.state {
        BroadcastState::Sending => timing::estimate(&console, &broadcast).await?,
        _ => None,
    };
    let asked = console.query.get("outcome").parse().ok();
    let outcome = asked.filter(|it| outcomes(&console).contains(it)).unwrap_or(MailState::Sent);
    let after = console.query.get(CURSOR).parse().unwrap_or(Id::MIN);
    let mails =
        reports::of_broadcast(&mut *console.read().await?, id, outcome, after, PAGE as i64 + 1)
            .await?;
    let has_printed_mail =
        reports::printed_among(&mut *console.read().await?, &[id]).await? == [id];
    console.answer(&Progress {
        console: &console,
        product,
        here: console.path(&route(product, id)),
        subject: title(product, &broadcast.content.subject),
        tag: tag(broadcast.state, has_printed_mail),
        broadcast,
        estimate,
        outcome,
        mails: Paged::cut(mails, PAGE),
        has_printed_mail,
    })
}

pub async fn show_mail(console: Console, Segments((slug, id)): BroadcastPath) -> Answer {
    let product = &console.product(&slug).await?;
    let broadcast = broadcasts::get(&console.app, &product.slug, id).await?;
    preview::campaign(&console, product, &broadcast.content)
}
