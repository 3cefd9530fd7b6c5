//! Going through those who wait, one at a time.

use askama::Template;

use super::{answers, list_query};
use crate::console::Console;
use crate::products::{counted, route, who};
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
    filter: Filter,
    after: Option<Cursor>,
    /// An entry whose decision was undone, which is shown before the next one.
    again: Option<Id>,
    /// The entries that have been decided on, the latest first.
    decided: Vec<Id>,
    tells: bool,
}

impl Progress {
    fn read(console: &Console) -> Result<Self, Error> {
        let (mut filter, after) = list_query::asked_for(console)?;
        filter.status = Some(Status::Confirmed);
        if !console.query.has("sort") {
            filter.sort = Sort::Oldest;
        }
        let decided = console.query.get("decided").split('.').filter_map(|id| id.parse().ok());
        Ok(Self {
            filter,
            after,
            again: console.query.get("again").parse().ok(),
            decided: decided.take(DECISIONS_SHOWN).collect(),
            tells: console.query.has("tell"),
        })
    }

    fn route(&self, product: &Product) -> String {
        let mut query = Fields::from_iter(self.filter.to_pairs()).without("sort").without("status");
        query.push("sort", self.filter.sort.to_string());
        let decided = Vec::from_iter(self.decided.iter().map(Id::to_string)).join(".");
        for (name, value) in [
            (CURSOR, self.after.map(|cursor| cursor.to_string())),
            ("again", self.again.map(|id| id.to_string())),
            ("decided", Some(decided).filter(|ids| !ids.is_empty())),
            ("tell", self.tells.then(|| "on".into())),
        ] {
            value.into_iter().for_each(|value| query.push(name, value));
        }
        route(&product.slug, format!("/review?{}", query.encode()))
    }
}

#[derive(Template)]
#[template(path = "admin/line/review.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
    progress: Progress,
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
    let search =
        Search::plan(&mut conn, &product.slug, progress.filter.clone(), progress.filter.sort)
            .await?;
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
    console.answer(&Page {
        console: &console,
        product,
        details,
        next,
        total: search.total,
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
        let notice = match review::undo(app, actor, &product.slug, id).await {
            Ok(()) => "Undone. Nothing is sent to them.".into(),
            Err(Error::Conflict(why)) => why,
            Err(error) => return Err(error.into()),
        };
        progress.decided.retain(|decided| *decided != id);
        return console.done(&Progress { again: Some(id), ..progress }.route(product), &notice);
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
        Err(Error::Conflict(why)) => console.done(&progress.route(product), &why),
        Err(error) => Err(error.into()),
    }
}
