//! Writing broadcasts, and watching them leave.

use askama::Template;
use jiff::civil::DateTime;

use super::Console;
use super::edit::{self, Edit};
use super::product::{counted, framed};
use super::question::{Question, is_sure};
use super::route::{Route, get, post};
use crate::actions::data::purge::MAIL_RETENTION;
use crate::actions::mail::broadcasts::{self, Order, When};
use crate::actions::mail::preview;
use crate::app::Error;
use crate::clock::Time;
use crate::db;
use crate::db::outbox_reports::Listed;
use crate::domain::address::parse_address;
use crate::domain::autopilot::time_zone;
use crate::domain::broadcast::{Broadcast, BroadcastState, Content};
use crate::domain::filter::Filter;
use crate::domain::id::Id;
use crate::domain::mail::MailState;
use crate::domain::product::Product;
use crate::domain::role::Role::{Owner, Viewer};
use crate::i18n::Phrase;
use crate::web::Answer;
use crate::web::body::Form;
use crate::web::extract::Segments;
use crate::web::fields::Fields;
use crate::web::paged::Paged;

const PAGE: usize = 50;
const OUTCOMES: [MailState; 6] = [
    MailState::Sent,
    MailState::Queued,
    MailState::Held,
    MailState::Failed,
    MailState::Suppressed,
    MailState::Cancelled,
];

const SCHEDULED_SINCE: &str = "This broadcast was scheduled since you opened the page, so nothing \
    was changed. To edit it, open it again and unschedule it.";

type One = Segments<(String, Id)>;

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/products/{slug}/broadcasts", list),
        get(Viewer, "/admin/products/{slug}/broadcasts/new", compose),
        get(Viewer, "/admin/products/{slug}/broadcasts/{id}", show),
        post(Owner, "/admin/products/{slug}/broadcasts/{id}", save),
        get(Owner, "/admin/products/{slug}/broadcasts/{id}/send", ask_to_send),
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
    broadcasts: Paged<Broadcast>,
}

async fn list(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let before = console.query.get("before").parse().unwrap_or(Id::MAX);
    let broadcasts =
        db::broadcasts::newest(&mut *console.read().await?, &product.slug, before, PAGE as i64 + 1)
            .await?;
    console.answer(&List { console: &console, product, broadcasts: Paged::cut(broadcasts, PAGE) })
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

fn words(saved: Option<&Broadcast>) -> Fields {
    let Content { subject, markdown, .. } = saved.map(|it| it.content.clone()).unwrap_or_default();
    Fields::from_iter([("subject", subject), ("markdown", markdown)])
}

async fn render_draft(
    console: Console,
    product: &Product,
    id: Id,
    saved: Option<Broadcast>,
) -> Answer {
    let console = console.editing(&words(saved.as_ref()));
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
    let after = console.query.get("after").parse().unwrap_or(Id::MIN);
    let mails = db::outbox_reports::of_broadcast(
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

/// What a button of the draft's form does, beside saving the words.
#[derive(Clone, Copy, PartialEq)]
enum Then {
    Nothing,
    Test,
    Schedule,
    AskToSend,
    Send,
}

impl Then {
    fn of(form: &Fields) -> Self {
        match form.get("then") {
            "test" => Self::Test,
            "schedule" => Self::Schedule,
            "send" if is_sure(form) => Self::Send,
            "send" => Self::AskToSend,
            // Enter presses the form's first button, whichever field it is in.
            "enter" if form.has("email") => Self::Test,
            "enter" if form.has("send_at") => Self::Schedule,
            _ => Self::Nothing,
        }
    }
}

/// Every button saves the words first, so that what is sent or tested is what is on the screen.
async fn save(console: Console, Segments((slug, id)): One, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let (app, actor, then) = (&console.app, &console.actor(), Then::of(&form));
    let saved = broadcasts::get(app, &product.slug, id).await.ok();
    let edit = Edit::new(&form, &words(saved.as_ref()));
    let result = async {
        if saved.as_ref().is_some_and(|saved| saved.state == BroadcastState::Scheduled) {
            return Err(Error::Conflict(SCHEDULED_SINCE.into()));
        }
        let form = edit.checked()?;
        let content = Content {
            subject: form.get("subject").into(),
            markdown: form.get("markdown").into(),
            filter: Filter::from_pairs(form.pairs())?,
        };
        let tester = form.find("email").unwrap_or(&console.admin.email);
        let (when, notice) = match then {
            Then::Nothing | Then::AskToSend => (When::Draft, "Saved as a draft."),
            Then::Test => {
                (parse_address(tester).map(|_| When::Draft)?, "Saved, and the test mail is queued.")
            }
            Then::Schedule => (When::At(local_time(form)?), "It is scheduled."),
            Then::Send => (When::Now, "It is queued."),
        };
        broadcasts::save(app, actor, id, &product.slug, content, when).await?;
        if then == Then::Test {
            broadcasts::send_test(app, actor, &product.slug, id, tester).await?;
        }
        Ok(notice)
    };
    match result.await {
        Ok(_) if then == Then::AskToSend => console.redirect(&(route(product, id) + "/send")),
        Ok(notice) => console.done(&route(product, id), &edit.notice(notice)),
        Err(error) => match broadcasts::get(app, &product.slug, id).await.ok() {
            Some(started) if started.has_started() => {
                show(console.refusing(form, error), Segments((slug, id))).await
            }
            saved => render_draft(edit.refused(console, error), product, id, saved).await,
        },
    }
}

async fn ask_to_send(console: Console, Segments((slug, id)): One) -> Answer {
    let product = &console.product(&slug).await?;
    let (draft, here) =
        (broadcasts::get(&console.app, &product.slug, id).await?, &route(product, id));
    if draft.state != BroadcastState::Draft {
        return console.redirect(here);
    }
    let Content { subject, filter, .. } = &draft.content;
    let people = broadcasts::count_recipients(&console.app, &product.slug, filter).await?;
    if people == 0 {
        return console
            .done(here, "Saved as a draft. It was not sent, because nobody would get it.");
    }
    let mut form = words(Some(&draft));
    form.extend(&filter.to_pairs().into_iter().collect());
    form.push("then", "send");
    form.push(edit::STAMP, edit::stamp(&words(Some(&draft))));
    let question = Question {
        title: format!("Send to {} now?", counted(people, "person", "people")),
        consequence: format!(
            "“{subject}” starts to leave at once. You can pause it, but mail that has left cannot be called back."
        ),
        button: "Send it now",
        action: here,
        back: here,
    };
    question.ask(&console, &form)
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
    let broadcast = broadcasts::get(app, &product.slug, id).await?;
    let is_leaving = matches!(broadcast.state, BroadcastState::Sending | BroadcastState::Paused);
    if order == Order::Cancel && is_leaving && !is_sure(&form) {
        let question = Question {
            title: format!("Cancel “{}”?", broadcast.content.subject),
            consequence: format!(
                "It has gone to {} of {}. The rest will never get it. To go on later, pause it instead.",
                console.number(broadcast.sent),
                console.number(broadcast.recipients)
            ),
            button: "Cancel the broadcast",
            action: &(route(product, id) + "/command"),
            back: &route(product, id),
        };
        return question.ask(&console, &form);
    }
    match broadcasts::command(app, actor, &product.slug, id, order).await {
        Ok(broadcast) => {
            console.done(&route(product, id), &format!("Its state is now: {}.", broadcast.state))
        }
        Err(error) => show(console.refusing(form, error), Segments((slug, id))).await,
    }
}
