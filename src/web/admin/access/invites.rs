//! Letting people in: waves, and admitting everyone.

use std::collections::HashMap;

use askama::Template;

use super::autopilot::{self, plan_fields};
use crate::Console;
use crate::edit::Edit;
use crate::route::{Route, get, post};
use actions::access::last_calls::{self, Audience};
use actions::access::waves::{self, MAX_CHOSEN, Who};
use actions::access::{admission, invites};
use actions::mail::backlog;
use actions::{contests, products};
use app::Error;
use clock::Time;
use db::access::waves::Wave;
use db::line::search::Ranked;
use domain::contests::Contest;
use domain::id::Id;
use domain::line::filter::Filter;
use domain::line::life::Status;
use domain::products::{Product, Settings};
use domain::team::role::Role::{Owner, Viewer};
use i18n::Phrase;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;
use web::paged::{CURSOR, Paged};

const WAVES_PER_PAGE: usize = 20;
const UNDELIVERED_SHOWN: usize = 20;
const PEOPLE_SHOWN: usize = 50;
const WHO_CAN_BE_INVITED: &str = "Only those who are waiting can be invited, and those whom you choose after their invite ended.";
pub const USUAL_SIZE: i64 = 50;
pub const A_NUMBER: &str = "a whole number, such as 50";

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/products/{slug}/invites", show),
        get(Viewer, "/admin/products/{slug}/invites/wave", preview),
        post(Owner, "/admin/products/{slug}/invites/wave", run_wave),
        post(Owner, "/admin/products/{slug}/invites/chosen", invite_chosen),
        post(Owner, "/admin/products/{slug}/invites/stop", stop_wave),
        post(Owner, "/admin/products/{slug}/invites/revoke", revoke),
        post(Owner, "/admin/products/{slug}/invites/resend", resend),
        post(Owner, "/admin/products/{slug}/invites/settings", save_settings),
        get(Owner, "/admin/products/{slug}/invites/autopilot", autopilot::ask),
        post(Owner, "/admin/products/{slug}/invites/autopilot", autopilot::save),
        post(Owner, "/admin/products/{slug}/invites/launch", set_launched),
    ]
}

#[derive(Template)]
#[template(path = "admin/access/invites.html")]
struct Invites<'a> {
    console: &'a Console,
    product: &'a Product,
    filter: Filter,
    counts: HashMap<Status, i64>,
    waves: Paged<Wave>,
    /// The one that admitting everyone would cut short.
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
async fn conclude(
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

#[derive(Template)]
#[template(path = "admin/access/wave.html")]
struct WavePreview<'a> {
    console: &'a Console,
    product: &'a Product,
    filter: Filter,
    /// Made now, so that pressing the button twice is one wave.
    id: Id,
    /// The newest wave, which tells if another has taken these people since.
    latest: Id,
    size: i64,
    /// Whether `size` people are known to match.
    is_exact: bool,
    /// The IDs of all that it will invite, between spaces. `None` for a wave that finds its people
    /// as it goes: a large one, or one that has to wait for the line's new order.
    entries: Option<String>,
    people: Vec<Ranked>,
    unconfirmed: i64,
    last_call: Audience,
}

async fn preview(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    backlog::current(&console.app).await?;
    let query = console.query.clone();
    let asked = async {
        let filter = Filter::from_pairs(query.pairs())?;
        let size = query.parsed("people", A_NUMBER)?.unwrap_or(USUAL_SIZE);
        let size = waves::check(size, &filter, "people")?;
        let most = size.min(MAX_CHOSEN as i64);
        Ok((size, waves::preview(&console.app, &product.slug, &filter, most).await?, filter))
    };
    let (size, (mut people, total), filter) = match asked.await {
        Ok(found) => found,
        Err(error) => return conclude(console, slug, query, Err(error)).await,
    };
    let found = people.len() as i64;
    let has_all = found == size || people.len() < MAX_CHOSEN;
    let size = if has_all { found } else { size.min(total.unwrap_or(size)) };
    let ids = Vec::from_iter(people.iter().map(|person| person.entry.id.to_string()));
    let entries = (has_all && !product.counters.is_reordering()).then(|| ids.join(" "));
    people.truncate(PEOPLE_SHOWN);
    let (id, latest) = (Id::new(&console.app.clock), latest_wave(&console, product).await?);
    let mut conn = console.read().await?;
    let counts = db::products::counts(&mut conn, &product.slug).await?;
    let last_call = last_calls::audience(&console.app, &mut conn, product).await?;
    console.answer(&WavePreview {
        last_call,
        unconfirmed: counts.get(&Status::Pending).copied().unwrap_or(0),
        console: &console,
        product,
        filter,
        id,
        latest,
        size,
        is_exact: has_all || total.is_some(),
        entries,
        people,
    })
}

