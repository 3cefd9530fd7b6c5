//! A product's broadcasts, and watching them leave.

mod draft;

use askama::Template;

use self::draft::{SCHEDULED_SINCE, ask_to_send, compose, is_scheduled, render_draft, save};
use crate::Console;
use crate::page::preview::framed;
use crate::question::{Question, is_sure};
use crate::route::{Route, get, post};
use actions::campaigns::broadcasts::{self, Order};
use actions::mail::{backlog, preview};
use actions::privacy::purge::MAIL_RETENTION;
use app::Error;
use db::mail::outbox::reports::Listed;
use domain::campaigns::broadcast::{Broadcast, BroadcastState, FIRST_PART};
use domain::id::Id;
use domain::mail::MailState;
use domain::products::Product;
use domain::team::role::Role::{Owner, Viewer};
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;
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

type One = Segments<(String, Id)>;

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/products/{slug}/broadcasts", list),
        get(Viewer, "/admin/products/{slug}/broadcasts/new", compose),
        get(Viewer, "/admin/products/{slug}/broadcasts/{id}", show),
        post(Owner, "/admin/products/{slug}/broadcasts/{id}", save),
        get(Owner, "/admin/products/{slug}/broadcasts/{id}/send", ask_to_send),
        get(Viewer, "/admin/products/{slug}/broadcasts/{id}/preview", show_mail),
        get(Owner, "/admin/products/{slug}/broadcasts/{id}/cancel", ask_to_cancel),
        post(Owner, "/admin/products/{slug}/broadcasts/{id}/command", command),
    ]
}

fn route(product: &Product, id: Id) -> String {
    format!("/products/{}/broadcasts/{id}", product.slug)
}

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

async fn list(console: Console, Segments(slug): Segments<String>) -> Answer {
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
    mails: Paged<Listed>,
}

async fn show(console: Console, Segments((slug, id)): One) -> Answer {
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

async fn show_mail(console: Console, Segments((slug, id)): One) -> Answer {
    let product = &console.product(&slug).await?;
    let broadcast = broadcasts::get(&console.app, &product.slug, id).await?;
    let mail = preview::broadcast(&console.app, product, &broadcast.content)?;
    Ok(framed(&mail.html))
}

fn is_leaving(broadcast: &Broadcast) -> bool {
    matches!(broadcast.state, BroadcastState::Sending | BroadcastState::Paused)
}

async fn ask_to_cancel(console: Console, Segments((slug, id)): One) -> Answer {
    let product = &console.product(&slug).await?;
    let (broadcast, here) =
        (broadcasts::get(&console.app, &product.slug, id).await?, &route(product, id));
    if !is_leaving(&broadcast) {
        return console.redirect(here);
    }
    let question = Question {
        title: format!("Cancel “{}”?", broadcast.content.subject),
        consequence: format!(
            "It has gone to {} of {}. The rest will never get it. To go on later, pause it.",
            console.number(broadcast.sent),
            console.number(broadcast.recipients)
        ),
        button: "Cancel the broadcast",
        action: &format!("{here}/command"),
        form: &Fields::from_iter([("order", "cancel")]),
        back: here,
    };
    question.ask(&console)
}

async fn command(console: Console, Segments((slug, id)): One, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let (app, actor, here) = (&console.app, &console.actor(), &route(product, id));
    let broadcast = broadcasts::get(app, &product.slug, id).await?;
    let result = match form.get("order") {
        "delete" if is_scheduled(Some(&broadcast)) => Err(Error::Conflict(SCHEDULED_SINCE.into())),
        "delete" => broadcasts::delete_draft(app, actor, &product.slug, id).await.map(|()| None),
        "cancel" if is_leaving(&broadcast) && !is_sure(&form) => {
            return console.redirect(&format!("{here}/cancel"));
        }
        order => {
            let order: Order = order.parse().map_err(|_| Error::NotFound)?;
            broadcasts::command(app, actor, &product.slug, id, order).await.map(Some)
        }
    };
    match result {
        Ok(Some(_)) if form.holds("order", "send_rest") => {
            console.done(here, "The rest is on its way.")
        }
        Ok(Some(changed)) => console.done(here, &format!("Its state is now: {}.", changed.state)),
        Ok(None) => {
            console.done(&format!("/products/{}/broadcasts", product.slug), "The draft is deleted.")
        }
        Err(error) => show(console.refusing(form, error), Segments((slug, id))).await,
    }
}
