//! Writing broadcasts, and watching them leave.

use askama::Template;
use jiff::civil::DateTime;

use super::Console;
use super::product::framed;
use super::route::{Route, get, post};
use crate::actions::data::purge::MAIL_RETENTION;
use crate::actions::mail::broadcasts::{self, Order, When};
use crate::actions::mail::preview;
use crate::app::Error;
use crate::clock::Time;
use crate::db;
use crate::db::outbox_reports::Listed;
use crate::domain::autopilot::time_zone;
use crate::domain::broadcast::{Broadcast, BroadcastState, Content};
use crate::domain::filter::Filter;
use crate::domain::id::Id;
use crate::domain::mail::MailState;
use crate::domain::product::Product;
use crate::domain::role::Role::{Owner, Viewer};
use crate::i18n::Phrase;
use crate::web::Answer;
use crate::web::extract::Segments;
use crate::web::fields::{Fields, Form};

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
        get(Viewer, "/admin/products/{slug}/broadcasts/{id}/preview", show_mail),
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
#[template(path = "admin/broadcasts.html")]
struct List<'a> {
    console: &'a Console,
    product: &'a Product,
    broadcasts: Vec<Broadcast>,
}

async fn list(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let before = console.query.get("before").parse().unwrap_or(Id::MAX);
    let broadcasts =
        db::broadcasts::newest(&mut *console.read().await?, &product.slug, before, PAGE as i64)
            .await?;
    console.answer(&List { console: &console, product, broadcasts })
}

#[derive(Template)]
#[template(path = "admin/broadcast_draft.html")]
struct Draft<'a> {
    console: &'a Console,
    product: &'a Product,
    id: Id,
    filter: Filter,
    fields: Vec<String>,
    /// `None` until it is first saved.
    saved: Option<Broadcast>,
}

async fn render_draft(
    mut console: Console,
    product: &Product,
    id: Id,
    saved: Option<Broadcast>,
) -> Answer {
    let own_address = console.admin.email.clone();
    console.form.push("email", own_address);
    let filter = Filter::from_pairs(console.form.pairs()).map_err(Error::from)?;
    let fields = broadcasts::merge_fields(&console.app, product).await?;
    console.answer(&Draft { console: &console, product, id, filter, fields, saved })
}

async fn compose(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let filter = Filter::from_pairs(console.query.pairs()).map_err(Error::from)?;
    let id = Id::new(&console.app.clock);
    render_draft(console.showing(filter.to_pairs().into_iter().collect()), product, id, None).await
}

#[derive(Template)]
#[template(path = "admin/broadcast.html")]
struct Progress<'a> {
    console: &'a Console,
    product: &'a Product,
    broadcast: Broadcast,
    outcome: MailState,
    mails: Vec<Listed>,
}

async fn show(console: Console, Segments((slug, id)): One) -> Answer {
    let product = &console.product(&slug).await?;
    let broadcast = broadcasts::get(&console.app, &product.slug, id).await?;
    if broadcast.state == BroadcastState::Draft {
        let Content { subject, markdown, filter } = broadcast.content.clone();
        let words = [("subject".into(), subject), ("markdown".into(), markdown)];
        let form = words.into_iter().chain(filter.to_pairs()).collect();
        return render_draft(console.showing(form), product, id, Some(broadcast)).await;
    }
    let outcome = console.query.get("outcome").parse().unwrap_or(MailState::Sent);
    let after = console.query.get("after").parse().unwrap_or(Id::MIN);
    let mails = db::outbox_reports::of_broadcast(
        &mut *console.read().await?,
        id,
        outcome,
        after,
        PAGE as i64,
    )
    .await?;
    console.answer(&Progress { console: &console, product, broadcast, outcome, mails })
}

async fn show_mail(console: Console, Segments((slug, id)): One) -> Answer {
    let product = &console.product(&slug).await?;
    let broadcast = broadcasts::get(&console.app, &product.slug, id).await?;
    let mail = preview::broadcast(&console.app, product, &broadcast.content)?;
    Ok(framed(&mail.html))
}

/// Every button saves the words first, so that what is sent or tested is what is on the screen.
async fn save(console: Console, Segments((slug, id)): One, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let (app, actor) = (&console.app, &console.actor());
    let result = async {
        let filter = Filter::from_pairs(form.pairs())?;
        let content = Content {
            subject: form.get("subject").into(),
            markdown: form.get("markdown").into(),
            filter,
        };
        let (when, notice) = match form.get("then") {
            "send" => (When::Now, "It is on its way."),
            "schedule" => (When::At(local_time(&form)?), "It is scheduled."),
            "test" => (When::Draft, "Saved, and the test mail is queued."),
            _ => (When::Draft, "Saved as a draft."),
        };
        broadcasts::save(app, actor, id, &product.slug, content, when).await?;
        if form.holds("then", "test") {
            broadcasts::send_test(app, actor, &product.slug, id, form.get("email")).await?;
        }
        Ok(notice)
    };
    match result.await {
        Ok(notice) => console.done(&route(product, id), notice),
        // As after pressing "Send" twice.
        Err(error @ Error::Conflict(_)) => {
            show(console.refusing(form, error), Segments((slug, id))).await
        }
        Err(error) => {
            let saved = broadcasts::get(app, &product.slug, id).await.ok();
            render_draft(console.refusing(form, error), product, id, saved).await
        }
    }
}

fn local_time(form: &Fields) -> Result<Time, Error> {
    let zone = time_zone(form.get("zone")).map_err(|problem| Error::invalid("zone", problem))?;
    let time =
        form.get("send_at").trim().parse::<DateTime>().and_then(|time| zone.to_timestamp(time));
    let unreadable = |_| {
        Error::invalid("send_at", Phrase::english("Use a date and time, such as 2027-03-01 09:00."))
    };
    Ok(Time::from_millis(time.map_err(unreadable)?.as_millisecond()))
}

async fn command(console: Console, Segments((slug, id)): One, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let (app, actor) = (&console.app, &console.actor());
    if form.holds("order", "delete") {
        broadcasts::delete_draft(app, actor, &product.slug, id).await?;
        return console
            .done(&format!("/products/{}/broadcasts", product.slug), "The draft is deleted.");
    }
    let order: Order = form.get("order").parse().map_err(|_| Error::NotFound)?;
    match broadcasts::command(app, actor, &product.slug, id, order).await {
        Ok(broadcast) => {
            console.done(&route(product, id), &format!("Its state is now: {}.", broadcast.state))
        }
        Err(error) => show(console.refusing(form, error), Segments((slug, id))).await,
    }
}
