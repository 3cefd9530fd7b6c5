//! Previewing, starting and stopping a wave of invites.

use askama::Template;

use super::invite_settings::save_first_url;
use super::invites;
use super::paths::home;
use super::plan_form::{A_NUMBER, USUAL_SIZE};
use super::unconfirmed::Unconfirmed;
use crate::Console;
use crate::line::audience;
use crate::text::counted;
use actions::access::waves::{self, Invitees, MAX_CHOSEN};
use actions::mail::backlog;
use app::Error;
use db::line::search::Ranked;
use domain::id::Id;
use domain::line::filter::Filter;
use domain::products::Product;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

const PEOPLE_SHOWN: usize = 50;
pub const WHO_CAN_BE_INVITED: &str = "Only those who are waiting can be invited, and those whom you choose after their invite ended.";

#[derive(Template)]
#[template(path = "admin/access/wave.html")]
struct WavePreview<'a> {
    console: &'a Console,
    product: &'a Product,
    filter: Filter,
    /// The ID that the wave will have. It is made now, so that pressing the button twice starts one
    /// wave.
    id: Id,
    /// The newest wave so far, which tells whether another wave has taken these people since.
    latest: Id,
    size: i64,
    /// Whether `size` people are known to match.
    is_exact: bool,
    /// The IDs of all whom the wave will invite, separated by spaces. `None` for a wave that finds
    /// its people as it goes: a large one, or one that has to wait for the line's new order.
    entries: Option<String>,
    people: Vec<Ranked>,
    unconfirmed: Unconfirmed,
}

pub async fn preview(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    backlog::current(&console.app).await?;
    let query = console.query.clone();
    let asked = async {
        let filter = audience::read(&query)?;
        let size = query.parsed("people", A_NUMBER)?.unwrap_or(USUAL_SIZE);
        let size = waves::check(size, &filter, "people")?;
        let most = size.min(MAX_CHOSEN as i64);
        Ok((size, waves::preview(&console.app, &product.slug, &filter, most).await?, filter))
    };
    let (size, (mut people, total), filter) = match asked.await {
        Ok(found) => found,
        Err(error) => return invites::show(console.refusing(query, error), Segments(slug)).await,
    };
    let found = people.len() as i64;
    let has_all = found == size || people.len() < MAX_CHOSEN;
    let size = if has_all { found } else { size.min(total.unwrap_or(size)) };
    let ids = Vec::from_iter(people.iter().map(|person| person.entry.id.to_string()));
    let entries = (has_all && !product.counters.is_reordering()).then(|| ids.join(" "));
    people.truncate(PEOPLE_SHOWN);
    let id = Id::new(&console.app.clock);
    let latest = latest_wave(&console, product).await?;
    let unconfirmed = Unconfirmed::read(&console, &mut *console.read().await?, product).await?;
    console.answer(&WavePreview {
        unconfirmed,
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

pub async fn run_wave(
    mut console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let filter = Filter::from_pairs(form.pairs()).map_err(Error::from)?;
    let size = form.parsed("people", A_NUMBER)?.unwrap_or(0);
    let id = form.parsed("wave", "a wave's ID")?;
    let product = &console.product(&slug).await?;
    let mut query = Fields::from_iter(filter.to_pairs());
    query.push("people", size.to_string());
    if let Err(error) = save_first_url(&console, product, &form).await {
        console.query = query;
        return preview(console.refusing(form, error), Segments(slug)).await;
    }
    let latest = latest_wave(&console, product).await?;
    if form.find("latest").is_some_and(|shown| shown != latest.to_string()) && id != Some(latest) {
        let notice =
            "Another wave has started since that preview, so nobody was invited. These are next.";
        return console.done(&format!("{}/wave?{}", home(product), query.encode()), notice);
    }
    let invitees = match form.find("entries") {
        Some(entries) => {
            let ids = entries.split(' ').filter_map(|id| id.parse().ok()).collect();
            Invitees::Previewed { ids, filter: filter.into() }
        }
        None => Invitees::Next { size, filter: filter.into() },
    };
    run(console, product, id, invitees).await
}

async fn run(console: Console, product: &Product, id: Option<Id>, invitees: Invitees) -> Answer {
    let id = id.unwrap_or_else(|| Id::new(&console.app.clock));
    let wave = waves::run(&console.app, &console.actor(), id, &product.slug, invitees).await?;
    let invited = console.number(wave.invited);
    let size = console.number(wave.size);
    let notice = match wave.finished_at {
        None => format!("Invited {invited} of {size} so far. The wave goes on by itself."),
        Some(_) if wave.invited == 0 => format!("Nobody was invited. {WHO_CAN_BE_INVITED}"),
        Some(_) if wave.invited < wave.size => {
            format!("Invited {invited} of {size}. {WHO_CAN_BE_INVITED}")
        }
        Some(_) => format!("Invited {invited}."),
    };
    console.done(&home(product), &notice)
}

pub async fn stop_wave(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = console.product(&slug).await?;
    let id = form.get("id").parse().map_err(|_| Error::NotFound)?;
    waves::stop(&console.app, &console.actor(), &product.slug, id).await?;
    console.done(&home(&product), "The wave is stopped.")
}
