//! Writing a broadcast, and testing, scheduling or starting it.

use jiff::civil::DateTime;

use super::draft_page::{USUAL_WAIT, render_draft, stored_fields};
use super::pages::show;
use super::path::{BroadcastPath, route};
use crate::Console;
use crate::edit::{self, Edit};
use crate::products::counted;
use crate::question::{Question, is_sure};
use actions::campaigns::broadcasts::{self, SendTime};
use actions::mail::backlog;
use app::Error;
use clock::Time;
use domain::campaigns::broadcast::{Broadcast, BroadcastContent, BroadcastState};
use domain::id::Id;
use domain::line::address::parse_address;
use domain::line::filter::Filter;
use domain::markdown::Document;
use domain::time_zones::time_zone;
use i18n::Phrase;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

pub const SCHEDULED_SINCE: &str = "This broadcast was scheduled since you opened the page, so nothing \
    was changed. To edit it, open it again and unschedule it.";

const CHANGED_SINCE: &str = "The draft was changed elsewhere since you opened the page, so nothing \
    was sent or scheduled. Read it below, and try again.";

const TEXT: [&str; 2] = ["subject", "markdown"];

pub async fn compose(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let filter = Filter::from_pairs(console.query.pairs()).map_err(Error::from)?;
    let id = Id::new(&console.app.clock);
    let mut form = Fields::from_iter(filter.to_pairs());
    if broadcasts::may_need_two_parts(&console.app, &product.slug).await? {
        form.push("wait_minutes", USUAL_WAIT);
    }
    render_draft(console.showing(form), product, id, None).await
}

/// What a button of the draft's form does, beside saving the draft.
#[derive(Clone, Copy, PartialEq)]
enum Button {
    Save,
    Test,
    Schedule,
    AskToSend,
    Send,
}

impl Button {
    fn of(form: &Fields) -> Self {
        match form.get("then") {
            "test" => Self::Test,
            "schedule" => Self::Schedule,
            "send" if is_sure(form) => Self::Send,
            "send" => Self::AskToSend,
            // Enter presses the form's first button, whichever field it is in.
            "enter" if form.has("email") => Self::Test,
            "enter" if form.has("send_at") => Self::Schedule,
            _ => Self::Save,
        }
    }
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
    let button = Button::of(&form);
    let saved = broadcasts::get(app, &product.slug, id).await.ok();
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
        if edit.keeps_other_changes() && !matches!(button, Button::Save | Button::Test) {
            return Err(Error::Conflict(CHANGED_SINCE.into()));
        }
        let content = BroadcastContent {
            subject: form.get("subject").into(),
            markdown: form.get("markdown").into(),
            filter: Filter::from_pairs(form.pairs())?,
            wait_minutes: form.parsed("wait_minutes", "a number of minutes")?,
        };
        let tester = form.find("email").unwrap_or(&console.admin.email);
        let (when, notice) = match button {
            Button::Save | Button::AskToSend => (SendTime::Draft, "Saved as a draft."),
            Button::Test => {
                parse_address(tester)?;
                (SendTime::Draft, "Saved, and the test mail is queued.")
            }
            Button::Schedule => (SendTime::At(local_time(form)?), "It is scheduled."),
            Button::Send => (SendTime::Now, "It is queued."),
        };
        broadcasts::save(app, actor, id, &product.slug, content, when).await?;
        if button == Button::Test {
            broadcasts::send_test(app, actor, &product.slug, id, tester).await?;
        }
        Ok(notice)
    };
    match result.await {
        Ok(_) if button == Button::AskToSend => console.redirect(&(route(product, id) + "/send")),
        Ok(notice) => console.done(&route(product, id), &edit.notice(notice)),
        Err(error) => {
            let saved = broadcasts::get(app, &product.slug, id).await.ok();
            render_draft(edit.refused(console, error), product, id, saved).await
        }
    }
}

pub async fn ask_to_send(console: Console, Segments((slug, id)): BroadcastPath) -> Answer {
    let product = &console.product(&slug).await?;
    let draft = broadcasts::get(&console.app, &product.slug, id).await?;
    let here = &route(product, id);
    if draft.state != BroadcastState::Draft {
        return console.redirect(here);
    }
    let BroadcastContent { subject, filter, .. } = &draft.content;
    let people = broadcasts::count_recipients(&console.app, &product.slug, filter).await?;
    if people == 0 {
        return console
            .done(here, "Saved as a draft. It was not sent, because nobody would get it.");
    }
    let mut form = stored_fields(Some(&draft));
    form.extend(&filter.to_pairs().into_iter().collect());
    form.push("then", "send");
    form.push("was_saved", "yes");
    form.push(edit::STAMP, edit::stamp(&stored_fields(Some(&draft))));
    let backlog = backlog::current(&console.app).await?;
    let outlook = console.outlook(
        backlog::time_to_send(&backlog, &Broadcast { recipients: people, ..draft.clone() }),
        false,
    );
    let outlook = outlook.map(|it| format!(" {}", it.text)).unwrap_or_default();
    let starts = if backlog.bulk_fault().is_some() { "is queued" } else { "starts to leave" };
    let question = Question {
        title: format!("Send to {} now?", counted(people, "person", "people")),
        consequence: format!(
            "“{subject}” {starts} at once.{outlook} You can pause it, but mail that has left \
             cannot be called back."
        ),
        button: "Send it now",
        action: here,
        form: &form,
        back: here,
    };
    question.ask(&console)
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