async fn latest_wave(console: &Console, product: &Product) -> Result<Id, Error> {
    let waves =
        db::access::waves::newest(&mut *console.read().await?, &product.slug, Id::MAX, 1).await?;
    Ok(waves.first().map_or(Id::MIN, |wave| wave.id))
}

async fn run_wave(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let filter = Filter::from_pairs(form.pairs()).map_err(Error::from)?;
    let size = form.parsed("people", A_NUMBER)?.unwrap_or(0);
    let id = form.parsed("wave", "a wave's ID")?;
    let latest = latest_wave(&console, &console.product(&slug).await?).await?;
    if form.find("latest").is_some_and(|shown| shown != latest.to_string()) && id != Some(latest) {
        let mut query = Fields::from_iter(filter.to_pairs());
        query.push("people", size.to_string());
        let notice =
            "Another wave has started since that preview, so nobody was invited. These are next.";
        return console.done(&format!("/products/{slug}/invites/wave?{}", query.encode()), notice);
    }
    let who = match form.find("entries") {
        Some(entries) => {
            let ids = entries.split(' ').filter_map(|id| id.parse().ok()).collect();
            Who::Previewed { ids, filter: filter.into() }
        }
        None => Who::Next { size, filter: filter.into() },
    };
    run(console, &slug, id, who).await
}

async fn invite_chosen(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let ids = form.all("id").iter().filter_map(|id| id.parse().ok()).collect();
    run(console, &slug, None, Who::Chosen(ids)).await
}

async fn run(console: Console, slug: &str, id: Option<Id>, who: Who) -> Answer {
    let product = console.product(slug).await?;
    let id = id.unwrap_or_else(|| Id::new(&console.app.clock));
    let wave = waves::run(&console.app, &console.actor(), id, &product.slug, who).await?;
    let (invited, size) = (console.number(wave.invited), console.number(wave.size));
    let notice = match wave.finished_at {
        None => format!("Invited {invited} of {size} so far. The wave goes on by itself."),
        Some(_) if wave.invited == 0 => format!("Nobody was invited. {WHO_CAN_BE_INVITED}"),
        Some(_) if wave.invited < wave.size => {
            format!("Invited {invited} of {size}. {WHO_CAN_BE_INVITED}")
        }
        Some(_) => format!("Invited {invited}."),
    };
    console.done(&format!("/products/{}/invites", product.slug), &notice)
}

fn id_in(form: &Fields) -> Result<Id, Error> {
    form.get("id").parse().map_err(|_| Error::NotFound)
}

async fn stop_wave(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = console.product(&slug).await?;
    let stopped = waves::stop(&console.app, &console.actor(), &product.slug, id_in(&form)?).await;
    conclude(console, slug, form, stopped.map(|_| "The wave is stopped.".into())).await
}

fn refuse_on_entry(console: Console, slug: String, id: Id, error: Error) -> Answer {
    match error {
        // From a page on which the invite was still open.
        Error::Conflict(_) => console.done(
            &format!("/products/{slug}/entries/{id}"),
            "Nothing was done, because their invite is no longer open.",
        ),
        error => Err(error.into()),
    }
}

async fn revoke(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let (product, id) = (console.product(&slug).await?, id_in(&form)?);
    if let Err(error) = invites::revoke(&console.app, &console.actor(), id).await {
        return refuse_on_entry(console, slug, id, error);
    }
    console.done(
        &format!("/products/{}/entries/{id}", product.slug),
        "The invite is revoked, and they are back in line.",
    )
}

async fn resend(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let (product, id) = (console.product(&slug).await?, id_in(&form)?);
    if let Err(error) = invites::resend(&console.app, &console.actor(), id).await {
        return refuse_on_entry(console, slug, id, error);
    }
    let promise = "The invite is queued. Its time starts when the mail is sent.";
    console
        .done_and_mailed(&format!("/products/{}/entries/{id}", product.slug), id, "", promise)
        .await
}

async fn save_settings(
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

async fn set_launched(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = console.product(&slug).await?;
    let launched = !form.has("reopen");
    let result = match launched && form.get("confirmation").trim() != product.address().to_string()
    {
        true => Err(Error::invalid(
            "confirmation",
            Phrase::english(format!("Type {} to admit everyone.", product.slug)),
        )),
        false => {
            admission::set_launched(&console.app, &console.actor(), &product.slug, launched).await
        }
    };
    let notice = if launched {
        "Everyone is being admitted, and the join page forwards to your app."
    } else {
        "The waitlist takes joins again."
    };
    conclude(console, slug, form, result.map(|_| notice.into())).await
}
