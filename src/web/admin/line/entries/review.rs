//! Going through those who wait, one at a time.

use askama::Template;
use strum::VariantArray;

use super::{answers, filter_form};
use crate::console::Console;
use crate::line::audience::{Audience, Counting};
use crate::paths::route;
use crate::text::{counted, who};
use actions::access::review::{self, Decision, TIME_TO_UNDO};
use actions::line::entries::{self, EntryDetails};
use app::Error;
use db::line::search::Search;
use db::mail::outbox::reports;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::filter::Filter;
use domain::line::label::LabelKind;
use domain::line::life::Status;
use domain::line::paging::{Cursor, Sort};
use domain::products::Product;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;
use web::paged::CURSOR;

const DECISIONS_SHOWN: usize = 5;

/// How far a review has come. It is all in the page's address, so Back and a reload lose nothing.
#[derive(Clone)]
struct Progress {
    /// The conditions that were chosen. Of the people who meet them, only those who wait are shown.
    filter: Filter,
    sort: Sort,
    after: Option<Cursor>,
    /// An entry whose decision was undone, which is shown before the next one.
    again: Option<Id>,
    /// The entries that have been decided on, the latest first.
    decided: Vec<Id>,
    tells: bool,
}

impl Progress {
    fn read(console: &Console) -> Result<Self, Error> {
        let mut filter = filter_form::read(console, &console.query.without("sort"))?;
        filter.sort = Sort::default();
        // Review is of those who wait anyway, so that status alone means everyone.
        if filter == (Filter { status: Some(Status::Confirmed), ..Filter::default() }) {
            filter.status = None;
        }
        let sort = console.query.parsed("sort", "newest, oldest, rank or referrals")?;
        let decided = console.query.get("decided").split('.').filter_map(|id| id.parse().ok());
        Ok(Self {
            filter,
            sort: sort.unwrap_or(Sort::Oldest),
            after: console.query.parsed(CURSOR, "a link to the next person")?,
            again: console.query.get("again").parse().ok(),
            decided: decided.take(DECISIONS_SHOWN).collect(),
            tells: console.query.has("tell"),
        })
    }

    fn route(&self, product: &Product) -> String {
        let mut query = Fields::from_iter(self.filter.to_pairs());
        query.push("sort", self.sort.to_string());
        let decided = Vec::from_iter(self.decided.iter().map(Id::to_string)).join(".");
        for (name, value) in [
            (CURSOR, self.after.map(|cursor| cursor.to_string())),
            ("again", self.again.map(|id| id.to_string())),
            ("decided", Some(decided).filter(|ids| !ids.is_empty())),
            ("tell", self.tells.then(|| "on".into())),
        ] {
            value.into_iter().for_each(|value| query.push(name, value));
        }
        route(product.address(), format!("/review?{}", query.encode()))
    }
}

#[derive(Template)]
#[template(path = "admin/line/review.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
    progress: Progress,
    audience: Audience,
    details: Option<EntryDetails>,
    /// Where to go on from, once this person is dealt with.
    next: Option<Cursor>,
    total: Option<i64>,
    /// The entries decided on last, each with whether its decision can still be undone.
    decided: Vec<(Entry, bool)>,
}

impl Page<'_> {
    fn start(&self) -> String {
        self.console.path(
            &Progress { after: None, again: None, ..self.progress.clone() }.route(self.product),
        )
    }

    fn skip(&self) -> String {
        self.console.path(
            &Progress { after: self.next, again: None, ..self.progress.clone() }
                .route(self.product),
        )
    }

    fn is_latest_to_undo(&self, id: &Id) -> bool {
        self.decided
            .iter()
            .find(|(_, can_be_undone)| *can_be_undone)
            .is_some_and(|(entry, _)| entry.id == *id)
    }
}

pub async fn review(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let progress = Progress::read(&console)?;
    let mut conn = console.read().await?;
    let waiting = Filter { status: Some(Status::Confirmed), ..progress.filter.clone() };
    let search = Search::plan(&mut conn, &product.slug, waiting, progress.sort).await?;
    let is_anyone_waiting = progress.filter.status.is_none_or(|it| it == Status::Confirmed);
    let mut known = db::line::entries::by_ids(
        &mut conn,
        &[&progress.decided, progress.again.as_slice()].concat(),
    )
    .await?;
    known.retain(|entry| entry.product == product.slug);
    let entry = |id: Id| known.iter().find(|entry| entry.id == id);
    let (id, next) =
        match progress.again.and_then(entry).filter(|it| it.status() == Status::Confirmed) {
            Some(again) => (Some(again.id), progress.after),
            None if !is_anyone_waiting => (None, None),
            None => search
                .page(&mut conn, progress.after, 1)
                .await?
                .pop()
                .map(|it| (it.entry.id, Cursor::from(&it.entry)))
                .unzip(),
        };
    let mails = reports::of_entries(&mut conn, &progress.decided).await?;
    drop(conn);
    let decided = progress.decided.iter().filter_map(|id| entry(*id)).map(|entry| {
        let mail = review::mail_of_decision(&mails, entry);
        (entry.clone(), review::can_be_undone(entry.status(), mail))
    });
    let decided = decided.collect();
    let details = match id {
        Some(id) => Some(entries::details(&console.app, &product.slug, id, Id::MAX).await?),
        None => None,
    };
    let audience = Audience::load(&console, product, &progress.filter, Counting::Waiting).await?;
    console.answer(&Page {
        console: &console,
        product,
        details,
        next,
        total: audience.chosen().and_then(|choice| choice.count),
        audience,
        decided,
        progress,
    })
}

pub async fn decide(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = &console.product(&slug).await?;
    let mut progress = Progress::read(&console)?;
    let app = &console.app;
    let actor = &console.actor();
    if let Some(id) = form.parsed("undo", "an entry's ID")? {
        if let Err(error) = review::undo(app, actor, &product.slug, id).await {
            return refuse(console, slug, error).await;
        }
        progress.decided.retain(|decided| *decided != id);
        let again = Progress { again: Some(id), ..progress };
        return console.done(&again.route(product), "Undone. Nothing is sent to them.");
    }
    let id = form.parsed("id", "an entry's ID")?.ok_or(Error::NotFound)?;
    (progress.after, progress.again, progress.tells) =
        (form.get(CURSOR).parse().ok(), None, form.has("tell"));
    let decision = match form.get("decision") {
        "invite" => Decision::Invite,
        "reject" => Decision::Reject { tell: progress.tells },
        _ => return console.redirect(&progress.route(product)),
    };
    match review::decide(app, actor, &product.slug, id, decision).await {
        Ok(()) => {
            progress.decided.insert(0, id);
            console.redirect(&progress.route(product))
        }
        Err(error) => refuse(console, slug, error).await,
    }
}

/// Shows the review as it stands now, under the reason why nothing was done.
async fn refuse(console: Console, slug: String, error: Error) -> Answer {
    match error {
        Error::Conflict(_) => {
            review(console.refusing(Fields::default(), error), Segments(slug)).await
        }
        error => Err(error.into()),
    }
}
