//! Pausing, resuming, cancelling and deleting a broadcast.

use super::draft::{SCHEDULED_SINCE, is_scheduled};
use super::path::{BroadcastPath, route};
use super::progress::show;
use crate::Console;
use crate::campaigns::row::title;
use crate::paths;
use crate::question::{Question, is_sure};
use actions::campaigns::broadcasts::{self, BroadcastCommand};
use app::Error;
use domain::campaigns::broadcast::{Broadcast, BroadcastState};
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

fn is_under_way(broadcast: &Broadcast) -> bool {
    matches!(broadcast.state, BroadcastState::Sending | BroadcastState::Paused)
}

/// What a command has done, by the state that it left.
fn notice(state: BroadcastState) -> &'static str {
    match state {
        BroadcastState::Draft => "It is unscheduled, and a draft again.",
        BroadcastState::Scheduled => "It is scheduled.",
        BroadcastState::Sending => "It is resumed.",
        BroadcastState::Paused => "It is paused.",
        BroadcastState::Cancelled => "It is cancelled.",
        BroadcastState::Sent => "It has been sent.",
    }
}

pub async fn ask_to_cancel(console: Console, Segments((slug, id)): BroadcastPath) -> Answer {
    let product = &console.product(&slug).await?;
    let broadcast = broadcasts::get(&console.app, &product.slug, id).await?;
    let here = &route(product, id);
    if !is_under_way(&broadcast) {
        return console.redirect(here);
    }
    let question = Question {
        title: format!("Cancel “{}”?", title(product, &broadcast.content.subject)),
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

pub async fn command(
    console: Console,
    Segments((slug, id)): BroadcastPath,
    Form(form): Form,
) -> Answer {
    let product = &console.product(&slug).await?;
    let app = &console.app;
    let actor = &console.actor();
    let here = &route(product, id);
    let broadcast = broadcasts::get(app, &product.slug, id).await?;
    let result = match form.get("order") {
        "delete" if is_scheduled(Some(&broadcast)) => Err(Error::Conflict(SCHEDULED_SINCE.into())),
        "delete" => broadcasts::delete_draft(app, actor, &product.slug, id).await.map(|()| None),
        "cancel" if is_under_way(&broadcast) && !is_sure(&form) => {
            return console.redirect(&format!("{here}/cancel"));
        }
        order => {
            let order: BroadcastCommand = order.parse().map_err(|_| Error::NotFound)?;
            broadcasts::command(app, actor, &product.slug, id, order).await.map(Some)
        }
    };
    match result {
        Ok(Some(_)) if form.holds("order", "send_rest") => {
            console.done(here, "The rest is on its way.")
        }
        Ok(Some(changed)) => console.done(here, notice(changed.state)),
        Ok(None) => {
            console.done(&paths::route(product.address(), "/emails"), "The draft is deleted.")
        }
        Err(error) => show(console.refusing(form, error), Segments((slug, id))).await,
    }
}
