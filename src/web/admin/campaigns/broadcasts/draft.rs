//! Writing a broadcast, and testing, scheduling or starting it.

use askama::Template;
use jiff::civil::DateTime;

use super::{One, route, show};
use crate::Console;
use crate::edit::{self, Edit};
use crate::products::counted;
use crate::question::{Question, is_sure};
use actions::campaigns::broadcasts::{self, When};
use actions::mail::backlog;
use app::Error;
use clock::Time;
use domain::access::autopilot::time_zone;
use domain::campaigns::broadcast::{Broadcast, BroadcastState, Content, FIRST_PART};
use domain::id::Id;
use domain::line::address::parse_address;
use domain::line::filter::Filter;
use domain::markdown::Document;
use domain::products::Product;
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
const USUAL_WAIT: &str = "60";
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
    id: Id,
    filter: Filter,
    fields: Vec<String>,
    /// `None` until it is first saved.
    saved: Option<Broadcast>,
    offers_two_parts: bool,
}

impl Draft<'_> {
    /// One that was set through the API.
    fn unusual_wait(&self) -> Option<&str> {
        self.console
            .form
            .find("wait_minutes")
            .filter(|minutes| !WAITS.iter().any(|(usual, _)| usual == minutes))
    }
}

fn words(saved: Option<&Broadcast>) -> Fields {
    let Content { subject, markdown, wait_minutes, .. } =
        saved.map(|it| it.content.clone()).unwrap_or_default();
    Fields::from_iter([
        ("subject", subject),
        ("markdown", markdown),
        ("wait_minutes", wait_minutes.map(|it| it.to_string()).unwrap_or_default()),
    ])
}

pub async fn render_draft(
    console: Console,
    product: &Product,
    id: Id,
    saved: Option<Broadcast>,
) -> Answer {
    let console = console.editing(&words(saved.as_ref()));
    let filter = Filter::from_pairs(console.form.pairs()).map_err(Error::from)?;
    let fields = broadcasts::merge_fields(&console.app, product).await?;
    let offers_two_parts = console.form.has("wait_minutes")
        || broadcasts::may_need_two_parts(&console.app, &product.slug).await?;
    backlog::current(&console.app).await?;
    console.answer(&Draft {
        console: &console,
        product,
        id,
        filter,
        fields,
        saved,
        offers_two_parts,
    })
}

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

pub fn is_scheduled(saved: Option<&Broadcast>) -> bool {
    saved.is_some_and(|saved| saved.state == BroadcastState::Scheduled)
}

/// Why the draft that a form came from is no more.
fn gone(saved: Option<&Broadcast>, form: &Fields) -> Option<&'static str> {
    match saved {
        Some(saved) => saved.has_started().then_some("This broadcast has already been started"),
        None => form.has("was_saved").then_some("This draft was deleted since you opened the page"),
    }
}

/// Every button saves the words first, so that what is sent or tested is what is on the screen.
pub async fn save(console: Console, Segments((slug, id)): One, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let (app, actor, then) = (&console.app, &console.actor(), Then::of(&form));
    let saved = broadcasts::get(app, &product.slug, id).await.ok();
    let stored = words(saved.as_ref());
    let edit = Edit::new(&form, &stored).with_markdown(
        "markdown",
        stored.get("markdown"),
        Document::sample_mail,
    );
    if let Some(why) = gone(saved.as_ref(), &form) {
        // As after pressing "Send" in two tabs.
        if saved.is_some()
            && edit::stamp(&words(saved.as_ref()).only(&TEXT)) == edit::stamp(&form.only(&TEXT))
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
        if edit.keeps_other_changes() && !matches!(then, Then::Nothing | Then::Test) {
            return Err(Error::Conflict(CHANGED_SINCE.into()));
        }
        let content = Content {
            subject: form.get("subject").into(),
            markdown: form.get("markdown").into(),
            filter: Filter::from_pairs(form.pairs())?,
            wait_minutes: form.parsed("wait_minutes", "a number of minutes")?,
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
        Err(error) => {
            let saved = broadcasts::get(app, &product.slug, id).await.ok();
            render_draft(edit.refused(console, error), product, id, saved).await
        }
    }
}

pub async fn ask_to_send(console: Console, Segments((slug, id)): One) -> Answer {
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
    form.push("was_saved", "yes");
    form.push(edit::STAMP, edit::stamp(&words(Some(&draft))));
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
