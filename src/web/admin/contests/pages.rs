//! The list of a product's contests, a contest's page, and the form for its terms.

use askama::Template;
use jiff::civil::DateTime;

use crate::Console;
use crate::edit::Edit;
use crate::text::{counted, who};
use actions::contests::{self, deciding};
use app::{Error, Result};
use clock::Time;
use db::contests::entrants::{self, Entrant};
use domain::contests::{Contest, Phase, Terms, draw};
use domain::id::Id;
use domain::links;
use domain::markdown::Document;
use domain::products::Product;
use i18n::Phrase;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;
use web::paged::{CURSOR, Paged};

const PAGE: usize = 50;

/// The product's slug and the contest's ID, as a request's path has them.
pub type ContestPath = Segments<(String, Id)>;

pub fn route(product: &Product, id: Id) -> String {
    format!("/products/{}/contests/{id}", product.address())
}

/// The CSS class and the text of the tag that shows a contest's phase.
fn state(console: &Console, contest: &Contest) -> (&'static str, &'static str) {
    match contest.phase(console.app.clock.now()) {
        Phase::Upcoming => ("info", "Not begun"),
        Phase::Running => ("good", "Running"),
        Phase::Frozen => ("warn", "Awaits your review"),
        Phase::Published => ("info", "Awaits the draw"),
        Phase::Decided => ("", "Decided"),
        Phase::Cancelled => ("", "Cancelled"),
    }
}

#[derive(Template)]
#[template(path = "admin/contests/contests.html")]
struct List<'a> {
    console: &'a Console,
    product: &'a Product,
    contests: Paged<Contest>,
    /// A product has one open contest at a time.
    has_open: bool,
}

pub async fn list(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let before = console.query.get(CURSOR).parse().unwrap_or(Id::MAX);
    let conn = &mut *console.read().await?;
    let contests =
        Paged::cut(db::contests::newest(conn, &product.slug, before, PAGE as i64 + 1).await?, PAGE);
    let has_open = db::contests::open(conn, &product.slug).await?.is_some();
    console.answer(&List { console: &console, product, contests, has_open })
}

#[derive(Template)]
#[template(path = "admin/contests/new_contest.html")]
struct NewContest<'a> {
    console: &'a Console,
    product: &'a Product,
    /// The ID that the contest will have.
    id: Id,
}

pub async fn new(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let open = db::contests::open(&mut *console.read().await?, &product.slug).await?;
    if let Some(open) = open
        && console.problem.is_none()
    {
        return console.redirect(&route(product, open.id));
    }
    let empty = stored(None, &console);
    let console = &console.editing(&empty);
    console.answer(&NewContest { console, product, id: Id::new(&console.app.clock) })
}

#[derive(Template)]
#[template(path = "admin/contests/contest.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
    contest: &'a Contest,
    phase: Phase,
    flagged: i64,
    in_review: i64,
    winners: Vec<Entrant>,
    entrants: Paged<Entrant>,
    skipped: i64,
}

impl Page<'_> {
    fn winner(&self, code: &str) -> Option<&Entrant> {
        self.winners.iter().find(|it| it.code == code && !it.email.is_empty())
    }

    /// Whether this admin can disqualify entrants or cancel the contest now.
    fn may_judge(&self) -> bool {
        self.console.may_change() && matches!(self.phase, Phase::Running | Phase::Frozen)
    }
}

fn stored(contest: Option<&Contest>, console: &Console) -> Fields {
    let Terms { title, rules, top_prizes, draw_prizes, .. } =
        contest.map(|it| it.terms.clone()).unwrap_or_default();
    let local = |time: Option<Time>| time.map(|it| console.time_in_field(it)).unwrap_or_default();
    Fields::from_iter([
        ("title", title),
        ("rules", rules),
        ("top_prizes", top_prizes.join("\n")),
        ("draw_prizes", draw_prizes.join("\n")),
        ("starts_at", local(contest.map(|it| it.starts_at))),
        ("ends_at", local(contest.map(|it| it.ends_at))),
    ])
}

pub async fn show(console: Console, Segments((slug, id)): ContestPath) -> Answer {
    let product = &console.product(&slug).await?;
    let contest = &contests::get(&console.app, &product.slug, id).await?;
    let stored = stored(Some(contest), &console);
    let console = &console.editing(&stored);
    let conn = &mut *console.read().await?;
    let skipped = i64::from(console.query.get(CURSOR).parse::<u32>().unwrap_or(0));
    console.answer(&Page {
        console,
        product,
        contest,
        phase: contest.phase(console.app.clock.now()),
        flagged: entrants::count_flagged(conn, contest).await?,
        in_review: entrants::count_in_review(conn, contest).await?,
        winners: entrants::by_codes(
            conn,
            id,
            &Vec::from_iter(contest.outcome.winners.iter().flatten()),
        )
        .await?,
        entrants: Paged::cut(entrants::page(conn, id, skipped, PAGE as i64 + 1).await?, PAGE),
        skipped,
    })
}

fn time_in(console: &Console, form: &Fields, name: &str) -> Result<Time> {
    let Some(time) = form.parsed::<DateTime>(name, "a date and time, such as 2027-03-01 09:00")?
    else {
        return Ok(console.app.clock.now());
    };
    let time = console
        .zone
        .to_timestamp(time)
        .map_err(|why| Error::invalid(name, Phrase::english(why)))?;
    Ok(Time::from_millis(time.as_millisecond()))
}

pub async fn save(console: Console, Segments((slug, id)): ContestPath, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let before = contests::get(&console.app, &product.slug, id).await.ok();
    let stored = stored(before.as_ref(), &console);
    let edit =
        Edit::new(&form, &stored).with_markdown("rules", stored.get("rules"), Document::read);
    let saved = async {
        let form = edit.checked()?;
        let lines = |name| form.get(name).lines().map(String::from).collect();
        let terms = Terms {
            title: form.get("title").into(),
            rules: form.get("rules").into(),
            top_prizes: lines("top_prizes"),
            draw_prizes: lines("draw_prizes"),
            ..Terms::default()
        };
        let times = (time_in(&console, form, "starts_at")?, time_in(&console, form, "ends_at")?);
        contests::save(&console.app, &console.actor(), &product.slug, id, terms, times).await
    };
    match saved.await {
        Ok(_) => console.done(&route(product, id), &edit.notice("Saved. Your page now shows it.")),
        Err(error) if before.is_some() => {
            show(edit.refused(console, error), Segments((slug, id))).await
        }
        Err(error) => new(edit.refused(console, error), Segments(slug)).await,
    }
}
