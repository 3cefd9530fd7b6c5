//! The Invites page, with its settings and admitting everyone, and the buttons for one person's
//! invite.

use std::collections::HashMap;

use askama::Template;

use super::plan_form::{USUAL_SIZE, plan_fields};
use crate::Console;
use crate::edit::Edit;
use actions::access::last_calls::{self, Audience};
use actions::access::{admission, invites};
use actions::mail::backlog;
use actions::{contests, products};
use app::Error;
use clock::Time;
use db::access::waves::Wave;
use domain::contests::Contest;
use domain::id::Id;
use domain::line::filter::Filter;
use domain::line::life::Status;
use domain::products::{Product, Settings};
use i18n::Phrase;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;
use web::paged::{CURSOR, Paged};

const WAVES_PER_PAGE: usize = 20;
const UNDELIVERED_SHOWN: usize = 20;

#[derive(Template)]
#[template(path = "admin/access/invites.html")]
struct Invites<'a> {
    console: &'a Console,
    product: &'a Product,
    filter: Filter,
    counts: HashMap<Status, i64>,
    waves: Paged<Wave>,
    /// The contest that admitting everyone would cut short.
    contest: Option<Contest>,
    /// Some of the entries whose invite's mail did not arrive, with their addresses.
    undelivered: Paged<(Id, String)>,
    last_call: Audience,
}

impl Invites<'_> {
    fn count(&self, status: Status) -> i64 {
        self.counts.get(&status).copied().unwrap_or(0)
    }

    fn next_wave(&self) -> Option<Time> {
        self.product.settings.autopilot.as_ref()?.turn_of(1, self.console.app.clock.now())
    }
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    backlog::current(&console.app).await?;
    let mut stored = plan_fields(&product.settings);
    stored.extend(&invite_fields(&product.settings));
    let mut console = console.editing(&stored);
    console.form.push("people", USUAL_SIZE.to_string());
    let filter = Filter::from_pairs(console.query.pairs()).map_err(Error::from)?;
    let before = console.query.get(CURSOR).parse().unwrap_or(Id::MAX);
    let mut conn = console.read().await?;
    let counts = db::products::counts(&mut conn, &product.slug).await?;
    let waves =
        db::access::waves::newest(&mut conn, &product.slug, before, WAVES_PER_PAGE as i64 + 1)
            .await?;
    let waves = Paged::cut(waves, WAVES_PER_PAGE);
    let undelivered =
        db::access::invites::undelivered(&mut conn, &product.slug, UNDELIVERED_SHOWN as i64 + 1)
            .await?;
    let undelivered = Paged::cut(undelivered, UNDELIVERED_SHOWN);
    let contest = contests::unfinished(&mut conn, &product.slug, console.app.clock.now()).await?;
    let last_call = last_calls::audience(&console.app, &mut conn, product).await?;
    console.answer(&Invites {
        console: &console,
        product,
        filter,
        counts,
        waves,
        contest,
        undelivered,
        last_call,
    })
}

fn invite_fields(settings: &Settings) -> Fields {
    Fields::from_iter([
        ("launch_url", settings.launch_url.clone().unwrap_or_default()),
        ("invite_days", settings.invite_days.to_string()),
    ])
}

/// Goes back to the page, with the notice or with the refusal beside its field.
pub async fn conclude(
    console: Console,
    slug: String,
    form: Fields,
    result: Result<String, Error>,
) -> Answer {
    match result {
        Ok(notice) => console.done(&format!("/products/{slug}/invites"), &notice),
        Err(error) => show(console.refusing(form, error), Segments(slug)).await,
    }
}

pub fn id_in(form: &Fields) -> Result<Id, Error> {
    form.get("id").parse().map_err(|_| Error::NotFound)
}

fn refuse_on_entry(console: Console, slug: String, id: Id, error: Error) -> Answer {
    match error {
        // The button was pressed on an older page, on which the invite was still open.
        Error::Conflict(_) => console.done(
            &format!("/products/{slug}/entries/{id}"),
            "Nothing was done, because their invite is no longer open.",
        ),
        error => Err(error.into()),
    }
}

pub async fn revoke(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = console.product(&slug).await?;
    let id = id_in(&form)?;
    if let Err(error) = invites::revoke(&console.app, &console.actor(), id).await {
        return refuse_on_entry(console, slug, id, error);
    }
    console.done(
        &format!("/products/{}/entries/{id}", product.slug),
        "The invite is revoked, and they are back in line.",
    )
}

pub async fn resend(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = console.product(&slug).await?;
    let id = id_in(&form)?;
    if let Err(error) = invites::resend(&console.app, &console.actor(), id).await {
        return refuse_on_entry(console, slug, id, error);
    }
    let promise = "The invite is queued. Its time starts when the mail is sent.";
    console
        .done_and_mailed(&format!("/products/{}/entries/{id}", product.slug), id, "", promise)
        .await
}

pub async fn save_settings(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = console.product(&slug).await?;
    let edit = Edit::new(&form, &invite_fields(&product.settings));
    let saved = async {
        let form = edit.checked()?;
        let apply = |settings: &mut Settings| {
            settings.launch_url = form.find("launch_url").map(String::from);
            settings.invite_days = form.get("invite_days").trim().parse().unwrap_or(0);
        };
        products::change(&console.app, &console.actor(), &product.slug, apply).await
    };
    match saved.await {
        Ok(_) => console.done(&format!("/products/{slug}/invites"), &edit.notice("Saved.")),
        Err(error) => show(edit.refused(console, error), Segments(slug)).await,
    }
}

pub async fn set_launched(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = console.product(&slug).await?;
    let launched = !form.has("reopen");
    if launched && form.get("confirmation").trim() != product.address().to_string() {
        let why = Phrase::english(format!("Type {} to admit everyone.", product.slug));
        return conclude(console, slug, form, Err(Error::invalid("confirmation", why))).await;
    }
    let result =
        admission::set_launched(&console.app, &console.actor(), &product.slug, launched).await;
    let notice = if launched {
        "Everyone is being admitted, and the join page forwards to your app."
    } else {
        "The waitlist takes joins again."
    };
    conclude(console, slug, form, result.map(|_| notice.into())).await
}
