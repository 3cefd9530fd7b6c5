//! The page that asks for a reason, to cancel a contest or to disqualify an entrant.

use askama::Template;

use super::pages::{ContestPath, route};
use crate::Console;
use crate::text::who;
use actions::contests;
use app::Error;
use db::contests::entrants::{self, Entrant};
use domain::contests::{Contest, Phase};
use domain::products::Product;
use web::Answer;
use web::extract::Segments;

#[derive(Template)]
#[template(path = "admin/contests/reason.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
    contest: &'a Contest,
    /// `None` where the contest itself is to be cancelled.
    entrant: Option<Entrant>,
}

pub async fn ask_to_cancel(console: Console, Segments((slug, id)): ContestPath) -> Answer {
    let product = &console.product(&slug).await?;
    let contest = &contests::get(&console.app, &product.slug, id).await?;
    ask(&Page { console: &console, product, contest, entrant: None })
}

pub async fn ask_to_disqualify(console: Console, Segments((slug, id)): ContestPath) -> Answer {
    let product = &console.product(&slug).await?;
    let contest = &contests::get(&console.app, &product.slug, id).await?;
    let entry = console.form.find("entry").unwrap_or(console.query.get("entry"));
    let entry = entry.parse().map_err(|_| Error::NotFound)?;
    let entered = entrants::of_entry(&mut *console.read().await?, entry).await?;
    let entrant = entered.into_iter().find(|it| it.contest_id == id).ok_or(Error::NotFound)?;
    ask(&Page { console: &console, product, contest, entrant: Some(entrant) })
}

fn ask(page: &Page) -> Answer {
    let Page { console, product, contest, .. } = page;
    let is_open = matches!(contest.phase(console.app.clock.now()), Phase::Running | Phase::Frozen);
    if is_open || console.problem.is_some() {
        console.answer(page)
    } else {
        console.redirect(&route(product, contest.id))
    }
}
