//! Writing a broadcast, and testing, scheduling or starting it.

use super::draft_page::{USUAL_WAIT, render_draft, stored_fields};
use super::path::{BroadcastPath, route};
use super::progress::show;
use super::timing;
use crate::Console;
use crate::campaigns::editor::{THEN, test_notice, tester};
use crate::edit::{self, Edit};
use crate::line::audience::{self, AUDIENCE};
use crate::paths;
use crate::question::is_sure;
use actions::campaigns::broadcasts::{self, SendTime};
use app::Error;
use domain::campaigns::broadcast::{Broadcast, BroadcastContent, BroadcastState};
use domain::id::Id;
use domain::markdown::Document;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

pub const SCHEDULED_SINCE: &str = "This broadcast was scheduled since you opened the page, so nothing \
    was changed. To edit it, open it again and unschedule it.";

const CHANGED_SINCE: &str = "The draft was changed elsewhere since you opened the page, so nothing \
    was sent or scheduled. Read it below, and try again.";

const TEXT: [&str; 2] = ["subject", "markdown"];

/// A new draft's ID is in the page's address, so that Back finds the draft once it is saved.
pub async fn compose(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let Ok(id) = console.query.get("draft").parse::<Id>() else {
        let mut query = console.query.without("draft");
        query.push("draft", Id::new(&console.app.clock).to_string());
        return console.redirect_with(&paths::route(product.address(), "/broadcasts/new"), &query);
    };
    let saved = db::campaigns::broadcasts::get(&mut *console.read().await?, id).await?;
    if saved.is_some_and(|saved| saved.product == product.slug) {
        return console.redirect(&route(product, id));
    }
    let mut form = match console.query.get("copy").parse() {
        Ok(original) => {
            let original = broadcasts::get(&console.app, &product.slug, original).await?;
            stored_fields(Some(&original)).without("wait_minutes")
        }
        Err(_) => {
            Fields::from_iter([(AUDIENCE, audience::encode(&audience::read(&console.query)?))])
        }
    };
    if broadcasts::may_need_two_parts(&console.app, &product.slug).await? {
        form.push("wait_minutes", USUAL_WAIT);
    }
    render_draft(console.showing(form), product, id, None).await
}

pub fn is_scheduled(saved: Option<&Broadcast>) -> bool {
    saved.is_some_and(|saved| saved.state == BroadcastState::Scheduled)
}

/// Why the draft that a form came from no longer exists, if it does not.
fn gone(saved: Option<&Broadcast>, form: &Fields) -> Option<&'static str> {
    match saved {
        Some(saved) => saved.has_started().then_some("This broadcast has already been started"),
        None => form.has("was_saved").then_some("This draft was deleted since you opened the page"),
    }
}

/// Every button saves the draft first, so that what is sent or tested is what is on the screen.
pub async fn save(
    console: Console,
    Segments((slug, id)): BroadcastPath,
    Form(form): Form,
) -> Answer {
    let product = &console.product(&slug).await?;
    let app = &console.app;
    let actor = &console.actor();
    let wants_to_send = form.holds(THEN, "send");
    // A draft has its ID before it is first saved, so only another product's is not found.
    let saved = db::campaigns::broadcasts::get(&mut *console.read().await?, id).await?;
    if saved.as_ref().is_some_and(|saved| saved.product != product.slug) {
        return Err(Error::NotFound.into());
    }
    let stored = stored_fields(saved.as_ref());
    let edit = Edit::new(&form, &stored).with_markdown(
        "markdown",
        stored.get("markdown"),
        Document::sample_mail,
    );
    if let Some(why) = gone(saved.as_ref(), &form) {
        // The same text was sent already, as after pressing "Send" in two tabs.
        if saved.is_some()
            && edit::stamp(&stored_fields(saved.as_ref()).only(&TEXT))
                == edit::stamp(&form.only(&TEXT))
        {
            return show(
                console.refusing(form, Error::Conflict(format!("{why}."))),
                Segments((slug, id)),
            )
            .await;
        }
        let error = Error::Conflict(format!(
            "{why}. Your text is below, and saving makes a new draft of it."
        ));
        let id = Id::new(&app.clock);
        return render_draft(console.refusing(form, error), product, id, None).await;
    }
    let result = async {
        if is_scheduled(saved.as_ref()) {
            return Err(Error::Conflict(SCHEDULED_SINCE.into()));
        }
        let form = edit.checked()?;
        if edit.keeps_other_changes() && wants_to_send {
            return Err(Error::Conflict(CHANGED_SINCE.into()));
        }
        let content = BroadcastContent {
            subject: form.get("subject").into(),
            markdown: form.get("markdown").into(),
            filter: audience::read(form)?,
            wait_minutes: form.parsed("wait_minutes", "a number of minutes")?,
        };
        let tester = tester(&console, form)?;
        let asked_for = if wants_to_send { timing::read(&console, form)? } else { SendTime::Draft };
        let when = if is_sure(form) { asked_for } else { SendTime::Draft };
        broadcasts::save(app, actor, id, &product.slug, content, when).await?;
        if let Some(to) = tester {
            broadcasts::send_test(app, actor, &product.slug, id, to).await?;
            return Ok(test_notice(to));
        }
        Ok(String::from(match when {
            SendTime::Draft => "Saved as a draft.",
            SendTime::At(_) => "It is scheduled.",
            SendTime::Now => "You have started the broadcast.",
        }))
    };
    let here = route(product, id);
    match result.await {
        Ok(notice) if !wants_to_send => {
            console.done(&timing::carried(&here, &form), &edit.notice(&notice))
        }
        Ok(notice) if is_sure(&form) => console.done(&here, &notice),
        Ok(_) => console.redirect(&timing::carried(&format!("{here}/send"), &form)),
        Err(error) => {
            let saved = broadcasts::get(app, &product.slug, id).await.ok();
            render_draft(edit.refused(console, error), product, id, saved).await
        }
    }
}
